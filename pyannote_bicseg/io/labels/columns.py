"""A table of cells, and the rows that some of its columns make."""

import re
from dataclasses import dataclass

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import NotLabelsError, Row
from pyannote_bicseg.io.labels.times import MILLISECOND, read_span

MAX_COLUMNS = 2000  # room for an embedding beside each segment


@dataclass(frozen=True)
class Table:
    """Rows of cells, and each row's place in its file."""

    places: list[str]
    rows: list[list[str]]
    header: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise NotLabelsError(f"found no labels: there are more than {MAX_COLUMNS} columns")

    def column(self, n: int | None) -> list[str]:
        return [row[n] if n is not None and n < len(row) else "" for row in self.rows]


@dataclass(frozen=True)
class Columns:
    """Where a row keeps each value. The default is a table without a header."""

    start: int = 0
    stop: int = 1
    label: int | None = 2
    recording: int | None = None
    is_duration: bool = False
    unit: float = 1.0

    def rows(self, table: Table) -> list[Row]:
        starts, stops = _ungrouped(
            table.column(self.start), table.column(self.stop), table, self.unit
        )
        return [
            Row(*read_span(start, stop, where, is_duration=self.is_duration, unit=self.unit), label)
            for where, start, stop, label in zip(
                table.places, starts, stops, table.column(self.label), strict=True
            )
        ]


def _ungrouped(
    starts: list[str], stops: list[str], table: Table, unit: float
) -> tuple[list[str], list[str]]:
    """Settle whether the time 1,300 means 1.3 or 1300 by the other times, or refuse it."""
    text = "\n".join(starts + stops)
    for mark, other in ",.", ".,":
        grouped = re.search(rf"(?m)^[1-9]\d?\d?[{mark}]\d\d\d$", text)
        if not grouped:
            continue
        decimal = rf"(?m)(?:^0|\d{{4}})[{mark}]\d|[{mark}](?:\d\d?|\d{{4,}})$"
        if unit == MILLISECOND and not re.search(decimal, text):  # few count in microseconds
            if mark == ",":
                return [t.replace(",", "") for t in starts], [t.replace(",", "") for t in stops]
            cause = "the point may group thousands of milliseconds"
        elif re.search(rf"(?m)[{other}]\d+$", text):
            cause = f"other times have {other!r} for their decimal mark"
        else:
            continue
        where = table.places[text.count("\n", 0, grouped.start()) % len(table.places)]
        raise LabelError(
            f"{where}: {grouped[0]} is ambiguous, since {cause}; "
            "use one mark, and do not group thousands"
        )
    return starts, stops
