"""What tuning optimizes under the user's scoring options: the very figure that `score` gives."""

from typing import Any

import numpy as np
from pyannote.core import Annotation, Timeline

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.evaluation import programs
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case, label_each
from pyannote_bicseg.evaluation.measures import Measure, headline, pooled
from pyannote_bicseg.io.labels import Labels
from pyannote_bicseg.metrics import KMeasure

# The conventions that bear on each figure that can be tuned.
BEARING = {
    "diarization error rate": ("collar", "skip_overlap", "map_first", "like", "average"),
    "boundary F-measure": ("tolerance", "lenient", "average"),
    "K-measure": ("unit", "average"),
}


def conventions_for(name: str, task: str, options: dict[str, Any]) -> Conventions:
    """The conventions of `options`, unless one would have no effect on the figure `name`."""
    conventions, default = Conventions(task=task, **options), Conventions(task=task)
    for key in options:
        if getattr(conventions, key) != getattr(default, key) and key not in BEARING.get(name, ()):
            option = "--" + key.replace("_", "-")
            raise SettingError(f"this pipeline is tuned on the {name}: leave out {option}")
    return conventions


class Objective:
    """Stands in for a metric, as far as pyannote's Optimizer uses one."""

    def __init__(self, name: str, conventions: Conventions) -> None:
        self.name, self._conventions = name, conventions
        self._measures: list[list[Measure]] = []

    def __call__(self, reference: Annotation, result: Annotation | Timeline, uem: Timeline) -> None:
        hypothesis = result if isinstance(result, Annotation) else label_each(result)
        channels: dict[str, Timeline] = {}
        if self._conventions.like == "md-eval":
            channels, _ = programs.md_eval_regions(Labels(reference), Labels(hypothesis), uem)
        case = Case(reference, hypothesis, uem, channels)
        if self.name == KMeasure.metric_name():
            k = KMeasure(unit=self._conventions.unit)
            self._measures.append([Measure(k.measure(*case.turns), k.rates)])
        else:
            self._measures.append([headline(case, self._conventions)])

    def __abs__(self) -> float:
        parts = [[one] for one in self._measures] if self._conventions.average else [self._measures]
        return float(np.mean([pooled(part)[self.name] for part in parts]))

    def confidence_interval(self, alpha: float) -> tuple[float, tuple[float, float]]:
        """The figure itself, since trials are ranked by that alone."""
        value = abs(self)
        return value, (value, value)
