"""Give every word a speaker.

1. A word goes to whoever talks at its middle. If several do, it goes to the one who talks in most
   of its sentence, and if nobody does, to the nearest turn.
2. Words and turns are both mistimed by a few tenths of a second, and people seldom take over in
   mid-phrase. So each change of speaker may move to a sentence's end, a comma or a pause nearby.

A segment with no word times counts as one long word, and goes to whoever talks in most of it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import TypeAlias

import numpy as np
from pyannote.core import Annotation

from pyannote_bicseg.allocator import collector_paused
from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.intervals import intersections, union_by_label
from pyannote_bicseg.io.labels.rows import as_spans
from pyannote_bicseg.transcripts.belonging import require_belonging
from pyannote_bicseg.transcripts.text import ends_clause, ends_sentence
from pyannote_bicseg.transcripts.transcript import Cue, Transcript, Word

# The seconds of speech that a change may cross to reach each kind of break.
SENTENCE_END = 0.3
CLAUSE_END = 0.1  # or the end of a segment
PAUSE = 0.2  # of a second or more, and a shorter one in proportion
SHORTEST_WORD = 0.1  # seconds: recognizers give some words no length at all

Seconds: TypeAlias = dict[int, float]  # how long each speaker talks


@collector_paused()
def assign_speakers(
    transcript: Transcript, turns: Annotation, *, duration: float | None = None
) -> Transcript:
    """A copy of `transcript` in which every segment and word has one of the speakers of `turns`.

    `duration` is the audio's. With it, a transcript of other audio is refused more surely.

    Example:
        transcript = assign_speakers(read_transcript("talk.json"), SpeakerDiarization()("talk.mp3"))
    """
    spans, owners, names = as_spans(turns)
    if not names:
        if any(segment.text for segment in transcript.segments):
            raise LabelError(f"{transcript.name}: it has words, but nobody speaks in the recording")
        return transcript
    spans, owners = union_by_label(spans, owners)
    require_belonging(transcript, float(spans.max()), duration)

    items: list[Word | Cue] = [one for cue in transcript.segments for one in cue.words or (cue,)]
    last = [
        one is cue or one is cue.words[-1]
        for cue in transcript.segments
        for one in cue.words or (cue,)
    ]
    speakers = (names[code] for code in _choose(items, last, spans, owners))
    segments = []
    for cue in transcript.segments:
        words = tuple(Word(w.start, w.end, w.text, next(speakers), w.entries) for w in cue.words)
        speaker = _main_speaker(words) if words else next(speakers)
        segments.append(Cue(cue.start, cue.end, cue.text, speaker, words, cue.entries))
    return replace(transcript, segments=tuple(segments))


def _choose(items: list[Word | Cue], last: list[bool], turns: Floats, owners: Ints) -> list[int]:
    """The speaker of each item. `last` marks those that end a segment."""
    spans = np.array([(item.start, item.end) for item in items], float).reshape(-1, 2)
    middles = spans.mean(axis=1)
    reach = np.maximum(middles - spans[:, 0], SHORTEST_WORD / 2)
    within = _talk(middles, reach, turns, owners)
    at_middle = _talk(middles, np.full(len(items), 1e-4), turns, owners)
    speakers: list[int] = owners[_nearest(middles, turns)].tolist()

    closes = [isinstance(item, Cue) or ends_sentence(item.text) for item in items]
    ends = [n for n, pair in enumerate(zip(closes, last, strict=True), 1) if any(pair)]
    for first, after in pairwise([0, *ends]):
        in_sentence: Seconds = defaultdict(float)
        for talk in within[first:after]:
            for speaker, seconds in talk.items():
                in_sentence[speaker] += seconds
        for n in range(first, after):
            if talking := within[n] if isinstance(items[n], Cue) else at_middle[n] or within[n]:
                speakers[n] = max(talking, key=in_sentence.__getitem__)

    breaks = [
        (SENTENCE_END if close else CLAUSE_END * (is_last or ends_clause(item.text)))
        + PAUSE * min(max(following.start - item.end, 0), 1)
        for item, following, close, is_last in zip(items, items[1:], closes, last, strict=False)
    ]
    _move_changes(speakers, within, [0, *breaks], [isinstance(item, Word) for item in items])
    return speakers


def _talk(middles: Floats, reach: Floats, turns: Floats, owners: Ints) -> list[Seconds]:
    """Who talks within `reach` of each middle."""
    spans = np.column_stack([middles - reach, middles + reach])
    order = np.argsort(spans[:, 0], kind="stable")
    index, turn, shared = intersections(spans[order], turns)
    # Of two who talk throughout, the one with the shorter turn has said it: it is an interjection.
    seconds = np.diff(shared)[:, 0] * (1 + 1e-6 / (1 + np.diff(turns)[turn, 0]))
    talk: list[Seconds] = [{} for _ in middles]
    rows = zip(order[index].tolist(), owners[turn].tolist(), seconds.tolist(), strict=True)
    for n, speaker, length in rows:
        talk[n][speaker] = talk[n].get(speaker, 0.0) + length
    return talk


def _nearest(times: Floats, turns: Floats) -> Ints:
    """The turn with the edge that is nearest to each time."""
    order = np.argsort(turns.ravel(), kind="stable")
    edges = turns.ravel()[order]
    return order[np.searchsorted((edges[:-1] + edges[1:]) / 2, times)] // 2


def _move_changes(
    speakers: list[int], within: list[Seconds], breaks: list[float], is_word: list[bool]
) -> None:
    """Move each change to the best break, less the speech crossed. No turn loses all its words."""
    lengths = [len(list(run)) for _, run in groupby(speakers)]
    first = change = 0
    for length, following in pairwise(lengths):
        change += length
        before, after = speakers[change - 1], speakers[change]
        best, gain = change, breaks[change]
        for crossed, old, new, offset in (
            (range(change - 1, first, -1), before, after, 0),
            (range(change, change + following - 1), after, before, 1),
        ):
            cost = 0.0
            for n in crossed:
                cost += max(within[n].get(old, 0) - within[n].get(new, 0), 0)
                if not is_word[n] or cost > SENTENCE_END + PAUSE:
                    break
                if breaks[n + offset] - cost > gain:
                    best, gain = n + offset, breaks[n + offset] - cost
        speakers[best:change] = [after] * (change - best)
        speakers[change:best] = [before] * (best - change)
        first = best


def _main_speaker(words: Sequence[Word]) -> str | None:
    seconds: dict[str | None, float] = defaultdict(float)
    for word in words:
        seconds[word.speaker] += max(word.end - word.start, SHORTEST_WORD)
    return max(seconds, key=seconds.__getitem__)
