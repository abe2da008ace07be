"""How the tiers of Praat and ELAN map to labels, in both directions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.headings import FILLERS, SPEAKER, words_of
from pyannote_bicseg.io.labels.rows import (
    TEXT_TASKS,
    Labels,
    PhoneLabelsError,
    Row,
    Sheet,
    Source,
    gather,
    join,
    listed,
)

PHONE_TIERS = {"phone", "phones"}
WORD_TIERS = {"word", "words"}
TURN_WORDS = {*SPEAKER, "diarization", "diarisation", "segments", "turn", "turns"}
ALIGNER_PAUSES = {"sil", "sp", "<eps>", "<sil>"}


class Tier(NamedTuple):
    """A tier. One that has a `fault` is refused only if it is needed."""

    name: str
    rows: list[Row]
    participant: str = ""
    is_child: bool = False
    fault: str = ""

    def checked(self) -> list[Row]:
        if self.fault:
            raise LabelError(self.fault)
        return self.rows


def is_called(name: str, wanted: Collection[str]) -> bool:
    """Whether a tier has one of these names. Aligners put the speaker first: "Ana - phones"."""
    return any(part.strip().casefold() in wanted for part in (name, name.rpartition(" - ")[2]))


def read_tiers(tiers: Sequence[Tier], source: Source) -> Labels:
    """The labels that `source` asks for: the texts of some tiers, or a speaker from each."""
    named = [_named(tiers, name, source.require_tier) for name in source.tiers]
    notes: list[str] = []
    if len(named) > 1 and all(named) and source.task not in TEXT_TASKS:
        rows = _as_speakers([tier for found in named for tier in found])
    elif named and all(named):
        rows = [row for found in named for tier in found for row in tier.checked()]
    elif source.task == "phones":
        rows = [row for tier in _tiers_of(tiers, "phones", PHONE_TIERS) for row in tier.checked()]
    elif source.task == "words":
        filled = [tier for tier in tiers if tier.rows or tier.fault] or tiers
        rows = [row for tier in _tiers_of(filled, "words", WORD_TIERS) for row in tier.checked()]
    else:
        rows, notes = _speakers(tiers, source)
    labels = gather({source.uri: rows}, source.task)[source.uri]
    top = tuple(tier.name for tier in tiers if not tier.is_child)
    return replace(labels, notes=(*notes, *labels.notes), tiers=top)


def _listing(tiers: Sequence[Tier]) -> str:
    return f"the tiers are {listed(tier.name for tier in tiers)}" if tiers else "there are no tiers"


def _owner(tier: Tier) -> str:
    """The speaker in the name of an aligner's tier, if it is one."""
    aligned = is_called(tier.name, PHONE_TIERS | WORD_TIERS)
    return tier.name.rpartition(" - ")[0].strip() if aligned else ""


def _is_one_each(tiers: Sequence[Tier]) -> bool:
    """Whether there is one tier, or one for each of an aligner's speakers."""
    owners = {_owner(tier) for tier in tiers}
    return len(tiers) == 1 or 0 < len(owners - {""}) == len(tiers)


def _named(tiers: Sequence[Tier], name: str, required: bool) -> list[Tier]:
    found = [tier for tier in tiers if tier.name == name]
    found = found or [tier for tier in tiers if is_called(tier.name, {name.casefold()})]
    if (found or required) and not _is_one_each(found):
        many = "more than one" if found else "no"
        raise LabelError(f"{many} interval tier is named {name!r} (--tier); {_listing(tiers)}")
    return found


def _tiers_of(tiers: Sequence[Tier], what: str, names: Collection[str]) -> Sequence[Tier]:
    found = [tier for tier in tiers if is_called(tier.name, names)]
    if not (_is_one_each(found) or len(tiers) == 1):
        raise LabelError(f"{_listing(tiers)}; name the one that holds the {what} with --tier")
    return found or tiers


