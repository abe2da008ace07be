"""Train a wide frame network on short simulated conversations, as the tutor of `distil_frames`.

python -m training.speakers.train_frames DATA PACKED/speech OUTPUT.npz STEPS [START.npz]

START.npz holds an earlier tutor's weights to start from.
"""

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.frontend import MEL
from pyannote_bicseg.speakers.learned.network import (
    SUBFRAMES,
    VECTOR_SIZE,
    Heads,
    frame_layers,
    frame_network,
)
from training.network import Network, train
from training.speakers.backgrounds import Backgrounds
from training.speakers.hints import Hints, hint_error, hint_share, in_frames
from training.speakers.microphones import recorded, replayed
from training.speakers.simulate import Conversation, Style, Turn
from training.speakers.teacher import Teacher
from training.speakers.voice_loss import VoiceLoss, mean_vectors
from training.speakers.voices import Voices

LAYERS = frame_layers(fine=192, coarse=224, wide=768, context=64)
FRAMES, BATCH = 320, 24
RATE = 7e-4
WEIGHTS = {"voice": 1.0, "teacher": 12.0, "hints": 100.0, "speech": 10.0, "two": 20.0, "three": 8.0}


class Scene(NamedTuple):
    power: Floats
    turns: list[Turn]
    hints: Floats | None  # for each frame, the mean of the speakers' own


def mixed_hints(turns: list[Turn], hints: Hints) -> Floats:
    sums, talking = np.zeros((FRAMES, len(hints.bias)), np.float32), np.zeros((FRAMES, 1))
    for turn in turns:
        own, speech = slice(turn.start, turn.start + len(turn.speech)), turn.speech[:, None]
        sums[own] += hints(turn.dry)[: len(speech)] * speech
        talking[own] += speech
    return in_frames(sums / np.maximum(talking, 1)).astype(np.float16)


def scene(voices: Voices, backgrounds: Backgrounds, hints: Hints | None, rng: Generator) -> Scene:
    lively = rng.random() < 0.5
    style = Style(
        pace=rng.uniform(1.3, 2.8),
        pause=0.9,
        interruption=0.4 if lively else 0.12,
        backchannel=0.4 if lively else 0.08,
        new_sitting=0.5,
        move=0.1,
        expression=0,
        sway=0,
        apart=rng.random() < 0.2,
    )
    conversation = Conversation(voices, backgrounds, style, FRAMES, rng)
    if count := rng.choice(4, p=[0.08, 0.1, 0.32, 0.5]):
        seats = [conversation.seat(voices.random(rng)) for _ in range(count)]
        conversation.talk(seats, np.full(count, 1 / count), FRAMES)
    power, turns = MEL(conversation.recording(rng.random() < 0.25)), conversation.turns
    hinted = hints and mixed_hints(turns, hints)
    return Scene(power, [turn._replace(dry=None) for turn in turns], hinted)


def labels(batch: list[Scene], rng: Generator) -> tuple[Tensor, ...]:
    """Speakers in each mel frame; then each stretch's scene, frame weights and voice."""
    talking = np.zeros((len(batch), FRAMES), np.float32)
    stretches = []
    for row, (_, turns, _) in enumerate(batch):
        for turn in turns:
            talking[row, turn.start :][: len(turn.speech)] += turn.speech
        for turn in turns:
            spoken = np.flatnonzero(turn.speech) + turn.start
            # A short piece of each turn too, so that single frames stay meaningful.
            piece = spoken[rng.integers(max(len(spoken) - 20, 1)) :][: rng.integers(12, 40)]
            for frames in (spoken, piece) if len(spoken) > 50 else (spoken,):
                weights = np.zeros(FRAMES, np.float32)
                weights[frames] = talking[row, frames] ** -1.5
                if weights.sum() >= 8:
                    stretches.append((row, weights.reshape(-1, SUBFRAMES).mean(axis=1), turn.voice))
    columns = (torch.from_numpy(np.array(column)) for column in zip(*stretches, strict=True))
    return torch.from_numpy(talking).unflatten(1, (-1, SUBFRAMES)), *columns


def of_stretches(vectors: Tensor, rows: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The unit vector of each stretch, and its length as a share of 2 s."""
    fullness = (weights.sum(1) / 25).clamp(max=1)
    return functional.normalize((weights[:, None] @ vectors[rows])[:, 0]), fullness


def true_activity(talking: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The chances of speech, of a second speaker and, given that, of a third."""
    two, three = ((talking > count).float().mean(2) for count in (1, 2))
    return talking.clamp(max=1), two, three / (two + 1e-9)


def activity_errors(heads: Heads, speech: Tensor, two: Tensor, three: Tensor) -> dict[str, Tensor]:
    error = functional.binary_cross_entropy_with_logits
    return {
        "speech": error(heads.speech, speech),
        "two": error(heads.overlap, two),
        "three": error(heads.third, three, two),
    }


def main(data: Path, packed: Path, output: Path, steps: int, start: Path | None = None) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    voices, targets = Voices(packed), torch.from_numpy(np.load(packed / "targets.npy"))
    backgrounds = Backgrounds(data, voices, np.random.default_rng(0))
    hints, network = Hints(Teacher(data), voices, targets.numpy()), Network(LAYERS)
    memory: list[Scene] = []

    def batch(step: int, size: int = BATCH) -> tuple[Tensor, ...]:
        rng = np.random.default_rng([steps, step])
        scenes = replayed(memory, partial(scene, voices, backgrounds, hints, rng), size, rng)
        features = torch.from_numpy(np.stack([recorded(each.power, rng) for each in scenes]))
        hinted = torch.from_numpy(np.stack([each.hints for each in scenes])).float()
        return features, hinted, *labels(scenes, rng)

    centres = torch.randn(len(voices), VECTOR_SIZE)
    if start and not output.with_suffix(".pt").exists():
        for layer in network.values():
            if layer.norm:
                layer.norm.momentum = None  # so that one batch sets the statistics
        frame_network(batch(0, 8 * BATCH)[0], network.starting_from(start))
        centres = mean_vectors(lambda x: frame_network(x, network.eval()).vectors.mean(1), voices)
        for layer in network.train().values():
            if layer.norm:
                layer.norm.momentum = 0.1
    voice_loss, to_teacher = VoiceLoss(centres, targets), nn.Linear(VECTOR_SIZE, targets.shape[1])
    to_hints = nn.Linear(LAYERS["wide"].outputs, targets.shape[1])
    nn.init.zeros_(to_hints.weight)  # so that the first steps do not undo the starting weights

    def losses(step: int) -> dict[str, Tensor]:
        features, hinted, talking, rows, weights, chosen = batch(step)
        outputs = {}
        heads = frame_network(features, lambda name, x: outputs.setdefault(name, network(name, x)))
        pooled, fullness = of_stretches(heads.vectors, rows, weights)
        likeness = functional.cosine_similarity(to_teacher(pooled), targets[chosen])
        spoken = talking.all(2)
        unhinted = hint_error(to_hints, outputs["wide"][spoken], hinted[spoken])
        named = {
            "voice": voice_loss(pooled, chosen, fullness),
            "teacher": (1 - likeness) @ fullness / fullness.sum(),
            "hints": hint_share(step, steps) * unhinted,
            **activity_errors(heads, *true_activity(talking)),
        }
        return {name: WEIGHTS[name] * loss for name, loss in named.items()}

    beside = nn.ModuleList([voice_loss, to_teacher, to_hints])
    train(network, beside, losses, output, steps=steps, rate=RATE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]), *map(Path, sys.argv[5:]))
