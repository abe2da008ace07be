"""Mel-frequency cepstral coefficients and their deltas."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.settings import Settings, setting

# Bands are floored this far under their frame's power, so an empty band is steady at any level.
BAND_FLOOR = 1e-7


@dataclass(frozen=True)
class MfccSettings(Settings):
    """Frames are in seconds. Each of the `deltas` adds as many dimensions as `cepstra`.

    `liftered` gives the customary scale, which matters only to an absolute log-likelihood.
    """

    sample_rate: int = setting(16000, allowed=(4000, 96000))
    frame_length: float = setting(0.025, allowed=(0.005, 0.1))
    frame_step: float = setting(0.01, allowed=(0.002, 0.02))
    bands: int = setting(40, allowed=(8, 128))
    cepstra: int = setting(19, allowed=(1, 40))
    deltas: int = setting(0, allowed=(0, 2))
    liftered: bool = setting(False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cepstra >= self.bands:
            raise SettingError(
                f"cepstra must be fewer than bands ({self.bands}), not {self.cepstra}"
            )

    @property
    def spectrogram(self) -> MelSpectrogram:
        window, hop = (round(s * self.sample_rate) for s in (self.frame_length, self.frame_step))
        return MelSpectrogram(self.sample_rate, window, hop, self.bands)


def mfcc(blocks: Iterable[Floats], settings: MfccSettings) -> tuple[Floats, Floats]:
    """The (frame, dimension) features of sample blocks, and each frame's level in dB."""
    frames = [np.empty((0, settings.cepstra), np.float32)]
    levels = [np.empty(0, np.float32)]
    ones = np.ones(settings.bands, np.float32)
    for power in settings.spectrogram.stream(blocks):
        total = power @ ones + 1e-20
        frames.append(cepstra(np.log(power + BAND_FLOOR * total[:, None]), settings.cepstra))
        levels.append(10 * np.log10(total))
    features = np.concatenate(frames)
    if settings.liftered:
        features *= lifter(settings.cepstra) / 2  # the half turns log power into log magnitude
    return with_deltas(features, settings.deltas), np.concatenate(levels)


@cache
def cosine_basis(bands: int, count: int) -> Floats:
    """Columns 1 to `count` of the orthonormal DCT-II. Column 0 would only measure loudness."""
    angles = np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(1, count + 1))
    return np.asarray(np.sqrt(2 / bands) * np.cos(angles), np.float32)


def cepstra(log_mel: Floats, count: int) -> Floats:
    """The first `count` MFCCs of (frame, band) log-mel power, without the loudness term."""
    return log_mel @ cosine_basis(log_mel.shape[-1], count)


def lifter(count: int) -> Floats:
    """The sine lifter's weights, of the usual length 22 unless there are more cepstra."""
    length = max(count, 22)
    return np.asarray(1 + length / 2 * np.sin(np.pi * np.arange(1, count + 1) / length))


def with_deltas(frames: Floats, order: int) -> Floats:
    """Append `order` successive slopes, each a regression over two frames either side."""
    parts = [frames]
    for _ in range(order):
        last = parts[-1]
        x = np.concatenate([last[:1], last[:1], last, last[-1:], last[-1:]])
        parts.append((x[3:-1] - x[1:-3] + 2 * (x[4:] - x[:-4])) / 10)
    return np.hstack(parts) if order else frames
