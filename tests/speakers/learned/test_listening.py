import numpy as np
import pytest

from pyannote_bicseg.features.arriving import ArrivingFrames
from pyannote_bicseg.speakers.learned.frontend import MEL
from pyannote_bicseg.speakers.learned.live.listening import Listener
from pyannote_bicseg.speakers.learned.live.newcomers import likeliest_newcomer
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.network import CONTEXT, SUBFRAMES

RNG = np.random.default_rng(0)
NOISE = (RNG.normal(size=160_000) * RNG.random(100).repeat(1600)).astype(np.float32)


def test_arriving_frames_are_those_of_the_whole():
    arriving, blocks = (
        ArrivingFrames(MEL.hop, 1, 4),
        np.split(NOISE[None, :9000], [5, 1700, 5000], 1),
    )
    pushed = [arriving.push(block, last=block is blocks[-1]) for block in blocks]
    frames = np.concatenate([MEL(samples)[new] for samples, new in pushed])
    np.testing.assert_allclose(frames, MEL(NOISE[:9000]), rtol=1e-4)


@pytest.mark.parametrize("step", [2, 12])
def test_frames_end_up_as_offline(step):
    listener, power = Listener(shipped_model(), 50), MEL(NOISE)[:480]
    offline = shipped_model().run([NOISE])
    for piece in power.reshape(-1, step * SUBFRAMES, MEL.bands):
        rows = listener.hear(piece)[:-CONTEXT]
        own = slice(listener.first, listener.first + len(rows))
        np.testing.assert_allclose(rows["speech"], offline.speech[own], atol=0.02)
        np.testing.assert_allclose(rows["vectors"], offline.vector_steps[own], atol=1)
    assert listener.first == 70


@pytest.mark.parametrize("theirs", [[11], [2, 3, 7, 10, 11]])
def test_a_newcomer_takes_their_earlier_pieces_along(theirs):
    rng, sizes = np.random.default_rng(1), np.full(12, 20)
    voices = rng.normal(size=(2, 96))[np.isin(np.arange(12), theirs).astype(int)]
    sums = sizes[:, None] * (voices + rng.normal(0, 0.6, (12, 96)))
    newcomer = likeliest_newcomer(sums, sizes, np.arange(12) == 11)
    assert np.flatnonzero(newcomer.pieces).tolist() == theirs
    assert newcomer.oddness > 0.7
