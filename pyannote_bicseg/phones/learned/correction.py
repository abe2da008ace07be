"""Learn a labeller's conventions, as a correction to the boundary network's curves."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import soxr
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.network import Weights
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.learned.fitting import Excerpt
from pyannote_bicseg.phones.learned.model import FITTED_DILATION, FRAME, MEL, STEP

# Part of the recipe, which was chosen by trial on the recordings of `benchmarks/phones.py`.
COPIES = 12  # of each excerpt, at other speeds and through other microphones
MOST_ROWS = 160_000  # bounds the time and the memory of a fit
HIDDEN = 64  # units of the perceptron
DECAY = 2.0  # its L2 penalty, which scikit-learn calls alpha
RATES = 2e-3, 1e-3, 3e-4  # the learning rate of each epoch
WIDTH = 1.5  # steps; wider bumps than the network's own, since there are few labels to average
GAIN = 3.0  # brings the targets to the scale that scikit-learn's initial weights expect


def microphone(rng: Generator) -> Floats:
    """A smooth random gain for each mel band."""
    knots = rng.normal(0, 0.7, 5)
    gains = np.interp(np.linspace(0, len(knots) - 1, MEL.bands), np.arange(len(knots)), knots)
    return np.exp(gains, dtype=np.float32)


def wanted(edges: Floats, output: Floats) -> Floats:
    """The curves that mark `edges`. Labels do not say which are releases, so the network does."""
    steps = (edges / STEP).astype(int)
    onset, release = (
        gaussian_filter1d(output[:, kind].ravel(), 1.0).take(steps, mode="clip")
        for kind in (model.ONSETS, model.RELEASES)
    )
    released = release > np.maximum(onset, 0.05)
    released[:-1] &= ~released[1:] | (np.diff(edges) > 0.03)
    return np.hstack(
        [model.bumps(edges[kind], len(output), width=WIDTH) for kind in (~released, released)]
    )


def examples(excerpts: Sequence[Excerpt], weights: Weights) -> Iterator[tuple[Floats, Floats]]:
    """For labelled frames, the hidden states around each, and what its output lacks."""
    rng = np.random.default_rng(0)
    share = MOST_ROWS / sum(int(excerpt.labelled.sum()) for excerpt in excerpts)
    copies = int(np.clip(np.ceil(share), 1, COPIES))
    for excerpt in excerpts:
        for copy in range(copies):
            speed, gains = (rng.uniform(0.86, 1.15), microphone(rng)) if copy else (1.0, 1.0)
            samples = soxr.resample(excerpt.samples, MEL.sample_rate * speed, MEL.sample_rate)
            frames = model.compress(MEL(samples) * gains, model.level_window(weights))
            output, states = model.run(frames, weights)
            lack = wanted(excerpt.edges / speed, output) - output[:, model.BOUNDARIES]
            used = excerpt.covers((np.arange(len(output)) + 0.5) * FRAME * speed)
            (at,) = np.nonzero(used & (rng.random(len(used)) < share / copies))
            padded = np.pad(np.hstack(states), ((FITTED_DILATION, FITTED_DILATION), (0, 0)))
            yield np.hstack([padded[at + tap * FITTED_DILATION] for tap in range(3)]), lack[at]


def corrected(excerpts: Sequence[Excerpt], weights: Weights) -> dict[str, Floats]:
    """The network's weights, with two more layers that a perceptron learned from the excerpts."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    rows, lack = map(np.concatenate, zip(*examples(excerpts, weights), strict=True))
    mean = rows.mean(axis=0)
    rows -= mean
    scale = np.sqrt(np.einsum("ij,ij->j", rows, rows) / len(rows)) + 0.05
    rows /= scale
    perceptron = MLPRegressor(hidden_layer_sizes=[HIDDEN], alpha=DECAY, max_iter=1, warm_start=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for epoch, rate in enumerate(RATES):
            perceptron.set_params(learning_rate_init=rate, random_state=epoch).fit(
                rows, GAIN * lack
            )
    first, second = perceptron.coefs_[0] / scale[:, None], perceptron.coefs_[1] / GAIN
    return {
        **weights,
        "fitted": first.reshape(3, -1, HIDDEN),
        "fitted.bias": perceptron.intercepts_[0] - mean @ first,
        "correction": second[None],
        "correction.bias": perceptron.intercepts_[1] / GAIN,
    }
