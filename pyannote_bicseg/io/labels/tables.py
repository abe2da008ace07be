"""Tables of a start, an end and a label: CSV, Audacity's label tracks and TIMIT's `.phn`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.columns import Columns, Table
from pyannote_bicseg.io.labels.headings import RECORDING, TEXT, naming
from pyannote_bicseg.io.labels.roles import is_header, read_table
from pyannote_bicseg.io.labels.rows import (
    Labels,
    NotLabelsError,
    Sheet,
    Source,
    as_text_cell,
    from_text_cell,
    gather,
    listed,
)
from pyannote_bicseg.io.labels.times import spell, to_seconds

SEPARATORS = "\t", ";", "|", ",", " "
MAX_ROWS_ABOVE = 50
_NUMBER = re.compile(r"-?\d+\.\d{3,}")  # as we spell one
_NO_HEADER = (
    "no header names a start and an end column; "
    "if there is one, name them with --column start=NAME --column end=NAME"
)

Lines = Iterator[tuple[str, list[str]]]


def read(source: Source) -> dict[str, Labels]:
    table = find_table(source)
    if table.header:
        return read_table(table, source)
    return gather({source.uri: Columns().rows(table)}, source.task)


def read_samples(source: Source, sample_rate: int) -> dict[str, Labels]:
    """Read TIMIT's `.phn` or `.wrd`, whose times are samples."""
    table = find_table(source)
    for where, cells in zip(table.places, table.rows, strict=True):
        if not all(cell.isdecimal() for cell in cells[:2]):
            raise LabelError(f"{where}: times must be whole samples, not {listed(cells[:2])}")
    return gather({source.uri: Columns(unit=1 / sample_rate).rows(table)}, source.task)


def find_table(source: Source) -> Table:
    """Find the separator by the first row that it splits into a header or into two times."""
    starts = []
    for separator in SEPARATORS:
        for number, (_, cells) in enumerate(islice(split(source.text, separator), MAX_ROWS_ABOVE)):
            if _starts_with_times(cells):
                starts.append((True, number, separator))
                break
            titles = separator == " " and len(cells) > 6
            if not titles and is_header(cells, source.columns):
                starts.append((separator == " ", number, separator))
                break
    if not starts:
        if any(split(source.text, ",")):
            raise NotLabelsError(f"found no labels: {_NO_HEADER}")
        return Table([], [])
    _, first, separator = min(starts, key=lambda start: start[:2])
    return _body(split(source.text, separator, strict=True), first, separator)


def _starts_with_times(cells: list[str]) -> bool:
    return len(cells) > 1 and None not in map(to_seconds, cells[:2])


def _body(lines: Lines, first: int, separator: str) -> Table:
    above = list(islice(lines, first + 1))
    header = above[-1][1]
    if _starts_with_times(header):
        if first and len(title := above[-2][1]) == 3 and naming(TEXT + RECORDING, {0: title[2]}):
            raise LabelError(f"{above[-2][0]}: {_NO_HEADER}")  # its texts would pass for names
        table = Table([], [])
        # With no header, a row above the first good one is a title only if it holds no time.
        rows = [row for row in above if any(to_seconds(cell) is not None for cell in row[1][:2])]
        for where, cells in chain(rows, lines):
            if len(cells) > 3 and separator != " ":
                raise LabelError(f"{where}: a table of more than 3 columns needs a header")
            table.places.append(where)
            table.rows.append([*cells[:2], " ".join(cells[2:])])
        return table
    table = Table([], [], tuple(header))
    for where, cells in lines:
        if len(cells) > len(header):
            raise LabelError(f"{where}: the row has {len(cells)} cells, the header {len(header)}")
        if cells != header:  # tables that were joined repeat their header
            table.places.append(where)
            table.rows.append(cells)
    return table


def split(text: str, separator: str, *, strict: bool = False, plain: bool = False) -> Lines:
    """The rows that are not empty, each with its place."""
    # Audacity and TIMIT do not quote, so in their files a label may start with a quotation mark.
    plain = plain or (separator in "\t " and text.lstrip()[:1].isdigit())
    reader = csv.reader(
        io.StringIO(text.replace("\t", " ") if separator == " " else text),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
    )
    try:
        for row in reader:
            cells = [cell.strip() if plain else from_text_cell(cell.strip()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and cells[0] != "\\":  # Audacity's frequency range of the label above
                yield f"line {reader.line_num}", cells
    except csv.Error as error:
        raise LabelError(f"line {reader.line_num}: {error}; check the quotation marks") from None


def write_csv(sheet: Sheet) -> str:
    rows = ((sheet.uri, spell(start), spell(end), label) for start, end, label, _ in sheet.rows)
    return as_csv(chain([("uri", "start", "end", "label")] * sheet.header, rows))


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    """No cell but a number can run as a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [cell if _NUMBER.fullmatch(cell) else as_text_cell(cell) for cell in row] for row in rows
    )
    return text.getvalue()


def write_audacity(sheet: Sheet) -> str:
    return "".join(
        f"{spell(start)}\t{spell(end)}\t{label}\n" for start, end, label, _ in sheet.rows
    )


def write_samples(sheet: Sheet) -> str:
    rate = sheet.sample_rate
    return "".join(
        f"{round(start * rate)} {round(end * rate)} {label}\n"
        for start, end, label, _ in sheet.rows
    )
