"""What the label formats share: rows of a start, an end and a label, and how they become labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.intervals import INSTANT, union_by_label

# "changes" takes speakers where a file has them, and "times" needs no labels at all.
Task = Literal["speakers", "phones", "words", "changes", "times"]
TEXT_TASKS = "phones", "words"  # whose labels are what was said, not who said it
FIRST_CHANNEL = "1"

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_FORMULA = re.compile(r"'*[-+=@\t\r]")
_ON_CHANNEL = re.compile(r"\d+ on channel (\S+)")


class NotLabelsError(LabelError):
    """A file is not a label file at all, as opposed to one with a bad row."""


class PhoneLabelsError(NotLabelsError):
    """A file holds phones or words where speakers were asked for."""


class Row(NamedTuple):
    start: float
    end: float
    label: str
    channel: str = FIRST_CHANNEL


@dataclass(frozen=True)
class Labels:
    """One recording's labels.

    `uem` is the file's own extent, in the formats that have one. `unscored` is what the file marks
    as not to be scored. `notes` say what was left out in reading. `tiers` are the names of the
    file's tiers that have no parent, and `headings` those of its columns. `text` is that of a
    TextGrid or an ELAN file of words, to which a tier may be added.
    """

    annotation: Annotation
    uem: Timeline | None = None
    path: Path | None = None
    unscored: Annotation | None = None
    notes: tuple[str, ...] = ()
    tiers: tuple[str, ...] | None = None
    headings: tuple[str, ...] = ()
    text: str = field(default="", repr=False)

    @classmethod
    def of(cls, uri: str, rows: Iterable[Row]) -> "Labels":
        records = [
            (Segment(row.start, row.end), _track(n, row), row.label) for n, row in enumerate(rows)
        ]
        lasting = [record for record in records if record[0]]
        if records and not lasting:
            raise LabelError("every label is a point in time; labels need a start and a later end")
        return cls(Annotation.from_records(iter(lasting), uri=uri))

    def spanning(self, extent: Segment | None = None) -> "Labels":
        """These labels with an extent of their own, by default from the first to the last."""
        extent = extent_of(self.annotation) if extent is None else extent
        return replace(self, uem=Timeline([extent], uri=self.annotation.uri))

    def within(self, regions: Timeline) -> Timeline:
        """What is left to score of `regions`."""
        return regions.extrude(self.unscored.get_timeline()) if self.unscored else regions


@dataclass(frozen=True)
class Source:
    """A label file's text, and what the caller wants from it."""

    text: str
    uri: str
    task: Task
    tiers: tuple[str, ...] = ()
    require_tier: bool = True
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    """One recording's labels, ready to be written. `folder` is where the file will lie."""

    rows: list[Row]
    uri: str
    duration: float
    tier: str | None
    header: bool
    sample_rate: int
    audio: Path | None
    folder: Path | None


def _track(number: int, row: Row) -> int | str:
    """An Annotation has no channels, but its tracks' names survive copying and cropping."""
    return number if row.channel == FIRST_CHANNEL else f"{number} on channel {row.channel}"


def channel_of(track: object) -> str:
    """The channel that a track of an Annotation was read from."""
    found = _ON_CHANNEL.fullmatch(track) if isinstance(track, str) else None
    return found[1] if found else FIRST_CHANNEL


def gather(
    recordings: Mapping[str, Sequence[Row]],
    task: Task,
    *,
    hint: str = "",
    unscored: Mapping[str, Sequence[Row]] | None = None,
) -> dict[str, Labels]:
    """Make labels of a file's rows, some of which may have no label.

    If none has one, each gets a label of its own, like the segments of a Timeline. That cannot
    stand for speakers, and `hint` then ends the message.
    """
    named = any(row.label for rows in recordings.values() for row in rows)
    if task == "speakers" and not named and any(recordings.values()):
        raise NotLabelsError(f"it has times, but no speakers{hint}")
    found = {}
    for uri, rows in recordings.items():
        left_out = 0
        if task == "words":  # where some have a text, the blank ones are the gaps between them
            rows = [row for row in rows if row.label or not named]
        elif not named or task == "times":
            rows = [row._replace(label=row.label or str(n)) for n, row in enumerate(rows)]
        elif task != "phones":
            left_out = sum(not row.label and row.start < row.end for row in rows)
            rows = [row for row in rows if row.label]
        note = f"left out {left_out} segment{'s' * (left_out > 1)} with no speaker"
        found[uri] = replace(Labels.of(uri, rows), notes=(note,) * bool(left_out))
    for uri, rows in (unscored or {}).items():
        regions = Labels.of(uri, join(rows)).annotation
        found[uri] = replace(found.get(uri) or Labels.of(uri, []), unscored=regions)
    return found


def join(rows: Sequence[Row], gap: float = INSTANT) -> list[Row]:
    """Join the lasting rows of one label and channel that are less than `gap` apart."""
    codes: dict[tuple[str, str], int] = {}
    rows = [row for row in rows if row.end - row.start > INSTANT]
    owners = np.array([codes.setdefault((row.label, row.channel), len(codes)) for row in rows], int)
    spans, owners = union_by_label(
        np.array([row[:2] for row in rows]).reshape(-1, 2), owners, gap=gap
    )
    keys = list(codes)
    pairs = zip(spans.tolist(), owners.tolist(), strict=True)
    return [Row(start, end, *keys[owner]) for (start, end), owner in pairs]


def as_spans(labels: Annotation) -> tuple[Floats, Ints, list[str]]:
    """Sorted (start, end) rows, and for each its place among the names, which go by appearance."""
    codes: dict[str, int] = {}
    tracks = list(labels.itertracks(yield_label=True))
    owners = np.array([codes.setdefault(str(track[-1]), len(codes)) for track in tracks], int)
    spans = np.array([(track[0].start, track[0].end) for track in tracks], float).reshape(-1, 2)
    return spans, owners, list(codes)


def extent_of(labels: Annotation) -> Segment:
    """From the first start to the last end."""
    segments = list(labels.itersegments())  # a Timeline would sort them again
    return Segment(segments[0].start, max(one.end for one in segments)) if segments else Segment()


def listed(names: Iterable[str], limit: int = 20) -> str:
    """Quote names for a message."""
    names = list(names)
    return ", ".join(repr(name[:60]) for name in names[:limit]) + ", ..." * (len(names) > limit)


def printable(name: object) -> str:
    """Replace what no text format can hold: control codes, and a file name's undecodable bytes."""
    return _UNPRINTABLE.sub("_", str(name))


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
