"""Labelled stretches of time as arrays, which the metrics take in place of pyannote's objects."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg import intervals
from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.intervals import INSTANT


@dataclass(frozen=True)
class Turns:
    """Stretches sorted by start. `labels` index `names`."""

    starts: Floats
    ends: Floats
    labels: Ints
    names: list[Any]

    @classmethod
    def of(cls, segments: Annotation | Timeline) -> Self:
        """Take an Annotation's tracks, or a Timeline's segments with a label for each."""
        if isinstance(segments, Annotation):
            tracks: Iterable[Any] = segments.itertracks(yield_label=True)
        else:
            tracks = ((segment, None, index) for index, segment in enumerate(segments))
        codes: dict[Any, int] = {}
        rows = [(s.start, s.end, codes.setdefault(label, len(codes))) for s, _, label in tracks]
        starts, ends, labels = np.array(rows, float).reshape(-1, 3).T
        return cls(starts, ends, labels.astype(int), list(codes))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def spans(self) -> Floats:
        return np.column_stack([self.starts, self.ends])

    def merged(self, gap: float = INSTANT) -> Self:
        """Join each label's turns that are less than `gap` apart."""
        spans, labels = intervals.union_by_label(self.spans, self.labels, gap=gap)
        return replace(self, starts=spans[:, 0], ends=spans[:, 1], labels=labels)

    def support(self) -> Self:
        """The time that any turn covers, as disjoint stretches."""
        return replace(self, labels=np.zeros_like(self.labels), names=[None]).merged()

    def overlaps(self, other: "Turns") -> tuple[Ints, Ints, Floats, Floats]:
        """List each two turns that overlap: the index here, the index there, the shared stretch."""
        here, there, shared = intervals.intersections(self.spans, other.spans)
        return here, there, shared[:, 0], shared[:, 1]

    def cropped(self, regions: "Turns") -> Self:
        """Keep what lies inside disjoint `regions`."""
        spans, index = intervals.crop(self.spans, regions.spans)
        return replace(self, starts=spans[:, 0], ends=spans[:, 1], labels=self.labels[index])

    def surround(self, times: Floats) -> Any:
        """Mark the times that lie strictly inside one of these disjoint stretches."""
        begun = np.searchsorted(self.starts + INSTANT, times)
        return begun > np.searchsorted(self.ends - INSTANT, times, "right")


def scored_regions(uem: Timeline | Segment | None, *sides: Turns) -> Turns:
    """The UEM as disjoint stretches or, without one, the extent of all sides together."""
    if uem is not None:
        return Turns.of(Timeline([uem]) if isinstance(uem, Segment) else uem).support()
    edges = np.concatenate([times for side in sides for times in (side.starts, side.ends)])
    edges.sort()
    return Turns(edges[:1], edges[-1:], np.zeros(len(edges[:1]), int), [None])
