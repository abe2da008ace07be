import numpy as np
import pytest

from pyannote_bicseg.features.energy import EnergySettings, loud_frames, speech_mask

STEP, SETTINGS = 0.01, EnergySettings()


@pytest.mark.parametrize("gain", [-60, 0, 30])
def test_a_rare_burst_stands_out_at_any_level(gain):
    decibels = np.random.default_rng(0).normal(-50, 0.7, 10_000) + gain
    decibels[5000:5100] += 25
    loud = np.flatnonzero(loud_frames(decibels, STEP, SETTINGS))
    np.testing.assert_allclose(loud[[0, -1]], [5000, 5099], atol=2)


def test_hiss_between_digital_silences_is_not_loud():
    decibels = np.repeat([-200.0, -30, -200], 300)
    assert not loud_frames(decibels, STEP, SETTINGS).any()


def test_short_pauses_are_bridged_and_short_bursts_dropped():
    loud = np.repeat([0, 1, 0, 1, 0, 1, 0], [10, 15, 30, 15, 90, 10, 20]).astype(bool)
    assert np.flatnonzero(speech_mask(loud, STEP, SETTINGS)).tolist() == list(range(10, 70))
