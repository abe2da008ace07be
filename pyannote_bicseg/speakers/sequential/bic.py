"""The paper's second baseline: a window grows until its best split has a positive ΔBIC."""

from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.gaussian import delta_bic
from pyannote_bicseg.settings import setting
from pyannote_bicseg.speakers.sequential.search import Changes, SearchSettings, Strides


@dataclass(frozen=True)
class BicSettings(SearchSettings):
    """The window grows by `growth` seconds up to `window`, then slides. `penalty` is λ.

    No split is tried within `margin` seconds of either end.
    """

    penalties = ("penalty",)

    window: float = setting(14.0, allowed=(8, 60))
    growth: float = setting(1.0, allowed=(0.1, 8))
    margin: float = setting(1.0, allowed=(0.2, 3), search=(0.5, 2))
    penalty: float = setting(1.6, allowed=(0, 100), search=(1, 2.5))


def find_changes(frames: Floats, step: float, settings: BicSettings) -> Changes:
    """Search (frame, dimension) features. The score is each split's ΔBIC when last it was tried."""
    strides = Strides(frames, step, settings.stride)
    longest, growth = strides.count(settings.window), strides.count(settings.growth)
    margin = strides.count(settings.margin)
    scores, changes = np.zeros(len(strides) + 1), []
    start, stop = 0, 2 * margin
    while stop < len(strides):
        stop = min(stop + growth, len(strides))
        start = max(start, stop - longest)
        sums = strides.sums(start, stop)
        left = sums[margin:-margin]
        curve = delta_bic(left, sums[-1] - left, penalty=settings.penalty)
        scores[start + margin :][: len(curve)] = curve
        best = int(np.argmax(curve))
        # A best split at the far end is only the slope up to a change that lies beyond it.
        if curve[best] > 0 and (best < len(curve) - 1 or stop == len(strides)):
            start += margin + best
            stop = start + 2 * margin
            changes.append(start)
    return Changes(np.array(changes) * strides.every, scores, strides.every)
