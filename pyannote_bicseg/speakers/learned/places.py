"""Where a voice lies among the channels, as evidence of whose it is.

A frame's position is the unit vector of its channels' amplitudes over their noise, or zero if it is
too weak to tell. One decibel between two channels turns it by up to 0.06.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import grey_opening, maximum_filter1d, median_filter

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.vectors import lengths, unit
from pyannote_bicseg.speakers.learned.network import SUBFRAMES

# Chosen by trial.
LEAST_SPREAD = 0.1  # anyone sways this much, so channels that vary less say nothing
NOISE_WINDOW, PEAK_WINDOW, UNSTEADY_WINDOW = 25, 13, 9  # frames (2 s, 1 s and 0.7 s)
OVER_NOISE, UNDER_PEAK = 4.0, 0.02  # ratios of power
MOMENT, LEAST_SHARE = 12, 0.02  # frames (1 s), and the share of them that must lie elsewhere
FRAME_WEIGHT, CLUSTER_WEIGHT = 0.7, 2.0  # the powers of Student's t, for a frame and for a cluster


def frame_positions(powers: Floats, spoken: Ints) -> Floats:
    """From (mel frame, channel) powers. If the voices all lie in one place, it has no columns."""
    frames = powers.reshape(-1, SUBFRAMES, powers.shape[1]).mean(axis=1)
    noise = grey_opening(frames, (NOISE_WINDOW, 1))  # which follows a fan that starts and stops
    own = np.maximum(frames - 1.5 * noise, 0)  # the least power lies under the mean
    total = own.sum(axis=1, keepdims=True)
    # In weak frames, any other sound on one channel would pull the voice towards it.
    peaks = maximum_filter1d(total, PEAK_WINDOW, axis=0)
    is_clear = (total > OVER_NOISE * noise.sum(axis=1, keepdims=True)) & (
        total > UNDER_PEAK * peaks
    )
    positions = np.sqrt(own / (total + np.float32(1e-30))) * is_clear
    if not _vary(positions[spoken]):
        return np.asarray(positions[:, :0])
    # Two voices at once would seem a third between them, but that they pull it to and fro.
    known = np.flatnonzero(is_clear)
    steps = lengths(np.diff(positions[known], axis=0, prepend=positions[known[:1]]))
    positions[known[median_filter(steps, UNSTEADY_WINDOW) > LEAST_SPREAD]] = 0
    return np.asarray(positions)


def _vary(positions: Floats) -> bool:
    """Whether some of the speech stays elsewhere for a while, as music would not make it."""
    known = positions[positions.any(axis=1)]
    if len(known) < MOMENT:
        return False
    whole = known[: len(known) // MOMENT * MOMENT].reshape(-1, MOMENT, known.shape[1])
    moments = np.median(whole, axis=1)
    elsewhere = lengths(moments - np.median(moments, axis=0)) > 2 * LEAST_SPREAD
    return bool(elsewhere.sum() > max(LEAST_SHARE * len(moments), 1))


@dataclass(frozen=True)
class Places:
    """Each cluster's mean position, and how far frames lie from their own cluster's."""

    means: Floats  # (cluster, channel), as unit vectors; zero for a cluster that is never heard
    shares: Floats  # of the frames
    variance: float

    @classmethod
    def fit(cls, positions: Floats, labels: Ints) -> Self:
        means = unit(np.transpose([np.bincount(labels, column) for column in positions.T]))
        distances = _squared_distances(positions, means)[np.arange(len(labels)), labels]
        known = distances[positions.any(axis=1)]
        variance = (float(np.median(known)) if len(known) else 0.0) + LEAST_SPREAD**2
        return cls(means, np.bincount(labels) / len(labels), variance)

    def scores(self, positions: Floats) -> Floats:
        """The weighted log-likelihoods, shaped (frame, cluster)."""
        distances = _squared_distances(positions, self.means)
        return np.asarray(-FRAME_WEIGHT * np.log1p(distances / self.variance))

    def merge_log_odds(self) -> Floats:
        """For each two clusters: how much closer they lie than each does to the speech at large."""
        near = (1 + _squared_distances(self.means, self.means) / self.variance) ** -CLUSTER_WEIGHT
        usual = near @ self.shares
        return np.asarray(np.log(near / np.maximum.outer(usual, usual)))


def _squared_distances(these: Floats, those: Floats) -> Floats:
    """Between unit vectors. A zero vector is no evidence, and lies near everything."""
    known = np.outer(these.any(axis=1), those.any(axis=1))
    return np.asarray(np.maximum(2 - 2 * these @ those.T, 0) * known)
