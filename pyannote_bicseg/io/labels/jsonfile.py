"""JSON and JSON Lines: our own, and the layouts of other tools and services."""

import json
import re
from dataclasses import replace
from typing import Any

from pyannote.core import Segment

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import foreign
from pyannote_bicseg.io.labels.columns import Table
from pyannote_bicseg.io.labels.layouts import LAYOUTS, WORD_PAUSE, find
from pyannote_bicseg.io.labels.roles import is_header, read_table
from pyannote_bicseg.io.labels.rows import (
    TEXT_TASKS,
    Labels,
    NotLabelsError,
    Sheet,
    Source,
    printable,
)
from pyannote_bicseg.io.labels.times import read_time

FORMAT, VERSION = "pyannote-bicseg labels", 1

_SPACE = re.compile(r"\s*")
_NUMBERS_AS_TEXT = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

Segments = list[dict[str, Any]]


def read(source: Source) -> dict[str, Labels]:
    document = parse(source.text)
    top = document if isinstance(document, dict) else {}
    ours = top.get("format") == FORMAT
    if ours and (version := _cell(top.get("version"))).removesuffix(".0") != str(VERSION):
        raise LabelError(f"version {' '.join(version[:20].split())} needs a newer pyannote-bicseg")
    source = replace(source, uri=_cell(top.get("uri")) or source.uri)
    if not ours:
        return _read_layout(document, source)
    segments = _segments([top.get("segments")])
    recordings = _read_segments(segments, source, trim=False) or {
        source.uri: Labels.of(source.uri, [])
    }
    extent = Segment(0, read_time(str(top.get("duration")), "duration", "the top level"))
    return {uri: labels.spanning(extent) for uri, labels in recordings.items()}


def parse(text: str, decoder: json.JSONDecoder = _NUMBERS_AS_TEXT) -> Any:
    """The document, by default with numbers as text. JSON Lines give the list of their lines."""
    values, position = [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise LabelError(f"line {error.lineno}: broken JSON: {error.msg}") from None
    except RecursionError:
        raise NotLabelsError("found no labels: the JSON is nested too deeply") from None
    if not values:
        raise NotLabelsError("found no labels: the file is empty")
    return values[0] if len(values) == 1 else values


def _read_layout(document: Any, source: Source) -> dict[str, Labels]:
    for layout in LAYOUTS:
        if not any(list(find(document, mark)) for mark in layout.marks):
            continue
        if layout.advice:
            foreign.refuse(f"the JSON of {layout.name}", layout.advice)
        for path in (*layout.turns, *layout.words):
            if lists := [found for found in find(document, path) if isinstance(found, list)]:
                joins = path in layout.words and source.task not in TEXT_TASKS
                pause = WORD_PAUSE if joins else None
                segments = _segments(lists, by_channel=layout.counts_by_channel)
                return _read_segments(segments, source, unit=layout.unit, pause=pause)
    if isinstance(document, dict) and is_header(list(document), source.columns):
        return _read_segments([document], source)  # JSON Lines of one line
    raise NotLabelsError("found no labels: there is no list of segments")


def _segments(lists: list[Any], *, by_channel: bool = False) -> Segments:
    if not all(isinstance(items, list) and all(map(_is_object, items)) for items in lists):
        raise NotLabelsError("found no labels: there is no list of segments")
    if not by_channel:
        return [item for items in lists for item in items if item.get("type") != "punctuation"]
    segments = [{"channel": str(n)} | item for n, items in enumerate(lists) for item in items]
    if len({_cell(item["channel"]) for item in segments}) > 1:
        for item in segments:
            if speaker := _cell(item.get("speaker")):
                item["speaker"] = f"{_cell(item['channel'])}.{speaker}"
    return segments


def _read_segments(
    segments: Segments,
    source: Source,
    *,
    unit: float | None = None,
    pause: float | None = None,
    trim: bool = True,
) -> dict[str, Labels]:
    if not segments:
        return {}
    keys = tuple(dict.fromkeys(key for item in segments for key in item))
    if not is_header(keys, source.columns):
        raise NotLabelsError("found no labels: the segments have no start and end")
    times = (_cell(item.get(key)) for item in segments for key in ("start", "end"))
    if unit and not all(time.removesuffix(".0").isdecimal() for time in times):
        unit = None  # another tool's, which shares a key with the service
    table = Table([f"segment {number}" for number in range(1, len(segments) + 1)], [], keys)
    cells = ((_cell(item.get(key)) for key in keys) for item in segments)
    table.rows.extend(list(map(str.strip, row) if trim else row) for row in cells)
    return read_table(table, source, unit=unit, pause=pause)


def _is_object(value: Any) -> bool:
    return isinstance(value, dict)


def _cell(value: Any) -> str:
    return printable(value) if isinstance(value, str) else ""


def write(sheet: Sheet) -> str:
    head = {"format": FORMAT, "version": VERSION, "uri": sheet.uri, "duration": sheet.duration}
    segments = [{"start": row.start, "end": row.end, "label": row.label} for row in sheet.rows]
    return json.dumps(head | {"segments": segments}, ensure_ascii=False, indent=2) + "\n"
