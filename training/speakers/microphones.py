"""The networks' input for a scene, changed in ways that cost little on mel frames."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.frontend import MEL, FrontEnd

T = TypeVar("T")
FRONT_END = FrontEnd()
FRESH = 0.2  # of a batch; a scene costs more to simulate than to learn from


def replayed(memory: list[T], fresh: Callable[[], T], count: int, rng: Generator) -> list[T]:
    """A batch of scenes, some new and the rest from the last thousand batches."""
    made = count if len(memory) < 12 * count else round(FRESH * count)
    memory += [fresh() for _ in range(made)]
    del memory[: -250 * count]
    return memory[-made:] + [memory[i] for i in rng.integers(len(memory), size=count - made)]


def intonations() -> Floats:
    """Matrices on log-mel frames that move the harmonics and leave the envelope in place."""
    identity = np.eye(MEL.bands)
    centres = np.arange(len(MEL.filters)) @ MEL.filters
    envelope = gaussian_filter1d(identity, 3.0, axis=1, mode="nearest")
    matrices = []
    for factor in np.exp(np.linspace(-0.2, 0.2, 21)):
        sources = np.interp(centres / factor, centres, np.arange(MEL.bands))
        offsets = np.arange(MEL.bands)[:, None] - sources
        warp = np.sinc(offsets) * np.sinc(offsets / 3) * (np.abs(offsets) < 3)
        matrices.append(envelope + (identity - envelope) @ warp)
    return np.array(matrices, np.float32)


INTONATIONS = intonations()


def earlier_power(own: Floats, rng: Generator) -> Floats:
    """What went before a scene: nothing, a long pause, or talk at another level."""
    window = FRONT_END.level_window
    kind, frames = rng.random(), min(rng.integers(2 * window), window)
    if kind < 0.15:
        return own[:0]
    if kind < 0.25:
        return np.full(frames, np.percentile(own, 5))
    return np.full(frames, own.mean() * rng.lognormal(0.4, 1.8))


def recorded(power: Floats, rng: Generator) -> Floats:
    """Log-mels through a random microphone, at a random level, and often in another intonation."""
    bands = np.arange(MEL.bands)
    knots = rng.integers(3, 12)
    gain = np.interp(bands, np.linspace(0, MEL.bands, knots), rng.normal(0, 0.4, knots))
    gain += np.linspace(-1, 1, MEL.bands) * rng.normal(0, 0.5)
    if rng.random() < 0.2:
        gain -= np.maximum(rng.uniform(0, 10) - bands, 0) * rng.uniform(0.3, 1.2)
    if rng.random() < 0.15:
        gain -= np.maximum(bands - rng.uniform(42, 64), 0) * rng.uniform(0.3, 3)
    power = power * np.exp(gain, dtype=np.float32)
    features = FRONT_END.log_mel(power, earlier_power(power.mean(axis=1), rng))
    if rng.random() < 0.25:
        features = features @ INTONATIONS[int(rng.triangular(0, 10.5, 21))]
    if rng.random() < 0.1:
        masked = features[:, rng.integers(MEL.bands - 6) :][:, : rng.integers(1, 7)]
        masked[:] = masked.mean()
    return features
