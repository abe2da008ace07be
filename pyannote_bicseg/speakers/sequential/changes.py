"""Run a search over a recording: cut its pauses out first, and give the result in seconds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.speakers.sequential import templates
from pyannote_bicseg.speakers.sequential.features import CepstralFeatures
from pyannote_bicseg.speakers.sequential.review import moved
from pyannote_bicseg.speakers.sequential.search import Changes, SearchSettings, Strides
from pyannote_bicseg.speakers.sequential.templates import TemplateSettings, Trial

Search = Callable[[Floats, float, Any], Changes]  # the `find_changes` of templates, glr or bic


class TimedChanges(NamedTuple):
    """Changes in seconds, and a score for every `step` seconds."""

    times: Floats
    scores: Floats
    step: float


def run_search(
    search: Search, features: CepstralFeatures, settings: SearchSettings, regions: Floats | None
) -> TimedChanges:
    kept, grid = np.flatnonzero(features.modelled(regions)), features.grid
    found = search(features.frames[kept], grid.step, settings.for_deltas())
    scored = unskipped(np.arange(len(found.scores)) * found.every, kept)
    scores = np.interp(np.arange(0, len(features.frames), found.every), scored, found.scores)
    times = grid.seconds(unskipped(found.boundaries, kept))
    return TimedChanges(times, scores, found.every * grid.step)


def template_changes(
    features: CepstralFeatures, settings: TemplateSettings, regions: Floats | None
) -> TimedChanges:
    """The paper's search. Last, place the changes with the pauses back, whose noise changes too."""
    found, grid = run_search(templates.find_changes, features, settings, regions), features.grid
    kept = np.flatnonzero(features.inside(regions))
    strides = Strides(features.frames[kept], grid.step, settings.stride)
    changes = kept.searchsorted(grid.frames(found.times)) / strides.every
    placed = moved(strides, changes, settings.review_reach) * strides.every
    return found._replace(times=grid.seconds(unskipped(placed, kept)))


def template_trials(features: CepstralFeatures, settings: TemplateSettings) -> Iterator[Trial]:
    """What the paper's search saw in each window, with its times in seconds."""
    kept, grid = np.flatnonzero(features.modelled()), features.grid
    strides = Strides(features.frames[kept], grid.step, settings.stride)

    def seconds(times: Any) -> Any:
        if times is None:
            return None
        return grid.seconds(unskipped(times * strides.every, kept))[()]  # scalars stay scalars

    for trial in templates.trials(strides, settings.for_deltas()):
        times, rough, crossing = map(seconds, (trial.times, trial.rough, trial.crossing))
        yield replace(trial, times=times, rough=rough, crossing=crossing)


def unskipped(boundaries: Floats | Ints, kept: Ints) -> Floats:
    """Boundaries among the `kept` frames, as boundaries among all: mid-pause where one was cut."""
    if not len(kept):
        return np.zeros(len(boundaries))
    after = np.clip(np.rint(boundaries).astype(np.int64), 0, len(kept) - 1)
    return np.asarray((kept[np.maximum(after - 1, 0)] + 1 + kept[after]) / 2)
