import numpy as np
import pytest

from pyannote_bicseg.speakers.learned.frontend import FrontEnd
from pyannote_bicseg.speakers.learned.network import BANDS, SUBFRAMES

POWER = np.random.default_rng(0).lognormal(0, 2, (40, BANDS)).astype(np.float32)


def test_the_level_is_the_mean_of_the_window_that_ends_with_the_frame():
    levels = [POWER[max(i - 9, 0) : i + 1].mean() for i in range(len(POWER))]
    expected = np.log(POWER / np.array(levels)[:, None] + 1e-6) / 4 + 1.5
    found = FrontEnd(level_window=10).log_mel(POWER, np.empty(0))
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("gain", [1e-12, 1e12])
def test_the_gain_changes_nothing(gain):
    loud, plain = (FrontEnd().log_mel(p, np.empty(0)) for p in (POWER * np.float32(gain), POWER))
    np.testing.assert_allclose(loud, plain, atol=1e-4)


def test_chunks_give_what_the_whole_does(demo):
    front_end, samples = FrontEnd(chunk=30, level_window=200), demo.samples(16_000)[: 1280 * 200]
    parts = [
        values.reshape(-1, SUBFRAMES, BANDS)[own] for values, own in front_end.stream([samples])
    ]
    whole = front_end.log_mel(front_end.mel(samples), np.empty(0))
    np.testing.assert_allclose(np.concatenate(parts).reshape(-1, BANDS), whole, atol=1e-4)
