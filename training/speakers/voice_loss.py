"""Learning voices from speaker labels."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.frontend import MEL, FrontEnd
from training.speakers.voices import HOP, Voices

RIVALS = 5000  # voices outside the batch that each step is scored against
ALIKE = 0.75  # voices with a higher cosine for the teacher may be one person, so are no rivals


class VoiceLoss(nn.Module):
    """An additive-margin softmax over each voice's running mean vector.

    A mean is right from a voice's first clip on, where a learned classifier needs many.
    """

    def __init__(self, centres: Tensor, targets: Tensor) -> None:
        super().__init__()
        self.register_buffer("centres", functional.normalize(centres))
        self.targets = targets

    def forward(self, vectors: Tensor, voices: Tensor, fullness: Tensor) -> Tensor:
        """A unit vector's margin and weight grow with the `fullness` of its clip, up to 1."""
        rivals = torch.randint(len(self.centres), (RIVALS,))
        chosen, index = torch.cat([voices, rivals]).unique(return_inverse=True)
        offsets = (self.targets[voices] @ self.targets[chosen].T > ALIKE).float()
        offsets[torch.arange(len(voices)), index[: len(voices)]] = 0.2 * fullness
        logits = (vectors @ self.centres[chosen].T - offsets) * (14 + 14 * fullness[:, None])
        errors = functional.cross_entropy(logits, index[: len(voices)], reduction="none")
        self.centres.index_add_(0, voices, 0.1 * fullness[:, None] * vectors.detach())
        self.centres[voices] = functional.normalize(self.centres[voices])
        return errors @ fullness.sqrt() / fullness.sqrt().sum()


@torch.no_grad()
def mean_vectors(embed: Callable[[Tensor], Tensor], voices: Voices, length: int = 160) -> Tensor:
    """What a network makes of a few clean seconds of each voice, for the means to start from."""

    def clip(voice: int) -> Floats:
        frames = voices.sitting(voice, np.random.default_rng(voice))
        power = MEL(np.resize(voices.fluent(voice, frames, length, 0.5), length * HOP))
        return FrontEnd().log_mel(power, np.full(1000, power.mean()))

    parts = np.array_split(np.arange(len(voices)), len(voices) // 32)
    return torch.cat([embed(torch.from_numpy(np.stack([*map(clip, part)]))) for part in parts])
