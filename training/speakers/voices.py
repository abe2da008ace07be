"""Packed speech, from which any length of any voice can be drawn.

A voice is a speaker at one of `SPEEDS`, numbered speaker × len(SPEEDS) + speed.
"""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import binary_dilation

from pyannote_bicseg.arrays import Bools, Floats, Ints
from training import augment

HOP = 320  # samples in a frame
SECOND = augment.RATE // HOP
LEVEL = 1500  # the RMS of each clip's speech, in 16-bit steps
SPEEDS = (1.0, 0.9, 1.11, 0.81, 1.22)  # each turns a speaker into another one
SPEED_SHARES = (0.34, 0.22, 0.22, 0.11, 0.11)
FADE = np.linspace(0, 1, HOP, dtype=np.float32)


def packed_frames(path: Path) -> Ints:
    return np.asarray(np.memmap(path, np.int16, "r")).reshape(-1, HOP)


class Voices:
    """The speakers of a packed folder who have at least `shortest` seconds of speech."""

    def __init__(self, packed: Path, shortest: float = 1.5) -> None:
        self.packed, self.audio = packed, packed_frames(packed / "audio.s16")
        clips = dict(np.load(packed / "clips.npz"))
        self.speech, self.starts = clips["speech"], clips["starts"]
        self.near_speech = binary_dilation(self.speech, iterations=2)
        grouped = packed / "grouped.npy"
        owners = np.load(grouped) if grouped.exists() else clips["speakers"]
        names, owners = np.unique(owners, return_inverse=True)
        seconds = np.bincount(owners, np.add.reduceat(self.speech, self.starts[:-1], dtype=int))
        used = np.flatnonzero(seconds >= shortest * SECOND)
        self.names, self.seconds = names[used], seconds[used] / SECOND
        # For each speaker, the frames of each sitting.
        self.sittings: list[list[Ints]] = []
        for own in (np.flatnonzero(owners == speaker) for speaker in used):
            kinds = clips["sittings"][own]
            self.sittings.append([self.frames(own[kinds == kind]) for kind in np.unique(kinds)])
        # Those who vary teach the most.
        varied = np.array([len(sittings) > 1 for sittings in self.sittings])
        weights = np.minimum(self.seconds, 100) ** 0.6 * (1 + varied)
        self.shares = np.cumsum(weights / weights.sum())

    def __len__(self) -> int:
        return len(self.names) * len(SPEEDS)

    def frames(self, clips: Ints) -> Ints:
        return np.concatenate([np.arange(*self.starts[i : i + 2], dtype=np.int32) for i in clips])

    def random(self, rng: Generator) -> int:
        speaker = np.searchsorted(self.shares[:-1], rng.random())
        return int(speaker * len(SPEEDS) + rng.choice(len(SPEEDS), p=SPEED_SHARES))

    def sitting(self, voice: int, rng: Generator) -> Ints:
        """The frames of one of a voice's sittings."""
        sittings = self.sittings[voice // len(SPEEDS)]
        return sittings[rng.integers(len(sittings))]

    def from_anywhere(self, sitting: Ints, rng: Generator) -> Ints:
        """All of a sitting, from some quiet moment round to it again."""
        return np.roll(sitting, -self.cut(sitting, rng.integers(len(sitting))))

    def played(self, voice: int, frames: Ints, pitch: float = 1.0) -> tuple[Floats, Bools]:
        """Some frames at a voice's speed and a factor of its pitch, and where it speaks."""
        samples = self.audio[frames].ravel() * np.float32(1 / LEVEL)
        speech, speed = self.speech[frames], SPEEDS[voice % len(SPEEDS)] * pitch
        if speed != 1:
            samples = augment.at_speed(samples, speed)
            speech = speech[(np.arange(len(samples) // HOP) * speed).astype(int)]
        if pitch != 1:
            samples = augment.with_formants_at(samples, 1 / pitch)
        samples = samples[: len(speech) * HOP]
        samples[:HOP] *= FADE
        samples[-HOP:] *= FADE[::-1]
        return samples, speech

    def cut(self, frames: Ints, near: int, first: int = 0) -> int:
        """A place in `frames`, from `first` on, at which a cut is least heard."""
        low = min(max(near - 7, first), len(frames) - 1)
        return int(low + np.abs(self.audio[frames[low : low + 14], ::4]).sum(axis=1).argmin())

    def say(
        self, voice: int, frames: Ints, length: int, pitch: float = 1.0
    ) -> tuple[Floats, Bools, Ints]:
        """About the first `length` of some frames, pauses and all; and the frames that are left."""
        stop = self.cut(frames, length, 4) + 1
        return *self.played(voice, frames[:stop], pitch), frames[stop:]

    def fluent(self, voice: int, sitting: Ints, length: int, place: float) -> Floats:
        """Up to `length` frames with the pauses cut out, from a `place` between 0 and 1."""
        frames, needed = sitting[self.near_speech[sitting]], length * SPEEDS[voice % len(SPEEDS)]
        start = int(place * max(len(frames) - needed - 1, 0))
        return self.played(voice, frames[start : start + int(needed) + 2])[0][: length * HOP]
