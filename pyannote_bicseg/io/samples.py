"""Arrays of samples as callers give them, and the checks that they must pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import AudioError

MAX_CHANNELS = 64
MAX_POWER = 1e24  # louder than any integer format, and its spectrum still fits a float32


def checked_waveform(waveform: Any) -> NDArray[Any]:
    """An array or a torch tensor, mono or (channel, time), as a (channel, time) array."""
    if hasattr(waveform, "detach"):  # a torch tensor, on any device
        waveform = waveform.detach().cpu()
        waveform = waveform.float() if waveform.is_floating_point() else waveform
    try:
        array = np.atleast_2d(np.asarray(waveform))
    except ValueError:
        raise AudioError("the waveform's channels must be of one length") from None
    if array.dtype.kind not in "fiu":
        raise AudioError(f"the waveform must hold real numbers, not {array.dtype}")
    if array.ndim != 2 or not 0 < len(array) <= max(MAX_CHANNELS, array.shape[1]):
        raise AudioError(f"the waveform must be shaped (channel, time), not {array.shape}")
    return array


def checked_powers(rows: Floats, start: float, rate: int) -> list[float]:
    """Each channel's mean square, unless a sample is unusable. The rows begin at `start` s."""
    with np.errstate(all="ignore"):
        powers = [float(row @ row) / len(row) for row in rows]
    if not all(power < MAX_POWER for power in powers):
        at = start + int(np.abs(rows).max(axis=0).argmax()) / rate
        raise AudioError(f"a sample at {at:.2f} s is NaN, infinite or absurdly large")
    return powers
