"""Find audio that is played again, such as a loop, an advertisement or a trailer.

A copy is no new evidence, yet would make any small difference between two clusters look sure.
Copies are found by a fingerprint like Haitsma and Kalker's, in time that grows only as a sort's.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from pyannote_bicseg.arrays import Bools, Ints
from pyannote_bicseg.features.mfcc import cepstra
from pyannote_bicseg.models.vectors import window_sums
from pyannote_bicseg.speakers.learned.network import BANDS, SUBFRAMES

SPAN = 12  # mel frames over which a cepstrum rises or falls, so that a shift of the grid is slight
BITS = 16  # cepstra in a fingerprint, which holds two spans of them
LEAST_APART = 50  # mel frames; nearer ones are alike anyway
# Of the fingerprints in 40 frames, about half recur in a copy, and under one in twenty elsewhere.
AROUND, LEAST_SHARE = 40, 0.07
AT_ONCE = 512  # frames, which then stay in cache


def fingerprints(log_mel_steps: Ints, frames: Ints) -> Ints:
    """For each mel frame, whether each cepstrum rises into it, and a span later."""
    values = np.zeros((len(frames) * SUBFRAMES + 3 * SPAN - 1, BITS), np.float32)
    for start in range(0, len(frames), AT_ONCE):
        log_mel = (
            log_mel_steps[frames[start : start + AT_ONCE]].reshape(-1, BANDS).astype(np.float32)
        )
        values[SPAN + start * SUBFRAMES :][: len(log_mel)] = cepstra(log_mel, BITS)
    sums = window_sums(values, SPAN)
    halves = np.packbits(sums[SPAN:] > sums[:-SPAN]).view(np.uint16).astype(np.uint64)
    return np.asarray(halves[SPAN:] << BITS | halves[:-SPAN])


def repeats(log_mel_steps: Ints, frames: Ints) -> Bools:
    """Which of the `frames` are copies of earlier ones among them."""
    prints = fingerprints(log_mel_steps, frames)
    order = np.sort(prints << 32 | np.arange(len(prints), dtype=np.uint64))  # by print, then time
    is_again = (np.diff(order >> 32) == 0) & (np.diff(order) > LEAST_APART)
    recurs = np.zeros(len(prints), np.float32)
    recurs[order[1:][is_again].astype(np.uint32)] = 1
    return np.asarray(uniform_filter1d(recurs, AROUND * SUBFRAMES)[::SUBFRAMES] > LEAST_SHARE)
