"""The posteriors of a hidden Markov model that stays in its state or switches to any at random."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats

LANE, MARGIN = 96, 24  # frames; the chain has forgotten its start after the margin
# For fewer scores than this, Python's steps cost more than the margins do, so lanes are short.
SMALL = 20_000


def posteriors(scores: Floats, switch_probability: Floats) -> Floats:
    """Forward-backward on (frame, state) log-likelihoods, with a chance to switch at each frame.

    The frames are cut into overlapping lanes, which all advance together in both directions, so
    the Python loop is as long as a lane whatever the recording's length.
    """
    frames, states = scores.shape
    likelihoods = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -20))
    lane = MARGIN if scores.size < SMALL else LANE
    lane, margin = (lane, MARGIN) if frames > lane + MARGIN else (frames, 0)
    padding, width = (margin, margin + -frames % lane), lane + 2 * margin
    padded = np.pad(likelihoods, (padding, (0, 0)), constant_values=1)
    lanes = sliding_window_view(padded, width, axis=0)[::lane].T  # (step, state, lane)
    chances = sliding_window_view(np.pad(switch_probability, padding), width)[::lane].T[1:]
    evidence = np.concatenate([lanes, lanes[::-1]], axis=2, dtype=np.float32)
    chances = np.concatenate([chances, chances[::-1]], axis=1, dtype=np.float32)
    stay, arrive = 1 - chances, chances / states

    priors, total = np.ones_like(evidence), np.ones(states, np.float32).dot  # quicker than sum
    for step in range(lane + margin - 1):
        belief = priors[step] * evidence[step]
        belief *= stay[step] / total(belief)
        np.add(belief, arrive[step], out=priors[step + 1])

    forward, backward = np.split(priors, 2, axis=2)
    joint = (forward * lanes * backward[::-1])[margin : margin + lane]
    joint /= joint.sum(axis=1, keepdims=True)
    return np.asarray(joint.transpose(2, 0, 1).reshape(-1, states)[:frames])
