"""The `.lab` files of HTK, and of Festival and ESPS. Any other `.lab` file is a table."""

import re
from itertools import takewhile
from statistics import median

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import Labels, Row, Source, gather
from pyannote_bicseg.io.labels.times import read_span

HTK_UNIT = 1e-7
HTK_FRAME = 50_000  # 5 ms, the finest step in common use
SUFFIXES = ".lab", ".rec", ""  # a pipe has none

_ESPS_HEADER = re.compile(r"(?m)^[ \t]*#[ \t]*\n(?=\s*\d+[.,]\d\S*[ \t]+\d+\s)")
_IN_CONTEXT = re.compile(r"[^-]+-([^-+]+)\+.+")  # the a of sil-a+k, or of a full-context label

Lines = list[tuple[str, list[str]]]


def read(source: Source, suffix: str) -> dict[str, Labels] | None:
    """Read either format, or return None if the text is neither."""
    header = _ESPS_HEADER.search(source.text[:4096])
    if not header and suffix not in SUFFIXES:
        return None
    above = header.string.count("\n", 0, header.end()) if header else 0
    numbered = enumerate(source.text.split("\n")[above:], above + 1)
    lines = [(f"line {number}", line.split()) for number, line in numbered if line.strip()]
    rows = _festival(lines) if header or _has_colours(lines) else _htk(lines)
    if rows is None:
        return None
    labels = gather({source.uri: rows}, source.task)[source.uri]
    return {source.uri: labels.spanning() if source.task == "phones" else labels}


def _has_colours(lines: Lines) -> bool:
    """Without its header, Festival's one colour would pass for the end of every row."""
    colours = {"".join(fields[1:2]) for _, fields in lines}
    timed = all(re.fullmatch(r"\d+[.,]\d+", fields[0]) for _, fields in lines)
    return len(lines) > 1 and timed and len(colours) == 1 and colours.pop().isdecimal()


def _festival(lines: Lines) -> list[Row]:
    """Each row is an end, a colour and a label, with further fields after a semicolon."""
    rows, start = [], "0"
    for where, (end, *rest) in lines:
        if not rest or not rest[0].isdecimal():
            raise LabelError(f"{where}: a row of Festival's labels is: end colour label")
        rows.append(Row(*read_span(start, end, where), " ".join(rest[1:]).split(";")[0].strip()))
        start = end
    return rows


def _htk(lines: Lines) -> list[Row] | None:
    """Each row is a start, an end and a label, and then scores and the labels of higher levels."""
    lines = list(takewhile(lambda line: line[1] != ["///"], lines))  # the best alternative
    times = [
        (int(fields[0]), int(fields[1]))
        for _, fields in lines
        if len(fields) > 1 and all(re.fullmatch(r"\d{1,15}", field) for field in fields[:2])
    ]
    if len(times) <= len(lines) / 2:
        return None
    # Whole seconds, milliseconds and samples all give far smaller numbers.
    on_frames = all(time % HTK_FRAME == 0 for span in times for time in span)
    if not on_frames and median(end - start for start, end in times) < 4 * HTK_FRAME:
        return None
    rows = []
    for where, fields in lines:
        start, end, label = [*fields, "", ""][:3]
        centre = _IN_CONTEXT.fullmatch(label)
        rows.append(
            Row(*read_span(start, end, where, unit=HTK_UNIT), centre[1] if centre else label)
        )
    return rows
