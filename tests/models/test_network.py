import numpy as np
import pytest

from pyannote_bicseg.models.network import convolve


@pytest.mark.parametrize(
    ("length", "taps", "dilation"), [(20, 1, 1), (20, 3, 4), (3, 5, 2), (130, 3, 1), (131, 3, 1)]
)
def test_convolve_equals_its_naive_twin(length, taps, dilation):
    rng = np.random.default_rng(0)
    frames, weight, bias = (rng.normal(size=size) for size in [(length, 128), (taps, 128, 3), 3])
    expected = np.tile(bias, (length, 1))
    for time, tap in np.ndindex(length, taps):
        if 0 <= (source := time + (tap - taps // 2) * dilation) < length:
            expected[time] += frames[source] @ weight[tap]
    np.testing.assert_allclose(convolve(frames, weight, bias, dilation=dilation), expected)
