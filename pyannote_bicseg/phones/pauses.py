"""From boundaries to segments, with each pause in one piece."""

from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats
from pyannote_bicseg.features.frames import FrameGrid, runs
from pyannote_bicseg.intervals import near

REACH = 0.1  # seconds within which a boundary can stand for the edge of a pause; chosen by trial
SHORTEST = 0.005  # seconds; no boundary comes nearer than this to an end of the recording


class Phones(NamedTuple):
    """Segments that tile a recording: n + 1 edges in seconds, and which of the n are pauses."""

    edges: Floats
    pauses: Bools


def tile(boundaries: Floats, speech: Bools, grid: FrameGrid) -> Phones:
    """Cut at sorted `boundaries` and where the `speech` frames start or stop, but not in pauses."""
    if not len(speech):
        return Phones(np.zeros(1), np.zeros(0, bool))
    starts, stops = runs(speech)
    turns = grid.seconds(starts[1:])
    lonely = ~near(turns, boundaries, REACH)
    inner = np.union1d(np.round(boundaries, 4), turns[lonely])
    edges = np.r_[0, inner[(inner > SHORTEST) & (inner < grid.duration - SHORTEST)], grid.duration]

    spoken_until = np.cumsum(np.r_[0, (stops - starts) * speech[starts]]) * grid.step
    spoken = np.diff(np.interp(edges, np.r_[0, stops] * grid.step, spoken_until))
    pauses = spoken < np.diff(edges) / 2
    kept = np.r_[True, ~(pauses[1:] & pauses[:-1]), True]
    return Phones(edges[kept], pauses[kept[:-1]])
