"""ELAN's EAF. Its times are whole milliseconds, and an annotation counts even with no text."""

import math
import mimetypes
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.elan_times import find_spans
from pyannote_bicseg.io.labels.rows import Labels, Row, Sheet, Source, printable
from pyannote_bicseg.io.labels.tiers import Tier, into_tiers, read_tiers
from pyannote_bicseg.io.labels.times import MILLISECOND, read_time, spell

DURATION = "pyannote-bicseg.duration"
_MIME_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}
_DOCUMENT = {
    "AUTHOR": "",
    "DATE": "1970-01-01T00:00:00Z",  # required; fixed so that the same labels give the same file
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def parse(text: str, *, comments: bool = False) -> Element:
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=comments))
    try:
        document = ElementTree.fromstring(text.lstrip(), parser)
    except (ElementTree.ParseError, ValueError) as error:
        raise LabelError(f"broken XML: {error}") from None
    if document.tag != "ANNOTATION_DOCUMENT":
        raise LabelError("this XML is not an ELAN document")
    return document


def read(source: Source) -> dict[str, Labels]:
    document = parse(source.text)
    origin, notes = time_origin(document, source.uri)
    spans = find_spans(document)
    stored = document.findtext(f"HEADER/PROPERTY[@NAME='{DURATION}']")
    last = math.inf if stored is None else read_time(stored, "duration", "the header")

    def read_tier(tier: Element) -> Tier:
        rows, fault = [], ""
        for item in tier.iterfind("ANNOTATION/*"):
            start, end = (round(time + origin, 10) for time in spans.get(item, (math.nan,) * 2))
            # Cut to milliseconds, the recording's end would pass for a boundary just before it.
            end = last if 0 < last - end < MILLISECOND else end
            if start <= end:  # with a negative origin, what comes before the media is cut
                text = item.findtext("ANNOTATION_VALUE", "").strip()
                rows.append(Row(max(start, 0), max(end, 0), text))
            else:
                cause = (
                    "its end is before its start" if end < start else "it is not aligned to time"
                )
                fault = fault or f"annotation {item.get('ANNOTATION_ID', '')[:40]!r}: {cause}"
        name, participant = (tier.get(key, "").strip() for key in ("TIER_ID", "PARTICIPANT"))
        return Tier(name, rows, participant, bool(tier.get("PARENT_REF")), fault)

    tiers = [t for t in document.iterfind("TIER") if len(t) or t.get("TIER_ID") != "default"]
    labels = read_tiers([read_tier(tier) for tier in tiers], source)
    return {source.uri: replace(labels, notes=(*notes, *labels.notes))}


def time_origin(document: Element, uri: str) -> tuple[float, list[str]]:
    """The time in the media at which ELAN's clock reads 0, and a note if the media differ in it."""
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    if not media:
        return 0.0, []
    origins = {
        one: read_time(one.get("TIME_ORIGIN") or "0", "time origin", "the header", MILLISECOND)
        for one in media
    }
    paths = {one: PurePosixPath(unquote(one.get("MEDIA_URL", ""))) for one in media}
    ours = max(
        media, key=lambda one: (paths[one].stem == uri, one.get("MIME_TYPE", "")[:5] == "audio")
    )
    note = f"its media have different time origins, and times are those of {paths[ours].name!r}"
    return origins[ours], [note] * (len(set(origins.values())) > 1)


def _link(audio: Path, folder: Path | None) -> dict[str, str]:
    """The attributes of a link to the media. ELAN does not escape its URLs."""
    audio = Path(os.path.abspath(audio))  # noqa: PTH100 (a link keeps its own name)
    kind = (mimetypes.guess_type(audio.name)[0] or "audio/").partition("/")[0]
    link = {
        "MEDIA_URL": unquote(audio.as_uri()),
        "MIME_TYPE": _MIME_TYPES.get(
            audio.suffix.lower(), "video/*" if kind == "video" else "audio/*"
        ),
    }
    with suppress(ValueError):  # no relative path leads to another drive
        if folder is not None:
            relative = Path(os.path.relpath(audio, folder)).as_posix()
            link["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    return {key: printable(value) for key, value in link.items()}


def write(sheet: Sheet) -> str:
    document = Element("ANNOTATION_DOCUMENT", _DOCUMENT)
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if sheet.audio is not None:
        SubElement(header, "MEDIA_DESCRIPTOR", _link(sheet.audio, sheet.folder))
    SubElement(header, "PROPERTY", NAME=DURATION).text = spell(sheet.duration)
    order = SubElement(document, "TIME_ORDER")
    last = math.floor(sheet.duration * 1000 + 1e-6)
    times: list[int] = []
    for name, rows in into_tiers(sheet).items():
        tier = SubElement(document, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        annotate(tier, rows, lambda time: min(round(time * 1000), last), times)
    add_slots(order, times)
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    return serialised(document)


def annotate(
    tier: Element, rows: list[Row], clock: Callable[[float], int], times: list[int], used: int = 0
) -> None:
    """Put rows on a tier, and their milliseconds in `times`. Ids are numbered on from `used`."""
    for row in rows:
        if (start := clock(row.start)) == (end := clock(row.end)):
            continue
        times += start, end
        item = SubElement(
            SubElement(tier, "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{used + len(times) // 2}",
            TIME_SLOT_REF1=f"ts{used + len(times) - 1}",
            TIME_SLOT_REF2=f"ts{used + len(times)}",
        )
        SubElement(item, "ANNOTATION_VALUE").text = row.label


def add_slots(order: Element, times: list[int], used: int = 0) -> None:
    for number, time in sorted(enumerate(times, used + 1), key=lambda slot: slot[1]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))


def serialised(document: Element) -> str:
    ElementTree.indent(document)
    body = ElementTree.tostring(document, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
