import numpy as np
import pytest

from pyannote_bicseg.features.frames import FrameGrid, chunks, halved, runs
from pyannote_bicseg.features.mel import MelSpectrogram


def naive_mel(mel, samples):
    lead = (mel.window - mel.hop) // 2
    padded = np.pad(samples, (lead, mel.window), mode="reflect")
    frames = [padded[i : i + mel.window] for i in range(0, len(samples), mel.hop)]
    return np.abs(np.fft.rfft(frames * mel.taper, mel.fft_size)) ** 2 @ mel.filters


@pytest.mark.parametrize(("window", "hop"), [(512, 320), (400, 160), (256, 80)])
@pytest.mark.parametrize("blocks", [1, 37])
def test_mel_equals_its_naive_twin_whatever_the_blocks(window, hop, blocks):
    mel = MelSpectrogram(16_000, window, hop, bands=32)
    samples = np.random.default_rng(0).normal(size=170_003).astype(np.float32)
    power = np.concatenate(list(mel.stream(np.array_split(samples, blocks))))
    np.testing.assert_allclose(power, naive_mel(mel, samples), rtol=1e-3)


@pytest.mark.parametrize("blocks", [1, 37])
def test_channels_are_averaged_in_power_whatever_the_blocks(blocks):
    mel = MelSpectrogram(16_000, 400, 160, bands=32)
    one, other = np.random.default_rng(0).normal(size=(2, 170_003)).astype(np.float32)
    other[:100_000] = one[:100_000]
    cut = np.array_split(np.stack([one, other]), blocks, axis=1)
    np.testing.assert_array_equal(np.vstack(list(mel.stream(cut))), (mel(one) + mel(other)) / 2)
    np.testing.assert_array_equal(np.hstack(list(mel.channel_stream(cut))), [mel(one), mel(other)])
    np.testing.assert_array_equal(mel(np.stack([one, -one])), mel(one))


def test_a_recording_may_go_from_mono_to_stereo():
    mel = MelSpectrogram(16_000, 400, 160, bands=32)
    stereo = np.random.default_rng(0).normal(size=(2, 90_000)).astype(np.float32)
    stereo[1, :50_000] = stereo[0, :50_000]
    power = np.vstack(list(mel.stream([stereo[:1, :50_000], stereo[:, 50_000:]])))
    np.testing.assert_array_equal(power, mel(stereo))


def test_a_tone_lands_in_its_band():
    mel = MelSpectrogram(16_000, 512, 320, bands=64)
    centres = np.fft.rfftfreq(512, 1 / 16_000) @ mel.filters
    tone = np.sin(2 * np.pi * 1000 * np.arange(8000) / 16_000).astype(np.float32)
    assert centres[mel(tone).mean(axis=0).argmax()] == pytest.approx(1000, abs=35)


@pytest.mark.parametrize("length", [0, 1, 9, 10, 11, 13, 14, 47])
@pytest.mark.parametrize("blocks", [1, 4, 60])
def test_chunks_tile_the_stream_with_their_context(length, blocks):
    stream = np.array_split(np.arange(length), blocks)
    found = [(r.tolist(), r[start:stop].tolist()) for r, start, stop in chunks(stream, 10, 3)]
    whole = list(range(length))
    assert found == [(whole[max(i - 3, 0) : i + 13], whole[i : i + 10]) for i in whole[::10]]


def test_the_grid_never_leaves_the_recording():
    grid = FrameGrid(0.02, duration=0.05)
    assert grid.seconds([-1, 1, 3]).tolist() == [0, 0.02, 0.05]
    assert grid.touched(np.array([[0.02, 0.041]])).tolist() == [[1, 3]]


def test_runs_and_halving():
    assert np.array(runs(np.array([4, 4, 1, 4]))).tolist() == [[0, 2, 3], [2, 3, 4]]
    assert halved(np.array([0, 2, 10]), pieces=3, shortest=2).tolist() == [0, 2, 6, 10]
    assert halved(np.array([0, 3]), pieces=3, shortest=2).tolist() == [0, 3]
