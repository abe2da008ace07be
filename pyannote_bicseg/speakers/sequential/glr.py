"""The paper's first baseline: peaks in the likelihood ratio of two adjacent windows."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.settings import setting
from pyannote_bicseg.speakers.sequential.search import Changes, SearchSettings, Strides


@dataclass(frozen=True)
class GlrSettings(SearchSettings):
    """Each window lasts `window` seconds, and changes are at least `spacing` seconds apart.

    The ratio is measured in BIC penalties, so one `threshold` suits any size of feature or window.
    """

    penalties = ("threshold",)

    window: float = setting(2.5, allowed=(0.5, 30), search=(1, 3))
    spacing: float = setting(2.0, allowed=(0.1, 30), search=(0.5, 3))
    threshold: float = setting(1.3, allowed=(0, 100), search=(0.7, 2))


def find_changes(frames: Floats, step: float, settings: GlrSettings) -> Changes:
    """Search (frame, dimension) features. The score is the ratio, and 0 where no windows fit."""
    strides = Strides(frames, step, settings.stride)
    length, spacing = strides.count(settings.window), strides.count(settings.spacing)
    scores = np.zeros(len(strides) + 1)
    for start, _, sums in strides.pieces(reach=2 * length):
        costs = (sums[length:] - sums[:-length]).cost()
        both = sums[2 * length :] - sums[: -2 * length]
        ratios = both.cost() - costs[:-length] - costs[length:]
        scores[start + length :][: len(ratios)] = ratios / both.bic_penalty()
    highest = sliding_window_view(np.pad(scores, spacing), 2 * spacing + 1).argmax(axis=1)
    peaks = np.flatnonzero((highest == spacing) & (scores > settings.threshold))
    return Changes(peaks * strides.every, scores, strides.every)
