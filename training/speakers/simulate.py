"""Conversations made from single-speaker clips, with rooms, noise, music and codecs."""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from pyannote_bicseg.models.voices import MEL

from pyannote_bicseg.arrays import Bools, Floats
from training import augment
from training.augment import Rooms, Sounds, audio_files, decibels, read

HOP = MEL.hop
SECOND = augment.RATE // HOP
SPEEDS = (1.0, 0.9, 1.11, 0.81, 1.22)  # each turns a speaker into another one
SPEED_SHARES = (0.34, 0.22, 0.22, 0.11, 0.11)


class Turn(NamedTuple):
    voice: int  # speaker * len(SPEEDS) + speed
    start: int
    speech: Bools  # for each mel frame from the start on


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


class Simulator:
    """DATA holds noise/, music/ and rooms/. One speaker in 14 is held out of training."""

    def __init__(self, packed: Path, data: Path, rng: Generator, *, held_out: bool = False) -> None:
        self.rng = rng
        self.audio = np.asarray(np.load(packed / "audio.npy", mmap_mode="r"))
        clips = np.load(packed / "clips.npz")
        self.speech = clips["speech"]
        names, first, count = np.unique(clips["owners"], return_index=True, return_counts=True)
        extents = clips["starts"][np.stack([first, first + count], axis=1)]
        seconds = np.diff(extents)[:, 0] / SECOND
        held = np.array([zlib.crc32(name.encode()) % 14 == 0 for name in names])
        used = (held == held_out) & (seconds > 3)
        self.names, self.extents, self.seconds = names[used], extents[used], seconds[used]
        weights = np.minimum(self.seconds, 150) ** 0.7
        self.shares = np.cumsum(weights / weights.sum())

        self.rooms = Rooms(data / "rooms", rng)
        pauses = np.load(packed / "pauses.npy")[: 3600 * SECOND].ravel().astype(np.float32)
        self.backgrounds = [
            Sounds([read(path) for path in audio_files(data / "noise")], rng),
            Sounds([read(path) for path in audio_files(data / "music")], rng),
            Sounds([self.babble() for _ in range(40)], rng),
            Sounds([pauses], rng),
            Sounds([synthesizer(rng) for _ in range(500)], rng),
        ]
        self.hiss = Sounds([augment.hiss_or_hum(rng) for _ in range(150)], rng)

    def random_voice(self) -> int:
        speaker = np.searchsorted(self.shares[:-1], self.rng.random())
        return int(speaker * len(SPEEDS) + self.rng.choice(len(SPEEDS), p=SPEED_SHARES))

    def babble(self) -> Floats:
        voices = [self.say(self.random_voice(), 8 * SECOND)[0] for _ in range(12)]
        return self.rooms(sum(np.resize(v, 8 * augment.RATE) for v in voices), self.rng)

    def quietest(self, frame: int, first: int, last: int) -> int:
        """A frame near `frame` at which a cut is least heard."""
        low = np.clip(frame - 7, first, last - 1)
        stretch = self.audio[low : min(frame + 7, last), ::4]
        return int(low + np.argmin(np.abs(stretch).sum(axis=1)))

    def say(self, voice: int, frames: int) -> tuple[Floats, Bools]:
        """About `frames` of one voice, and where in them it speaks."""
        first, last = self.extents[voice // len(SPEEDS)]
        start = self.quietest(self.rng.integers(first, max(last - frames, first + 1)), first, last)
        stop = self.quietest(min(start + frames, last), start + 4, last) + 1
        samples = self.audio[start:stop].ravel() * np.float32(1 / 1500)
        speech, speed = self.speech[start:stop], SPEEDS[voice % len(SPEEDS)]
        if speed != 1:
            samples = augment.at_speed(samples, speed)
            speech = speech[(np.arange(len(samples) // HOP) * speed).astype(int)]
        samples, fade = samples[: len(speech) * HOP], np.linspace(0, 1, HOP, dtype=np.float32)
        samples[:HOP] *= fade
        samples[-HOP:] *= fade[::-1]
        return samples, speech

    def talk(self, voices: list[int], frames: int, pace: float) -> tuple[Floats, list[Turn]]:
        """Dry turns of about `pace` seconds, with pauses and overlaps between them."""
        rng, turns = self.rng, []
        mix = np.zeros(frames * HOP, np.float32)
        gains = {voice: decibels(rng, -7, 7) for voice in voices}
        busy_until = dict.fromkeys(voices, 0)
        time = int(rng.exponential(SECOND) * (rng.random() < 0.3))
        voice = None
        while voices and time < frames - 10:
            voice = rng.choice([other for other in voices if other != voice] or voices)
            start = min(max(time, busy_until[voice]), frames - 1)
            length = int(np.clip(rng.lognormal(np.log(pace), 0.75) * SECOND, 18, frames))
            samples, speech = self.say(voice, min(length, max(frames - start, 18)))
            speech = speech[: frames - start]
            gain = gains[voice] * decibels(rng, -3, 3)
            busy_until[voice] = start + len(speech)
            mix[start * HOP : busy_until[voice] * HOP] += gain * samples[: len(speech) * HOP]
            turns.append(Turn(int(voice), start, speech))
            gap = rng.choice([-0.9, 0.12, 0.9], p=[0.3, 0.5, 0.2]) * rng.exponential(SECOND)
            time = max(start, int(max(busy_until.values()) + gap))
        return mix, turns

    def record(self, mix: Floats) -> Floats:
        """Put dry speech in a room with noise, and sometimes down a telephone line."""
        rng, silent = self.rng, not mix.any()
        if rng.random() < 0.55:
            mix = self.rooms(mix, rng)
        level = 1.0 if silent else max(augment.rms(mix), 0.5)
        if rng.random() < (0.65 if silent else 0.85):
            mix = mix + self.hiss(len(mix), rng) * (level * decibels(rng, -55, -4))
        if rng.random() < (0.85 if silent else 0.5):
            shares = [0.22, 0.42, 0.02, 0.09, 0.25] if silent else [0.36, 0.25, 0.12, 0.18, 0.09]
            kind = rng.choice(len(shares), p=shares)
            gain = level * decibels(rng, -30, (-3, -4, -10, -12, -6)[kind]) * (10 if silent else 1)
            mix = mix + self.backgrounds[kind](len(mix), rng) * gain
        if rng.random() < 0.05:
            mix = np.clip(mix, -2.5 * level, 2.5 * level)
        return augment.telephone(mix, rng) if rng.random() < 0.2 else mix
