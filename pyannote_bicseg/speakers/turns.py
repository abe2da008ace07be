"""From (frame, speaker) activity to turns, as people would label them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints, Turn
from pyannote_bicseg.features.frames import FrameGrid, runs

NOBODY = -1  # the label of a frame in which no one speaks


@dataclass(frozen=True)
class SpeakerActivity:
    """What a diarizer finds."""

    active: Bools  # (frame, speaker); several may speak at once
    exclusive: Ints  # (frame,) the one who holds the floor, or `NOBODY`
    embeddings: Floats  # (speaker, dimension)
    grid: FrameGrid
    names: Mapping[int, str] = field(default_factory=dict)  # of those whose voices are known

    @classmethod
    def silent(cls, frames: int, dimensions: int, grid: FrameGrid) -> Self:
        nobody = np.full(frames, NOBODY, np.int32)
        return cls(one_hot(0, nobody), nobody, np.empty((0, dimensions)), grid)

    @classmethod
    def of(
        cls,
        first: Ints,
        others: Iterable[Ints],
        embeddings: Floats,
        grid: FrameGrid,
        pauses: tuple[float, float] | None,
    ) -> Self:
        """From who holds each frame, and who else speaks in it.

        `pauses` are the seconds that are `bridged`. With None, every frame goes to somebody.
        """
        exclusive = everywhere(first) if pauses is None else bridged(first, *grid.frames(pauses))
        return cls(one_hot(len(embeddings), exclusive, *others), exclusive, embeddings, grid)

    def turns(self) -> list[Turn]:
        """Each speaker's runs of active frames, in seconds."""
        return turns_of(self.active.T, self.grid)

    def exclusive_turns(self) -> list[Turn]:
        return turns_of((self.exclusive == who for who in range(len(self.embeddings))), self.grid)


def turns_of(speakers: Iterable[Bools], grid: FrameGrid, first: int = 0) -> list[Turn]:
    """The runs of each speaker's activity, which begins at the frame `first`, in seconds."""
    turns: list[Turn] = []
    for speaker, active in enumerate(speakers):
        starts, stops = runs(active)
        spans = grid.seconds(first + np.column_stack([starts, stops])[active[starts]])
        turns += [(start, end, speaker) for start, end in spans.tolist()]
    return sorted(turns)


def one_hot(speakers: int, *labellings: Ints) -> Bools:
    """The (frame, speaker) activity of everyone whom any of the labellings names for a frame."""
    active = np.zeros((speakers, len(labellings[0])), bool)  # each speaker's frames lie together
    for speaker, own in enumerate(active):
        for labels in labellings:
            own |= labels == speaker
    return active.T


def bridged(speakers: Ints, in_turn: float, between_turns: float) -> Ints:
    """Give each half of a short pause to the speaker beside it. The limits are in frames."""
    starts, stops = runs(speakers)
    owners, sizes = speakers[starts], stops - starts
    before, after = np.r_[NOBODY, owners[:-1]], np.r_[owners[1:], NOBODY]
    inner = (owners == NOBODY) & (np.minimum(before, after) != NOBODY)
    short = inner & (sizes <= np.where(before == after, in_turn, between_turns))
    halves = np.where(short, [before, after], owners).astype(speakers.dtype)
    return np.repeat(halves.T.ravel(), np.ravel([sizes // 2, sizes - sizes // 2], order="F"))


def everywhere(speakers: Ints) -> Ints:
    """Give every frame to the nearest speaker, of whom there must be one."""
    filled = bridged(speakers, np.inf, np.inf)
    spoken = np.flatnonzero(speakers != NOBODY)
    filled[: spoken[0]], filled[spoken[-1] :] = speakers[spoken[0]], speakers[spoken[-1]]
    return filled
