"""Noise masking: where a noise comes or goes, give the quieter parts as much of it.

Voices in one noise are told apart nearly as well as in none. But a voice with and without it looks
like two, and two voices in it look like one.
"""

from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np
from scipy.ndimage import grey_opening

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.speakers.learned.frontend import LOG_SCALE, MEL
from pyannote_bicseg.speakers.learned.model import (
    BACKGROUND_BANDS,
    BACKGROUND_FRAMES,
    LOG_MEL_LOWEST,
    FrameOutputs,
    floors_of,
)
from pyannote_bicseg.speakers.learned.network import BANDS, SUBFRAMES

NOISIEST = 0.2  # the share of the speech whose background the rest is given
LEAST_CHANGE = 0.4  # nepers by which that must raise the speech's bands, on average, to be done
TRIED = 128  # frames on which that is measured


@cache
def _white_noise() -> Floats:
    """(frame, subframe, band) mel power, scaled so that its floor is 1."""
    samples = np.random.default_rng(0).standard_normal(16 * MEL.sample_rate, np.float32)
    power = MEL(samples).reshape(-1, SUBFRAMES, BANDS)
    return np.asarray(power / np.exp(_in_every_band(floors_of(np.log(power))).mean(axis=0)))


def _in_every_band(wide: Floats) -> Floats:
    places = (np.arange(BANDS) + 0.5) * BACKGROUND_BANDS / BANDS - 0.5
    shares = 1 - np.abs(places.clip(0, BACKGROUND_BANDS - 1) - np.arange(BACKGROUND_BANDS)[:, None])
    return np.asarray(wide @ shares.clip(min=0), np.float32)


@dataclass(frozen=True)
class MaskedOutputs(FrameOutputs):
    """Outputs whose log-mels have noise added, wherever their floor is below the `mask`."""

    mask: Floats  # as one of the `backgrounds`
    lacking: Floats  # (block, band) the floor's power that is added

    def log_mel(self, frames: Ints) -> Floats:
        noise = _white_noise()[frames % len(_white_noise())]
        noise *= self.lacking[frames // BACKGROUND_FRAMES, None]
        power = np.exp(super().log_mel(frames) / LOG_SCALE) + noise.reshape(-1, BANDS)
        return np.asarray(LOG_SCALE * np.log(power))

    @cached_property
    def backgrounds(self) -> Floats:
        return np.asarray(np.maximum(super().backgrounds, self.mask))


def masked(outputs: FrameOutputs, spoken: Ints) -> FrameOutputs:
    """The same `outputs`, unless the background changes enough to alter the `spoken` frames."""
    floors = grey_opening(outputs.backgrounds, (2, 1))  # one block may be all speech
    mask = np.quantile(floors[spoken // BACKGROUND_FRAMES], 1 - NOISIEST, axis=0)
    lower = np.maximum(mask - floors, 0).mean(axis=1)[spoken // BACKGROUND_FRAMES]
    if lower.mean() < LEAST_CHANGE * LOG_SCALE:  # speech rises less than its floor does
        return outputs
    own, wanted = (np.exp((_in_every_band(f) - LOG_MEL_LOWEST) / LOG_SCALE) for f in (floors, mask))
    arrays = {field.name: getattr(outputs, field.name) for field in fields(outputs)}
    noisier = MaskedOutputs(**arrays, mask=mask, lacking=np.maximum(wanted - own, 0))
    tried = spoken[:: len(spoken) // TRIED + 1]
    change = np.mean(noisier.log_mel(tried) - outputs.log_mel(tried)) / LOG_SCALE
    return noisier if change > LEAST_CHANGE else outputs
