"""Merge the clusters that one full Gaussian explains nearly as well as two."""

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.gaussian import Gaussians, delta_bic, naming_cost


def separation(one: Gaussians, others: Gaussians) -> Floats:
    """ΔBIC over the cost of saying which cluster each frame is in.

    ΔBIC alone grows with the clusters, so it would split a speaker who talks for long enough.
    """
    return np.asarray(delta_bic(one, others) / naming_cost(one, others))


def merge(clusters: Gaussians, threshold: float, fewest: int, most: float) -> Ints:
    """Merge the closest pair while it is under `threshold`. Return each cluster's new number."""
    clusters = Gaussians(clusters.moments.copy())
    owners = np.arange(len(clusters))
    distances = np.array([separation(clusters[i], clusters) for i in owners])
    np.fill_diagonal(distances, np.inf)
    for remaining in range(len(clusters), fewest, -1):
        kept, gone = np.unravel_index(distances.argmin(), distances.shape)
        if remaining <= most and distances[kept, gone] >= threshold:
            break
        owners[owners == gone] = kept
        clusters.moments[kept] += clusters.moments[gone]
        others = np.setdiff1d(owners, kept)
        distances[gone] = distances[:, gone] = np.inf
        distances[kept, others] = separation(clusters[kept], clusters[others])
        distances[others, kept] = distances[kept, others]
    return np.unique(owners, return_inverse=True)[1]
