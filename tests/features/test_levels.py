import numpy as np
import pytest

from pyannote_bicseg.features.levels import ChannelMeter


def measured(blocks, frames):
    meter = ChannelMeter(10)
    assert all(a is b for a, b in zip(meter.tapped(blocks), blocks, strict=True))
    return meter.powers(frames)


@pytest.mark.parametrize("size", [3, 10, 47, 200])
def test_the_powers_do_not_depend_on_the_blocks(size):
    samples = np.random.default_rng(0).normal(size=(3, 95)).astype(np.float32)
    expected = (np.pad(samples, ((0, 0), (0, 25))) ** 2).reshape(3, 12, 10).mean(axis=2).T
    blocks = [samples[:, i : i + size] for i in range(0, 95, size)]
    assert measured(blocks, 12) == pytest.approx(expected, rel=1e-5)


def test_channels_count_only_where_they_differ():
    same, apart = np.ones((2, 10), np.float32), np.float32([[1] * 10, [2] * 10])
    assert measured([same, same[:1]], 2).shape == (2, 0)
    assert measured([same[:1], apart, same], 3).tolist() == [[0, 0], [1, 4], [0, 0]]
