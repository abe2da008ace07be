import numpy as np
import pytest
from scipy.signal import lfilter
from two_voices import SAMPLES, audio

from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.speakers.learned.diarize import analyse
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings


def twice_with_a_fan(first, second):
    """The features of the talk twice over, with so much of a fan's noise each time."""
    talk = SAMPLES[: 28 * 16_000]
    fan = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=len(talk)))
    fan *= talk.std() / fan.std()
    samples = np.concatenate([talk + first * fan, talk + second * fan[::-1]])
    return analyse(open_recording(audio(samples)), shipped_model(), SpeakerSettings())


def spectra_of_halves(features):
    return features.outputs.log_mel(np.arange(700)).reshape(2, -1, 8, 8).mean(axis=(1, 3))


@pytest.mark.parametrize("levels", [(0, 0.3), (0.3, 0.02)])
def test_the_quiet_half_is_given_the_noise_of_the_other(levels):
    features = twice_with_a_fan(*levels)
    before, after = spectra_of_halves(features), spectra_of_halves(features.in_one_noise)
    assert np.ptp(before, axis=0).mean() > 0.4
    assert np.ptp(after, axis=0).max() < 0.12
    np.testing.assert_allclose(after[np.argmax(levels)], before[np.argmax(levels)], atol=0.05)
    assert np.ptp(features.in_one_noise.sample.background, axis=0).mean() < 0.25


@pytest.mark.parametrize("level", [0.02, 0.3])
def test_a_steady_noise_changes_nothing(level):
    features = twice_with_a_fan(level, level)
    assert features.in_one_noise is features
