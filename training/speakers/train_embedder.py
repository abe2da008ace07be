"""Train the embedder on clips of one voice, from the teacher's vectors and the speaker labels.

python -m training.speakers.train_embedder DATA PACKED/speech OUTPUT.npz STEPS [START.npz]

START.npz holds the weights to start from: an earlier embedder's, or a frame network's.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.frontend import MEL
from pyannote_bicseg.speakers.learned.network import EMBEDDER_LAYERS, embedder_frames, pooled
from training.augment import at_speed, decibels, with_formants_at
from training.network import Network, train
from training.speakers.backgrounds import Backgrounds, transmitted
from training.speakers.hints import Hints, hint_error, hint_share, in_frames
from training.speakers.microphones import recorded, replayed
from training.speakers.teacher import Teacher
from training.speakers.voice_loss import VoiceLoss
from training.speakers.voices import HOP, SECOND, Voices

BATCH_FRAMES = 140 * SECOND
LENGTHS = 56, 80, 104, 136, 176  # mel frames in a batch's clips
RATE = 7e-4
RAISED_SHARE = 0.3  # of clips in another register, which is how one person most often becomes two
TEACHER_WEIGHT = 25.0
HINT_WEIGHT = 150.0
Clip = tuple[Floats, Floats | None, int]  # mel power, the hints, and the voice


def clip(
    voices: Voices, backgrounds: Backgrounds, hints: Hints | None, length: int, rng: Generator
) -> Clip:
    """What a cluster would hold: pieces of one voice, now and then with someone else's."""
    voice, pitch = voices.random(rng), 1.0
    if rng.random() < RAISED_SHARE:
        pitch = np.exp(np.clip(rng.normal(0.06, 0.15), -0.22, 0.4))
    needed = int(length * pitch) + 1

    def piece(voice: int, length: int) -> Floats:
        return voices.fluent(voice, voices.sitting(voice, rng), length, rng.random())

    samples = piece(voice, needed if rng.random() < 0.6 else needed // 2)
    while len(samples) < needed * HOP:
        samples = np.r_[samples, piece(voice, max(needed - len(samples) // HOP, 10))]
    samples = samples[: needed * HOP]
    # The teacher hears the usual pitch, and the student must say the same of another.
    hinted = hints and in_frames(hints(samples)[(np.arange(length) * pitch).astype(int)])
    if pitch != 1:
        samples = with_formants_at(at_speed(samples, pitch), 1 / pitch)
    samples = np.resize(samples, length * HOP)
    if rng.random() < 0.12:
        other = piece(voices.random(rng), length // 4) * decibels(rng, -12, 0)
        samples[rng.integers(len(samples) - len(other)) :][: len(other)] += other
    if rng.random() < 0.5:
        level = np.linalg.norm(samples)
        samples = backgrounds.rooms(samples, rng)
        samples *= level / np.linalg.norm(samples)
    return (
        MEL(transmitted(samples + backgrounds.under_speech(len(samples), rng), rng)),
        hinted,
        voice,
    )


def main(data: Path, packed: Path, output: Path, steps: int, start: Path | None = None) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    voices, targets = Voices(packed), torch.from_numpy(np.load(packed / "targets.npy"))
    backgrounds = Backgrounds(data, voices, np.random.default_rng(0))
    hints = Hints(Teacher(data), voices, targets.numpy())
    network, mean = Network(EMBEDDER_LAYERS), partial(torch.mean, dim=1, keepdim=True)
    voice_loss = VoiceLoss(targets, targets)
    to_hints = nn.Linear(EMBEDDER_LAYERS["wide"].outputs, targets.shape[1])
    memories: dict[int, list[Clip]] = {length: [] for length in LENGTHS}

    def batch(step: int) -> tuple[Tensor, ...]:
        rng = np.random.default_rng([steps, step])
        length = rng.choice(LENGTHS)
        fresh = partial(clip, voices, backgrounds, hints, length, rng)
        clips = replayed(memories[length], fresh, BATCH_FRAMES // length, rng)
        powers, *rest = zip(*clips, strict=True)
        columns = [recorded(power, rng) for power in powers], *rest
        return tuple(torch.from_numpy(np.array(column)) for column in columns)

    def losses(step: int) -> dict[str, Tensor]:
        clips, hinted, chosen = batch(step)
        frames = embedder_frames(clips - mean(clips), network)
        vectors = functional.normalize(pooled(frames.float(), network, mean)[:, 0])
        fullness = torch.full([len(clips)], min(frames.shape[1] / 30, 1.0))
        hint_weight = HINT_WEIGHT * hint_share(step, steps)
        return {
            "hints": hint_weight * hint_error(to_hints, frames, hinted),
            "teacher": TEACHER_WEIGHT * (1 - (vectors * targets[chosen]).sum(1).mean()),
            "voice": voice_loss(vectors, chosen, fullness),
        }

    if start and not output.with_suffix(".pt").exists():
        clips, layer = batch(0)[0], network.starting_from(start)
        centred = "means" in np.load(start)  # a frame network hears the mean too
        pooled(embedder_frames(clips - mean(clips) * centred, layer), layer, mean)
    train(network, nn.ModuleList([voice_loss, to_hints]), losses, output, steps=steps, rate=RATE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]), *map(Path, sys.argv[5:]))
