"""A second look at changes, with whole segments as evidence where the search had short windows."""

from itertools import pairwise

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.gaussian import Gaussians, likelihood_ratio
from pyannote_bicseg.speakers.sequential.search import Strides

SHORTEST_SEGMENT = 0.5  # seconds; fewer frames than this give no useful covariance


def moved(strides: Strides, changes: Floats | Ints, reach: float) -> Floats | Ints:
    """Move each change by up to `reach` seconds, to where its two segments are likeliest."""
    if not reach or not len(changes):
        return changes
    edges = _edges(strides, changes)
    farthest, shortest = strides.count(reach), strides.count(SHORTEST_SEGMENT)
    before = strides.gaussian(0, edges[1])
    for i in range(1, len(edges) - 1):
        low = min(max(edges[i - 1] + shortest, edges[i] - farthest), edges[i])
        high = max(min(edges[i + 1] - shortest, edges[i] + farthest), edges[i])
        sums = strides.sums(low, high)
        passed = sums - sums[edges[i] - low]
        left, right = before + passed, strides.gaussian(edges[i], edges[i + 1]) - passed
        best = np.argmin(left.cost() + right.cost())
        edges[i], before = low + best, right[best]
    return edges[1:-1]


def pruned(strides: Strides, changes: Floats | Ints, penalty: float) -> Floats | Ints:
    """Drop the changes whose two segments have a negative ΔBIC, the weakest first."""
    if not penalty or not len(changes):
        return changes
    edges = _edges(strides, changes)
    moments = np.stack([strides.gaussian(start, stop).moments for start, stop in pairwise(edges)])
    while len(edges) > 2:
        left, right = Gaussians(moments[:-1]), Gaussians(moments[1:])
        strength = likelihood_ratio(left, right) / (left + right).bic_penalty()
        # A change beside a weaker one waits: it may pass once that one is gone.
        beside = np.r_[np.inf, strength, np.inf]
        weak = (strength < penalty) & (strength < beside[:-2]) & (strength <= beside[2:])
        if not weak.any():
            break
        kept = np.r_[True, ~weak, True]
        edges, moments = edges[kept], np.add.reduceat(moments, np.flatnonzero(kept[:-1]))
    return edges[1:-1]


def _edges(strides: Strides, changes: Floats | Ints) -> Ints:
    return np.unique(np.r_[0, np.rint(changes), np.inf].clip(max=len(strides)).astype(np.int64))
