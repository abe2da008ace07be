"""Centre and partly whiten a trained embedder's output, within its last layers.

python -m training.speakers.whiten DATA PACKED/speech TRAINED.npz OUTPUT.npz

A few directions hold most of the variance, and say least about two voices that are alike.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.network import Network, load_weights
from pyannote_bicseg.speakers.learned.network import EMBEDDER_LAYERS, embedder_frames, pooled
from training.speakers.backgrounds import Backgrounds
from training.speakers.microphones import recorded
from training.speakers.train_embedder import clip
from training.speakers.voices import SECOND, Voices

CLIPS, LENGTH = 4000, 4 * SECOND
POWER = 0.25  # of each variance, that its direction is divided by; 0.5 would whiten fully
FLOOR = 0.05  # added to each variance, as a share of their mean


def main(data: Path, packed: Path, trained: Path, output: Path) -> None:
    rng, voices, weights = np.random.default_rng(0), Voices(packed), dict(load_weights(trained))
    backgrounds, network = Backgrounds(data, voices, rng), Network(EMBEDDER_LAYERS, weights)

    def embedding(rng: Generator) -> Floats:
        log_mel = recorded(clip(voices, backgrounds, None, LENGTH, rng)[0], rng)
        wide = embedder_frames(log_mel - log_mel.mean(axis=0), network)
        return pooled(wide, network, partial(np.mean, axis=0, keepdims=True))[0]

    embeddings = np.array([*map(embedding, rng.spawn(CLIPS))])
    variances, directions = np.linalg.eigh(np.cov(embeddings.T))
    whitening = directions * (variances / variances.mean() + FLOOR) ** -POWER @ directions.T
    weights["means.bias"] -= embeddings.mean(axis=0)
    for name in "means", "means.bias", "deviations", "deviations.bias":
        weights[name] = weights[name] @ whitening
    np.savez(output, **{name: array.astype(np.float16) for name, array in weights.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
