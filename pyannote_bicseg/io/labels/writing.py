"""Write one recording's labels in any format."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pyannote.core import Annotation, Timeline

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels import elan, jsonfile, rttm, tables, textgrid
from pyannote_bicseg.io.labels.rows import Row, Sheet, channel_of, listed, printable
from pyannote_bicseg.io.labels.text import composed
from pyannote_bicseg.io.labels.times import truncate
from pyannote_bicseg.io.paths import write_atomically


class Format(NamedTuple):
    suffix: str
    holds_many: bool  # whether the texts of several recordings may follow each other
    write: Callable[[Sheet], str]
    spell: Callable[[str], str] = str  # what it makes of a label


def _on_one_line(label: str) -> str:
    return " ".join(label.split())


FORMATS = {
    "rttm": Format(".rttm", True, rttm.write, rttm.as_field),
    "textgrid": Format(".TextGrid", False, textgrid.write),
    "eaf": Format(".eaf", False, elan.write),
    "audacity": Format(".txt", False, tables.write_audacity, _on_one_line),
    "json": Format(".json", False, jsonfile.write),
    "csv": Format(".csv", True, tables.write_csv),
    "phn": Format(".phn", False, tables.write_samples, _on_one_line),
    "uem": Format(".uem", True, rttm.write_uem),
}


def format_labels(
    segments: Annotation | Timeline,
    format: str,
    *,
    uri: str | None = None,
    duration: float = 0.0,
    tier: str | None = None,
    header: bool = True,
    sample_rate: int = 16_000,
    audio: str | os.PathLike[str] | None = None,
    folder: str | os.PathLike[str] | None = None,
) -> str:
    """Spell labels in one of `FORMATS`. Each segment of a Timeline gets a label of its own.

    `duration` is the recording's. TextGrid and ELAN get a tier for each label, or the one named
    `tier`, on which a TextGrid leaves the label "pause" blank. `header=False` continues a CSV.
    `sample_rate` is what a `.phn` file counts in. An ELAN file links to `audio`, and also by a
    relative path if it is told the `folder` that it will lie in.

    Example:
        print(format_labels(turns, "rttm"))
    """
    if format not in FORMATS:
        raise SettingError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    tracks: list[Any]
    if isinstance(segments, Annotation):
        tracks = list(segments.itertracks(yield_label=True))
    else:
        tracks = [(segment, None, f"SEGMENT_{n:04d}") for n, segment in enumerate(segments)]
        tier = tier or "segments"
    names = _spell({label for *_, label in tracks}, format, blank="" if tier else "_")
    rows = [
        Row(truncate(segment.start), truncate(segment.end), names[label], channel_of(track))
        for segment, track, label in tracks
    ]
    duration = max([truncate(duration), *(row.end for row in rows)])
    uri = as_read(uri or segments.uri or "") or "recording"
    paths = (None if path is None else Path(path) for path in (audio, folder))
    return FORMATS[format].write(Sheet(rows, uri, duration, tier, header, sample_rate, *paths))


def as_read(name: object) -> str:
    """A name as any format gives it back."""
    return composed(printable(name)).strip()


def _spell(labels: set[object], format: str, *, blank: str) -> dict[object, str]:
    """Each label as it will be read back. No two may become one."""
    names = {label: FORMATS[format].spell(as_read(label) or blank) for label in labels}
    owners: dict[str, str] = {}
    for label, name in names.items():
        if owners.setdefault(name, str(label)) != str(label) and name and format != "uem":
            both = listed(sorted([owners[name], str(label)]))
            raise LabelError(f"the labels {both} would both be written as {name!r} in {format}")
    return names


def write_labels(
    segments: Annotation | Timeline,
    path: str | os.PathLike[str],
    *,
    duration: float = 0.0,
    tier: str | None = None,
    sample_rate: int = 16_000,
    audio: str | os.PathLike[str] | None = None,
) -> None:
    """Write labels to `path`, in the format that its suffix names. See `format_labels`.

    Example:
        write_labels(turns, "talk.TextGrid")
    """
    path = Path(path)
    by_suffix = {format.suffix.lower(): name for name, format in FORMATS.items()}
    if (format := by_suffix.get(path.suffix.lower())) is None:
        raise SettingError(f"{path}: the suffix must be one of {', '.join(by_suffix)}")
    uri = segments.uri or path.stem
    text = format_labels(
        segments,
        format,
        uri=uri,
        duration=duration,
        tier=tier,
        sample_rate=sample_rate,
        audio=audio,
        folder=path.parent,
    )
    write_atomically(path, text)
