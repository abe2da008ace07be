"""One waveform from several channels, for what cannot combine them in power.

Adding a sound to a delayed or inverted copy of itself cancels some of it or all. So channels are
added only while they hold different sounds. Of two that hold the same, one is taken alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from pyannote_bicseg.arrays import Bools, Floats, distinct_channels

STEP = 0.032  # seconds between decisions, in which copies up to some 10 ms apart are recognised
MEMORY = 0.5  # seconds
ALIKE = 0.5  # the share of two channels' power that could cancel, past which they are copies
LOUDER = 2.0  # the ratio of power at which the later of two copies is the one taken
FADE = 0.004  # seconds


def mixed(blocks: Iterable[Floats], sample_rate: int) -> Iterator[Floats]:
    """Mono blocks for (channel, time) blocks. How those are cut does not change the samples."""
    for channels, run in groupby(blocks, len):
        if channels == 1:
            yield from (block[0] for block in run)
            continue
        pairs: dict[int, _Pair] = defaultdict(lambda: _Pair(sample_rate))
        for steps, length in _steps(run, round(STEP * sample_rate)):
            mix = steps[0]
            for channel in range(1, channels):
                mix = pairs[channel].mixed(mix, steps[channel])
            yield mix.ravel()[:length]


def _steps(blocks: Iterable[Floats], size: int) -> Iterator[tuple[Floats, int]]:
    """(channel, step, time) arrays and their lengths in samples, the last filled up with zeros."""
    rest = None
    for block in blocks:
        rows = block if rest is None or not rest.size else np.hstack([rest, block])
        length = rows.shape[1] // size * size
        if length:
            yield rows[:, :length].reshape(len(rows), -1, size), length
        rest = rows[:, length:]
    if rest is not None and rest.size:
        yield np.pad(rest, ((0, 0), (0, size - rest.shape[1])))[:, None], rest.shape[1]


class _Pair:
    """Mixes two signals, step by step, by what they have had in common so far."""

    def __init__(self, sample_rate: int) -> None:
        size = round(STEP * sample_rate)
        self._fade = np.minimum(np.arange(1, size + 1) / (FADE * sample_rate), 1, dtype=np.float32)
        self._past: NDArray[np.complex128] | None = None  # both powers, then the cross-spectrum
        self._gains: Floats | None = None

    def mixed(self, first: Floats, second: Floats) -> Floats:
        pair = np.stack([first, second])
        if self._past is None:  # nothing is decided or remembered until the two first differ
            if len(distinct_channels(pair.reshape(2, -1))) == 1:
                self._gains = np.array([[1], [0]], np.float32)
                return first
            if same := int((first != second).any(axis=1).argmax()):
                head = self.mixed(first[:same], second[:same])
                return np.vstack([head, self.mixed(first[same:], second[same:])])
        gains = self._choose(pair)
        before = np.hstack([gains[:, :1] if self._gains is None else self._gains, gains[:, :-1]])
        self._gains = gains[:, -1:]
        pair *= before[..., None] + (gains - before)[..., None] * self._fade
        return np.asarray(pair[0] + pair[1])

    def _choose(self, pair: Floats) -> Floats:
        """The (signal, step) gains, each 0 or 1."""
        spectra = np.fft.rfft(pair * np.float32(1 / pair.shape[-1]))
        powers = np.vecdot(spectra, spectra)
        now = np.hstack([powers.T, spectra[0] * spectra[1].conj()]).astype(np.complex128)
        lately, kept = now.copy(), np.exp(-STEP / MEMORY)
        for row in lately:
            if self._past is not None:
                row += kept * self._past
            self._past = row
        # Phases agree over time only in copies. The present step frees a new, lone sound at once.
        copies = _could_cancel(lately) & _could_cancel(now)
        later = lately[:, 1].real > LOUDER * lately[:, 0].real
        return np.array([~(copies & later), ~(copies & ~later)], np.float32)


def _could_cancel(rows: NDArray[np.complex128]) -> Bools:
    sizes = np.abs(rows)
    return np.asarray(2 * sizes[:, 2:].sum(axis=1) >= ALIKE * (sizes[:, 0] + sizes[:, 1]))
