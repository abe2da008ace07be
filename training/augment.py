"""Rooms, noise, music and codecs for training audio, all at 16 kHz."""

import io
from pathlib import Path

import numpy as np
import scipy.fft
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from pyannote_bicseg.arrays import Floats

RATE = 16_000
SUFFIXES = {".wav", ".flac", ".ogg", ".mp3"}


def audio_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES)


def read(path: Path) -> Floats:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(np.ascontiguousarray(samples[:, 0]), rate, RATE)


def rms(samples: Floats) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-9


def decibels(rng: Generator, low: float, high: float) -> float:
    """A random amplitude factor."""
    return 10 ** (rng.uniform(low, high) / 20)


def at_speed(samples: Floats, speed: float) -> Floats:
    return soxr.resample(samples, RATE * speed, RATE, quality="MQ")


def with_formants_at(samples: Floats, factor: float) -> Floats:
    """Move the spectral envelope and leave the harmonics. After `at_speed`, that changes pitch."""
    window = np.sin(np.pi * (np.arange(512, dtype=np.float32) + 0.5) / 512)
    padded = np.pad(samples, (256, 256 + -len(samples) % 256))
    spectra = scipy.fft.rfft(sliding_window_view(padded, 512)[::256] * window)
    frequency, quefrency = np.linspace(0, np.pi, 257), np.arange(1, 28)[:, None]
    own, wanted = (np.cos(quefrency * np.minimum(frequency / f, np.pi)) for f in (1, factor))
    size = np.abs(spectra)
    cepstra = np.log(size + 0.02 * size.mean() + 1e-9) @ (own.T / 128).astype(np.float32)
    gains = np.exp((cepstra @ (wanted - own).astype(np.float32)).clip(-2, 2))
    frames = scipy.fft.irfft(spectra * gains) * window
    return (frames[:-1, 256:] + frames[1:, :256]).ravel()[: len(samples)]


class Rooms:
    """Measured room responses from a folder, and as many made of decaying noise."""

    def __init__(self, folder: Path, rng: Generator) -> None:
        measured = [read(path) for path in audio_files(folder)]
        tails = [r[np.argmax(np.abs(r)) + 20 :][: RATE * 6 // 10] for r in measured]
        tails += [self._decaying_noise(rng) for _ in range(2 * len(measured))]
        self.tails = [tail / np.linalg.norm(tail) for tail in tails]

    @staticmethod
    def _decaying_noise(rng: Generator) -> Floats:
        time = np.arange(RATE * 6 // 10) / RATE
        sparse = rng.random(len(time)) < 0.02 + time * rng.uniform(5, 40)
        decay = 10 ** (-3 * time / rng.uniform(0.12, 0.8))
        return (rng.normal(size=len(time)) * sparse * decay).astype(np.float32)

    def tail(self, rng: Generator) -> Floats:
        """A reverberation of unit energy."""
        return self.tails[rng.integers(len(self.tails))]

    def __call__(self, samples: Floats, rng: Generator) -> Floats:
        """Reverberate, from a close microphone to a far one, with no delay."""
        return reverberated(samples, self.tail(rng) * decibels(rng, -18, 6))[: len(samples)]


def reverberated(samples: Floats, tail: Floats, colour: Floats | None = None) -> Floats:
    """The samples with their echoes after them. `colour` is log gains, evenly spaced in mels."""
    response = np.concatenate([np.eye(1, 20, dtype=np.float32)[0], tail])
    size = scipy.fft.next_fast_len(len(samples) + len(response), real=True)
    spectrum = scipy.fft.rfft(samples, size) * scipy.fft.rfft(response, size)
    if colour is not None:
        mels = np.log1p(scipy.fft.rfftfreq(size, 700 / RATE))
        spectrum *= np.interp(mels, np.linspace(0, mels[-1], len(colour)), np.exp(colour))
    return scipy.fft.irfft(spectrum, size)


class Sounds:
    """Random stretches of unit power from a list of recordings, each also slowed and sped up."""

    def __init__(self, recordings: list[Floats], rng: Generator) -> None:
        self.recordings = recordings + [at_speed(r, rng.uniform(0.6, 1.5)) for r in recordings]
        weights = np.sqrt([len(r) for r in self.recordings])
        self.shares = np.cumsum(weights / weights.sum())

    def __call__(self, length: int, rng: Generator) -> Floats:
        source = self.recordings[np.searchsorted(self.shares[:-1], rng.random())]
        start = rng.integers(max(len(source) - length, len(source) // 2))
        stretch = source[start : start + length]
        if len(stretch) < length:
            stretch = np.resize(np.roll(source, -start), length)
        return stretch / rms(stretch)


def hiss_or_hum(rng: Generator, seconds: int = 8) -> Floats:
    """Noise of a random colour, half the time under mains hum or a steady tone."""
    frequency = scipy.fft.rfftfreq(seconds * RATE, 1 / RATE)
    amplitude = np.maximum(frequency, 30) ** rng.uniform(-1.2, 0.3)
    if rng.random() < 0.5:
        pitch = rng.choice([50, 60, 100, 120, rng.integers(80, 2000)]) * seconds
        harmonics = amplitude[pitch::pitch][: rng.integers(1, 40)]
        harmonics *= decibels(rng, 30, 90) * rng.random(len(harmonics)) ** 2
    phase = rng.normal(size=len(amplitude)) + 1j * rng.normal(size=len(amplitude))
    noise = scipy.fft.irfft(amplitude * phase).astype(np.float32)
    return noise / rms(noise)


def telephone(samples: Floats, rng: Generator) -> Floats:
    """A round trip through 8 kHz, and mostly through a telephone codec too."""
    narrow = soxr.resample(samples, RATE, RATE // 2, quality="MQ")
    codec = rng.choice(["PCM_16", "ULAW", "GSM610", "IMA_ADPCM"], p=[0.4, 0.3, 0.2, 0.1])
    coded = io.BytesIO()
    narrow *= decibels(rng, -20, -1) / (np.abs(narrow).max() + 1e-9)
    soundfile.write(coded, narrow, RATE // 2, codec, format="WAV")
    coded.seek(0)
    narrow, _ = soundfile.read(coded, len(narrow), dtype="float32")
    return soxr.resample(narrow, RATE // 2, RATE, quality="MQ")[: len(samples)]
