"""The MFCCs that all of the paper's methods work on, and which of their frames to model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, make_read_only
from pyannote_bicseg.features.energy import EnergySettings, loud_frames, speech_mask
from pyannote_bicseg.features.frames import AudioSource, FrameGrid
from pyannote_bicseg.features.mfcc import MfccSettings, mfcc
from pyannote_bicseg.settings import setting


@dataclass(frozen=True)
class CepstralSettings(MfccSettings, EnergySettings):
    """With `skip_pauses`, only loud frames are modelled, so that a pause cannot pose as a voice."""

    skip_pauses: bool = setting(True)


@dataclass(frozen=True)
class CepstralFeatures:
    """A recording's MFCCs, and the frames that are worth modelling and that lie in speech."""

    frames: Floats
    usable: Bools
    speech: Bools
    grid: FrameGrid

    def __post_init__(self) -> None:
        make_read_only(self)

    @classmethod
    def of(
        cls, frames: Floats, levels: Floats, grid: FrameGrid, settings: CepstralSettings
    ) -> Self:
        """`levels`, in dB, end with those of `frames`, and may go further back."""
        loud, own = loud_frames(levels, grid.step, settings), slice(len(levels) - len(frames), None)
        usable = loud if settings.skip_pauses else np.full_like(loud, loud.any())
        return cls(frames, usable[own], speech_mask(loud, grid.step, settings)[own], grid)

    def inside(self, regions: Floats | None) -> Bools:
        """The frames that (start, end) rows touch, or all of them."""
        if regions is None:
            return np.ones(len(self.frames), bool)
        mask = np.zeros(len(self.frames), bool)
        for start, stop in self.grid.touched(regions):
            mask[start:stop] = True
        return mask

    def modelled(self, regions: Floats | None = None) -> Bools:
        """The frames to model. Where the user gives speech regions, no others count."""
        return self.usable & self.inside(regions)

    def of_segments(self, segments: Floats) -> list[Floats]:
        """The modelled frames of each (start, end) row."""
        kept = np.flatnonzero(self.usable)
        frames = self.frames[kept]
        return [frames[a:b] for a, b in kept.searchsorted(self.grid.touched(segments))]


def analyse(audio: AudioSource, settings: CepstralSettings) -> CepstralFeatures:
    frames, levels = mfcc(audio.channel_blocks(settings.sample_rate), settings)
    grid = FrameGrid(settings.spectrogram.hop / settings.sample_rate, audio.duration)
    return CepstralFeatures.of(frames, levels, grid, settings)
