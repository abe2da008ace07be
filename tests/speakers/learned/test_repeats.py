import numpy as np
import pytest
from two_voices import SAMPLES, audio

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.speakers.learned.diarize import analyse
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings


def features_of(samples):
    return analyse(open_recording(audio(samples)), shipped_model(), SpeakerSettings())


def test_talk_that_never_repeats_is_all_sampled():
    features = features_of(SAMPLES)
    np.testing.assert_array_equal(features.sampled, features.spoken)


@pytest.mark.parametrize("gap", [0, 160, 700, 4001])
def test_a_quieter_copy_is_left_out_wherever_it_falls_on_the_frames(gap):
    features = features_of(np.concatenate([SAMPLES, np.zeros(gap, np.float32), 0.5 * SAMPLES]))
    spoken, sampled = (
        np.bincount(frames >= len(SAMPLES) / 1280, minlength=2)
        for frames in (features.spoken, features.sampled)
    )
    assert sampled[0] > 0.9 * spoken[0]
    assert sampled[1] < 0.1 * spoken[1]


def test_a_loop_has_the_speakers_of_one_playing_and_is_labelled_throughout():
    once, looped = (SpeakerDiarization()(audio(np.tile(SAMPLES, plays))) for plays in (1, 6))
    assert looped.labels() == once.labels()
    for label in once.labels():
        assert looped.label_duration(label) == pytest.approx(6 * once.label_duration(label), 0.1)
