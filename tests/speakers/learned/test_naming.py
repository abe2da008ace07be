from dataclasses import replace

import numpy as np
import pytest

from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.naming import CAUTION, Voices, merge_log_odds, named

RNG = np.random.default_rng(0)
ANA, BEN, STRANGER, COMMON, *OTHERS = unit(RNG.normal(size=(16, 100)))


def heard(*people):
    return unit(np.array(people) + 0.5 * unit(RNG.normal(size=(len(people), 100))))


def voices(offset=0):
    return Voices(
        ("Ana", "Ben"), unit([ANA, BEN] + offset * COMMON), unit(OTHERS + offset * COMMON)
    )


@pytest.mark.parametrize("offset", [0, 1, 3], ids="all cosines raised by {}".format)
def test_strangers_get_no_name_whatever_the_scale_of_the_model(offset):
    assert named(heard(STRANGER, BEN, ANA) + offset * COMMON, voices(offset), 0) == {
        1: "Ben",
        2: "Ana",
    }


def test_a_name_goes_to_one_speaker_at_most():
    assert named(np.vstack([heard(ANA), ANA]), voices(), -50) == {1: "Ana"}


def test_one_who_is_as_like_two_voices_gets_neither_name():
    assert named(np.array([ANA + BEN]), voices(), 0.7) == {}
    assert named(heard(ANA), replace(voices(), vectors=np.array([ANA, ANA])), 0.7) == {}


def test_known_voices_draw_clusters_together_or_apart():
    log_odds = merge_log_odds(heard(ANA, ANA, BEN, STRANGER), voices()) + CAUTION
    assert log_odds[0, 1] > 3
    assert log_odds[0, 2] < -3
    assert log_odds[0, 3] == 0
