"""pyannote's diarization metrics, handed far less work.

They depend only on how long each combination of speakers lasts, so a recording of any length
condenses to one stretch for each combination, with the UEM and the collars already taken out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from pyannote.metrics.identification import IdentificationErrorRate

from pyannote_bicseg.intervals import INSTANT
from pyannote_bicseg.metrics.base import TurnMetric
from pyannote_bicseg.metrics.turns import Turns

Combination = tuple[Any, ...]  # a speaker whose turns overlap is in it twice, as pyannote counts
Durations = dict[tuple[Combination, Combination], float]


class Piece(NamedTuple):
    """A stretch in which nothing changes. DER and JER leave out the forgiven ones."""

    start: float
    end: float
    reference: Combination
    hypothesis: Combination
    forgiven: bool


def pieces(
    reference: Turns, hypothesis: Turns, regions: Turns, *, collar: float, skip_overlap: bool
) -> Iterator[Piece]:
    """Cut the speech inside `regions` wherever a turn or a collar starts or ends."""
    edges = np.concatenate([reference.starts, reference.ends]) if collar else np.empty(0)
    collars = Turns(edges - collar / 2, edges + collar / 2, np.zeros(len(edges), int), [None])
    layers = reference, hypothesis, regions, collars
    times = np.concatenate([times for layer in layers for times in (layer.starts, layer.ends)])
    order = np.argsort(times, kind="stable")
    active: list[list[int]] = [[] for _ in layers]
    actions = [action for labels in active for action in (labels.append, labels.remove)]
    kinds = np.repeat(np.arange(len(actions)), np.repeat([len(layer) for layer in layers], 2))
    labels = np.concatenate([np.tile(layer.labels, 2) for layer in layers])
    events = (column[order].tolist() for column in (times, kinds, labels))
    in_reference, in_hypothesis, scored, in_collar = active
    since = 0.0
    for time, kind, label in zip(*events, strict=True):
        if scored and (in_reference or in_hypothesis) and time - since > INSTANT:
            forgiven = bool(in_collar) or (skip_overlap and len(in_reference) > 1)
            yield Piece(
                since, time, tuple(sorted(in_reference)), tuple(sorted(in_hypothesis)), forgiven
            )
        actions[kind](label)
        since = time


def add_up(stretches: Iterable[Piece]) -> tuple[Durations, Durations]:
    """How long each combination of speakers lasts: without the forgiven pieces, and with them."""
    scored: Durations = defaultdict(float)
    everything: Durations = defaultdict(float)
    for start, end, reference, hypothesis, forgiven in stretches:
        everything[reference, hypothesis] += end - start
        if not forgiven:
            scored[reference, hypothesis] += end - start
    return scored, everything


def condense(durations: Durations) -> tuple[Annotation, Annotation, Timeline]:
    """A reference, a hypothesis and a UEM that hold each combination once."""
    combinations = sorted(durations)
    edges = np.cumsum([0, *(durations[key] for key in combinations)]).tolist()
    reference, hypothesis = (_lay_out([key[n] for key in combinations], edges) for n in (0, 1))
    return reference, hypothesis, Timeline([Segment(0, edges[-1])])


def _lay_out(speakers: list[Combination], edges: list[float]) -> Annotation:
    """Give each speaker as few turns as can be, since pyannote's cost is their number squared."""
    records: list[tuple[Segment, int, Any]] = []
    since: dict[tuple[Any, int], float] = {}
    for now, time in zip([*speakers, ()], edges, strict=True):
        tracks = dict.fromkeys((name, now[:n].count(name)) for n, name in enumerate(now))
        for track in [track for track in since if track not in tracks]:
            records.append((Segment(since.pop(track), time), len(records), track[0]))
        for track in tracks:
            since.setdefault(track, time)
    return Annotation.from_records(iter(records))


def match_speakers(reference: Annotation, hypothesis: Annotation) -> dict[Any, Any]:
    """DER's mapping from hypothesis speakers to reference speakers."""
    mapping: dict[Any, Any] = DiarizationErrorRate().optimal_mapping(reference, hypothesis)
    return mapping


def anonymous(
    reference: Combination, hypothesis: Combination, mapping: Mapping[Any, Any]
) -> tuple[int, int, int]:
    """How many speakers both sides share, and how many more the reference and hypothesis have."""
    shared = (Counter(reference) & Counter(map(mapping.get, hypothesis))).total()
    return shared, len(reference) - shared, len(hypothesis) - shared


def error_components(durations: Durations, mapping: Mapping[Any, Any]) -> dict[str, float]:
    """DER's components. Once speakers are mapped their names no longer matter, which leaves
    a handful of combinations however many speakers there are."""
    fewer: Durations = defaultdict(float)
    for (reference, hypothesis), duration in durations.items():
        shared, missed, false = anonymous(reference, hypothesis, mapping)
        both = ("both",) * shared
        fewer[both + ("reference",) * missed, both + ("hypothesis",) * false] += duration
    components: dict[str, float] = IdentificationErrorRate().compute_components(*condense(fewer))
    return components


class CondensedErrorRate(TurnMetric, DiarizationErrorRate):  # type: ignore[misc]
    """pyannote's `DiarizationErrorRate`, with its options and its figures, in n log n.

    Example:
        CondensedErrorRate(collar=0.5)(reference, hypothesis, detailed=True)
    """

    def measure(self, reference: Turns, hypothesis: Turns, regions: Turns) -> dict[str, float]:
        cut = pieces(
            reference, hypothesis, regions, collar=self.collar, skip_overlap=self.skip_overlap
        )
        durations, _ = add_up(cut)
        return error_components(durations, match_speakers(*condense(durations)[:2]))
