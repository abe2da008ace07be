"""Average cluster purity (ACP), average speaker purity (ASP) and their geometric mean K.

With n_mj units of speaker j in cluster m, and N in all:
ACP = Σ n_mj² / n_m / N and ASP = Σ n_mj² / n_j / N. These are not pyannote's purity and coverage.

- `unit="segment"`: each reference segment counts once, in the cluster that covers most of it.
- `unit="duration"`: each second that a speaker shares with a cluster counts.
- Reference speech that no cluster touches counts in N and n_j, and earns nothing.
"""

import math
from typing import Any, Literal

import numpy as np
from scipy.sparse import coo_array

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.intervals import INSTANT
from pyannote_bicseg.metrics.base import TurnMetric
from pyannote_bicseg.metrics.turns import Turns

Unit = Literal["segment", "duration"]
UNITS, CLUSTER_SUM, SPEAKER_SUM = "units", "cluster purity sum", "speaker purity sum"


def purity_sums(
    speakers: Ints, clusters: Ints, units: Floats, speaker_sizes: Floats
) -> dict[str, float]:
    """The components of ACP and ASP, from rows of a speaker, a cluster and the units they share."""
    speakers, clusters, shared = _add_up(speakers, clusters, units)
    return {
        UNITS: float(speaker_sizes.sum()),
        CLUSTER_SUM: float(np.sum(shared**2 / np.bincount(clusters, shared)[clusters])),
        SPEAKER_SUM: float(np.sum(shared**2 / speaker_sizes[speakers])),
    }


def _add_up(rows: Ints, columns: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    shape = rows.max(initial=0) + 1, columns.max(initial=0) + 1
    table = coo_array((values, (rows, columns)), shape=shape)
    table.sum_duplicates()
    return table.row, table.col, table.data


def _by_segment(reference: Turns, hypothesis: Turns, regions: Turns) -> dict[str, float]:
    hypothesis = hypothesis.merged(-INSTANT).cropped(regions)
    here, there, starts, ends = reference.overlaps(hypothesis)
    touching = hypothesis.labels[there]
    segments, clusters, covered = _add_up(here, touching, ends - starts)
    # Where two clusters cover a segment alike, as in overlapped speech, the tighter one takes it.
    _, _, lengths = _add_up(here, touching, (hypothesis.ends - hypothesis.starts)[there])
    order = np.lexsort((lengths, -covered.round(6), segments))
    best = order[np.unique(segments[order], return_index=True)[1]]
    scored = np.unique(reference.overlaps(regions)[0])
    sizes = np.bincount(reference.labels[scored]).astype(float)
    return purity_sums(reference.labels[segments[best]], clusters[best], np.ones(len(best)), sizes)


def _by_duration(reference: Turns, hypothesis: Turns, regions: Turns) -> dict[str, float]:
    reference, hypothesis = reference.merged().cropped(regions), hypothesis.merged()
    here, there, starts, ends = reference.overlaps(hypothesis)
    speakers, covered = reference.labels[here], reference.cropped(hypothesis.support())
    sizes = np.zeros(len(reference.names))
    np.add.at(sizes, speakers, ends - starts)
    np.add.at(sizes, reference.labels, reference.ends - reference.starts)
    np.subtract.at(sizes, covered.labels, covered.ends - covered.starts)
    return purity_sums(speakers, hypothesis.labels[there], ends - starts, sizes)


class KMeasure(TurnMetric):
    """K = √(ACP · ASP).

    >>> from pyannote.core import Annotation, Segment
    >>> reference, hypothesis = Annotation(), Annotation()
    >>> reference[Segment(0, 1)], reference[Segment(1, 2)] = "Ana", "Bo"
    >>> hypothesis[Segment(0, 2)] = "SPEAKER_00"
    >>> round(KMeasure()(reference, hypothesis), 3)
    0.707
    """

    tasks = ("diarization",)

    def __init__(self, *, unit: Unit = "segment", **kwargs: Any) -> None:
        if unit not in ("segment", "duration"):
            raise SettingError(f"unit must be segment or duration, not {unit!r}")
        self.unit = unit
        super().__init__(**kwargs)  # type: ignore[no-untyped-call]

    @classmethod
    def metric_name(cls) -> str:
        return "K-measure"

    @classmethod
    def metric_components(cls) -> list[str]:
        return [UNITS, CLUSTER_SUM, SPEAKER_SUM]

    def measure(self, reference: Turns, hypothesis: Turns, regions: Turns) -> dict[str, float]:
        sums = _by_segment if self.unit == "segment" else _by_duration
        return sums(reference, hypothesis, regions)

    def compute_metric(self, components: dict[str, float]) -> float:
        return self.rates(components)[self.name]

    def rates(self, components: dict[str, float] | None = None) -> dict[str, float]:
        """ACP, ASP and K, of all files so far."""
        components = self.accumulated_ if components is None else components
        units = components[UNITS]
        acp, asp = (components[key] / units if units else 1.0 for key in (CLUSTER_SUM, SPEAKER_SUM))
        return {
            AverageClusterPurity.metric_name(): acp,
            AverageSpeakerPurity.metric_name(): asp,
            KMeasure.metric_name(): math.sqrt(acp * asp),
        }


class AverageClusterPurity(KMeasure):
    """ACP: how far each cluster holds one speaker only. It is called as `KMeasure` is."""

    @classmethod
    def metric_name(cls) -> str:
        return "average cluster purity"


class AverageSpeakerPurity(KMeasure):
    """ASP: how far each speaker stays in one cluster. It is called as `KMeasure` is."""

    @classmethod
    def metric_name(cls) -> str:
        return "average speaker purity"
