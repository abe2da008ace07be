"""Distil the frame network that ships from the one of `train_frames`, which costs twice as much.

python -m training.speakers.distil_frames DATA PACKED/speech TUTOR.npz OUTPUT.npz STEPS

It starts as the tutor with channels pruned. It learns what the tutor makes of every frame, and goes
on learning from the labels.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyannote_bicseg.speakers.learned.network import FRAME_LAYERS, frame_network
from training.network import Network, train
from training.speakers import train_frames
from training.speakers.backgrounds import Backgrounds
from training.speakers.microphones import recorded, replayed
from training.speakers.voice_loss import VoiceLoss, mean_vectors
from training.speakers.voices import Voices
from training.tutor import Tutor

RATE = 1e-3
WEIGHTS = train_frames.WEIGHTS | {"frames": 30.0, "stretches": 30.0}
TUTOR_SHARE = 0.5  # of the targets for speech and overlap; the labels are the rest
PRUNING_SCENES = 576


def distance(ours: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean cosine distance."""
    return (weights * (1 - functional.cosine_similarity(ours, wanted, -1))).sum() / weights.sum()


def main(data: Path, packed: Path, start: Path, output: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    voices, targets = Voices(packed), torch.from_numpy(np.load(packed / "targets.npy"))
    backgrounds = Backgrounds(data, voices, np.random.default_rng(0))
    tutor, student = Tutor(start, train_frames.LAYERS), Network(FRAME_LAYERS)
    memory: list[train_frames.Scene] = []

    def batch(step: int, size: int = train_frames.BATCH) -> tuple[Tensor, ...]:
        rng = np.random.default_rng([1, step])
        fresh = partial(train_frames.scene, voices, backgrounds, None, rng)
        scenes = replayed(memory, fresh, size, rng)
        features = torch.from_numpy(np.stack([recorded(each.power, rng) for each in scenes]))
        return features, *train_frames.labels(scenes, rng)

    tutor.prune_into(student, partial(frame_network, batch(0, PRUNING_SCENES)[0]))
    centres = mean_vectors(lambda clips: frame_network(clips, tutor).vectors.mean(1), voices)
    voice_loss = VoiceLoss(centres, targets)

    def losses(step: int) -> dict[str, Tensor]:
        features, talking, rows, weights, chosen = batch(step)
        ours, taught = frame_network(features, student), frame_network(features, tutor)
        stretches, fullness = train_frames.of_stretches(ours.vectors, rows, weights)
        wanted, _ = train_frames.of_stretches(taught.vectors, rows, weights)
        truths = zip(train_frames.true_activity(talking), taught[1:], strict=True)
        chances = [truth.lerp(log_odds.sigmoid(), TUTOR_SHARE) for truth, log_odds in truths]
        named = {
            "frames": distance(ours.vectors, taught.vectors, chances[0].mean(2)),
            "stretches": distance(stretches, wanted, fullness),
            "voice": voice_loss(stretches, chosen, fullness),
            **train_frames.activity_errors(ours, *chances),
        }
        return {name: WEIGHTS[name] * loss for name, loss in named.items()}

    train(student, voice_loss, losses, output, steps=steps, rate=RATE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]), int(sys.argv[5]))
