"""Distil a shipped network from its tutor, which is twice as costly to run.

python -m training.speakers.distil frames|embedder DATA PACKED/speech TUTOR.npz OUTPUT.npz STEPS

The student starts as the tutor with channels pruned. It learns what the tutor makes of every frame,
and goes on learning from the labels.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.speakers.learned.network import (
    EMBEDDER_LAYERS,
    FRAME_LAYERS,
    RunLayer,
    embedder_frames,
    frame_network,
    pooled,
)
from training.network import Network, train
from training.speakers import train_embedder, train_frames
from training.speakers.backgrounds import Backgrounds
from training.speakers.microphones import recorded, replayed
from training.speakers.voice_loss import VoiceLoss, mean_vectors
from training.speakers.voices import Voices
from training.tutor import Tutor

RATE = 1e-3
WEIGHTS = train_frames.WEIGHTS | {"frames": 30.0, "pooled": 30.0}
TUTOR_SHARE = 0.5  # of the targets for speech and overlap; the labels are the rest
PRUNING_BATCHES = 24
WHITENING = 1 / 3  # the power of each variance that is divided out; 1/2 would be all of it
Lesson = tuple[Network, nn.Module, Callable[[int], dict[str, Tensor]]]  # as `train` takes them


def distance(ours: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean cosine distance."""
    return (weights * (1 - functional.cosine_similarity(ours, wanted, -1))).sum() / weights.sum()


def evened(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The mean, and a map that partly whitens.

    A few directions, such as sex and language, hold most of the variance, and tell least about two
    people who are hard to tell apart.
    """
    variances, directions = torch.linalg.eigh(vectors.T.cov())
    scales = (variances / variances.mean() + 0.05) ** -WHITENING
    return vectors.mean(0), directions * scales @ directions.T


def frames(voices: Voices, backgrounds: Backgrounds, targets: Tensor, path: Path) -> Lesson:
    tutor, student, memory = Tutor(path, train_frames.LAYERS), Network(FRAME_LAYERS), []

    def batch(step: int, size: int = train_frames.BATCH) -> tuple[Tensor, ...]:
        rng = np.random.default_rng([1, step])
        fresh = partial(train_frames.scene, voices, backgrounds, None, rng)
        scenes = replayed(memory, fresh, size, rng)
        features = torch.from_numpy(np.stack([recorded(each.power, rng) for each in scenes]))
        return features, *train_frames.labels(scenes, rng)

    tutor.prune_into(student, partial(frame_network, batch(0, PRUNING_BATCHES * 24)[0]))
    centres = mean_vectors(lambda clips: frame_network(clips, tutor).vectors.mean(1), voices)
    voice_loss = VoiceLoss(centres, targets)

    def losses(step: int) -> dict[str, Tensor]:
        features, talking, rows, weights, chosen = batch(step)
        ours, taught = frame_network(features, student), frame_network(features, tutor)
        stretches, fullness = train_frames.of_stretches(ours.vectors, rows, weights)
        wanted, _ = train_frames.of_stretches(taught.vectors, rows, weights)
        truths = zip(train_frames.true_activity(talking), taught[1:], strict=True)
        chances = [truth.lerp(log_odds.sigmoid(), TUTOR_SHARE) for truth, log_odds in truths]
        return {
            "frames": distance(ours.vectors, taught.vectors, chances[0].mean(2)),
            "pooled": distance(stretches, wanted, fullness),
            "voice": voice_loss(stretches, chosen, fullness),
            **train_frames.activity_errors(ours, *chances),
        }

    return student, voice_loss, losses


def embedder(voices: Voices, backgrounds: Backgrounds, targets: Tensor, path: Path) -> Lesson:
    tutor, student = Tutor(path, train_embedder.LAYERS), Network(EMBEDDER_LAYERS)
    mean, memories = partial(torch.mean, dim=1, keepdim=True), {}

    def batch(step: int, size: int = train_embedder.BATCH_FRAMES) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([1, step])
        length = rng.choice(train_embedder.LENGTHS) if step else max(train_embedder.LENGTHS)
        fresh = partial(train_embedder.clip, voices, backgrounds, None, length, rng)
        powers, _, chosen = zip(
            *replayed(memories.setdefault(length, []), fresh, size // length, rng), strict=True
        )
        clips = torch.from_numpy(np.stack([recorded(power, rng) for power in powers]))
        return clips - mean(clips), torch.tensor(chosen)

    def heard(clips: Tensor, layer: RunLayer) -> tuple[Tensor, Tensor]:
        wide = embedder_frames(clips, layer)
        return wide, functional.normalize(pooled(wide.float(), layer, mean)[:, 0])

    clips, _ = batch(0, 2 * PRUNING_BATCHES * train_embedder.BATCH_FRAMES)
    centre, whitening = evened(pooled(embedder_frames(clips, tutor).float(), tutor, mean)[:, 0])
    tutor.weights["means.bias"] -= centre
    for name in "means", "means.bias", "deviations", "deviations.bias":
        tutor.weights[name] = tutor.weights[name] @ whitening.to(tutor.weights[name])
    wanted_voices = functional.normalize(targets @ whitening)
    tutor.prune_into(student, partial(heard, clips))
    voice_loss = VoiceLoss(wanted_voices, targets)
    to_tutor = nn.Linear(EMBEDDER_LAYERS["wide"].outputs, targets.shape[1])
    to_tutor.load_state_dict(student["means"].linear.state_dict())

    def losses(step: int) -> dict[str, Tensor]:
        clips, chosen = batch(step)
        (wide, vectors), (taught, wanted) = heard(clips, student), heard(clips, tutor)
        guessed = functional.linear(wide, to_tutor.weight.to(wide.dtype)) + to_tutor.bias
        fullness = torch.full([len(clips)], min(wide.shape[1] / 30, 1.0))
        return {
            "frames": distance(guessed, tutor("means", taught), torch.ones(wide.shape[:2])),
            "pooled": distance(vectors, wanted, fullness),
            "teacher": distance(vectors, wanted_voices[chosen], fullness),
            "voice": voice_loss(vectors, chosen, fullness),
        }

    return student, nn.ModuleList([voice_loss, to_tutor]), losses


def main(which: str, data: Path, packed: Path, tutor: Path, output: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    voices, targets = Voices(packed), torch.from_numpy(np.load(packed / "targets.npy"))
    backgrounds = Backgrounds(data, voices, np.random.default_rng(0))
    lesson = {"frames": frames, "embedder": embedder}[which]
    student, beside, losses = lesson(voices, backgrounds, targets, tutor)

    def weighted(step: int) -> dict[str, Tensor]:
        return {name: WEIGHTS[name] * loss for name, loss in losses(step).items()}

    train(student, beside, weighted, output, steps=steps, rate=RATE)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:6]), int(sys.argv[6]))
