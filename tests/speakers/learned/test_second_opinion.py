import numpy as np
import pytest

from pyannote_bicseg.errors import BicsegError, SettingError
from pyannote_bicseg.speakers.learned.second_opinion import (
    FRAME,
    RATE,
    cut_out,
    embed_samples,
    within_budget,
)


@pytest.mark.parametrize("block", [1000, FRAME, 7 * FRAME + 3])
def test_clips_hold_the_samples_of_their_frames_however_the_audio_is_cut(block):
    samples = np.arange(30 * FRAME - 100, dtype=np.float32)
    clips = [np.array([0, 1, 2, 9, 20, 21]), np.array([2]), np.array([28, 29])]
    blocks = (samples[None, i : i + block] for i in range(0, len(samples), block))
    for clip, cut in zip(clips, cut_out(blocks, clips), strict=True):
        assert np.array_equal(cut, samples[np.isin(samples // FRAME, clip)])


@pytest.mark.parametrize(("clips", "kept"), [(10, 100), (20, 63), (50, 60)])
def test_many_clips_are_shortened_but_not_to_nothing(clips, kept):
    assert within_budget(lambda heard: {*map(len, heard)}, [np.arange(100)] * clips) == {kept}


def test_nothing_is_read_after_the_last_clip():
    blocks = iter(np.ones((10, 1, FRAME), np.float32))
    cut_out(blocks, [np.array([3])])
    assert len(list(blocks)) == 6


def test_inverted_channels_do_not_cancel():
    noise = np.random.default_rng(0).normal(size=4 * FRAME).astype(np.float32)
    (cut,) = cut_out([np.stack([noise, -noise])], [np.arange(4)])
    assert cut.std() == pytest.approx(1, abs=0.05)


def test_a_short_clip_is_repeated_and_the_vector_made_unit():
    vector = embed_samples(lambda samples: [[len(samples) / RATE, samples[-1]]], np.ones(10))
    assert vector == pytest.approx([0.5**0.5] * 2)


@pytest.mark.parametrize("output", [None, 1.0, "ab", np.ones((2, 3))])
def test_anything_but_a_vector_is_refused(output):
    with pytest.raises(SettingError, match="one vector"):
        embed_samples(lambda _: output, np.ones(RATE))


def test_only_silence_may_have_no_vector():
    assert not embed_samples(lambda _: [np.nan, 1], np.zeros(RATE)).any()
    with pytest.raises(BicsegError, match="NaN"):
        embed_samples(lambda _: [np.nan, 1], np.ones(RATE))
