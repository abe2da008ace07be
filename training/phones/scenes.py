"""Turn aligned clips into what the network trains on: input frames, with the phones in them.

python -m training.phones.scenes DATA ALIGNED.npz SCENES.npz

DATA holds speech/, noise/ and rooms/. ALIGNED.npz comes from `training.phones.align`.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.phones.learned.correction import microphone
from pyannote_bicseg.phones.learned.model import FRAME, MEL, STEP, SUBFRAMES, compress
from training import augment
from training.augment import RATE, Rooms, Sounds, decibels

LEVEL_WINDOW = 90, 60  # see `level_window`; a sentence of 2 s has a level of its own
COPIES, ENGLISH_COPIES = 5, 2  # of each clip, since most clips are English
JOINED = 3  # clips in a row, at levels that may differ
SMEAR = 0.002  # seconds by which the aligner's window brings onsets forward


class Scene(NamedTuple):
    frames: Floats
    starts: Floats  # seconds
    phones: Ints


@cache
def mel(hop: int) -> MelSpectrogram:
    return replace(MEL, hop=hop)


def coloured(power: Floats, rng: Generator) -> Floats:
    """Whole frames of mel power, through a random microphone, at a random level."""
    bands = np.arange(MEL.bands)
    slopes = np.linspace(-1, 1, MEL.bands) * rng.normal()
    if rng.random() < 0.2:
        slopes -= np.maximum(rng.uniform(0, 4) - bands, 0) * rng.uniform(0.5, 2)
    if rng.random() < 0.2:
        slopes -= np.maximum(bands - rng.uniform(20, 32), 0) * rng.uniform(0.5, 4)
    power = power[: len(power) // SUBFRAMES * SUBFRAMES]
    power = power * (microphone(rng) * np.exp(slopes, dtype=np.float32))
    gain = decibels(rng, -50, 0) if rng.random() < 0.3 else decibels(rng, -5, 0)
    return power * np.float32(gain**2 / (power.mean() + 1e-20))


def clips(data: Path, aligned: Path, rng: Generator) -> Iterator[Scene]:
    """Each clip at other pitches and tempos, in rooms and in noise; and some noise alone."""
    rooms = Rooms(data / "rooms", rng)
    hiss = Sounds([augment.hiss_or_hum(rng) for _ in range(100)], rng)
    noise = Sounds([augment.read(path) for path in augment.audio_files(data / "noise")], rng)

    def varied(samples: Floats, starts: Floats, phones: Ints) -> Scene:
        margins = rng.uniform(0.12, 1.5 if rng.random() < 0.25 else 0.55, 2)
        first = max(starts[np.argmax(phones > 0)] - margins[0], 0)
        last = None if phones[-1] else int((starts[-1] + margins[1]) * RATE)
        speed = rng.uniform(0.86, 1.14) if rng.random() < 0.5 else 1.0
        mix = augment.at_speed(samples[int(first * RATE) : last], speed)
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
        hop = int(rng.integers(48, 88)) if rng.random() < 0.4 else MEL.hop
        starts = np.maximum(starts - first, 0) * MEL.hop / hop / speed
        return Scene(coloured(mel(hop)(mix), rng), starts, phones)

    for name, segments in np.load(aligned).items():
        samples = augment.read(data / "speech" / name)
        is_english = "common_voice" not in name or "_en_" in name
        for _ in range(ENGLISH_COPIES if is_english else COPIES):
            yield varied(samples, segments[:, 0] + SMEAR, segments[:, 1].astype(int))
            if rng.random() < 0.05:
                mix = hiss(2 * RATE, rng) + noise(2 * RATE, rng) * decibels(rng, -90, 10)
                mix[: rng.integers(len(mix)) * (rng.random() < 0.3)] = 0
                yield Scene(coloured(MEL(mix), rng), np.zeros(1), np.zeros(1, int))


def joined(scenes: list[Scene], step: float) -> Scene:
    """Scenes end to end. Each of their rows lasts `step` seconds."""
    frames, starts, phones = zip(*scenes, strict=True)
    offsets = np.cumsum([0, *map(len, frames)]) * step
    # A last phone may start in the part of a frame that was cut off.
    starts = [np.minimum(own + offsets[i], offsets[i + 1]) for i, own in enumerate(starts)]
    return Scene(*map(np.concatenate, (frames, starts, phones)))


def main(data: Path, aligned: Path, output: Path) -> None:
    rng = np.random.default_rng(0)
    waiting, scenes = list(clips(data, aligned, rng)), []
    rng.shuffle(waiting)
    while waiting:
        scene = joined([waiting.pop() for _ in range(min(JOINED, len(waiting)))], STEP)
        frames = compress(scene.frames, LEVEL_WINDOW).astype(np.float16)
        scenes.append(scene._replace(frames=frames))
    everything = joined(scenes, FRAME)
    print(f"{len(everything.frames) * FRAME / 3600:.1f} hours")
    np.savez(output, **everything._asdict())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
