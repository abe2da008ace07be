"""Frames: how they map to seconds, and how a stream is cut so that block sizes never matter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from pyannote_bicseg.arrays import Bools, Floats, Ints


class AudioSource(Protocol):
    """What a system asks of a recording. `duration` is known once its blocks have been read."""

    @property
    def duration(self) -> float: ...

    def channel_blocks(self, sample_rate: int, /) -> Iterable[Floats]: ...


@dataclass(frozen=True)
class FrameGrid:
    """Frame i stands for the time from i to i + 1 steps, so boundary i lies at i steps."""

    step: float
    duration: float

    def seconds(self, boundaries: ArrayLike) -> Floats:
        """The times of frame boundaries, whole or fractional, never outside the recording."""
        times = np.round(np.asarray(boundaries, dtype=np.float64) * self.step, 6)
        return np.asarray(np.clip(times, 0.0, self.duration))

    def frames(self, seconds: ArrayLike) -> Ints:
        """The nearest frame boundaries to times, or the frame counts of durations."""
        return np.asarray(np.rint(np.asarray(seconds, dtype=np.float64) / self.step), np.int64)

    def touched(self, spans: Floats) -> Ints:
        """The (start, stop) of the frames that each (start, end) row touches."""
        exact = np.round(spans / self.step, 6)
        return np.column_stack([np.floor(exact[:, 0]), np.ceil(exact[:, 1])]).astype(np.int64)


def runs(values: Ints | Bools) -> tuple[Ints, Ints]:
    """The starts and stops of the runs of equal values."""
    if not len(values):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    edges = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.append(0, edges), np.append(edges, len(values))


def halved(edges: Ints, pieces: int, shortest: int) -> Ints:
    """Halve the longest piece until there are enough, or they would be too short."""
    while len(edges) <= pieces and (lengths := np.diff(edges)).max() >= 2 * shortest:
        longest = lengths.argmax()
        edges = np.insert(edges, longest + 1, edges[longest] + lengths[longest] // 2)
    return edges


def chunks(
    blocks: Iterable[Floats],
    size: int,
    margin: int,
    join: Callable[[list[Floats]], Floats] = np.concatenate,
) -> Iterator[tuple[Floats, int, int]]:
    """Recut a stream along its first axis into chunks of `size` rows, with context.

    Yields `(rows, start, stop)`: `rows[start:stop]` is the chunk, and up to `margin` rows of
    context stand either side of it, fewer only at the stream's ends.
    """
    pending: list[Floats] = []
    held = start = 0
    for block in blocks:
        pending.append(block)
        held += len(block)
        while held >= start + size + margin:
            rows = pending[0] if len(pending) == 1 else join(pending)
            yield rows[: start + size + margin], start, start + size
            dropped = max(start + size - margin, 0)
            pending, held, start = [rows[dropped:]], held - dropped, start + size - dropped
    if held > start:
        rows = join(pending)
        for first in range(start, held, size):
            dropped = max(first - margin, 0)
            stop = min(first + size, held)
            yield rows[dropped : stop + margin], first - dropped, stop - dropped
