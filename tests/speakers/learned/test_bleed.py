import numpy as np
import pytest

from pyannote_bicseg.speakers.learned.bleed import Bleed

# A second of nobody and of each of three, then half a second of the first two at once.
SPEAKING = np.repeat([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]], 50, axis=0)[:-25]
LEAKS = np.array([[1, 0.03, 0.001], [0.03, 1, 0.06], [0.001, 0.06, 1]])


@pytest.mark.parametrize("block", [1, 10, 250])
def test_only_own_voices_pass_in_blocks_of_any_size(block):
    power, speech, bleed = np.float32(SPEAKING @ LEAKS + 1e-5), SPEAKING.any(axis=1), Bleed(3)
    blocks = [slice(start, start + block) for start in range(0, len(power), block)]
    found = np.vstack([bleed.own_voice(power[b], speech[b]) for b in blocks]) > 0
    settled = speech & (np.arange(len(speech)) % 50 >= 5)
    assert np.array_equal(found[settled], SPEAKING[settled])
