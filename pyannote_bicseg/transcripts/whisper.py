"""The JSON of Whisper and its kin: faster-whisper, whisperX, whisper.cpp and Transformers."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any, TypeAlias

from pyannote_bicseg.allocator import collector_paused
from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import NotLabelsError
from pyannote_bicseg.io.labels.times import MILLISECOND, read_time
from pyannote_bicseg.transcripts.transcript import Cue
from pyannote_bicseg.transcripts.words import Token, as_cues, text_of, with_words

Entry: TypeAlias = dict[str, Any]

LONG_WORD = 1.0  # seconds: segments that are mostly shorter, and have no spaces, are words
SPEAKING_RATE = 15  # characters a second
RESTART = 10.0  # seconds by which no chunk starts before the one above it

_CONTROL_TOKEN = re.compile(r"\[_[A-Za-z_]+\d*_?\]|<\|[^|]*\|>")


@collector_paused()
def read_segments(document: Any) -> list[Cue]:
    top = document if isinstance(document, dict) else {"segments": document}
    if "start" in top and "end" in top:  # JSON Lines of one line
        top = {"segments": [top]}
    lists = (top.get(key) for key in ("segments", "transcription", "chunks"))
    entries = next((found for found in lists if isinstance(found, list)), None)
    loose = _tokens(top.get("words"), "the top level")  # OpenAI's service keeps them apart
    if not entries and loose:
        return list(as_cues(loose, _text(top).strip()))
    if entries is None or not all(isinstance(one, dict) for one in entries):
        raise NotLabelsError("it is no transcript of Whisper's kind: it has no list of segments")
    if entries and not any(one.keys() & {"text", "word", "words"} for one in entries):
        raise NotLabelsError("it is no transcript: its segments have no text")

    places = [f"segment {number}" for number in range(1, len(entries) + 1)]
    wholes = [_token(entry, place) for entry, place in zip(entries, places, strict=True)]
    parts = [_parts(entry, place) for entry, place in zip(entries, places, strict=True)]
    if entries is top.get("chunks"):
        _refuse_restarts(wholes)
    _add_copies(parts, top.get("word_segments"))
    if not loose and _are_words(wholes):
        pairs = zip(wholes, parts, strict=True)
        return list(as_cues([one for w, p in pairs for one in (w, *(_mute(t) for t in p))]))
    if loose and not any(parts):
        parts = _spread(loose, wholes)
    return list(map(_segment, wholes, parts, places))


def _segment(whole: Token, parts: list[Token], place: str) -> Cue:
    text = whole.text.strip() or text_of(parts)
    spans = [whole.span] if whole.span else [part.span for part in parts if part.span]
    if not spans:
        raise LabelError(f"{place}: the start and the end are missing")
    cue = Cue(spans[0][0], spans[-1][1], text, whole.speaker, entries=whole.entries)
    return with_words(cue, parts)


def _parts(segment: Entry, place: str) -> list[Token]:
    return _tokens(segment.get("words"), place) or _tokens(segment.get("tokens"), place)


def _tokens(items: Any, place: str) -> list[Token]:
    """Whisper's own `tokens` are bare numbers, and give none."""
    tokens = []
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            tokens.append(_token(item, place))
        elif isinstance(item, list):  # faster-whisper's named tuples
            word = dict(zip(("start", "end", "word"), item, strict=False))
            tokens.append(_token(word, place)._replace(entries=()))
    return tokens


def _token(entry: Entry, place: str) -> Token:
    speaker = entry.get("speaker")
    token = Token(
        _text(entry), _span(entry, place), None if speaker is None else str(speaker), (entry,)
    )
    return _mute(token) if _CONTROL_TOKEN.fullmatch(token.text) else token


def _mute(token: Token) -> Token:
    """A token that gives no text and no time, but takes a speaker."""
    return token._replace(text="", span=None)


def _text(entry: Entry) -> str:
    text = entry.get("word", entry.get("text"))
    return "" if text is None else str(text)


def _span(entry: Entry, place: str) -> tuple[float, float] | None:
    start, end, unit = entry.get("start"), entry.get("end"), 1.0
    if isinstance(offsets := entry.get("offsets"), dict):
        start, end, unit = offsets.get("from"), offsets.get("to"), MILLISECOND
    elif isinstance(pair := entry.get("timestamp"), list) and len(pair) == 2:
        start, end = pair
    if start is None or start != start:  # whisperX gives a word that it cannot align NaN
        return None
    first = max(read_time(str(start), "start", place, unit), 0)
    if end is None or end != end:  # Transformers gives none where the audio stops in a word
        return first, first + len(_text(entry).strip()) / SPEAKING_RATE
    return first, max(read_time(str(end), "end", place, unit), first)


def _refuse_restarts(chunks: list[Token]) -> None:
    starts = [chunk.span[0] for chunk in chunks if chunk.span]
    for before, start in pairwise(starts):
        if start < before - RESTART:
            raise LabelError(
                f"its times go back from {before:g} to {start:g} s, so they count from each "
                "window and not from the start of the audio"
            )


def _are_words(segments: list[Token]) -> bool:
    """Whether each segment is a word or less, as Transformers and `whisper-cli -ml 1` give."""
    lengths = [one.span[1] - one.span[0] for one in segments if one.span]
    return (
        len(lengths) > 1
        and median(lengths) < LONG_WORD
        and not any("start" in one.entries[0] and "text" in one.entries[0] for one in segments)
        and sum(len(one.text.split()) > 1 for one in segments) <= len(segments) / 10
    )


def _spread(tokens: list[Token], segments: list[Token]) -> list[list[Token]]:
    """Give each token to the segment that its middle lies in."""
    starts = [one.span[0] if one.span else 0 for one in segments[1:]]
    parts: list[list[Token]] = [[] for _ in segments]
    index = 0
    for token in tokens:
        if token.span:
            index = bisect_right(starts, sum(token.span) / 2, index)
        parts[index].append(token)
    return parts


def _add_copies(parts: list[list[Token]], copies: Any) -> None:
    """whisperX lists every word a second time."""
    if isinstance(copies, list) and len(copies) == sum(map(len, parts)):
        rest: Iterator[Any] = iter(copies)
        for tokens in parts:
            tokens[:] = [one._replace(entries=(*one.entries, next(rest))) for one in tokens]
