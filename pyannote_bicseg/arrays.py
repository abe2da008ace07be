"""Names for the types that pass between layers, and a lock for the arrays among them."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Turn = tuple[float, float, Hashable]  # start and end in seconds, and the speaker


def make_read_only(holder: object) -> None:
    """Lock an object's arrays, since all the trials of a tuning share a recording's features."""
    for value in vars(holder).values():
        if isinstance(value, np.ndarray):
            value.flags.writeable = False


def distinct_channels(block: NDArray[Any]) -> NDArray[Any]:
    """A (channel, time) block, or only its first row if all the others are copies of it."""
    is_copied = not block.strides[0] or all(np.array_equal(block[0], row) for row in block[1:])
    return block[:1] if is_copied else block


def as_channels(rows: Floats, count: int) -> Floats:
    """`rows`, or a read-only view of a lone row as `count` channels."""
    return rows if len(rows) == count else np.broadcast_to(rows, (count, *rows.shape[1:]))
