"""What the three speaker pipelines ask of their methods, and the options that they share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from pyannote.core import Annotation

from pyannote_bicseg import intervals
from pyannote_bicseg.arrays import Floats, Ints, Turn
from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.pipelines.base import File, Method
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.live import LiveDiarizer
from pyannote_bicseg.speakers.turns import SpeakerActivity


@dataclass(frozen=True)
class ScoredChanges:
    """The times of changes, and a score for every `step` seconds from the time `start`."""

    times: Floats
    scores: Floats
    step: float
    start: float = 0.0


@dataclass(frozen=True)
class Speakers:
    """Turns in seconds, whose speakers are rows of `embeddings`. Only `turns` may overlap."""

    turns: list[Turn]
    embeddings: Floats
    exclusive: list[Turn] | None = None
    names: Mapping[int, str] = field(default_factory=dict)  # of those whose voices are known

    @classmethod
    def of(cls, activity: SpeakerActivity) -> Self:
        return cls(
            activity.turns(), activity.embeddings, activity.exclusive_turns(), activity.names
        )


class ChangeMethod(Method):
    def detect(self, features: Any, speech: Floats | None) -> ScoredChanges:
        """Find the changes, listening only to `speech` if it is given (see `regions`)."""
        raise NotImplementedError


class ClusteringMethod(Method):
    def cluster(self, features: Any, segments: Floats, count: SpeakerCount) -> Ints:
        """A label for each (start, end) row, of which there is at least one.

        The rows are sorted and inside the recording. They may overlap, be silent, or be shorter
        than a frame.
        """
        raise NotImplementedError


class DiarizationMethod(Method):
    def diarize(self, features: Any, speech: Floats | None, count: SpeakerCount) -> Speakers:
        """Find the turns. They must cover `speech` if it is given, and are then cropped to it."""
        raise NotImplementedError

    @property
    def latencies(self) -> tuple[float, float]:
        """The least and the most seconds by which a stream may lag."""
        raise NotImplementedError

    def live(self, latency: float, most: float) -> LiveDiarizer:
        """Start on a stream of at most so many speakers."""
        raise NotImplementedError


def spans(segments: Any, name: str) -> Floats:
    """The (start, end) rows of a Timeline, an Annotation or pairs of seconds, in their order."""
    if isinstance(segments, Annotation):
        segments = segments.itersegments()
    try:
        rows = np.array([(start, end) for start, end in segments], np.float64).reshape(-1, 2)
    except (TypeError, ValueError):
        kinds = "a Timeline, an Annotation or (start, end) pairs"
        raise LabelError(f"{name} must be {kinds}, not this {type(segments).__name__}") from None
    for start, end in rows[~(np.isfinite(rows).all(axis=1) & (rows[:, 0] <= rows[:, 1]))]:
        raise LabelError(f"{name}: a segment cannot run from {start} to {end}")
    return rows


def given_speech(file: File, speech: Any) -> Floats | None:
    """The user's own speech regions, from the option or else from `file["speech"]`."""
    speech = file.get("speech") if speech is None else speech
    return None if speech is None else spans(speech, "speech")


def regions(rows: Floats | None, duration: float) -> Floats | None:
    """The union of (start, end) rows inside the recording, as sorted rows that do not touch."""
    if rows is None:
        return None
    return intervals.crop(intervals.union(rows), np.array([[0, duration]]))[0]


def cropped(turns: list[Turn], inside: Floats) -> list[Turn]:
    """The parts of turns that lie in sorted, disjoint regions."""
    turns = sorted(turns)
    parts, index = intervals.crop(np.array([turn[:2] for turn in turns]).reshape(-1, 2), inside)
    return [(*part, turns[i][2]) for part, i in zip(parts.tolist(), index.tolist(), strict=True)]
