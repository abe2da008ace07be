"""Speech and overlap, from the network's log-odds."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.speakers.learned.calibration import ActivityCalibration
from pyannote_bicseg.speakers.turns import NOBODY, everywhere


def passing(log_odds: Floats, threshold: float, width: int, least: float) -> Bools:
    """The runs of smoothed log-odds over `threshold` whose excess sums to more than `least`."""
    excess = uniform_filter1d(log_odds, width, mode="nearest") - np.float32(threshold)
    starts, stops = runs(excess > 0)
    return np.repeat(np.add.reduceat(excess, starts) > least, stops - starts)


def detect_speech(log_odds: Floats, threshold: float, calibration: ActivityCalibration) -> Bools:
    """Which mel frames are speech, in the shape of `log_odds`."""
    width, least = calibration.speech_smoothing, calibration.least_evidence
    return passing(log_odds.ravel(), threshold, width, least).reshape(log_odds.shape)


def detect_overlap(log_odds: Floats, threshold: float, calibration: ActivityCalibration) -> Bools:
    """Which frames hold two speakers."""
    return passing(log_odds, threshold, calibration.overlap_smoothing, 0)


def second_speakers(speakers: Ints, overlap: Bools) -> Ints:
    """In overlap, whoever else holds the floor nearest in time."""
    second = np.full_like(speakers, NOBODY)
    frames = np.flatnonzero(overlap & (speakers != NOBODY))
    if not len(frames):
        return second
    floor = everywhere(speakers)
    starts, stops = runs(floor)
    if len(starts) > 1:
        turn = stops.searchsorted(frames, "right")
        earlier = (frames - starts[turn] < stops[turn] - frames) | (turn == len(starts) - 1)
        second[frames] = floor[starts[np.where(earlier & (turn > 0), turn - 1, turn + 1)]]
    return second
