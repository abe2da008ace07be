"""Diagonal Gaussian mixtures that train on any frames, however few or constant, without chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.gaussian import VARIANCE_FLOOR

FRAMES_PER_BLOCK = 4096  # scored at once, which bounds the memory


def with_squares(frames: Floats) -> Floats:
    """(1, x, x²) for each frame, as columns: scoring and training are both linear in these."""
    return np.vstack([np.ones(len(frames), frames.dtype), frames.T, frames.T**2])


@dataclass(frozen=True)
class Mixture:
    """`weights` are shaped (component, 1), `means` and `variances` (component, dimension).

    >>> frames = np.repeat([[1.0], [9.0]], 50, axis=0)
    >>> Mixture.fit(frames, components=2).means.round()
    array([[1.],
           [9.]])
    """

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, frames: Floats, *, components: int, iterations: int = 4) -> "Mixture":
        """Grow a mixture from one Gaussian, by splitting its heaviest components and retraining."""
        variances = frames.var(axis=0, keepdims=True) + VARIANCE_FLOOR
        mixture = cls(np.ones((1, 1)), frames.mean(axis=0, keepdims=True), variances)
        while missing := components - len(mixture.weights):
            mixture = mixture.split(missing).trained(frames, iterations=iterations)
        return mixture

    def split(self, most: int) -> "Mixture":
        """Halve up to `most` of the heaviest components, each along its widest dimension."""
        chosen = np.argsort(-self.weights[:, 0], kind="stable")[:most]
        widest = self.variances[chosen].argmax(axis=1)
        weights, shifts = self.weights.copy(), np.zeros_like(self.means)
        weights[chosen] /= 2
        shifts[chosen, widest] = np.sqrt(self.variances[chosen, widest])
        return Mixture(
            np.vstack([weights, weights[chosen]]),
            np.vstack([self.means - shifts, (self.means + shifts)[chosen]]),
            np.vstack([self.variances, self.variances[chosen]]),
        )

    def trained(self, frames: Floats, *, iterations: int, relevance: float = 1.0) -> "Mixture":
        """Run EM from this mixture, each of whose components counts as `relevance` more frames."""
        powers, mixture = with_squares(frames), self
        prior = np.hstack([np.ones_like(self.weights), self.means, self.variances + self.means**2])
        for _ in range(iterations):
            shares, _ = mixture.densities(powers)
            sums = (shares / shares.sum(axis=0)) @ powers.T + relevance * prior
            counts = sums[:, :1]
            means, squares = np.hsplit(sums[:, 1:] / counts, 2)
            variances = np.maximum(squares - means**2, VARIANCE_FLOOR)
            mixture = Mixture(counts / counts.sum(), means, variances)
        return mixture

    @cached_property
    def _coefficients(self) -> Floats:
        """log(weight × density) as a polynomial in x."""
        slopes = self.means / self.variances
        constants = (np.log(2 * np.pi * self.variances) + self.means * slopes).sum(1, keepdims=True)
        return np.hstack([np.log(self.weights) - constants / 2, slopes, -0.5 / self.variances])

    def densities(self, powers: Floats) -> tuple[Floats, Floats]:
        """(component, frame) densities over each frame's largest, and the log of that largest."""
        logs = self._coefficients.astype(powers.dtype) @ powers
        largest = logs.max(axis=0)
        # The floor keeps out subnormal numbers, on which arithmetic is very slow.
        return np.exp(np.maximum(logs - largest, -40)), largest


def log_likelihoods(frames: Floats, mixtures: Sequence[Mixture]) -> Floats:
    """The log-likelihood per frame under each mixture, or 0 for no frames."""
    totals = np.zeros(len(mixtures))
    for start in range(0, len(frames), FRAMES_PER_BLOCK):
        powers = with_squares(frames[start : start + FRAMES_PER_BLOCK])
        for i, mixture in enumerate(mixtures):
            densities, log_scale = mixture.densities(powers)
            totals[i] += np.sum(np.log(densities.sum(axis=0)) + log_scale)
    return totals / max(len(frames), 1)
