"""Union and intersection of spans of time, which are (start, end) rows in seconds."""

from itertools import pairwise
from typing import Literal

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints

INSTANT = 1e-6  # seconds: pyannote.core, too, takes anything shorter for empty


def union(spans: Floats) -> Floats:
    """The time that any span covers, as sorted spans that do not touch.

    >>> union(np.array([[4.0, 5], [0, 2], [1, 3]])).tolist()
    [[0.0, 3.0], [4.0, 5.0]]
    """
    return union_by_label(spans, np.zeros(len(spans), int))[0]


def union_by_label(spans: Floats, labels: Ints, *, gap: float = INSTANT) -> tuple[Floats, Ints]:
    """Join each label's spans that are less than `gap` apart. The result is sorted by start."""
    order = np.argsort(spans[:, 0], kind="stable")
    rows: list[list[float]] = []
    latest: dict[int, list[float]] = {}
    for (start, end), label in zip(spans[order].tolist(), labels[order].tolist(), strict=True):
        if label in latest and start - latest[label][1] < gap:
            latest[label][1] = max(latest[label][1], end)
        else:
            latest[label] = [start, end, label]
            rows.append(latest[label])
    joined = np.array(rows, float).reshape(-1, 3)
    return joined[:, :2], joined[:, 2].astype(int)


def intersections(spans: Floats, others: Floats) -> tuple[Ints, Ints, Floats]:
    """For each two that overlap: the index in `spans`, the index in `others`, the shared span.

    Both sides are sorted by start, and so is the result.
    """
    here, later_there = _starting_inside(spans, others[:, 0], "left")
    there, later_here = _starting_inside(others, spans[:, 0], "right")
    here, there = np.concatenate([here, later_here]), np.concatenate([later_there, there])
    starts = np.maximum(spans[here, 0], others[there, 0])
    ends = np.minimum(spans[here, 1], others[there, 1])
    order = np.argsort(starts, kind="stable")
    order = order[(ends - starts)[order] > INSTANT]
    return here[order], there[order], np.column_stack([starts[order], ends[order]])


def crop(spans: Floats, regions: Floats) -> tuple[Floats, Ints]:
    """The parts of sorted spans inside sorted, disjoint regions, and the span that each is from."""
    index, _, parts = intersections(spans, regions)
    return parts, index


def without_overlap(spans: Floats) -> Floats:
    """The time that exactly one span covers, as sorted spans."""
    order = np.argsort(spans.ravel(), kind="stable")
    edges, depth = spans.ravel()[order], np.cumsum(1 - 2 * (order % 2))
    return union(np.column_stack([edges[:-1], edges[1:]])[depth[:-1] == 1])


def edges(spans: Floats) -> Floats:
    """The distinct times at which a span starts or ends."""
    times = np.sort(spans.ravel())
    return times[np.diff(times, prepend=-np.inf) > INSTANT]


def floor_holders(spans: Floats) -> tuple[Floats, Ints]:
    """Give each moment to whichever sorted span started last: the parts, and the span of each.

    >>> parts, index = floor_holders(np.array([[0.0, 5], [2, 3]]))
    >>> parts.tolist(), index.tolist()
    ([[0.0, 2.0], [2.0, 3.0], [3.0, 5.0]], [0, 1, 0])
    """
    starts, ends = spans.T.tolist()
    parts: list[tuple[float, float]] = []
    holders: list[int] = []
    talking, started = [], 0
    for now, until in pairwise(edges(spans).tolist()):
        while started < len(starts) and starts[started] <= now + INSTANT:
            talking.append(started)
            started += 1
        while talking and ends[talking[-1]] <= now + INSTANT:
            talking.pop()
        if talking and holders[-1:] == talking[-1:]:
            parts[-1] = parts[-1][0], until
        elif talking:
            parts.append((now, until))
            holders.append(talking[-1])
    return np.array(parts, float).reshape(-1, 2), np.array(holders, int)


def near(times: Floats, marks: Floats, reach: float) -> Bools:
    """Which times have one of the sorted `marks` within `reach` seconds."""
    return np.asarray(marks.searchsorted(times - reach) < marks.searchsorted(times + reach))


def _starting_inside(
    spans: Floats, starts: Floats, side: Literal["left", "right"]
) -> tuple[Ints, Ints]:
    begins = np.searchsorted(starts, spans[:, 0], side)
    sizes = np.maximum(np.searchsorted(starts, spans[:, 1]) - begins, 0)
    outer = np.repeat(np.arange(len(spans)), sizes)
    return outer, np.arange(len(outer)) + (begins + sizes - np.cumsum(sizes))[outer]
