"""The paper's way to set a clustering threshold: where false merges and false splits balance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import LabelError


@dataclass(frozen=True)
class ErrorCurves:
    """Both error rates at each of the rising `thresholds`, and the threshold where they cross."""

    thresholds: Floats
    false_merges: Floats
    false_splits: Floats
    crossing: float


def error_curves(own: ArrayLike, other: ArrayLike) -> ErrorCurves:
    """From segments' scores against their `own` speaker and against an `other` one.

    A score above the threshold merges. Where a range of thresholds has equal rates, as when the
    two kinds of score do not overlap, the crossing is its middle.

    >>> error_curves(own=[2, 3], other=[-1, 0]).crossing
    1.0
    """
    own, other = np.sort(own), np.sort(other)
    if not len(own) or not len(other):
        raise LabelError("threshold curves need a speaker with two turns, and a second speaker")
    thresholds = np.union1d(own, other)
    splits = own.searchsorted(thresholds, "right") / len(own)
    merges = (len(other) - other.searchsorted(thresholds, "right")) / len(other)
    meet, part = thresholds[np.argmax(splits >= merges)], thresholds[np.argmax(splits > merges)]
    return ErrorCurves(thresholds, merges, splits, float(meet + part) / 2)
