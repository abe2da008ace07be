"""Streams of (channel, time) blocks: made float, centred, resampled and set side by side.

Channels that are copies of one another are worked on once, and handed on as views of one row.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from pyannote_bicseg.arrays import Floats, as_channels, distinct_channels
from pyannote_bicseg.io.track import BLOCK


def to_float(block: NDArray[Any]) -> Floats:
    """Samples of any type as float32, with integers scaled to lie within 1."""
    with np.errstate(over="ignore"):
        samples = np.asarray(block, np.float32, order="C")
    if block.dtype.kind == "f" or block.itemsize > 4:  # 64 bits is NumPy's default, and no scale
        return samples
    samples *= 2.0 ** (1 - 8 * block.itemsize)
    return samples - 1 if block.dtype.kind == "u" else samples


def resampled(blocks: Iterable[tuple[int, Floats]], sample_rate: int) -> Iterator[Floats]:
    """Blocks that each come with a rate, at `sample_rate`."""
    for (rate, channels), run in groupby(blocks, lambda item: (item[0], len(item[1]))):
        samples = map(itemgetter(1), run)
        if rate == sample_rate:
            yield from samples
            continue
        resampler = Resampler(rate, sample_rate, channels)
        yield from map(resampler, samples)
        yield resampler(np.empty((channels, 0), np.float32), last=True)


class Resampler:
    """Resamples the first channel, and how each other differs from it, once it does."""

    def __init__(self, rate: int, sample_rate: int, channels: int) -> None:
        self._streams = [soxr.ResampleStream(rate, sample_rate, 1) for _ in range(channels)]
        self._lengths: list[int] | None = []  # of the blocks so far, while all channels are alike

    def __call__(self, block: Floats, *, last: bool = False) -> Floats:
        first = self._streams[0].resample_chunk(block[0], last)
        if self._lengths is not None and len(distinct_channels(block)) == 1:
            self._lengths += [block.shape[1]] if len(block) > 1 else []
            return as_channels(first[None], len(block))
        rows = [first]
        for stream, row in zip(self._streams[1:], block[1:], strict=True):
            for length in self._lengths or ():  # catch up, to give out samples in step
                stream.resample_chunk(np.zeros(length, np.float32))
            rows.append(first + stream.resample_chunk(row - block[0], last))
        self._lengths = None
        return np.stack(rows)


class Offsets:
    """Follows each channel's DC offset, and takes it out where it is more than a trace."""

    def __init__(self) -> None:
        self._offsets: dict[int, float] = {}

    def removed(self, block: Floats, powers: list[float]) -> Floats:
        """`powers` are the rows' mean squares. A lone row stands for every channel."""
        before, self._offsets, rows = self._offsets, {}, []
        # A short last block says little about the offset, so it counts for little.
        weight = min(block.shape[1] / BLOCK, 1) if before else 1
        for channel, (row, power) in enumerate(zip(block, powers, strict=True)):
            offset = before.get(channel, before.get(0, 0.0))
            offset += weight * (float(np.einsum("i->", row)) / len(row) - offset)
            self._offsets[channel] = offset
            rows.append(offset if offset**2 > 1e-3 * power > 0 else 0.0)
        return block - np.array(rows, np.float32)[:, None] if any(rows) else block


def side_by_side(tracks: list[Iterator[Floats]], channels: list[int]) -> Iterator[Floats]:
    """The channels of all `tracks` in one stream. A track that has ended goes on as silence."""
    held: list[Floats] = [np.empty((count, 0), np.float32) for count in channels]
    while True:
        held = [
            block if block.size else next((more for more in track if more.size), block)
            for block, track in zip(held, tracks, strict=True)
        ]
        if not (length := min((block.shape[1] for block in held if block.size), default=0)):
            return
        yield np.vstack(
            [b[:, :length] if b.size else np.zeros((len(b), length), np.float32) for b in held]
        )
        held = [block[:, length:] for block in held]
