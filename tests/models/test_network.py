import numpy as np
import pytest

from pyannote_bicseg.models.network import Layer, Network


@pytest.mark.parametrize(
    ("length", "taps", "dilation"),
    [(20, 1, 1), (20, 3, 1), (70, 3, 4), (3, 5, 2), (66, 3, 1), (67, 3, 1), (71, 3, 1)],
)
def test_a_layer_equals_its_naive_twin(length, taps, dilation):
    rng = np.random.default_rng(0)
    frames, weight, bias = (rng.normal(size=size) for size in [(length, 8), (taps, 8, 3), 3])
    expected = np.tile(bias, (length, 1))
    for time, tap in np.ndindex(length, taps):
        if 0 <= (source := time + (tap - taps // 2) * dilation) < length:
            expected[time] += frames[source] @ weight[tap]
    network = Network({"one": Layer(8, 3, taps, dilation)}, {"one": weight, "one.bias": bias})
    np.testing.assert_allclose(network("one", frames), expected.clip(min=0), atol=1e-5)
