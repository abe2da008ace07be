"""Train the boundary network on model-labelled speech, on one CPU core.

python -m training.phones.train DATA ALIGNED.npz OUTPUT.npz STEPS

DATA holds speech/, noise/ and rooms/. ALIGNED.npz comes from `training.phones.align`.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.models.network import Layer
from pyannote_bicseg.phones.learned.correction import microphone
from pyannote_bicseg.phones.learned.model import (
    FRAME,
    MEL,
    PAUSE,
    SUBFRAMES,
    bumps,
    compress,
    forward,
)
from training import augment
from training.augment import RATE, Rooms, Sounds, decibels
from training.network import Network
from training.phones.transcripts import CLOSURE_OF, PHONES

WIDTH, DILATIONS = 48, (1, 2, 4, 8)
LAYERS = {
    "stem": Layer(SUBFRAMES * MEL.bands, WIDTH, 3),
    **{f"context{i}": Layer(WIDTH, WIDTH, 3, dilation) for i, dilation in enumerate(DILATIONS)},
    "output": Layer(WIDTH, PAUSE + 1, rectified=False),
    "phone": Layer(WIDTH, len(PHONES), rectified=False),  # a side task, which is not shipped
}
COPIES, BATCH, FRAMES = 4, 32, 128
CLOSURES = [PHONES.index(name) for name in set(CLOSURE_OF.values())]
STOPS = [PHONES.index(name) for name in CLOSURE_OF]
RELEASES = STOPS + [PHONES.index(name) for name in "szʃʒ"]
SILENT_CLOSURE = 0.02  # seconds given to a stop after a pause, whose closure cannot be heard
SMEAR = 0.002  # seconds by which the aligner's window brings onsets forward

Scene = tuple[Floats, Floats, Ints]  # for each frame: the input, the output and the phone


@cache
def mel(hop: int) -> MelSpectrogram:
    return replace(MEL, hop=hop)


def scene(power: Floats, starts: Floats, phones: Ints, rng: Generator) -> Scene:
    bands = np.arange(MEL.bands)
    slopes = np.linspace(-1, 1, MEL.bands) * rng.normal()
    if rng.random() < 0.2:
        slopes -= np.maximum(rng.uniform(0, 4) - bands, 0) * rng.uniform(0.5, 2)
    if rng.random() < 0.2:
        slopes -= np.maximum(bands - rng.uniform(20, 32), 0) * rng.uniform(0.5, 4)
    frames = compress(power * (microphone(rng) * np.exp(slopes, dtype=np.float32)))
    labels = phones[np.searchsorted(starts[1:], (np.arange(len(frames)) + 0.5) * FRAME)]
    released = np.isin(phones[:-1], CLOSURES) & np.isin(phones[1:], RELEASES)
    curves = [bumps(starts[1:][kind], len(frames)) for kind in (~released, released)]
    output = np.column_stack([*curves, labels == 0]).clip(max=1)
    return frames.astype(np.float16), output.astype(np.float16), labels.astype(np.int8)


def scenes(data: Path, aligned: Path, rng: Generator) -> Iterator[Scene]:
    """Each clip at other pitches and tempos, in rooms and in noise; and some noise alone."""
    rooms = Rooms(data / "rooms", rng)
    hiss = Sounds([augment.hiss_or_hum(rng) for _ in range(100)], rng)
    noise = Sounds([augment.read(path) for path in augment.audio_files(data / "noise")], rng)
    for name, segments in [*np.load(aligned).items()] * COPIES:
        starts, phones = segments[:, 0] + SMEAR, segments[:, 1].astype(int)
        starts[1:][(phones[:-1] == 0) & np.isin(phones[1:], STOPS)] -= SILENT_CLOSURE
        first = max(starts[np.argmax(phones > 0)] - rng.uniform(0.1, 0.5), 0)
        last = None if phones[-1] else int((starts[-1] + rng.uniform(0.15, 0.6)) * RATE)
        mix = augment.read(data / "speech" / name)[int(first * RATE) : last]
        speed = rng.uniform(0.86, 1.14) if rng.random() < 0.5 else 1.0
        mix = augment.at_speed(mix, speed)
        level = augment.rms(mix)
        if rng.random() < 0.3:
            mix += (rooms(mix, rng) - mix) * decibels(rng, -12, -3)
        if rng.random() < 0.6:
            mix += hiss(len(mix), rng) * level * decibels(rng, -45, -10)
        if rng.random() < 0.15:
            mix += noise(len(mix), rng) * level * decibels(rng, -40, -15)
        if rng.random() < 0.05:
            mix = augment.telephone(mix, rng)
        # Another hop changes the tempo and leaves the pitch.
        hop = int(rng.integers(52, 88)) if rng.random() < 0.4 else MEL.hop
        yield scene(mel(hop)(mix), (starts - first) * MEL.hop / hop / speed, phones, rng)
        if rng.random() < 0.06:
            mix = hiss(2 * RATE, rng) + noise(2 * RATE, rng) * decibels(rng, -90, 10)
            mix[: rng.integers(len(mix)) * (rng.random() < 0.3)] = 0
            yield scene(MEL(mix), np.zeros(1), np.zeros(1, int), rng)


def main(data: Path, aligned: Path, output: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    columns = [np.concatenate(parts) for parts in zip(*scenes(data, aligned, rng), strict=True)]
    network = Network(LAYERS)
    inner = [layer.linear.weight for layer in network.values() if layer.norm]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in inner)]
    optimisers = (
        torch.optim.Muon(inner, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    )
    for step in range(1, steps + 1):
        at = rng.integers(len(columns[0]) - FRAMES, size=(BATCH, 1)) + np.arange(FRAMES)
        frames, wanted, labels = (torch.from_numpy(column[at]) for column in columns)
        frames = frames.bfloat16() + 0.15 * torch.randn(BATCH, 1, 1, dtype=torch.bfloat16)
        with torch.autocast("cpu", torch.bfloat16):
            state = forward(frames, network, len(DILATIONS))[-1]
            curves, phones = network["output"](state), network["phone"](state[:, ::2])
        loss = functional.binary_cross_entropy_with_logits(
            curves.float(), wanted.float(), torch.tensor([5, 5, 5, 5, 1.5])
        ) + 0.15 * functional.cross_entropy(
            phones.flatten(0, 1).float(), labels[:, ::2].ravel().long()
        )
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 5e-3 * min(step / 50, 1, 1.51 - 1.5 * step / steps)
            optimiser.step()
            optimiser.zero_grad()
        if step % 1000 == 0:
            print(step, loss.item(), flush=True)
    del network["phone"]
    np.savez(output, dilations=np.array(DILATIONS), **network.shipped())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]))
