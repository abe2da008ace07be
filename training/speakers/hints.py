"""The teacher's word on every frame, which teaches far more for each clip than one vector."""

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from training.speakers.teacher import MARGIN, Teacher
from training.speakers.voices import SECOND, Voices

CLIPS, RIDGE = 3000, 0.05  # the ridge is a share of the features' mean variance


class Hints:
    """What each frame of the teacher adds to the best linear guess of its voice's target."""

    def __init__(self, teacher: Teacher, voices: Voices, targets: Floats) -> None:
        rng, self.teacher = np.random.default_rng(0), teacher
        chosen = [voices.random(rng) for _ in range(CLIPS)]
        clips = (voices.fluent(v, voices.sitting(v, rng), 3 * SECOND, rng.random()) for v in chosen)
        means = np.array([self._frames(clip).mean(0) for clip in clips])
        fit = Ridge(RIDGE * CLIPS * means.var(axis=0).mean()).fit(means, targets[chosen])
        self.weight, self.bias = torch.from_numpy(fit.coef_.T), torch.from_numpy(fit.intercept_)

    def _frames(self, samples: Floats) -> Tensor:
        return self.teacher.frames(np.pad(samples, MARGIN, mode="reflect"))

    def __call__(self, samples: Floats) -> Floats:
        """A row for each mel frame."""
        return (self._frames(samples) @ self.weight + self.bias).numpy()


def hint_error(guess: nn.Linear, features: Tensor, hinted: Tensor) -> Tensor:
    """The share of the hints' variance that a linear `guess` from our features misses."""
    guessed = functional.linear(features, guess.weight.to(features.dtype)) + guess.bias
    return functional.mse_loss(guessed, hinted / hinted.std())


def in_frames(rows: Floats) -> Floats:
    """From a row for each mel frame to their mean for each frame of our networks."""
    return rows.reshape(-1, SUBFRAMES, rows.shape[1]).mean(axis=1)


def hint_share(step: int, steps: int) -> float:
    """The hints give way to the labels, by which a network can pass its teacher."""
    return min(1, 2.1 - 2 * step / steps)
