"""Add a tier to someone's TextGrid or ELAN file, and leave the rest of it as it is."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import elan, textgrid
from pyannote_bicseg.io.labels.rows import Row
from pyannote_bicseg.io.labels.text import composed, read_text
from pyannote_bicseg.io.labels.times import spell

ELAN_TYPE = "pyannote-bicseg"  # a linguistic type of our own, with no vocabulary or parent


def format_of(text: str) -> str | None:
    """The format of a label file's text, if it is one of the two that hold tiers."""
    head = text.lstrip()[:4096]
    return "eaf" if head.startswith("<") else "textgrid" if "ooTextFile" in head else None


def tier_names(text: str) -> list[str]:
    """The names of all tiers, those of points and those with a parent too."""
    if format_of(text) == "eaf":
        return [_name(tier) for tier in elan.parse(text).iterfind("TIER")]
    return [composed(tier.name) for tier in textgrid.parse(text).tiers] if format_of(text) else []


def tiers_in(path: Path) -> list[str]:
    """The tiers that would be lost with a file. One that cannot be read has none."""
    with suppress(LabelError):
        if path.suffix.lower() in (".textgrid", ".eaf"):
            return tier_names(read_text(path))
    return []


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or `name (auto)`, `name (auto 2)` and so on where that is taken."""
    folded = {other.casefold() for other in taken}
    names = (f"{name} (auto {n})" if n > 1 else f"{name} (auto)" if n else name for n in count())
    return next(one for one in names if one.casefold() not in folded)


def with_tier(text: str, name: str, rows: list[Row], uri: str) -> str:
    """The file's text with sorted rows on a last tier, or in place of the tier of that name."""
    if "\ufffd" in text:
        raise LabelError("some of the labels' letters could not be read: save them as UTF-8")
    for one, other in pairwise(rows):
        if one.end > other.start:
            raise LabelError(
                f"the intervals overlap at {other.start:g} s, which one tier cannot hold: "
                "take one --tier at a time, or --format csv"
            )
    if format_of(text) == "eaf":
        return _elan_with_tier(text, name, rows, uri)
    return _textgrid_with_tier(text, name, rows)


def _textgrid_with_tier(text: str, name: str, rows: list[Row]) -> str:
    extent, tiers, size = textgrid.parse(text)
    if not tiers:
        raise LabelError("the TextGrid has no tiers")
    # Praat takes boundaries for one only if all their digits agree, and we read ten decimals.
    times = {time for row in rows for time in (row.start, row.end)}
    spelt = [textgrid.spellings(text[slice(*tier.span)]) for tier in tiers]
    spelt.sort(key=lambda own: len(own.keys() & times) / len(own))  # the words' tier last
    exact = {time: digits for own in spelt for time, digits in own.items()}
    exact |= textgrid.spellings(text[: size[0]])
    if rows and (rows[0].start < extent.start or rows[-1].end > extent.end):
        raise LabelError("some intervals lie outside the TextGrid's own start and end")

    is_short = not re.search(r"= *$", text[: size[0]])
    lines = textgrid.tier_lines(
        name,
        rows,
        extent,
        blank=textgrid.PAUSE,
        spell=lambda time: exact.get(time) or spell(time),
        is_short=is_short,
    )
    added = "\n".join(lines)
    for tier in tiers:
        if composed(tier.name) == name:
            return text[: tier.span[0]] + added[added.index('"') :] + text[tier.span[1] :]
    caption = "" if is_short else f"    item [{len(tiers) + 1}]:\n"
    rest = text[size[1] :].rstrip("\n")
    return f"{text[: size[0]]}{len(tiers) + 1}{rest}\n{caption}{added}\n"


def _name(tier: Element) -> str:
    return composed(tier.get("TIER_ID", "")).strip()


def _elan_with_tier(text: str, name: str, rows: list[Row], uri: str) -> str:
    document = elan.parse(text, comments=True)
    tier = Element("TIER", LINGUISTIC_TYPE_REF=ELAN_TYPE, TIER_ID=name)
    _insert(document, tier, "HEADER", "TIME_ORDER", "TIER")
    for old in document.findall("TIER")[:-1]:
        if composed(old.get("PARENT_REF", "")) == name:
            raise LabelError(f"the tier {name!r} is the parent of {_name(old)!r}, so it must stay")
        if _name(old) == name:
            document.remove(old)
    if document.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{ELAN_TYPE}']") is None:
        kind = Element("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=ELAN_TYPE, TIME_ALIGNABLE="true")
        _insert(document, kind, "TIER", "LINGUISTIC_TYPE")
    if (order := document.find("TIME_ORDER")) is None:
        _insert(document, order := Element("TIME_ORDER"), "HEADER")

    counter = document.find("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
    ids = [item.get("ANNOTATION_ID") or item.get("TIME_SLOT_ID") for item in document.iter()]
    ids.append(None if counter is None else counter.text)
    used = max(map(int, re.findall(r"\d{1,9}\b", " ".join(filter(None, ids)))), default=0)
    origin, _ = elan.time_origin(document, uri)
    times: list[int] = []
    spoken = [row for row in rows if row.label != textgrid.PAUSE]
    elan.annotate(tier, spoken, lambda time: round((time - origin) * 1000), times, used)
    elan.add_slots(order, times, used)
    if counter is not None:
        counter.text = str(used + len(times) // 2)
    return elan.serialised(document)


def _insert(document: Element, element: Element, *after: str) -> None:
    """ELAN's schema fixes the order of the kinds of element."""
    places = (place for place, other in enumerate(document, 1) if other.tag in after)
    document.insert(max(places, default=0), element)
