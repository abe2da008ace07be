"""Mel-band power, computed in blocks small enough to stay in the processor's cache."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features.frames import chunks

FRAMES_PER_BLOCK = 256  # their samples and spectra then stay in cache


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

    def stream(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Yield (frame, band) arrays for a stream of mono float32 sample blocks."""
        lead = max(self.window - self.hop, 0) // 2
        for samples, start, stop in chunks(blocks, FRAMES_PER_BLOCK * self.hop, self.window):
            count = -((start - stop) // self.hop)
            first = start - lead
            last = first + (count - 1) * self.hop + self.window
            samples, missing = samples[max(first, 0) : last], (-first, last - len(samples))
            if max(missing) > 0:
                samples = np.pad(samples, np.maximum(missing, 0), mode="reflect")
            frames = sliding_window_view(samples, self.window)[:: self.hop] * self.taper
            power = np.abs(scipy.fft.rfft(frames, self.fft_size, overwrite_x=True))
            yield np.square(power, out=power) @ self.filters

    def __call__(self, samples: Floats) -> Floats:
        """The (frame, band) array of a whole signal."""
        return np.concatenate([np.empty((0, self.bands), np.float32), *self.stream([samples])])
