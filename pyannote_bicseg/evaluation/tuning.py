"""Tune a pipeline's settings on labelled recordings, and check them on recordings left out."""

import copy
import math
import random
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from optuna.pruners import SuccessiveHalvingPruner
from pyannote.core import Segment, Timeline
from pyannote.pipeline import Optimizer
from pyannote.pipeline.parameter import Frozen

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.objective import Objective, conventions_for
from pyannote_bicseg.io.labels.rows import extent_of
from pyannote_bicseg.pipelines.base import File, Pipeline
from pyannote_bicseg.pipelines.clustering import SpeakerClustering


@dataclass(frozen=True)
class Scores:
    """The metric over some recordings, with the settings that tuning started from and found."""

    uris: list[str]
    before: float
    after: float


@dataclass(frozen=True)
class Tuning:
    """What tuning found. `pipeline` has the `found` settings only if they were `kept`.

    They are kept unless they score worse on the recordings that were left out. The `test`
    recordings have no say in it. A part with no recordings has no `uris`, and NaN for its scores.
    """

    pipeline: Pipeline[Any, Any]
    metric: str
    found: dict[str, Any]
    kept: bool
    tuned_on: Scores
    left_out: Scores
    test: Scores


def tune(
    pipeline: Pipeline[Any, Any],
    files: Iterable[Mapping[str, Any]],
    *,
    test: Iterable[Mapping[str, Any]] = (),
    trials: int = 50,
    crossing: bool = False,
    leave_out: float | None = None,
    seed: int = 0,
    on_trial: Callable[[], object] = lambda: None,
    **conventions: Any,
) -> Tuning:
    """Tune a copy of `pipeline` on files with "audio" and "annotation". Each is analysed once.

    With `crossing`, run no trials, and set the clustering threshold as the paper does: where the
    false-merge and false-split curves cross. Clustering is tuned on the reference's own segments,
    unless a file has "segments".

    `leave_out` is a quarter, or 0 if there are `test` files. `conventions` are those of `score`,
    such as `collar`.

    Example:
        tuning = tune(SpeakerDiarization(), labelled_files("corpus"))
        print(tuning.left_out.before, tuning.left_out.after)
        tuning.pipeline.save_pretrained("my-diarizer")
    """
    working = copy.deepcopy(pipeline)
    working.training = True  # so that it keeps the features on each file
    _check_search(working, trials, crossing)
    name = working.get_metric().name
    rules = conventions_for(name, working.task, conventions)
    if rules != Conventions(task=working.task):
        working.get_metric = partial(Objective, name, rules)
    test = list(test)
    split = _split(files, (0 if test else 0.25) if leave_out is None else leave_out, seed)
    parts = [[_prepared(working, file, rules) for file in part] for part in (*split, test)]
    if not any(file["annotation"] for file in parts[0]):
        raise LabelError("the labels of every recording to tune on are empty")
    before = [_score(working, part) for part in parts]
    if crossing:
        found = _crossing(working, parts[0])
    else:
        found = _search(working, parts[0], trials, seed, on_trial)
    working.instantiate(found)
    working.training = True  # the optimizer turned it off
    tuned_on, left_out, tested = (
        Scores([file["uri"] for file in part], first, _score(working, part))
        for part, first in zip(parts, before, strict=True)
    )
    sign = 1 if working.get_direction() == "minimize" else -1
    kept = not sign * left_out.after > sign * left_out.before
    tuned = copy.deepcopy(pipeline).instantiate(found if kept else {})
    return Tuning(tuned, name, found, kept, tuned_on, left_out, tested)


def _tunable(pipeline: Pipeline[Any, Any]) -> list[str]:
    return [name for name, kind in pipeline.parameters().items() if not isinstance(kind, Frozen)]


def _check_search(pipeline: Pipeline[Any, Any], trials: int, crossing: bool) -> None:
    if crossing and (pipeline.task, pipeline.method_name) != ("diarization", "sequential"):
        raise SettingError("the crossing is for diarization or clustering with method sequential")
    if trials < 1:
        raise SettingError(f"trials must be 1 or more, not {trials}")
    if not _tunable(pipeline):
        raise SettingError(f"{pipeline.method_name} has no setting to tune that is not frozen")


def _split(files: Iterable[Any], leave_out: float, seed: int) -> tuple[list[Any], list[Any]]:
    if not 0 <= leave_out < 1:
        raise SettingError(f"leave_out must be a share from 0 to less than 1, not {leave_out}")
    files = list(files)
    if leave_out and len(files) < 2:
        raise LabelError(
            f"tuning needs 2 or more recordings, to leave one out, not {len(files)}; "
            "--leave-out 0 tunes on all"
        )
    random.Random(seed).shuffle(files)
    count = min(max(round(leave_out * len(files)), 1), len(files) - 1) if leave_out else 0
    return files[count:], files[:count]


def _prepared(pipeline: Pipeline[Any, Any], given: Mapping[str, Any], rules: Conventions) -> File:
    """A copy of the file that holds its features, and all that pyannote's optimizer reads."""
    file = pipeline.prepare(dict(given))
    if file.get("annotation") is None:
        raise LabelError(f'{file["uri"]} has no "annotation" to tune on')
    file.setdefault("segments", file["annotation"])
    with pipeline.analysed(file) as analysis:
        extent = extent_of(file["annotation"]) if rules.like == "md-eval" else None
        file.setdefault("annotated", Timeline([extent or Segment(0, analysis.duration)]))
    return file


def _score(pipeline: Pipeline[Any, Any], files: Sequence[File]) -> float:
    metric = pipeline.get_metric()
    for file in files:
        metric(file["annotation"], pipeline(file), uem=file["annotated"])
    return float(abs(metric)) if files else math.nan


def _crossing(pipeline: Pipeline[Any, Any], files: Sequence[File]) -> dict[str, Any]:
    clustering = SpeakerClustering(method="sequential")
    clustering.instantiate({name: getattr(pipeline, name) for name in clustering.parameters()})
    clustering.training = True
    return {"threshold": clustering.threshold_curves(files).crossing}


def _search(
    pipeline: Pipeline[Any, Any],
    files: Sequence[File],
    trials: int,
    seed: int,
    on_trial: Callable[[], object],
) -> dict[str, Any]:
    # Only the best third of the trials go on after a sixth of the files, and again after half.
    pruner = SuccessiveHalvingPruner(min_resource=max(len(files) // 6, 3), reduction_factor=3)
    optimizer = Optimizer(pipeline, seed=seed % 2**32, pruner=pruner)
    steps = optimizer.tune_iter(files, pipeline.default_parameters(), show_progress=False)
    with warnings.catch_warnings():
        # pyannote warns of confidence intervals that we do not use, and Optuna of pyannote's calls.
        warnings.simplefilter("ignore")
        for _ in islice(steps, trials):
            on_trial()
        best = optimizer.best_params
    return {name: best[name] for name in _tunable(pipeline)}
