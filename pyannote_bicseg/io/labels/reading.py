"""Read one label file, whatever its format."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels import (
    captions,
    elan,
    elan_export,
    foreign,
    jsonfile,
    lab,
    rttm,
    stm,
    tables,
    textgrid,
)
from pyannote_bicseg.io.labels.headings import by_role
from pyannote_bicseg.io.labels.rows import (
    TEXT_TASKS,
    Labels,
    PhoneLabelsError,
    Source,
    Task,
    listed,
)
from pyannote_bicseg.io.labels.text import composed, decoded, read_bytes
from pyannote_bicseg.io.paths import AUDIO_SUFFIXES, STDIN

TIMIT_RATE = 16_000

Tiers: TypeAlias = str | Sequence[str] | None
Reader: TypeAlias = Callable[[Source], dict[str, Labels]]

# Each reader, with its suffixes and a regular expression for how its files begin.
READERS: tuple[tuple[Reader, tuple[str, ...], str], ...] = (
    (textgrid.read, (".textgrid",), r'(?:File type *= *)?"?ooTextFile'),
    (elan.read, (".eaf",), r"<(?s:.*)(?<=<)ANNOTATION_DOCUMENT"),
    (jsonfile.read, (".json", ".jsonl", ".ndjson"), r"\{|\[\s*[{\]]"),
    (captions.read, (".vtt", ".srt"), r"WEBVTT|(?:\d+\s*\n)?\d+:[\d:.,]+ *--> *\d"),
    (rttm.read, (".rttm",), r"(?s:.*\n)?SPEAKER\s.*<NA>"),
    (stm.read, (".stm",), r"(?:;;.*\n\s*)*+\S+ +[\dA-Z] +\S+(?: +\d+\.\d+){2}\s"),
)


def read_labels(
    path: str | os.PathLike[str],
    *,
    task: Task = "speakers",
    tier: Tiers = None,
    require_tier: bool = True,
    columns: Mapping[str, str] | None = None,
) -> dict[str, Labels]:
    """Read the recordings of a label file, by URI. A file that names none goes by its stem.

    `task` and `tier` say which tiers of a TextGrid or an ELAN file hold the labels. Without
    `require_tier`, a file that lacks `tier` is read as if none had been named. `columns` gives
    headings or JSON keys their roles, as in `{"speaker": "who"}`. The path "-" is standard input.

    Example:
        (labels,) = read_labels("talk.rttm").values()
        labels.annotation.chart()
    """
    recordings = read_file(Path(path), request(task, tier, require_tier, columns))
    refuse_unused(recordings.values(), columns=columns)
    return recordings


def request(
    task: Task, tier: Tiers, require_tier: bool, columns: Mapping[str, str] | None
) -> Source:
    """What is asked of each file, as a Source that has no text yet."""
    tiers = (tier,) if isinstance(tier, str) else tuple(tier or ())
    return Source("", "", task, tiers, require_tier, by_role(columns or {}))


def read_file(path: Path, wanted: Source, *, suffix: str = "") -> dict[str, Labels]:
    """Read what is `wanted`. `suffix` stands in where the path has none, as a pipe has not."""
    name = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    uri = "stdin" if path == STDIN else name.stem
    try:
        text = decoded(read_bytes(path))
        source = replace(wanted, text=composed(text), uri=uri)
        recordings = _parse(source, name, name.suffix.lower() or suffix)
    except LabelError as error:
        raise type(error)(f"{shown(path)}: {error}") from None
    if not recordings or (path == STDIN and not source.text):
        recordings = {uri: replace(Labels.of(uri, []), notes=("it is empty",) * (path == STDIN))}
    is_kept = wanted.task == "words" and all(one.tiers is not None for one in recordings.values())
    return {
        uri: replace(labels, path=path, text=text * is_kept) for uri, labels in recordings.items()
    }


def shown(path: Path | None) -> str:
    """A label file's name in a message."""
    return "standard input" if path == STDIN else str(path)


def refuse_unused(
    read: Iterable[Labels], *, tier: Tiers = None, columns: Mapping[str, str] | None = None
) -> None:
    """Refuse a tier or a column that none of the files that were `read` could have supplied."""
    read = list(read)
    if tier and all(labels.tiers is None for labels in read):
        raise SettingError(
            "--tier and --hypothesis-tier need a file with tiers; for a table, use --column"
        )
    headings = dict.fromkeys(heading for labels in read for heading in labels.headings)
    for heading in (columns or {}).values():
        if heading and heading.casefold() not in map(str.casefold, headings):
            found = f"the columns are {listed(headings)}" if headings else "no file has headings"
            raise SettingError(f"no column is named {heading!r} (--column); {found}")


def _parse(source: Source, path: Path, suffix: str) -> dict[str, Labels]:
    if suffix == ".uem":  # nothing in its content marks it
        return rttm.read_uem(source)
    head = source.text.lstrip()[:4096]
    foreign.refuse_text(head, suffix)
    for reader, suffixes, start in READERS:
        if suffix in suffixes or re.match(start, head):
            return reader(source)
    if (found := lab.read(source, suffix) or elan_export.read(source)) is not None:
        return found
    if suffix not in (".phn", ".wrd"):
        return tables.read(source)
    if source.task not in TEXT_TASKS and (source.task, suffix) != ("times", ".wrd"):
        raise PhoneLabelsError("it holds phones or words, not speakers; use --task phones")
    return {source.uri: tables.read_samples(source, _rate_beside(path))[source.uri].spanning()}


def _rate_beside(path: Path) -> int:
    stem = str(path.with_suffix(""))
    for suffix in sorted(AUDIO_SUFFIXES, reverse=True):  # .wav comes before its lossy copies
        for audio in stem + suffix, stem + suffix.upper():
            if os.path.isfile(audio):  # noqa: PTH113 (a Path each would triple the time)
                from pyannote_bicseg.io.audio import open_recording

                return open_recording(audio).sample_rate
    return TIMIT_RATE
