import numpy as np
import pytest
from turns import frames

from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.speakers.turns import SpeakerActivity, bridged, everywhere, one_hot


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("0...0", "00000"),
        ("0....0", "0....0"),
        ("0..1", "0011"),
        ("0...1", "0...1"),
        (".0.", ".0."),
    ],
)
def test_only_short_inner_pauses_are_bridged(before, after):
    assert bridged(frames(before), in_turn=3, between_turns=2).tolist() == frames(after).tolist()


def test_every_frame_goes_to_the_nearest_speaker():
    assert everywhere(frames("..0....1.")).tolist() == frames("000001111").tolist()


def test_three_may_speak_at_once_and_a_turn_runs_on_under_another():
    first, second, third = frames("0011.2"), frames(".100.."), frames("..2...")
    active = one_hot(3, first, second, third)
    found = SpeakerActivity(active, first, np.eye(3), FrameGrid(step=0.5, duration=2.9))
    assert active.sum(axis=1).tolist() == [1, 2, 3, 2, 0, 1]
    assert found.turns() == [(0, 2, 0), (0.5, 2, 1), (1, 1.5, 2), (2.5, 2.9, 2)]
    assert found.exclusive_turns() == [(0, 1, 0), (1, 2, 1), (2.5, 2.9, 2)]
