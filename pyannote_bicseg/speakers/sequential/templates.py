"""The paper's search for speaker changes: a template's ΔBIC, cross detection and verification."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.settings import setting
from pyannote_bicseg.speakers.sequential.review import moved, pruned
from pyannote_bicseg.speakers.sequential.search import Changes, SearchSettings, Strides

WINDOWS_PER_BATCH = 32  # of curve A at once: fewer cost more calls, and more overshoot


@dataclass(frozen=True)
class TemplateSettings(SearchSettings):
    """Times are in seconds. `penalty` is λ. The review is our addition: zeros turn it off."""

    penalties = "penalty", "review_penalty"

    window: float = setting(14.0, allowed=(8, 60))
    advance: float = setting(2.0, allowed=(0.1, 8))
    template: float = setting(2.0, allowed=(0.5, 4), search=(1, 3))
    template_offset: float = setting(0.5, allowed=(0, 4))
    penalty: float = setting(1.05, allowed=(0, 100), search=(0.7, 2))
    verify: bool = setting(True)
    review_reach: float = setting(1.0, allowed=(0, 10))
    review_penalty: float = setting(1.45, allowed=(0, 100), search=(1, 2.5))


@dataclass(frozen=True)
class Trial:
    """The search in one window, which may stop before `curve_b`. `times` are for both curves."""

    times: Floats
    curve_a: Floats
    curve_b: Floats
    rough: float | None = None
    crossing: float | None = None
    accepted: bool = False


def find_changes(frames: Floats, step: float, settings: TemplateSettings) -> Changes:
    """Search (frame, dimension) features. The score is ΔBIC against the latest template A."""
    strides = Strides(frames, step, settings.stride)
    scores, found = np.zeros(len(strides) + 1), []
    for trial in trials(strides, settings):
        scores[trial.times.astype(np.int64)] = trial.curve_a
        if trial.accepted:
            found.append(trial.crossing)
    changes = moved(strides, np.array(found), settings.review_reach)
    changes = pruned(strides, changes, settings.review_penalty)
    return Changes(changes * strides.every, scores, strides.every)


def trials(strides: Strides, settings: TemplateSettings) -> Iterator[Trial]:
    """Move the window through the frames: to each change, or else on. Times are in strides."""
    length, span = strides.count(settings.template), strides.count(settings.window)
    # Template B starts `template_offset` after the rough point, which is a window's centre.
    lead = length // 2 + strides.count(settings.template_offset)
    start = 0
    for first, stop, sums in strides.pieces(reach=span):
        windows = sums[length:] - sums[:-length]
        costs = windows.cost()
        while start < min(stop, first + len(windows)):
            inside = slice(start - first, start - first + span - length + 1)
            trial = _search(windows[inside], costs[inside], start + length / 2, lead, settings)
            yield trial
            if trial.accepted and trial.crossing is not None:
                start = int(np.ceil(trial.crossing))
            else:
                start += strides.count(settings.advance)


def _search(
    windows: Gaussians, costs: Floats, first: float, lead: int, settings: TemplateSettings
) -> Trial:
    """The three steps, on sliding windows of which the first is template A."""

    def delta_bic(template: int, start: int, stop: int) -> Floats:
        both = windows[start:stop] + windows[template]
        ratio = both.cost() - costs[start:stop] - costs[template]
        return np.asarray(ratio - settings.penalty * both.bic_penalty())

    # 1. The rough point. The curve is computed only as far as it is needed.
    curve_a = nothing = np.empty(0)
    while not (curve_a > 0).any():
        done = len(curve_a)
        if done == len(costs):
            return Trial(first + np.arange(done), curve_a, nothing)
        curve_a = np.append(curve_a, delta_bic(0, done, done + WINDOWS_PER_BATCH))
    rough = int(np.argmax(curve_a > 0))

    # 2. Cross detection. At each template its own curve is the lower, so the two always cross.
    b = min(rough + lead, len(costs) - 1)
    curve_a = np.append(curve_a[: b + 1], delta_bic(0, len(curve_a), b + 1))
    curve_b = delta_bic(b, 0, b + 1)
    times, gap = first + np.arange(b + 1.0), curve_a - curve_b
    last = int(np.argmin(np.cumsum(gap)))  # the crossing that best parts the curves follows this
    if last == b or gap[last] >= 0:
        return Trial(times, curve_a, curve_b)
    crossing = last + gap[last] / (gap[last] - gap[last + 1])

    # 3. Verification: what comes before the crossing must be mostly unlike template B.
    accepted = not settings.verify or np.sign(curve_b[: last + 1]).sum() > 0
    return Trial(times, curve_a, curve_b, first + rough, first + crossing, bool(accepted))
