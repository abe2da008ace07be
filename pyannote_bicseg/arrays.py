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
