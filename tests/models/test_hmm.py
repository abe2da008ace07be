import numpy as np
import pytest

from pyannote_bicseg.models.hmm import posteriors


@pytest.mark.parametrize("length", [1, 96, 97, 500])
def test_posteriors_equal_plain_forward_backward(length):
    rng = np.random.default_rng(length)
    scores, jumps = rng.normal(0, 2, (length, 3)), rng.choice([0.02, 0.4], length)
    moves = [(1 - jump) * np.eye(3) + jump / 3 for jump in jumps]
    forward, backward = np.exp(scores), np.ones((length, 3))
    for t in range(1, length):
        forward[t] *= forward[t - 1] @ moves[t] / forward[t - 1].sum()
    for t in range(length - 1, 0, -1):
        backward[t - 1] = moves[t] @ (np.exp(scores[t]) * backward[t]) / backward[t].sum()
    joint = forward * backward
    np.testing.assert_allclose(posteriors(scores, jumps), joint / joint.sum(1)[:, None], atol=2e-3)
