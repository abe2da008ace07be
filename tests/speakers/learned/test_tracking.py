import numpy as np

from pyannote_bicseg.speakers.learned.live.memory import Memory
from pyannote_bicseg.speakers.learned.live.tracking import Tracker
from pyannote_bicseg.speakers.learned.model import ROW, shipped_model
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.turns import NOBODY


def identities(labels, given):
    memory = Memory(model := shipped_model())
    memory.labels, memory.given = np.array(labels), np.array(given)
    return Tracker(memory, model.calibration, 0, np.inf).identified()


def test_two_who_were_taken_for_one_get_their_own_labels_back():
    # The second has said more, and lately under the label of the first.
    assert identities([1, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 0, 0]) == [1, 0]


def test_someone_never_given_out_gets_the_lowest_free_label():
    assert identities([0, 0, 1, 2], [2, 2, NOBODY, 0]) == [2, 1, 0]


def test_what_was_given_out_outlasts_a_revision_of_its_frames(features):
    memory, rows = Memory(shipped_model()), np.zeros(30, ROW)
    memory.rewrite(0, features.at(np.arange(20)), rows[:20], np.zeros(20, int))
    memory.note_given(0, np.full(18 * SUBFRAMES, 3))
    memory.rewrite(14, features.at(np.arange(15, 25)), rows[:10], np.zeros(10, int))
    assert memory.given.tolist() == [3] * 17 + [NOBODY] * 7
