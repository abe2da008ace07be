"""Which channels hold a voice of their own, and which only noise or what bleeds in from another."""

from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d

from pyannote_bicseg.arrays import Bools, Floats

# In decibels, and chosen by trial.
OVER_NOISE = 10.0
OVER_BLEED = 6.0
UNDER_VOICE = 15.0  # the most that a second voice may lie under its channel's usual level
NOISE_QUANTILE = 0.1  # of a channel's frames
ECHO = 5  # mel frames for which a sound may go on bleeding
QUIETEST, LOUDEST = -160, 260  # of the histograms, whose bins are 1 dB wide


def decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power + np.float32(1e-16)))


class Histograms:
    """Counts of whole decibels, so that quantiles of all that has been heard take fixed memory."""

    def __init__(self, *shape: int) -> None:
        self._counts = np.zeros((*shape, LOUDEST - QUIETEST + 1), np.int32)

    def add(self, values: Floats, *index: Any) -> None:
        bins = np.rint(values).clip(QUIETEST, LOUDEST).astype(np.intp) - QUIETEST
        np.add.at(self._counts, (*index, bins), 1)

    def quantile(self, share: float) -> Floats:
        """`QUIETEST` where nothing has been counted."""
        below = self._counts.cumsum(axis=-1)
        return np.asarray((below < share * below[..., -1:]).sum(axis=-1) + QUIETEST, np.float32)


class Bleed:
    """Learns each channel's noise, its voice's level and what it hears of the others, as it goes.

    It takes blocks of any size, and looks no further ahead than the block's end.
    """

    def __init__(self, channels: int) -> None:
        self._noise, self._voice = Histograms(channels), Histograms(channels)
        self._leaks = Histograms(channels, channels)  # from one, into another
        self._recent: Floats = np.full((ECHO, channels), QUIETEST, np.float32)

    def own_voice(self, power: Floats, speech: Bools) -> Floats:
        """By how many decibels each channel is too loud to be without a voice of its own.

        `power` is shaped (mel frame, channel), as the result is. Any `speech` is in the loudest
        channel, which gets infinity.
        """
        level, channels = decibels(power), np.arange(power.shape[1])
        self._noise.add(level, channels)
        noise = self._noise.quantile(NOISE_QUANTILE) + OVER_NOISE
        both = np.vstack([self._recent, level])
        held = maximum_filter1d(both, ECHO, axis=0, origin=(ECHO - 1) // 2)[ECHO:]
        self._recent = both[-ECHO:]

        loudest = np.where(held > noise, held, held + QUIETEST).argmax(axis=1)
        leads = channels == loudest[:, None]
        clear = speech & (level > noise)[leads]
        self._voice.add(held[leads][clear], loudest[clear])
        self._leaks.add((held - held[leads][:, None])[clear], loudest[clear, None], channels)

        leaks = self._leaks.quantile(0.5)
        leaks[leaks.diagonal() == QUIETEST] = 0  # until a channel has spoken, it may leak all
        np.fill_diagonal(leaks, -np.inf)
        bleed = (held[:, :, None] + leaks).max(axis=1) + OVER_BLEED
        voice = self._voice.quantile(0.5)
        faint = np.where(voice > QUIETEST, voice, voice.max()) - UNDER_VOICE
        excess = held - np.maximum(bleed, np.maximum(noise, faint))
        return np.where(leads, np.inf, excess)
