from dataclasses import replace

import numpy as np
import pytest
from turns import frames

from pyannote_bicseg.models.rule import Rule, Term
from pyannote_bicseg.speakers.learned.model import VECTOR_STEP, shipped_model
from pyannote_bicseg.speakers.learned.overlap import further_speakers


def by(term, weight):
    return Rule(0, {term: Term(weight)})


@pytest.fixture
def further(features, monkeypatch):
    """The second and third speakers, given each frame's first, its count and whose voice it has."""
    monkeypatch.setattr("pyannote_bicseg.speakers.learned.overlap.MOMENT", 1)

    def run(first, counts, voices, joining):
        labels, counts, centroids = frames(first), frames(counts), np.eye(frames(first).max() + 1)
        outputs = replace(
            features.outputs,
            vector_steps=(centroids[frames(voices)] * 0.5 / VECTOR_STEP).astype(np.int8),
            overlap=counts - 1.5,
            third=counts - 2.5,
        )
        made = replace(features, outputs=outputs, speech=np.repeat(labels[:, None] >= 0, 4, 1))
        calibration = replace(shipped_model().calibration, overlap=by("moment", 1), joining=joining)
        found = further_speakers(made, labels, centroids, calibration, threshold=0)
        return ["".join("." if label < 0 else str(label) for label in row) for row in found]

    return run


@pytest.mark.parametrize(
    ("first", "counts", "second"),
    [("0011111122", "2121111212", "1.0....2.1"), ("00.0", "2222", "...."), ("0.1", "121", "...")],
)
def test_by_absence_the_second_speaker_is_the_nearest_other(further, first, counts, second):
    assert further(first, counts, first, by("absence", -1))[0] == second


def test_by_likeness_the_second_speaker_is_the_one_who_is_heard(further):
    assert further("1100022", "1122111", "1122022", by("likeness", 1))[0] == "..22..."


def test_a_third_speaker_joins_where_there_is_one(further):
    assert further("100002", "123311", "111102", by("likeness", 1)) == [".111..", "..22.."]
    assert further("100000", "123311", "100000", by("likeness", 1)) == [".111..", "......"]
