"""The F-measure and R-value of phone boundaries and speaker changes.

- `kind="edges"`: every edge of the labels as they stand is a boundary.
- `kind="changes"`: in overlap, whoever started last holds the floor, and a change is where the
  floor passes to another speaker. Across a pause, the reference change is the whole pause, and a
  detected change stands at the middle of its own pause. A Timeline changes between each two
  segments.
- Only boundaries strictly inside the UEM count, so a recording's start and end never do. With no
  UEM, the recording is the extent of both sides together.
"""

from typing import Any, Literal

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.intervals import edges, floor_holders
from pyannote_bicseg.metrics.base import TurnMetric
from pyannote_bicseg.metrics.matching import Counts, count
from pyannote_bicseg.metrics.turns import Turns

Kind = Literal["edges", "changes"]
DEFAULT_TOLERANCE = {"edges": 0.02, "changes": 0.6}


def changes(turns: Turns) -> Floats:
    """A row for each passing of the floor: when one speaker lets go and when the next takes it."""
    parts, index = floor_holders(turns.spans)
    passes: Floats = np.column_stack([parts[:-1, 1], parts[1:, 0]])
    return passes[np.flatnonzero(np.diff(turns.labels[index]))]


def boundaries(turns: Turns, regions: Turns, kind: Kind) -> Floats:
    """A `(first, last)` row for each boundary whose middle lies inside `regions`."""
    stretches = changes(turns) if kind == "changes" else edges(turns.spans)[:, None].repeat(2, 1)
    inside: Floats = stretches[regions.surround(stretches.mean(axis=1))]
    return inside


def to_match(
    reference: Turns, hypothesis: Turns, regions: Turns, kind: Kind
) -> tuple[Floats, Floats]:
    """The reference's boundaries as stretches, and the detected ones as times."""
    return boundaries(reference, regions, kind), boundaries(hypothesis, regions, kind).mean(axis=1)


def rates(counts: Counts) -> dict[str, float]:
    """Every boundary rate, under the name that reports give it."""
    return {
        "precision": counts.precision,
        "recall": counts.recall,
        BoundaryFMeasure.metric_name(): counts.f_measure,
        RValue.metric_name(): counts.r_value,
        "over-segmentation": counts.over_segmentation,
        "false-alarm rate": counts.false_alarm_rate,
    }


class BoundaryFMeasure(TurnMetric):
    """The harmonic mean of the precision and recall of boundaries.

    `tolerance` is in seconds either side: 0.02 by default for edges, 0.6 for changes. With
    `lenient`, one detection may serve several references, and the other way round.

    >>> from pyannote.core import Segment, Timeline
    >>> reference = Timeline([Segment(0, 1), Segment(1, 2)])
    >>> hypothesis = Timeline([Segment(0, 0.99), Segment(0.99, 1.5), Segment(1.5, 2)])
    >>> metric = BoundaryFMeasure(tolerance=0.02)
    >>> round(metric(reference, hypothesis), 2), metric.rates()["precision"]
    (0.67, 0.5)
    """

    tasks = ("diarization", "changes", "phones")

    def __init__(
        self,
        tolerance: float | None = None,
        *,
        kind: Kind = "edges",
        lenient: bool = False,
        **kwargs: Any,
    ) -> None:
        if kind not in DEFAULT_TOLERANCE:
            raise SettingError(f"kind must be edges or changes, not {kind!r}")
        self.tolerance = DEFAULT_TOLERANCE[kind] if tolerance is None else tolerance
        if not 0 <= self.tolerance < np.inf:
            raise SettingError(f"tolerance must be 0 or more seconds, not {tolerance!r}")
        self.kind, self.lenient = kind, lenient
        super().__init__(**kwargs)  # type: ignore[no-untyped-call]

    @classmethod
    def metric_name(cls) -> str:
        return "boundary F-measure"

    @classmethod
    def metric_components(cls) -> list[str]:
        return list(Counts._fields)

    def measure(self, reference: Turns, hypothesis: Turns, regions: Turns) -> dict[str, float]:
        references, detections = to_match(reference, hypothesis, regions, self.kind)
        counts = count(references, detections, self.tolerance, lenient=self.lenient)
        return counts._asdict() | rates(counts)

    def compute_metric(self, components: dict[str, float]) -> float:
        return self.rates(components)[self.name]

    def rates(self, components: dict[str, float] | None = None) -> dict[str, float]:
        """Precision, recall, F, R, over-segmentation and false-alarm rate, of all files so far."""
        components = self.accumulated_ if components is None else components
        return rates(Counts(*(components[name] for name in Counts._fields)))


class RValue(BoundaryFMeasure):
    """The R-value, which punishes over-segmentation harder than F does. It can be negative.

    >>> from pyannote.core import Segment, Timeline
    >>> phones = Timeline([Segment(0, 1), Segment(1, 2)])
    >>> RValue(tolerance=0.02)(phones, phones)
    1.0
    """

    @classmethod
    def metric_name(cls) -> str:
        return "R-value"
