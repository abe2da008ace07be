"""Speech detection by loudness, measured against the recording's own noise and peaks."""

from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.settings import Settings, setting

DIGITAL_SILENCE = -150.0  # dB; far below the noise of 16-bit audio
SMOOTHING = 0.05  # seconds that the level is averaged over: a few pitch periods, under a syllable


@dataclass(frozen=True)
class EnergySettings(Settings):
    """A loud frame is `above_noise` dB over the noise and within `below_peak` dB of the peaks.

    Speech is loud frames, with the pauses under `shortest_pause` seconds between them.
    """

    above_noise: float = setting(6.0, allowed=(0, 100))
    below_peak: float = setting(35.0, allowed=(1, 200))
    shortest_pause: float = setting(0.5, allowed=(0, 60))
    shortest_speech: float = setting(0.2, allowed=(0, 60))


def loud_frames(decibels: Floats, step: float, settings: EnergySettings) -> Bools:
    """The frames that stand out from the noise. Steady hiss or hum has none."""
    audible = decibels > DIGITAL_SILENCE
    width = max(round(SMOOTHING / step), 1)
    if audible.sum() <= 2 * width:
        return np.zeros_like(audible)
    smooth = np.convolve(
        np.pad(decibels, (width // 2, (width - 1) // 2), "edge"), np.ones(width) / width, "valid"
    )
    # A clean buzz dips with its phase in single frames, and clicks where it starts and stops.
    if np.ptp(smooth[audible][width:-width]) < settings.above_noise:
        return np.zeros_like(audible)
    loud = smooth > np.percentile(decibels[audible], 5) + settings.above_noise
    if loud.any():
        loud &= smooth > np.percentile(smooth[loud], 90) - settings.below_peak
    return loud


def speech_mask(loud: Bools, step: float, settings: EnergySettings) -> Bools:
    """Bridge the short pauses between loud frames, then drop the short bursts."""
    speech = loud.copy()
    for value, shortest in (False, settings.shortest_pause), (True, settings.shortest_speech):
        starts, stops = runs(speech)
        flipped = (speech[starts] == value) & ((stops - starts) * step < shortest)
        if not value:
            flipped &= (starts > 0) & (stops < len(speech))
        speech ^= np.repeat(flipped, stops - starts)
    return speech
