import numpy as np
import pytest
from turns import annotation, random_turns

from pyannote_bicseg.talktime import Talk, combined, talk_time

CALL = annotation(
    *((1, 4, "Ana"), (5, 10, "Ana")),  # one turn, with a pause
    (6, 7, "Bo"),  # a backchannel
    (9, 12, "Bo"),  # an interruption
    (11.9, 13, "Ana"),  # an ordinary handover
    (16, 17, "Ana"),  # a new turn, after a long silence
)


def test_a_call_worked_on_paper():
    speakers, total = talk_time(CALL)
    assert speakers == {
        "Ana": Talk(10.1, 3, 8, overlap=2.1, interruptions=0, interrupted=1, silence=4),
        "Bo": Talk(4, 2, 3, overlap=2.1, interruptions=1, interrupted=0, silence=0),
    }
    assert total == Talk(14.1, 5, 8, overlap=2.1, interruptions=1, interrupted=1, silence=4)
    assert speakers["Bo"].mean_turn == 2
    assert talk_time(CALL, max_pause=0).speakers["Ana"].turns == 4


def test_a_corpus_adds_up_names_but_not_numbered_speakers():
    other = talk_time(annotation((0, 9, "Ana"), (9, 10, "SPEAKER_00"), (10, 12, "SPEAKER_01")))
    speakers, total = combined([talk_time(CALL), other, talk_time(annotation())])
    assert {name: talk.turns for name, talk in speakers.items()} == {
        "Ana": 4,
        "Bo": 2,
        "(unnamed)": 2,
    }
    assert (total.seconds, total.longest_turn, total.overlap) == (pytest.approx(26.1), 9, 2.1)


@pytest.mark.parametrize("seed", range(20))
def test_times_agree_with_pyannote(seed):
    turns = random_turns(np.random.default_rng(seed)).support()
    speakers, total = talk_time(turns)
    assert {name: t.seconds for name, t in speakers.items()} == pytest.approx(
        dict(turns.chart()), abs=1e-5
    )
    assert total.overlap == pytest.approx(turns.get_overlap().duration(), abs=1e-5)
    assert total.silence == pytest.approx(
        turns.get_timeline().gaps().duration() if turns else 0, abs=1e-5
    )
