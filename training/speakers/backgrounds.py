"""What a microphone hears beside the speakers, and the line that carries it."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from pyannote_bicseg.arrays import Floats
from training import augment
from training.augment import Rooms, Sounds, audio_files, decibels, read
from training.speakers.voices import SECOND, Voices, packed_frames


def synthesizer(rng: Generator) -> Floats:
    """Eight seconds of electronic sound, from a steady buzz to beeps and quick tunes."""
    time = np.arange(8 * augment.RATE) / augment.RATE
    sound = np.zeros(len(time), np.float32)
    for _ in range(rng.integers(1, 4)):
        note, elapsed = np.divmod(
            time, rng.choice([9, np.exp(rng.uniform(-2.3, 0.5))], p=[0.3, 0.7])
        )
        steps = rng.integers(0, rng.integers(1, 15), int(note[-1]) + 1)[note.astype(int)]
        pitch = np.exp(rng.uniform(3.7, 6.8)) * 2 ** (steps / 12)
        phase = (2 * np.pi * np.cumsum(pitch) / augment.RATE % (2 * np.pi)).astype(np.float32)
        harmonics = range(
            1, min(rng.integers(2, 30), int(7900 / pitch.max()) + 1), rng.integers(1, 3)
        )
        slope = rng.uniform(0.3, 2)
        wave = sum(np.sin(harmonic * phase) / harmonic**slope for harmonic in harmonics)
        decay = np.exp(-elapsed / elapsed.max() * rng.choice([0, rng.uniform(0, 5)]))
        sound += (
            wave * decay * (elapsed < elapsed.max() * rng.uniform(0.5, 2)) * decibels(rng, -15, 0)
        )
    return sound


class Backgrounds:
    """DATA holds noise/, music/ and rooms/. Speech is taken to have an RMS of 1."""

    def __init__(self, data: Path, voices: Voices, rng: Generator) -> None:
        self.rooms = Rooms(data / "rooms", rng)
        pauses = packed_frames(voices.packed / "pauses.s16")[: 3600 * SECOND]
        self.sounds = [
            Sounds([read(path) for path in audio_files(data / "noise")], rng),
            Sounds([read(path) for path in audio_files(data / "music")], rng),
            Sounds([self._babble(voices, rng) for _ in range(40)], rng),
            Sounds([pauses.ravel().astype(np.float32)], rng),
            Sounds([synthesizer(rng) for _ in range(200)], rng),
        ]
        self.hiss = Sounds([augment.hiss_or_hum(rng) for _ in range(150)], rng)

    def _babble(self, voices: Voices, rng: Generator) -> Floats:
        crowd = (voices.random(rng) for _ in range(12))
        talks = (
            voices.say(v, voices.from_anywhere(voices.sitting(v, rng), rng), 8 * SECOND)[0]
            for v in crowd
        )
        return self.rooms(sum(np.resize(talk, 8 * augment.RATE) for talk in talks), rng)

    def under_speech(self, length: int, rng: Generator) -> Floats:
        noise = np.zeros(length, np.float32)
        if rng.random() < 0.85:
            noise += self.hiss(length, rng) * decibels(rng, -55, -6)
        if rng.random() < 0.45:
            kind = rng.choice(len(self.sounds), p=[0.4, 0.23, 0.12, 0.18, 0.07])
            gain = decibels(rng, -32, (-5, -6, -12, -14, -8)[kind])
            noise += self.sounds[kind](length, rng) * gain
        return noise

    def alone(self, length: int, rng: Generator) -> Floats:
        """The sound of a scene in which nobody speaks."""
        noise = self.hiss(length, rng) * decibels(rng, -55, -4) * (rng.random() < 0.65)
        kind = rng.choice(len(self.sounds), p=[0.26, 0.42, 0.02, 0.09, 0.21])
        return noise + self.sounds[kind](length, rng) * decibels(rng, -10, 15) * (
            rng.random() < 0.85
        )

    def passing(self, length: int, rng: Generator) -> Floats:
        """A sound that starts or stops on the way, such as a fan or a tune."""
        source = (self.hiss, *self.sounds[:2])[rng.choice(3, p=[0.55, 0.25, 0.2])]
        sound, edge = source(length, rng) * decibels(rng, -24, -6), rng.integers(length)
        sound[slice(edge) if rng.random() < 0.5 else slice(edge, None)] = 0
        return sound


def transmitted(mix: Floats, rng: Generator) -> Floats:
    """Sometimes clipped, and sometimes down a telephone line."""
    if rng.random() < 0.05:
        mix = np.clip(mix, -2.5, 2.5)
    return augment.telephone(mix, rng) if rng.random() < 0.25 else mix
