from importlib.resources import files

import numpy as np
import pytest
import soxr
from sounds import RATE

from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.channels import resampled
from pyannote_bicseg.io.mix import mixed

SPEECH = open_recording(files("pyannote_bicseg") / "demo" / "demo.ogg").samples(RATE)
ONE, OTHER = SPEECH[: 4 * RATE], SPEECH[5 * RATE : 9 * RATE]
FIRST_HALF = np.arange(len(ONE)) < len(ONE) // 2


def late(samples, seconds):
    return np.pad(samples, (round(seconds * RATE), 0))[: len(samples)]


def mix(*channels):
    return np.concatenate(list(mixed([np.array(channels, np.float32)], RATE)))


def error(found, expected):
    return np.sum((found - expected) ** 2) / np.sum(expected**2)


def cut(channels, seed):
    return np.split(channels, np.sort(np.random.default_rng(seed).integers(0, len(ONE), 40)), 1)


@pytest.mark.parametrize("delay", [0, 0.0005, 0.003, 0.008])
@pytest.mark.parametrize("gain", [1, -1, 0.5])
def test_a_copy_leaves_the_mix_as_one_channel_alone(delay, gain):
    assert error(mix(ONE, gain * late(ONE, delay)), ONE) < 0.01


def test_two_people_on_a_channel_each_are_both_in_the_mix():
    assert error(mix(ONE, OTHER), ONE + OTHER) < 0.02
    assert error(mix(ONE, late(ONE, 0.001), OTHER, -OTHER), ONE + OTHER) < 0.05


def test_a_quiet_voice_on_one_channel_is_heard_straight_after_a_loud_sound_on_both():
    voice = 0.01 * OTHER * ~FIRST_HALF
    found = mix(ONE * FIRST_HALF, ONE * FIRST_HALF + voice)
    assert error(found * ~FIRST_HALF, voice) < 0.02


def test_the_mix_depends_neither_on_the_blocks_nor_on_what_comes_later():
    channels = np.stack([ONE, np.where(FIRST_HALF, ONE, OTHER), late(ONE, 0.002)])
    whole = mix(*channels)
    for seed in range(3):
        np.testing.assert_array_equal(np.concatenate(list(mixed(cut(channels, seed), RATE))), whole)
    np.testing.assert_array_equal(mix(*channels[:, : 100 * 512]), whole[: 100 * 512])


def test_channels_that_part_midway_are_resampled_as_each_would_be_alone():
    channels = np.stack([ONE, np.where(FIRST_HALF, ONE, OTHER), ONE * FIRST_HALF])
    first, second = (
        np.hstack(list(resampled(((44_100, block) for block in cut(channels, seed)), RATE)))
        for seed in range(2)
    )
    np.testing.assert_array_equal(first, second)
    np.testing.assert_allclose(first, soxr.resample(channels.T, 44_100, RATE).T, atol=1e-6)


@pytest.mark.parametrize("rate", [RATE, 44_100])
def test_identical_channels_share_one_row(rate):
    both = open_recording({"waveform": np.stack([ONE, ONE]), "sample_rate": rate})
    assert all(np.shares_memory(*block) for block in both.channel_blocks(RATE) if block.size)
    alone = open_recording({"waveform": ONE, "sample_rate": rate})
    np.testing.assert_array_equal(both.samples(RATE), alone.samples(RATE))
