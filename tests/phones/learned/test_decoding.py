import numpy as np
import pytest

from pyannote_bicseg.phones.learned.decoding import (
    DecodingSettings,
    PhoneFeatures,
    find_candidates,
    segment,
)
from pyannote_bicseg.phones.learned.model import BUMP_AREA, bumps


def test_candidates_recover_the_times_and_weights_of_bumps():
    curve = (bumps(np.array([0.1013]), 50) + 0.3 * bumps(np.array([0.3]), 50)).ravel() / BUMP_AREA
    np.testing.assert_allclose(find_candidates(curve, 0, 100), [[0.1013, 1], [0.3, 0.3]], 2e-3)
    assert find_candidates(curve, 30, 100)[:, 0] == pytest.approx([0.3], abs=1e-4)


def test_a_low_wide_hill_counts_as_much_as_a_sharp_one():
    curve = np.zeros(100)
    curve[20], curve[60:67] = 0.7, 0.1
    assert find_candidates(curve, 0, 100)[:, 1] == pytest.approx([0.7, 0.7], abs=0.01)


@pytest.mark.parametrize(
    ("settings", "inner"),
    [
        ({}, [0.2, 0.25, 0.3, 0.5, 0.7]),
        ({"shortest_release": 0.005}, [0.2, 0.25, 0.3, 0.492, 0.5, 0.7]),
        ({"shortest_release": 1}, [0.2, 0.3, 0.5, 0.7]),
        ({"threshold": 0.6}, [0.2, 0.25, 0.3, 0.5]),
    ],
)
def test_settings_choose_among_the_candidates(settings, inner):
    onsets = np.array([[0.2, 0.9], [0.3, 0.9], [0.5, 0.9], [0.6, 0.1], [0.7, 0.5]])
    releases = np.array([[0.25, 0.9], [0.303, 0.9], [0.492, 0.9]])
    features = PhoneFeatures(onsets, releases, None, np.ones(100, bool))
    assert segment(features, 1.0, DecodingSettings(**settings)).edges.tolist() == [0, *inner, 1]
