import numpy as np

from pyannote_bicseg.speakers.learned.activity import passing


def test_a_run_needs_enough_evidence():
    log_odds = np.array([1, 1, -1, 2, 2, -1, 5], np.float32)
    assert passing(log_odds, threshold=0, width=1, least=3).tolist() == [0, 0, 0, 1, 1, 0, 1]
