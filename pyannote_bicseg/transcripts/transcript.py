"""A transcript, its cues and their words. Times are in seconds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, Self, TypeAlias

Entries: TypeAlias = tuple[dict[str, Any], ...]  # the objects of a JSON document that it came from

SHORTEST_CUE = 0.001  # players drop a cue that ends as it starts


@dataclass(frozen=True, slots=True)
class Word:
    """`text` has the word's punctuation and any space before it, so that words join with ""."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    entries: Entries = field(default=(), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Cue:
    """A stretch of plain text. It has `words` only if the transcript gives their times."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    words: tuple[Word, ...] = ()
    entries: Entries = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, words: Sequence[Word]) -> Self:
        """The cue of these words, with the speaker of the first."""
        start, end = words[0].start, max(word.end for word in words)
        text = "".join(word.text for word in words).strip()
        return cls(start, max(end, start + SHORTEST_CUE), text, words[0].speaker, tuple(words))


@dataclass(frozen=True)
class Transcript:
    """`segments` are the file's own cues, whole. `document` is its JSON, if it was JSON.

    Example:
        for cue in assign_speakers(read_transcript("talk.json"), turns).cues:
            print(cue.start, cue.speaker, cue.text)
    """

    segments: tuple[Cue, ...]
    document: Any = field(default=None, repr=False, compare=False)
    name: str = field(default="the transcript", compare=False)  # for messages

    @cached_property
    def cues(self) -> tuple[Cue, ...]:
        """The segments that have text, each split where its speaker changes."""
        return tuple(cue for one in self.segments if one.text for cue in _by_speaker(one))

    @property
    def words(self) -> list[Word]:
        """All the words that have times."""
        return [word for segment in self.segments for word in segment.words]


def _by_speaker(segment: Cue) -> Iterator[Cue]:
    runs = [Cue.of(list(run)) for _, run in groupby(segment.words, attrgetter("speaker"))]
    if len(runs) < 2:
        yield segment
        return
    starts = [min(segment.start, runs[0].start), *(run.start for run in runs[1:])]
    limits = [*starts[1:], max(segment.end, runs[-1].end)]
    for run, start, limit in zip(runs, starts, limits, strict=True):
        end = limit if run is runs[-1] else min(run.end, limit)
        yield Cue(start, max(end, start + SHORTEST_CUE), run.text, run.speaker, run.words)
