"""Read a transcript, whatever wrote it."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import foreign, jsonfile
from pyannote_bicseg.io.labels.reading import shown
from pyannote_bicseg.io.labels.rows import NotLabelsError
from pyannote_bicseg.io.labels.text import decoded, read_bytes
from pyannote_bicseg.transcripts import subtitles, whisper
from pyannote_bicseg.transcripts.transcript import Transcript


def read_transcript(source: str | os.PathLike[str] | Mapping[str, Any] | list[Any]) -> Transcript:
    """Read SRT, WebVTT, or the JSON of Whisper, faster-whisper, whisper.cpp or whisperX.

    `source` is a path, "-" for standard input, or the dict that Whisper's `transcribe` returns.

    Example:
        print(read_transcript("talk.json").cues[0].text)
    """
    if isinstance(source, Mapping | list):
        document = source if isinstance(source, dict | list) else dict(source)
        return Transcript(tuple(whisper.read_segments(document)), document)
    return read_file(Path(source), None)


def read_file(path: Path, piped: bytes | None) -> Transcript:
    """Read a file, unless its pipe has been read already."""
    try:
        return _parse(read_bytes(path) if piped is None else piped, path)
    except LabelError as error:
        cause = str(error).removeprefix("found no labels: ")
        raise type(error)(f"{shown(path)}: {cause}") from None


def _parse(content: bytes, path: Path) -> Transcript:
    # whisper.cpp writes UTF-8, but cuts it between tokens, even within a character.
    text = content.decode("utf-8-sig", "replace") if b'"offsets":' in content else decoded(content)
    if re.match(r"\s*[{[]", text) and not text.lstrip().startswith("[Script Info]"):
        document = jsonfile.parse(text, json.JSONDecoder(strict=False))
        return Transcript(tuple(whisper.read_segments(document)), document, shown(path))
    foreign.refuse_text(text.lstrip()[:4096], path.suffix.lower())
    try:
        return Transcript(tuple(subtitles.read_segments(text)), name=shown(path))
    except NotLabelsError:
        raise NotLabelsError("it is no transcript with times: give JSON, SRT or WebVTT") from None
