"""Choose the columns of a table, or the keys of JSON objects, and read the rows by them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import headings as words
from pyannote_bicseg.io.labels.columns import Columns, Table
from pyannote_bicseg.io.labels.overlay import parts_recordings
from pyannote_bicseg.io.labels.rows import Labels, Row, Source, gather, join, listed
from pyannote_bicseg.io.labels.times import to_seconds


def is_header(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    """Whether one of these cells names a start, and another an end or a duration."""
    free = {n: cell for n, cell in enumerate(cells) if not re.match(r"[\d.,:]+\s", cell)}

    def found(role: str, names: Sequence[str]) -> set[int]:
        return {*_called(chosen.get(role), free), *words.holding(names, free)}

    starts, durations = found("start", words.START), found("duration", words.DURATION)
    if durations:
        starts |= found("start", ("offset",))
    stops = found("end", words.END) | durations
    return bool(starts and stops) and len(starts | stops) > 1


def read_times(table: Table) -> list[Row]:
    """The rows of a table that has a header, with no labels."""
    return _Chooser(table, {}).times().rows(table)


def read_table(
    table: Table, source: Source, *, unit: float | None = None, pause: float | None = None
) -> dict[str, Labels]:
    """Read a table that has a header.

    `unit` is that of a format that has its own. Words join across any shorter `pause`.
    """
    chooser = _Chooser(table, source.columns)
    columns = chooser.times()
    recording = chooser.recording()
    label = chooser.label(source)
    rows = replace(columns, label=label, unit=unit or columns.unit).rows(table)
    if _ends_in_a_total(rows, table):
        del rows[-1]
    uris = table.column(recording)[: len(rows)]
    if recording is not None and "" in uris:
        raise LabelError(f"{table.places[uris.index('')]}: the recording's name is missing")
    recordings = defaultdict(list)
    for uri, row in zip(uris, rows, strict=True):
        recordings[uri or source.uri].append(row)
    if len(recordings) == 1 and "recording" not in source.columns:
        chooser.refuse_overlay(rows)
    if pause is not None:
        recordings.update({uri: join(rows, pause) for uri, rows in recordings.items()})
    others = listed(heading for n, heading in chooser.free.items() if any(table.column(n)))
    hint = f"; if one of {others} holds them, name it with --column speaker=NAME" * bool(others)
    found = gather(recordings or {source.uri: []}, source.task, hint=hint)
    return {uri: replace(labels, headings=table.header) for uri, labels in found.items()}


def _ends_in_a_total(rows: list[Row], table: Table) -> bool:
    """Whether the last row is a spreadsheet's sum of the others."""
    if len(rows) < 3 or not any(cell.lower() in ("total", "sum") for cell in table.rows[-1]):
        return False
    return abs(sum(row.end for row in rows[:-1]) - rows[-1].end) < 0.01


def _called(name: str | None, headings: Mapping[int, str]) -> list[int]:
    exact = [n for n, heading in headings.items() if heading == name]
    return exact or [n for n, one in headings.items() if name and one.casefold() == name.casefold()]