def _is_ours(tier: Tier) -> bool:
    """Whether each text repeats the tier's name, as when we write a speaker of any name."""
    return not tier.participant and all(row.label == tier.name for row in tier.rows)


def holds_names(name: str) -> bool:
    """Whether a tier is called `Speaker ID` or `spk`, as opposed to `Speaker 1` or `Speaker A`."""
    words = set(words_of(name))
    plain = re.fullmatch(r"[A-Za-z _.-]+", name)
    return bool(plain and words & TURN_WORDS and words <= TURN_WORDS | FILLERS | {"tier"})


def _speakers(tiers: Sequence[Tier], source: Source) -> tuple[list[Row], list[str]]:
    top = [tier for tier in tiers if not tier.is_child]  # the others hold words and translations
    filled = [tier for tier in top if tier.rows or tier.fault]
    if filled and all(_is_ours(tier) for tier in filled):
        return _as_speakers(filled), []
    if len(top) == 1 and holds_names(top[0].name):
        return top[0].checked(), []
    people = [tier for tier in filled if tier.participant]
    people = people or [tier for tier in tiers if tier.participant and tier.rows and tier.is_child]
    if people:
        return _as_speakers(people), _left_out(filled, people, "no participant")
    if aligned := [tier for tier in top if _owner(tier)]:
        worded = {_owner(tier) for tier in aligned if is_called(tier.name, WORD_TIERS)}
        own = [t for t in aligned if is_called(t.name, WORD_TIERS) or _owner(t) not in worded]
        return _as_speakers(own), _left_out(filled, aligned, "no speaker's words")
    words = [tier for tier in top if is_called(tier.name, WORD_TIERS)]
    if source.task == "times" and words:
        return [row for tier in words for row in _spoken(tier)], []
    phones = any(is_called(tier.name, PHONE_TIERS) for tier in top)
    if phones or words or any(holds_names(tier.name) for tier in top):
        kind = PhoneLabelsError if phones else LabelError
        raise kind(f"{_listing(top)}, not speakers; name one with --tier, or use --task phones")
    return _as_speakers(filled), []


def _spoken(tier: Tier) -> list[Row]:
    return [row for row in tier.checked() if row.label not in ALIGNER_PAUSES]


def _as_speakers(tiers: Sequence[Tier]) -> list[Row]:
    """A speaker from each tier. One person's tiers join, and so do an aligner's words."""
    people: dict[str, list[Tier]] = {}
    for tier in tiers:
        name = tier.name if _is_ours(tier) else tier.participant or _owner(tier) or tier.name
        people.setdefault(name or "unnamed", []).append(tier)
    rows = []
    for name, own in people.items():
        aligned = name == _owner(own[0])
        spoken = (row for tier in own for row in (_spoken(tier) if aligned else tier.checked()))
        turns = [Row(row.start, row.end, name) for row in spoken]
        rows += join(turns) if aligned or len(own) > 1 else turns
    return rows


def _left_out(tiers: Sequence[Tier], kept: Sequence[Tier], cause: str) -> list[str]:
    names = {tier.name for tier in kept}
    others = listed(tier.name for tier in tiers if tier.name not in names)
    return [f"left out the tiers with {cause}: {others}"] if others else []


def into_tiers(sheet: Sheet) -> dict[str, list[Row]]:
    """Lay rows out on the named tier or on a tier for each label. No tier holds an overlap."""
    tiers: dict[str, list[Row]] = {} if sheet.tier is None else {sheet.tier: []}
    for row in sheet.rows:
        rows = tiers.setdefault(row.label if sheet.tier is None else sheet.tier, [])
        if not rows or rows[-1].end <= row.start:
            rows.append(row)
        elif rows[-1].label == row.label:
            rows[-1] = rows[-1]._replace(end=max(rows[-1].end, row.end))
        else:
            raise LabelError(f"segments overlap at {row.start:g} s, which one tier cannot hold")
    return tiers or {"speakers": []}
