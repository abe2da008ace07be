"""Centre and partly whiten a trained network's vectors, within its last layers.

python -m training.speakers.whiten DATA PACKED/speech TRAINED.npz OUTPUT.npz

It takes either network. A few directions hold most of the variance, and say least about two voices
that are alike.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.network import Network, Weights, load_weights
from pyannote_bicseg.speakers.learned.network import (
    EMBEDDER_LAYERS,
    FRAME_LAYERS,
    embedder_frames,
    frame_network,
    pooled,
)
from training.speakers.backgrounds import Backgrounds
from training.speakers.microphones import recorded
from training.speakers.train_embedder import clip
from training.speakers.voices import SECOND, Voices

CLIPS, LENGTH = 4000, 4 * SECOND
# Each direction is divided by this power of its variance, of which 0.5 would whiten fully.
FRAMES_POWER, EMBEDDER_POWER = 0.15, 0.25
FLOOR = 0.05  # added to each variance, as a share of their mean


def mean_vector(weights: Weights, log_mel: Floats) -> Floats:
    return frame_network(log_mel, Network(FRAME_LAYERS, weights)).vectors.mean(axis=0)


def embedding(weights: Weights, log_mel: Floats) -> Floats:
    network = Network(EMBEDDER_LAYERS, weights)
    wide = embedder_frames(log_mel - log_mel.mean(axis=0), network)
    return pooled(wide, network, partial(np.mean, axis=0, keepdims=True))[0]


def main(data: Path, packed: Path, trained: Path, output: Path) -> None:
    rng, voices, weights = np.random.default_rng(0), Voices(packed), dict(load_weights(trained))
    backgrounds = Backgrounds(data, voices, rng)
    embed, power, last_layers = (
        (mean_vector, FRAMES_POWER, ["voice"])
        if "voice" in weights
        else (embedding, EMBEDDER_POWER, ["means", "deviations"])
    )
    clips = (recorded(clip(voices, backgrounds, None, LENGTH, rng)[0], rng) for _ in range(CLIPS))
    vectors = np.array([embed(weights, log_mel) for log_mel in clips])
    variances, directions = np.linalg.eigh(np.cov(vectors.T))
    whitening = directions * (variances / variances.mean() + FLOOR) ** -power @ directions.T
    weights[f"{last_layers[0]}.bias"] -= vectors.mean(axis=0)
    for name in (layer + part for layer in last_layers for part in ("", ".bias")):
        weights[name] = weights[name] @ whitening
    np.savez(output, **{name: array.astype(np.float16) for name, array in weights.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