class _Chooser:
    """Gives out the columns of a table, each to one role."""

    def __init__(self, table: Table, chosen: Mapping[str, str]) -> None:
        self._table, self._header = table, table.header
        self.free = {n: heading for n, heading in enumerate(table.header) if heading.strip()}
        self._none = {role for role, name in chosen.items() if not name}
        self._chosen = {role: n for role, name in chosen.items() for n in _called(name, self.free)}
        for n in self._chosen.values():
            self.free.pop(n, None)

    def times(self) -> Columns:
        start = self._time("start", words.START)
        if start is None:  # as in NeMo's manifests
            start = self._time("start", ("offset",))
        end = None if "duration" in self._chosen else self._time("end", words.END)
        stop = self._time("duration", words.DURATION) if end is None else end
        if start is None or stop is None:
            raise self._doubt("times", list(self.free), "start=NAME --column end")
        units = {words.unit_of(self._header[n], "the header") for n in (start, stop)}
        if len(units) > 1:
            raise LabelError("the header: the two columns of times are in different units")
        return Columns(start, stop, None, is_duration=end is None, unit=units.pop())

    def recording(self) -> int | None:
        if "recording" in self._chosen or "recording" in self._none:
            return self._chosen.get("recording")
        found = self._filled(words.naming(words.RECORDING, self.free))
        varied = [n for n in found if len(set(self._table.column(n))) > 1]
        return self._agreed("recording", varied or found)

    def label(self, source: Source) -> int | None:
        if "label" in self._chosen or "label" in self._none:
            return self._chosen.get("label")
        if source.task == "words":
            for name in (*words.TEXT, *words.ANY_LABEL):
                if found := self._filled(words.naming((name,), self.free, alone=True)):
                    return self._take(found)
            return self._take(list(self.free) if len(self.free) == 1 else [])
        own = words.PHONE if source.task == "phones" else words.SPEAKER
        found = self._filled(words.naming(own, self.free))
        for name in (*words.ANY_LABEL, *(words.TEXT if source.task == "phones" else ())):
            found = found or self._filled(words.naming((name,), self.free, alone=True))
        if source.task == "phones":  # scored by their times, so a doubt is no reason to stop
            return self._take(found or (list(self.free) if len(self.free) == 1 else []))
        return self._take(found) if source.task == "times" else self._agreed("speaker", found)

    def refuse_overlay(self, rows: list[Row]) -> None:
        """Refuse a table in which a column that we do not understand parts several recordings."""
        suspects = [
            n
            for n, heading in self.free.items()
            if words.ATTRIBUTES.isdisjoint(words.words_of(heading))
            and parts_recordings(self._table.column(n)[: len(rows)], rows)
        ]
        if suspects:
            raise LabelError(
                f"rows that differ in {listed(self._header[n] for n in suspects)} lie on top of "
                "each other, like several recordings; if they are, name their column with "
                "--column recording=NAME, and if not, say --column recording="
            )

    def _time(self, role: str, names: Sequence[str]) -> int | None:
        if role in self._chosen or role in self._none:
            return self._chosen.get(role)
        found = words.naming(names, self.free, alone=True) or words.holding(names, self.free)
        found = self._filled(found) or found
        found = [n for n in found if words.is_readable_unit(self._header[n])] or found[:1]
        found.sort(key=lambda n: -words.unit_of(self._header[n], "the header"))
        # `from` and `to` may be people. The same time in several spellings is no rival.
        timed = [n for n in found if to_seconds("".join(self._table.column(n)[:1])) is not None]
        if len(timed) > 1 and not all(self._same_times(timed[0], n) for n in timed[1:]):
            raise self._doubt(role, timed, role)
        return self._take(timed or found)

    def _same_times(self, first: int, second: int) -> bool:
        def seconds(n: int) -> list[float]:
            unit = words.unit_of(self._header[n], "the header")
            return [(to_seconds(cell) or 0) * unit for cell in self._table.column(n)]

        return all(abs(a - b) < 0.01 for a, b in zip(seconds(first), seconds(second), strict=True))

    def _agreed(self, role: str, found: list[int]) -> int | None:
        """The first of several columns, if they group the rows alike, as a name and an id do."""
        if len(found) > 1:
            cells = [self._table.column(n) for n in found]
            if {len(set(column)) for column in cells} != {len(set(zip(*cells, strict=True)))}:
                raise self._doubt(role, found, role)
        return self._take(found)

    def _filled(self, found: list[int]) -> list[int]:
        return [n for n in found if any(self._table.column(n))]

    def _take(self, found: list[int]) -> int | None:
        for n in found:
            del self.free[n]
        return found[0] if found else None

    def _doubt(self, what: str, found: list[int], role: str) -> LabelError:
        names = listed(self._header[n] for n in found)
        return LabelError(f"any of {names} could hold the {what}; choose with --column {role}=NAME")
