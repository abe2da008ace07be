import numpy as np
import pytest
from pyannote.core import Segment, Timeline

from pyannote_bicseg.intervals import crop, intersections, union, union_by_label


def random_spans(rng):
    """On a coarse grid, so that many touch, nest or are equal."""
    starts = np.sort(rng.integers(0, 30, rng.integers(8)))
    return np.column_stack([starts, starts + rng.integers(1, 6, len(starts))]).astype(float)


@pytest.mark.parametrize("seed", range(20))
def test_union_equals_pyannotes_support_in_any_order(seed):
    spans = random_spans(rng := np.random.default_rng(seed))
    support = Timeline([Segment(*span) for span in spans]).support()
    assert union(rng.permutation(spans)).tolist() == [list(segment) for segment in support]


@pytest.mark.parametrize("seed", range(20))
def test_intersections_equal_their_naive_twin(seed):
    rng = np.random.default_rng(seed)
    spans, others = random_spans(rng), random_spans(rng)
    expected = [
        (i, j, [max(a, c), min(b, d)])
        for i, (a, b) in enumerate(spans)
        for j, (c, d) in enumerate(others)
        if max(a, c) < min(b, d)
    ]
    found = (part.tolist() for part in intersections(spans, others))
    assert sorted(zip(*found, strict=True)) == expected


def test_only_spans_of_one_label_are_joined_and_only_under_the_gap():
    spans = np.array([[0, 1], [1, 2], [1.25, 3], [3.5, 4]])
    joined, labels = union_by_label(spans, np.array([0, 1, 0, 0]), gap=0.5)
    assert (joined.tolist(), labels.tolist()) == ([[0, 3], [1, 2], [3.5, 4]], [0, 1, 0])


def test_crop_says_where_each_part_is_from():
    parts, index = crop(np.array([[0.0, 1], [1, 6]]), np.array([[1.0, 2], [5, 9]]))
    assert (parts.tolist(), index.tolist()) == ([[1, 2], [5, 6]], [1, 1])
