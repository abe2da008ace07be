"""Lengths and directions of the vectors along an array's last axis."""

import numpy as np

from pyannote_bicseg.arrays import Floats


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1, but a zero vector stays zero."""
    return np.asarray(vectors / (lengths(vectors)[..., None] + 1e-9))
