"""Gaussian statistics of stretches of frames, and the tests of one Gaussian against two."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyannote_bicseg.arrays import Floats

VARIANCE_FLOOR = 1e-3  # added to each variance; far under that of any MFCC of real sound


@dataclass(frozen=True)
class Gaussians:
    """An array of Gaussians, held as sums over their frames, so that they add and subtract.

    With z = (1, x), a full Gaussian is the (d + 1, d + 1) sum of z zᵀ. A diagonal one is the
    (3, d) sum of 1, x and x². Indexing and broadcasting act on the axes before those two.

    >>> sums = Gaussians.running(np.arange(10.0)[:, None])
    >>> (sums[[4, 10]] - sums[[0, 4]]).count
    array([4., 6.])
    """

    moments: Floats
    diagonal: bool = False

    @classmethod
    def of(cls, frames: Floats, *, diagonal: bool = False) -> "Gaussians":
        """One Gaussian for each (frame, dimension) array in the last two axes."""
        if diagonal:
            x = np.asarray(frames, np.float64)
            sums = x.sum(axis=-2)
            powers = np.full_like(sums, x.shape[-2]), sums, np.einsum("...nd,...nd->...d", x, x)
            return cls(np.stack(powers, axis=-2), diagonal)
        z = np.ones((*frames.shape[:-1], frames.shape[-1] + 1))
        z[..., 1:] = frames
        return cls(z.swapaxes(-1, -2) @ z)

    @classmethod
    def running(cls, frames: Floats, *, every: int = 1, diagonal: bool = False) -> "Gaussians":
        """Running sums: item i holds the first `i * every` frames. A last partial step is dropped.

        Each item is (d + 1)² doubles, so give a long recording a piece at a time.
        """
        steps = len(frames) // every
        grouped = frames[: steps * every].reshape(steps, every, frames.shape[-1])
        parts = cls.of(grouped, diagonal=diagonal).moments
        sums = np.zeros((steps + 1, *parts.shape[1:]))
        np.cumsum(parts, axis=0, out=sums[1:])
        return cls(sums, diagonal)

    def __len__(self) -> int:
        return len(self.moments)

    def __getitem__(self, index: Any) -> "Gaussians":
        return Gaussians(self.moments[index], self.diagonal)

    def __add__(self, other: "Gaussians") -> "Gaussians":
        return Gaussians(self.moments + other.moments, self.diagonal)

    def __sub__(self, other: "Gaussians") -> "Gaussians":
        return Gaussians(self.moments - other.moments, self.diagonal)

    @property
    def count(self) -> Floats:
        return self.moments[..., 0, 0]

    @property
    def parameters(self) -> int:
        """The number of free parameters in one Gaussian."""
        d: int = self.moments.shape[-1] - (not self.diagonal)
        return 2 * d if self.diagonal else d + d * (d + 1) // 2

    def with_prior(self, frames: float) -> "Gaussians":
        """Each of a row of Gaussians, with so many frames of all of them added."""
        everybody = self.moments.sum(axis=0)
        return Gaussians(self.moments + everybody * (frames / everybody[0, 0]), self.diagonal)

    def cost(self, floor: float = VARIANCE_FLOOR) -> Floats:
        """½ N log|Σ|: minus the log-likelihood, less a constant for each frame. N must be above 0.

        `floor` is added to each variance, so that constant frames have a finite cost.
        """
        count = self.count
        if self.diagonal:
            scaled = self.moments / count[..., None, None]
            variances = scaled[..., 2, :] - scaled[..., 1, :] ** 2
            return np.asarray(count / 2 * np.log(variances + floor).sum(axis=-1))
        return np.asarray(count * self._factorised(floor)[0])

    def whitening(self, floor: float = VARIANCE_FLOOR) -> tuple[Floats, Floats]:
        """For full Gaussians: ½ log|Σ|, and the (d, d + 1) map from z to standard normal values."""
        half_log_determinant, factor = self._factorised(floor)
        return half_log_determinant, np.linalg.inv(factor)[..., 1:, :]

    def _factorised(self, floor: float) -> tuple[Floats, Floats]:
        # Σ is the Schur complement of the leading 1, so the two determinants are equal.
        scaled = self.moments / self.count[..., None, None]
        np.einsum("...ii->...i", scaled)[..., 1:] += floor
        factor = np.linalg.cholesky(scaled)
        return np.log(np.einsum("...ii->...i", factor)).sum(axis=-1), factor

    def bic_penalty(self) -> Floats:
        """½ k log N: what BIC charges for a second Gaussian on these frames."""
        return np.asarray(self.parameters / 2 * np.log(self.count))


def likelihood_ratio(left: Gaussians, right: Gaussians, *, floor: float = VARIANCE_FLOOR) -> Floats:
    """The log-likelihood gained by a Gaussian for each side, over one for both."""
    return (left + right).cost(floor) - left.cost(floor) - right.cost(floor)


def delta_bic(
    left: Gaussians, right: Gaussians, *, penalty: float = 1.0, floor: float = VARIANCE_FLOOR
) -> Floats:
    """ΔBIC = ½ (N log|Σ| − N₁ log|Σ₁| − N₂ log|Σ₂|) − λ ½ k log N. Positive means two sources."""
    both = left + right
    return both.cost(floor) - left.cost(floor) - right.cost(floor) - penalty * both.bic_penalty()


def naming_cost(left: Gaussians, right: Gaussians) -> Floats:
    """The nats that it takes to say which side each frame is on."""
    one, other = left.count, right.count
    return np.asarray(one * np.log1p(other / one) + other * np.log1p(one / other))
