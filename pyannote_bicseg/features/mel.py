"""Mel-band power, computed in blocks small enough to stay in the processor's cache."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats, as_channels, distinct_channels
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.threads import mapped

FRAMES_PER_BLOCK = 768  # few enough to stay in cache, and enough that threads seldom wait
BLOCKS_ALONE, BLOCKS_AHEAD = 8, 4  # for threads: fewer are not worth starting one


@dataclass(frozen=True)
class MelSpectrogram:
    """Mel-band power of Hann windows. `window` and `hop` are in samples.

    Frame i is centred on the middle of samples `i * hop` to `(i + 1) * hop`, as `FrameGrid`
    expects, so n samples give ceil(n / hop) frames. The recording's ends are mirrored.
    """

    sample_rate: int
    window: int
    hop: int
    bands: int
    lowest: float = 60.0
    highest: float | None = None

    @cached_property
    def taper(self) -> Floats:
        phase = (np.arange(self.window) + 0.5) / self.window
        return np.asarray(np.sin(np.pi * phase) ** 2, np.float32)

    @cached_property
    def fft_size(self) -> int:
        return int(scipy.fft.next_fast_len(self.window, real=True))

    @cached_property
    def filters(self) -> Floats:
        """Triangles of unit area, shaped (frequency, band)."""
        low, high = np.log1p([self.lowest / 700, (self.highest or self.sample_rate / 2) / 700])
        mels = np.linspace(low, high, self.bands + 2)
        corners = 700 * np.expm1(mels) * self.fft_size / self.sample_rate
        bins = np.arange(self.fft_size // 2 + 1)[:, None]
        # No side is narrower than a bin, or a low band could fall between two.
        widths = np.maximum(np.diff(corners), 1.0)
        offsets = bins - corners[1:-1]
        weights = np.maximum(0, 1 + np.minimum(offsets / widths[:-1], -offsets / widths[1:]))
        return np.asarray(weights / weights.sum(axis=0), np.float32)

    @cached_property
    def _filter_blocks(self) -> list[tuple[slice, slice, Floats]]:
        """The bins, bands and weights of the parts of `filters` that are not all zero."""
        blocks = []
        for bands in (slice(first, first + 16) for first in range(0, self.bands, 16)):
            low, high = np.flatnonzero(self.filters[:, bands].any(axis=1))[[0, -1]]
            blocks.append((slice(low, high + 1), bands, self.filters[low : high + 1, bands].copy()))
        return blocks

    def stream(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Yield (frame, band) arrays for float32 blocks, mono or (channel, time).

        Channels are averaged in power, in which none can cancel another.
        """
        for power in self.channel_stream(blocks):
            is_one = len(power) == 1 or not power.strides[0]
            yield power[0] if is_one else power.mean(axis=0)

    def channel_stream(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Yield (channel, frame, band) arrays. Identical channels are read-only views of one."""
        columns = (np.atleast_2d(block).T for block in blocks)
        cut = chunks(columns, FRAMES_PER_BLOCK * self.hop, self.window, _join)
        return mapped(self._channel_powers, cut, alone=BLOCKS_ALONE, ahead=BLOCKS_AHEAD)

    def _channel_powers(self, chunk: tuple[Floats, int, int]) -> Floats:
        rows, start, stop = chunk
        count = -((start - stop) // self.hop)
        first = start - max(self.window - self.hop, 0) // 2
        last = first + (count - 1) * self.hop + self.window
        channels = distinct_channels(rows[max(first, 0) : last].T)
        missing = max(-first, 0), max(last - len(rows), 0)
        if any(missing):
            channels = np.pad(channels, [(0, 0), missing], mode="reflect")
        return as_channels(np.array([self._power(row) for row in channels]), rows.shape[1])

    def _power(self, samples: Floats) -> Floats:
        frames = sliding_window_view(samples, self.window)[:: self.hop] * self.taper
        power = np.abs(scipy.fft.rfft(frames, self.fft_size, overwrite_x=True))
        np.square(power, out=power)
        mel = np.empty((len(frames), self.bands), power.dtype)
        for bins, bands, weights in self._filter_blocks:
            np.matmul(power[:, bins], weights, out=mel[:, bands])
        return mel

    def __call__(self, samples: Floats) -> Floats:
        """The (frame, band) array of a whole signal."""
        return np.concatenate([np.empty((0, self.bands), np.float32), *self.stream([samples])])


def _join(blocks: list[Floats]) -> Floats:
    """Join (time, channel) blocks. Fewer channels, as in joined files, are repeated."""
    count = max(block.shape[1] for block in blocks)
    parts = [distinct_channels(block.T) for block in blocks]
    width = count if any(len(part) > 1 for part in parts) else 1
    parts = [part if len(part) == width else part[np.arange(width) % len(part)] for part in parts]
    return as_channels(np.concatenate(parts, axis=1), count).T
