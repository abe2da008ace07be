"""Praat's TextGrid. The long and the short form hold the same values in the same order."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from pyannote.core import Segment

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import Labels, Row, Sheet, Source
from pyannote_bicseg.io.labels.tiers import WORD_TIERS, Tier, into_tiers, is_called, read_tiers
from pyannote_bicseg.io.labels.times import read_time, spell

PAUSE = "pause"  # on a named tier, this label is written as a blank interval
# What Praat's own speech detectors write in a pause, and in between.
SILENCES, SOUNDS = {"silent", "non-speech"}, {"sounding", "speech"}

_TOKEN = re.compile(
    r'(?P<value>"(?:[^"]|"")*+"|(?<== )[^\s"]+|[-+.\d<][^\s"]*)|![^\n]*|\[\d*\]|[^\s"\[=]+'
)


Span = tuple[int, int]  # of characters


class Placed(NamedTuple):
    """A tier, and where it stands in the text. `rows` is None for a tier of points."""

    name: str
    rows: list[Row] | None
    span: Span  # from its class to its last value


class Grid(NamedTuple):
    extent: Segment
    tiers: list[Placed]
    size: Span  # of the number of tiers, or of the flag that there are none


class _Values:
    """The strings, numbers and flags of a TextGrid, without the long form's captions."""

    def __init__(self, text: str) -> None:
        self._tokens = (token for token in _TOKEN.finditer(text) if token["value"])
        self._text, self._line = text, 1
        self.span = 0, 0  # of the last value

    @property
    def where(self) -> str:
        return f"line {self._line}"

    def advance(self) -> str | None:
        if (token := next(self._tokens, None)) is None:
            return None
        self._line += self._text.count("\n", self.span[0], token.start())
        self.span = token.span()
        return token["value"]

    def take(self, what: str) -> str:
        if (value := self.advance()) is None:
            raise LabelError(f"{self.where}: the file breaks off before the {what}")
        return value

    def string(self, what: str) -> str:
        value = self.take(what)
        if not value.startswith('"'):
            raise LabelError(f"{self.where}: the {what} must be in quotes, not {value[:40]!r}")
        return value[1:-1].replace('""', '"')

    def time(self, what: str) -> float:
        return read_time(self.take(what), what, self.where)

    def count(self, what: str) -> range:
        value = self.take(what)
        if not re.fullmatch(r"\d{1,9}", value):
            raise LabelError(f"{self.where}: the {what} must be a whole number, not {value[:40]!r}")
        return range(int(value))


def parse(text: str) -> Grid:
    values = _Values(text)
    values.string("file type")
    if (kind := values.string("object class")) != "TextGrid":
        raise LabelError(f"{values.where}: this is a Praat {kind[:40]!r}, not a TextGrid")
    extent = Segment(values.time("start"), values.time("end"))
    count = values.count("number of tiers") if values.take("tiers") == "<exists>" else ()
    size, tiers = values.span, [_tier(values) for _ in count]
    if values.advance() is not None:
        raise LabelError(f"{values.where}: there are more tiers or intervals than `size` says")
    return Grid(extent, tiers, size)


def read(source: Source) -> dict[str, Labels]:
    extent, tiers, _ = parse(source.text)
    spoken = [Tier(n, _without_pauses(n, rows)) for n, rows, _ in tiers if rows is not None]
    return {source.uri: read_tiers(spoken, source).spanning(extent)}


def spellings(text: str) -> dict[float, str]:
    """Each number in a part of a TextGrid as we read it, with all the digits that it has there."""
    tokens = (token["value"] for token in _TOKEN.finditer(text))
    numbers = (token for token in tokens if token and token[0] not in '"<')
    return {read_time(number, "time", "the TextGrid"): number for number in numbers}


def _without_pauses(name: str, rows: list[Row]) -> list[Row]:
    """Drop the pauses of a tier that a detector made. Anywhere else, `silent` is a word."""
    rest = [row for row in rows if row.label not in SILENCES or row.label == name]
    # People type over `sounding`, which leaves a pause in about every other interval.
    alternates = len(rows) - len(rest) >= max(2, len(rows) / 3)
    detected = alternates or {row.label for row in rest} <= SOUNDS
    return rest if detected and not is_called(name, WORD_TIERS) else rows


def _tier(values: _Values) -> Placed:
    kind, first = values.string("tier's class"), values.span[0]
    name = values.string("tier's name").strip()
    values.time("tier's start"), values.time("tier's end")
    size, rows = values.count("tier's size"), None
    if kind == "IntervalTier":
        rows = [row for _ in size if (row := _interval(values)).label]
    elif kind == "TextTier":
        for _ in size:
            values.time("point"), values.string("mark")
    else:
        raise LabelError(f"{values.where}: {kind[:40]!r} is no class of tier")
    return Placed(name, rows, (first, values.span[1]))


def _interval(values: _Values) -> Row:
    start, end = values.time("start"), values.time("end")
    if end < start:
        raise LabelError(f"{values.where}: the end {end:g} is before the start {start:g}")
    return Row(start, end, values.string("text").strip())


def write(sheet: Sheet) -> str:
    # Joined in batches, since a list of every line of ten hours of phones would be large.
    lines = (f"{line}\n" for line in _lines(sheet))
    return "".join(iter(lambda: "".join(islice(lines, 10_000)), ""))


def _lines(sheet: Sheet) -> Iterator[str]:
    tiers = into_tiers(sheet)
    start = min(sheet.rows[0].start, 0) if sheet.rows else 0
    end = sheet.duration or 0.001  # Praat refuses a TextGrid of no length
    extent = f"xmin = {spell(start)}", f"xmax = {spell(end)}"
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent)
    yield from ("tiers? <exists>", f"size = {len(tiers)}", "item []:")
    for number, (name, rows) in enumerate(tiers.items(), 1):
        yield f"    item [{number}]:"
        blank = PAUSE if sheet.tier else ""
        yield from tier_lines(name, rows, Segment(start, end), blank=blank)


def tier_lines(
    name: str,
    rows: list[Row],
    extent: Segment,
    *,
    blank: str,
    spell: Callable[[float], str] = spell,
    is_short: bool = False,
) -> Iterator[str]:
    """An interval tier, on which the label `blank` is left out."""
    intervals = list(_tile(rows, extent.start, extent.end))
    head = {"class": '"IntervalTier"', "name": _quote(name)}
    head |= {"xmin": spell(extent.start), "xmax": spell(extent.end)}
    for caption, value in (*head.items(), ("intervals: size", str(len(intervals)))):
        yield value if is_short else f"        {caption} = {value}"
    for index, row in enumerate(intervals, 1):
        text = _quote("" if row.label == blank else row.label)
        if is_short:
            yield f"{spell(row.start)}\n{spell(row.end)}\n{text}"
        else:
            yield (
                f"        intervals [{index}]:\n"
                f"            xmin = {spell(row.start)}\n"
                f"            xmax = {spell(row.end)}\n"
                f"            text = {text}"
            )


def _tile(rows: list[Row], start: float, end: float) -> Iterator[Row]:
    for row in rows:
        if start < row.start:
            yield Row(start, row.start, "")
        yield row
        start = row.end
    if start < end:
        yield Row(start, end, "")


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
