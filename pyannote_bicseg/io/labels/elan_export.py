"""ELAN's tab-delimited export: a row for each annotation, or a column for each tier."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain, islice
from pathlib import PureWindowsPath

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.roles import read_times
from pyannote_bicseg.io.labels.rows import Labels, Row, Source
from pyannote_bicseg.io.labels.tables import MAX_ROWS_ABOVE, find_table, split
from pyannote_bicseg.io.labels.tiers import Tier, holds_names, read_tiers
from pyannote_bicseg.io.labels.times import read_span, to_seconds

# ELAN gives each time in one or more of these spellings, side by side.
_SPELLINGS = re.compile(r"(\d\d:\d\d:\d\d[.,]\d+)|(\d+[.,]\d+)|(\d+)|(\d+(?::\d+){3})")
_CLOCK, _SECONDS, _FRAMES = 1, 2, 4
_MEDIA = "#file:"  # begins the lines above the rows that name the media

Recordings = dict[str, dict[tuple[str, str], list[Row]]]


def read(source: Source) -> dict[str, Labels] | None:
    """Read the export, or return None if the text is not one."""
    recordings = _by_column(source) or _by_row(source)
    if not recordings:
        return None
    return {
        uri: read_tiers(
            [Tier(name, rows, person) for (name, person), rows in tiers.items()],
            replace(source, uri=uri),
        )
        for uri, tiers in recordings.items()
    }


def _recording(cells: list[str], source: Source) -> str:
    """An export of several documents names each at the end of its rows."""
    is_named = cells[-1].lower().endswith(".eaf")
    return PureWindowsPath(cells[-1]).stem if is_named else source.uri


def _by_column(source: Source) -> Recordings | None:
    if source.columns or not re.search(r'(?m)^"?Begin Time - ', source.text[:4096]):
        return None
    table = find_table(source)
    names = {
        n: heading
        for n, heading in enumerate(table.header)
        if not re.fullmatch(r"(Begin Time|End Time|Duration) - .*|File( Path)?", heading)
    }
    if any(holds_names(name) or name.lower() in ("tier", "label") for name in names.values()):
        return None  # a table like any other
    recordings: Recordings = defaultdict(lambda: {(name, ""): [] for name in names.values()})
    for cells, row in zip(table.rows, read_times(table), strict=True):
        for n, text in enumerate(cells):
            if n in names and text:
                recordings[_recording(cells, source)][names[n], ""].append(row._replace(label=text))
    return recordings


def _by_row(source: Source) -> Recordings | None:
    """Each row is a tier, perhaps a participant, the times and the text."""
    head = source.text[:4096]
    separator = "\t" if "\t" in head else max(";,", key=head.count)
    # With tabs ELAN quotes nothing, though a spreadsheet may quote all.
    plain = separator == "\t" and not re.search(r'(?m)^"[^\t\n]*"\t', head)
    lines = split(source.text, separator, plain=plain)
    first = next(
        (
            line
            for line in islice(lines, MAX_ROWS_ABOVE)
            if len(line[1]) > 2 and _MEDIA not in line[1][0]
        ),
        None,
    )
    if not first or not (shape := _shape(first[1], _MEDIA in head)):
        return None
    begin, end, text = shape
    recordings: Recordings = defaultdict(lambda: defaultdict(list))
    for where, cells in chain([first], lines):
        cells += [""] * (text + 1 - len(cells))
        if not cells[0]:
            raise LabelError(f"{where}: the tier's name is missing")
        tier = cells[0], cells[1] if begin == 2 else ""
        row = Row(*read_span(cells[begin], cells[end], where), cells[text])
        recordings[_recording(cells, source)][tier].append(row)
    for tiers in recordings.values():
        if len({name for name, _ in tiers}) < len(tiers):  # in ELAN, a tier has one participant
            raise LabelError("a table of more than 3 columns needs a header")
    return recordings


def _shape(cells: list[str], names_media: bool) -> tuple[int, int, int] | None:
    """The columns of the begin time, the end time and the text, if the row is surely ELAN's."""
    kinds = [found.lastindex if (found := _SPELLINGS.fullmatch(cell)) else None for cell in cells]
    # A tier or a participant may be called by a number, but not by a time.
    names = next((n for n, kind in enumerate(kinds) if kind in (_CLOCK, _SECONDS)), None)
    begin = names if names is not None else 1 if kinds[1] else 2
    if begin not in (1, 2) or len(cells) < begin + 2 or kinds[begin] in (None, _FRAMES):
        return None
    if kinds[begin] not in kinds[begin + 1 :] or (begin == 1 and to_seconds(cells[0]) is not None):
        return None
    end = kinds.index(kinds[begin], begin + 1)
    after = 2 * end - begin
    first, last, length = (to_seconds("".join(cells[n : n + 1])) or 0 for n in (begin, end, after))
    has_duration = length > 0 and abs(last - first - length) < 0.002
    text = after + (end - begin) * has_duration
    if not has_duration and kinds[after : after + 1] == [_CLOCK]:
        return None
    if len(cells) > text + 1 and not cells[text] and not cells[-1].lower().endswith(".eaf"):
        return None  # the columns are in some other order
    has_participant = begin == 2 and (not cells[1] or len(cells) > text or has_duration)
    return (begin, end, text) if names_media or has_participant or kinds[begin] == _CLOCK else None
