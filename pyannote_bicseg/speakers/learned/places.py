"""Where a voice lies among the channels, as evidence of whose it is.

A frame's position is the unit vector of its channels' amplitudes over their noise, or zero if none
is over it. One decibel between two channels turns it by up to 0.06.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.bleed import NOISE_QUANTILE
from pyannote_bicseg.speakers.learned.network import SUBFRAMES

# Chosen by trial.
LEAST_SPREAD = 0.1  # anyone sways this much, so channels that vary less say nothing
MOMENT = 6  # frames (0.5 s) whose positions are averaged to see whether they vary
FRAME_WEIGHT, CLUSTER_WEIGHT = 0.7, 2.0  # the powers of Student's t, for a frame and for a cluster


def frame_positions(powers: Floats, spoken: Ints) -> Floats:
    """From (mel frame, channel) powers. If the voices all lie in one place, it has no columns."""
    frames = powers.reshape(-1, SUBFRAMES, powers.shape[1]).mean(axis=1)
    over_noise = np.maximum(frames - 3 * np.quantile(frames, NOISE_QUANTILE, axis=0), 0)
    positions = np.sqrt(over_noise / (over_noise.sum(axis=1, keepdims=True) + np.float32(1e-30)))
    heard = positions[spoken][positions[spoken].any(axis=1)]
    moments = heard[: len(heard) // MOMENT * MOMENT].reshape(-1, MOMENT, heard.shape[1]).mean(1)
    # Not the variance, in which someone who says little would count for little.
    distances = np.linalg.norm(moments - np.median(moments, axis=0), axis=1) if moments.size else []
    varies = np.count_nonzero(np.greater(distances, 2 * LEAST_SPREAD)) > max(len(moments) / 200, 1)
    return np.asarray(positions if varies else positions[:, :0])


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
        variance = float(np.median(distances)) + LEAST_SPREAD**2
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
