"""What each task measures. As in pyannote.metrics, a measure is components that add up over
recordings, and figures that follow from them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from pyannote.core import Annotation, Timeline
from pyannote.metrics.diarization import (
    DER_NAME,
    DiarizationCoverage,
    DiarizationErrorRate,
    DiarizationPurity,
    DiarizationSpeakerCountAccuracy,
    DiarizationSpeakerCountError,
    JaccardErrorRate,
)
from pyannote.metrics.segmentation import SegmentationCoverage, SegmentationPurity

from pyannote_bicseg import registry
from pyannote_bicseg.errors import BicsegError
from pyannote_bicseg.evaluation import programs, speaker_errors
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case
from pyannote_bicseg.metrics import BoundaryFMeasure, KMeasure, combinations
from pyannote_bicseg.metrics.boundaries import rates, to_match
from pyannote_bicseg.metrics.matching import Counts, count
from pyannote_bicseg.metrics.segmentation import purity_and_coverage

Components = dict[str, float]
Figures = dict[str, float]

ERRORS = "missed detection", "false alarm", "confusion"
# With no reference speech, md-eval leaves a recording out of the total, though it is all wrong.
PASSED_OVER = "passed over"
F_NAME = BoundaryFMeasure.metric_name()


class Measure(NamedTuple):
    """One recording's components, and how the figures follow from them or from their sums."""

    components: Components
    figures: Callable[[Components], Figures]


def at(name: str, tolerance: float) -> str:
    """The name of a figure at a tolerance other than the main one."""
    return f"{name} at {tolerance * 1000:g} ms"


def measure(case: Case, conventions: Conventions, plugins: dict[str, Any]) -> list[Measure]:
    """Everything that the task reports. The first measure gives the headline figure."""
    measures = list(_boundaries(case, conventions))
    if conventions.task == "diarization":
        k = KMeasure(unit=conventions.unit)
        measures = [*_speakers(case, conventions), *measures]
        measures.append(Measure(k.measure(*case.turns), k.rates))
    elif conventions.task == "changes":
        metrics = SegmentationPurity(), SegmentationCoverage()
        measures += map(_pyannote, metrics, purity_and_coverage(*case.turns))
    return measures + [_plugin(name, metric, case) for name, metric in plugins.items()]


def headline(case: Case, conventions: Conventions) -> Measure:
    """The first of `measure`, without the cost of the rest."""
    return next(
        (_speakers if conventions.task == "diarization" else _boundaries)(case, conventions)
    )


def pooled(recordings: Iterable[list[Measure]]) -> Figures:
    """The figures of several recordings' summed components."""
    figures: Figures = {}
    for alike in zip(*recordings, strict=True):
        sums = {key: sum(one.components[key] for one in alike) for key in alike[0].components}
        figures |= alike[0].figures(sums)
    return figures


def load_plugins(conventions: Conventions) -> dict[str, Any]:
    """The metrics that other packages registered for the task, by the name of their figure."""
    nothing = measure(Case(Annotation(), Annotation(), Timeline()), conventions, {})
    taken = {name for one in nothing for name in one.figures(one.components)}
    plugins = {}
    for key, entry in registry.entries("metrics").items():
        kind = None if registry.is_ours(entry) else registry.load("metrics", key)
        if kind and conventions.task in getattr(kind, "tasks", ("diarization",)):
            name = kind.metric_name()
            plugins[f"{name} ({key})" if name in taken else name] = kind
            taken.add(name)
    return plugins


def _plugin(name: str, kind: Any, case: Case) -> Measure:
    try:
        metric = kind()
        found = metric.compute_components(case.reference, case.hypothesis, uem=case.uem)
        components = {key: found[key] for key in metric.metric_components()}
        metric.compute_metric(components)
    except Exception as error:  # a plugin can raise anything
        raise BicsegError(f"the metric {name} failed on {case.reference.uri}: {error}") from error
    return Measure(components, lambda sums: {name: float(metric.compute_metric(sums))})


def _pyannote(metric: Any, components: Components) -> Measure:
    return Measure(components, lambda sums: {metric.name: float(metric.compute_metric(sums))})


def _boundaries(case: Case, conventions: Conventions) -> Iterator[Measure]:
    references, detections = to_match(*case.turns, conventions.kind)
    main, *others = conventions.tolerances

    def figures(sums: Components, tolerance: float) -> Figures:
        found = rates(Counts(**sums))
        if tolerance != main:
            return {at(name, tolerance): value for name, value in found.items()}
        return found | {
            "reference boundaries": sums["references"],
            "detected boundaries": sums["detections"],
        }

    for tolerance in main, *others:
        counts = count(references, detections, tolerance, lenient=conventions.lenient)
        yield Measure(counts._asdict(), partial(figures, tolerance=tolerance))


def _speakers(case: Case, conventions: Conventions) -> Iterator[Measure]:
    parts = speaker_errors.matchings(case, conventions)
    _, scored, everything, _ = (
        speaker_errors.match(case.turns, conventions) if conventions.like else parts[0]
    )
    trimmed = combinations.condense(scored)
    whole = trimmed if everything == scored else combinations.condense(everything)

    each = [combinations.error_components(part.scored, part.mapping) for part in parts]
    errors = {key: sum(one[key] for one in each) for key in ("total", "correct", *ERRORS)}
    yield Measure(errors | {PASSED_OVER: float(bool(everything) and not parts)}, _error_rates)
    jer = JaccardErrorRate()
    if conventions.like == "dscore":
        components = programs.dscore_jaccard(case.turns)
        yield Measure(components, lambda sums: {jer.name: programs.jaccard_error_rate(sums)})
    else:
        yield _pyannote(jer, jer.compute_components(*trimmed))
    for metric in DiarizationPurity(), DiarizationCoverage():
        yield _pyannote(metric, metric.compute_components(*whole))
    reference, hypothesis, _ = whole
    counts: Components = {
        "reference speakers": len(reference.labels()),
        "detected speakers": len(hypothesis.labels()),
    }
    yield Measure(counts, dict)
    for counter in DiarizationSpeakerCountAccuracy(), DiarizationSpeakerCountError():
        yield _pyannote(counter, counter.compute_components(*whole))


def _error_rates(sums: Components) -> Figures:
    if sums[PASSED_OVER] and not sums["total"]:
        sums = sums | {"false alarm": 1.0}
    rate, none = DiarizationErrorRate().compute_metric, dict.fromkeys(ERRORS, 0.0)
    parts = {part: rate(sums | none | {part: sums[part]}) for part in ERRORS}
    return {DER_NAME: rate(sums), **parts, "scored speech": sums["total"]}
