"""From a recognizer's timed tokens to whole words that spell a segment's text exactly.

Tokens may be parts of words or of characters, lack their spaces, punctuation or times, or be out
of step with a text that was corrected by hand. The text always wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from pyannote_bicseg.transcripts.text import ends_sentence, joined, word_start
from pyannote_bicseg.transcripts.transcript import Cue, Entries, Word

LOOK_AHEAD = 12  # characters of text that no token spells, such as punctuation or an added word
CUE_LENGTH = 84  # characters: two lines of subtitles
CUE_PAUSE = 1.0  # seconds


class Token(NamedTuple):
    text: str
    span: tuple[float, float] | None
    speaker: str | None = None
    entries: Entries = ()


def text_of(tokens: Sequence[Token]) -> str:
    """What tokens spell. Whisper's bring their own spaces, and whisperX's do not."""
    texts = [token.text for token in tokens]
    return "".join(texts).strip() if any(text[:1].isspace() for text in texts) else joined(texts)


def with_words(segment: Cue, tokens: Sequence[Token]) -> Cue:
    """`segment` with the words of its tokens, if any of them has a time."""
    if not segment.text or not any(token.span for token in tokens):
        return replace(segment, entries=segment.entries + _entries(tokens))
    groups = _by_word(segment.text, tokens)
    texts = [segment.text[a:b] for a, b in zip(groups, [*list(groups)[1:], None], strict=True)]
    spans = _spans(segment, list(groups.values()))
    words = (
        Word(*span, text, group[0].speaker or segment.speaker, _entries(group))
        for span, text, group in zip(spans, texts, groups.values(), strict=True)
    )
    return replace(segment, words=tuple(words))


def as_cues(tokens: Sequence[Token], text: str = "") -> Iterator[Cue]:
    """Tokens that came in no segments, as cues that end at a sentence, a pause or two lines."""
    end = max((token.span[1] for token in tokens if token.span), default=0.0)
    words = with_words(Cue(0, end, text or text_of(tokens)), tokens).words
    first = length = 0
    for after, word in enumerate(words, 1):
        length += len(word.text)
        if (
            after == len(words)
            or ends_sentence(word.text)
            or words[after].start - word.end >= CUE_PAUSE
            or length + len(words[after].text) > CUE_LENGTH
        ):
            yield Cue.of(words[first:after])
            first, length = after, 0


def _by_word(text: str, tokens: Sequence[Token]) -> dict[int, list[Token]]:
    """The tokens of each word, by where it begins in `text`."""
    groups: dict[int, list[Token]] = {}
    begin = placed = position = missed = 0
    for token in tokens:
        if spelt := token.text.strip():
            at = text.find(spelt, position, position + len(spelt) + LOOK_AHEAD + missed)
            if at >= 0:
                position, missed = at + len(spelt), 0
            else:  # it stands for whatever comes next
                at = min(position + text[position : position + 1].isspace(), len(text) - 1)
                missed = min(missed + len(spelt) + 1, CUE_LENGTH)
            if groups and (start := word_start(text, at, placed)) > placed:
                begin = start
            placed = at
        groups.setdefault(begin, []).append(token)
    return groups


def _spans(segment: Cue, groups: list[list[Token]]) -> list[tuple[float, float]]:
    """Each word's times, in order. Words with none share the time between their neighbours."""
    known = [[token.span for token in group if token.span] for group in groups]
    spans: list[tuple[float, float]] = []
    for is_timed, run in groupby(known, bool):
        if is_timed:
            for parts in run:
                start = max(parts[0][0], spans[-1][0] if spans else 0)
                spans.append((start, max(start, parts[-1][1])))
            continue
        count = len(list(run))
        end = known[len(spans) + count][0][0] if len(spans) + count < len(known) else segment.end
        start = spans[-1][1] if spans else min(segment.start, end)
        step = max(end - start, 0) / count
        spans += [(start + n * step, start + (n + 1) * step) for n in range(count)]
    return spans


def _entries(tokens: Sequence[Token]) -> Entries:
    return tuple(entry for token in tokens for entry in token.entries)
