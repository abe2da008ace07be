"""Write a transcript as subtitles, as text to read, or as the JSON that it came from."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pyannote_bicseg.allocator import collector_paused
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.paths import write_atomically
from pyannote_bicseg.transcripts.subtitles import one_line, write_srt, write_vtt
from pyannote_bicseg.transcripts.text import ends_sentence, joined
from pyannote_bicseg.transcripts.transcript import Cue, Transcript, Word

PARAGRAPH_LENGTH = 600  # characters after which a paragraph ends with its sentence


def _write_text(transcript: Transcript) -> str:
    return "\n".join(
        ("" if cues[0].speaker is None else f"{one_line(cues[0].speaker)}: ")
        + joined(joined(map(one_line, cue.text.splitlines())) for cue in cues)
        + "\n"
        for cues in paragraphs(transcript)
    )


def paragraphs(transcript: Transcript) -> Iterator[list[Cue]]:
    """The cues in runs of one speaker, of a length to read."""
    cues: list[Cue] = []
    length = 0
    for cue in transcript.cues:
        if cues and (
            cue.speaker != cues[-1].speaker
            or length > PARAGRAPH_LENGTH * (1 if ends_sentence(cues[-1].text) else 2)
        ):
            yield cues
            cues, length = [], 0
        cues.append(cue)
        length += len(cue.text)
    if cues:
        yield cues


def _write_json(transcript: Transcript) -> str:
    spoken: list[Cue | Word] = [*transcript.segments, *transcript.words]
    speakers = {id(e): one.speaker for one in spoken if one.speaker for e in one.entries}

    def with_speakers(value: Any) -> Any:
        if isinstance(value, list):
            return [with_speakers(item) for item in value]
        if not isinstance(value, dict):
            return value
        copy = {key: with_speakers(item) for key, item in value.items()}
        return copy | {"speaker": speakers[id(value)]} if id(value) in speakers else copy

    if transcript.document is None:
        document = {"segments": [_as_whisper(cue) for cue in transcript.cues]}
    else:
        document = with_speakers(transcript.document)
    # Half of a surrogate pair can be written only as the escape that it was read from.
    return (
        json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"
    )


def _as_whisper(cue: Cue) -> dict[str, Any]:
    words = [
        {"word": w.text, "start": w.start, "end": w.end, "speaker": w.speaker} for w in cue.words
    ]
    segment = {"start": cue.start, "end": cue.end, "text": cue.text, "speaker": cue.speaker}
    return segment | {"words": words} if words else segment


WRITERS: dict[str, Callable[[Transcript], str]] = {
    "srt": lambda transcript: write_srt(transcript.cues),
    "vtt": lambda transcript: write_vtt(transcript.cues),
    "txt": _write_text,
    "json": _write_json,
}


@collector_paused()
def format_transcript(transcript: Transcript, format: str) -> str:
    """Spell a transcript as "srt", "vtt", "txt" or "json".

    Example:
        print(format_transcript(transcript, "txt"))
    """
    if format not in WRITERS:
        raise SettingError(f"a transcript's format is one of {', '.join(WRITERS)}, not {format!r}")
    return WRITERS[format](transcript)


def write_transcript(transcript: Transcript, path: str | os.PathLike[str]) -> None:
    """Write a transcript to `path`, in the format that its suffix names.

    Example:
        write_transcript(transcript, "talk.srt")
    """
    write_atomically(Path(path), format_transcript(transcript, Path(path).suffix[1:].lower()))
