"""Lengths, directions and sums of the vectors along an array's last axis."""

import numpy as np
from scipy.sparse import csr_array

from pyannote_bicseg.arrays import Floats, Ints


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1, but a zero vector stays zero."""
    return np.asarray(vectors / (lengths(vectors)[..., None] + 1e-9))


def piece_sums(rows: Floats, starts: Ints) -> Floats:
    """The sum of the rows from each start to the next, far quicker than by `np.add.reduceat`."""
    entries = np.ones(len(rows), rows.dtype), np.arange(len(rows)), np.append(starts, len(rows))
    return np.asarray(csr_array(entries, shape=(len(starts), len(rows))) @ rows)


def window_sums(rows: Floats, window: int) -> Floats:
    """The sum of each `window` successive rows. NumPy's running sum is slower than this."""
    count = len(rows) - window + 1
    sums = rows[:count] + rows[1 : count + 1]
    for first in range(2, window):
        sums += rows[first : first + count]
    return np.asarray(sums)
