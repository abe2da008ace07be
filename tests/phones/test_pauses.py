import numpy as np

from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.phones.pauses import tile


def test_a_pause_is_one_segment_and_never_swallows_a_phone():
    speech = np.repeat([False, True, False], [30, 40, 30])
    phones = tile(np.array([0.001, 0.1, 0.2, 0.31, 0.45, 0.95]), speech, FrameGrid(0.01, 0.995))
    assert phones.edges.tolist() == [0, 0.31, 0.45, 0.7, 0.995]
    assert phones.pauses.tolist() == [True, False, False, True]
