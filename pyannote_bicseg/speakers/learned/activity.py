"""Speech, from the network's log-odds."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from pyannote_bicseg.arrays import Bools, Floats
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.speakers.learned.calibration import ActivityCalibration


def passing(log_odds: Floats, threshold: float, width: int, least: float) -> Bools:
    """The runs of smoothed log-odds over `threshold` whose excess sums to more than `least`."""
    excess = uniform_filter1d(log_odds, width, mode="nearest") - np.float32(threshold)
    starts, stops = runs(excess > 0)
    return np.repeat(np.add.reduceat(excess, starts) > least, stops - starts)


def detect_speech(log_odds: Floats, threshold: float, calibration: ActivityCalibration) -> Bools:
    """Which mel frames are speech, in the shape of `log_odds`."""
    width, least = calibration.speech_smoothing, calibration.least_evidence
    return passing(log_odds.ravel(), threshold, width, least).reshape(log_odds.shape)
