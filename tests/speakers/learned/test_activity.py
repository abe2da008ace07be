import numpy as np
import pytest
from turns import frames

from pyannote_bicseg.speakers.learned.activity import passing, second_speakers


@pytest.mark.parametrize(
    ("first", "overlap", "second"),
    [("0011111122", "1010000101", "1.0....2.1"), ("00.0", "1111", "...."), ("0.1", "010", "...")],
)
def test_the_second_speaker_is_the_nearest_other(first, overlap, second):
    assert second_speakers(frames(first), frames(overlap) == 1).tolist() == frames(second).tolist()


def test_a_run_needs_enough_evidence():
    log_odds = np.array([1, 1, -1, 2, 2, -1, 5], np.float32)
    assert passing(log_odds, threshold=0, width=1, least=3).tolist() == [0, 0, 0, 1, 1, 0, 1]
