"""Kaldi's log-mels with its defaults and no dither, on which most speaker models were trained."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats

BANDS = 80
WINDOW, HOP = 0.025, 0.01  # seconds
PRE_EMPHASIS = np.float32(0.97)


@cache
def filters(rate: int, fft_size: int) -> Floats:
    """Triangles from 20 Hz up, shaped (frequency, band)."""
    bins = np.log1p(scipy.fft.rfftfreq(fft_size, 1 / rate) / 700)
    corners = np.linspace(np.log1p(20 / 700), bins[-1], BANDS + 2)
    peaks = np.eye(BANDS + 2)[1:-1]
    return np.array([np.interp(bins, corners, peak) for peak in peaks], np.float32).T


def log_mel(samples: Floats, rate: int, *, hamming: bool = False) -> Floats:
    """Shaped (frame, band). The window is Povey's, unless it is Hamming's."""
    size, hop = int(WINDOW * rate), int(HOP * rate)
    windows = sliding_window_view(samples.astype(np.float32), size)[::hop]
    frames = windows - windows.mean(axis=1, keepdims=True)
    frames[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]
    frames[:, 0] *= 1 - PRE_EMPHASIS
    frames *= (np.hamming(size) if hamming else np.hanning(size) ** 0.85).astype(np.float32)
    fft_size = 1 << (size - 1).bit_length()
    power = np.abs(scipy.fft.rfft(frames, fft_size)) ** 2 @ filters(rate, fft_size)
    return np.asarray(np.log(np.maximum(power, np.finfo(np.float32).eps)))
