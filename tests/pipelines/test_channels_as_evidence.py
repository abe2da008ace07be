import numpy as np
import pytest
from pyannote.core import Segment
from two_voices import SAMPLES, TRUTH, TURNS, audio, on_channels, speakers_of_turns
from workspace import RATE

from pyannote_bicseg import (
    AudioWarning,
    SettingError,
    SpeakerChangeDetection,
    SpeakerClustering,
    SpeakerDiarization,
)
from pyannote_bicseg.metrics import CondensedErrorRate

A, B, C = "SPEAKER_00", "SPEAKER_01", "SPEAKER_02"
BOTH_WAYS = pytest.mark.parametrize("per_channel", [False, True])


def diarized(samples, **options):
    return SpeakerDiarization()(audio(samples), **options)


def hiss(shape, level=1e-3):
    return np.random.default_rng(0).normal(0, level, shape)


def with_bleed(channels, decibels):
    return channels + np.roll(channels[::-1], 48, axis=1) * 10 ** (-decibels / 20)


def twins(gain):
    """One voice that speaks from the left, the right and the left."""
    parts = zip([(1, gain), (gain, 1), (1, gain)], TURNS[::2], strict=True)
    return np.hstack([np.outer(gains, np.r_[turn, np.zeros(8000)]) for gains, turn in parts])


@pytest.mark.parametrize("gain", [0, 0.25])
def test_voices_that_sound_the_same_are_told_apart_by_their_channels(gain):
    channels = twins(gain)
    assert diarized(channels.sum(axis=0)).labels() == [A]
    assert [label for *_, label in diarized(channels).itertracks(True)] == [A, B, A]
    pieces = SpeakerChangeDetection()(audio(channels))
    assert len(pieces) == 3
    assert len(SpeakerClustering()(audio(channels), pieces).labels()) == 2


def test_two_people_on_one_channel_are_told_apart():
    third = np.outer([0, 1], np.r_[TURNS[0], np.zeros(8000), TURNS[2]])
    found = diarized(np.hstack([on_channels([1, 0]), third]))
    assert speakers_of_turns(found) == [A, B] * 3
    assert found.argmax(Segment(30, 36)) == C


@pytest.mark.parametrize(
    "second",
    [SAMPLES, -SAMPLES, 0.3 * np.roll(SAMPLES, 8), 0 * SAMPLES, hiss(len(SAMPLES), 1e-4)],
    ids=["identical", "inverted", "spaced", "dead", "hissing"],
)
def test_a_channel_that_says_nothing_new_changes_nothing(second):
    assert CondensedErrorRate()(diarized(SAMPLES), diarized([SAMPLES, second])) < 0.01


@BOTH_WAYS
@pytest.mark.parametrize("decibels", [12, 25, 200])
def test_bleed_is_not_overlap(per_channel, decibels):
    channels = with_bleed(on_channels([1, 0], [0, 0.5]), decibels)
    found = diarized(channels + hiss(channels.shape), per_channel=per_channel)
    assert speakers_of_turns(found) == [A, B] * 3
    assert not found.get_overlap()
    assert CondensedErrorRate(collar=0.5)(TRUTH, found) < 0.02


@BOTH_WAYS
@pytest.mark.parametrize("decibels", [18, 200])
def test_overlap_is_found_where_it_is(per_channel, decibels):
    channels = on_channels([1, 0], [0, 1])
    channels[1, 10 * RATE : 12 * RATE] = TURNS[1][: 2 * RATE]
    found = diarized(with_bleed(channels, decibels), per_channel=per_channel)
    overlap = found.get_overlap()
    assert tuple(overlap.extent()) == pytest.approx((10, 11.7), abs=0.1)  # a pause follows
    assert overlap.duration() > 1.6
    assert not found.exclusive_speaker_diarization.get_overlap()


def test_per_channel_numbers_and_names_go_by_channel():
    channels = on_channels([0, 0, 1], [1, 0, 0])
    assert speakers_of_turns(diarized(channels, per_channel=True)) == [C, A] * 3
    found = diarized(channels, per_channel=True, names=["Agent", "Absent", "Caller"])
    assert speakers_of_turns(found) == ["Caller", "Agent"] * 3
    assert found.speaker_embeddings.shape == (2, 96)


def test_per_channel_makes_one_person_of_all_on_a_channel():
    assert diarized(on_channels([1, 0]), per_channel=True).labels() == [A]
    with pytest.warns(AudioWarning, match="no two channels that differ"):
        assert diarized([SAMPLES, SAMPLES], per_channel=True).labels() == [A]


@BOTH_WAYS
def test_given_speech_is_covered_and_silence_has_nobody(per_channel):
    found = diarized(on_channels([1, 0], [0, 1]), per_channel=per_channel, speech=[(0, 10)])
    assert found.get_timeline().support().duration() == pytest.approx(10)
    assert not diarized(hiss((2, RATE)), per_channel=per_channel)
    assert diarized(hiss((2, RATE)), per_channel=per_channel, speech=[(0.2, 0.25)])


def test_per_channel_refuses_what_contradicts_it():
    with pytest.raises(SettingError, match="leave out the count"):
        diarized(SAMPLES, per_channel=True, num_speakers=2)
    with pytest.raises(SettingError, match="per_channel is for the method learned"):
        SpeakerDiarization(method="sequential")(audio(SAMPLES), per_channel=True)
