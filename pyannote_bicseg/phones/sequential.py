"""The paper's phone segmenter: candidates from growing wavelet frames, verified by ΔBICC and C.

The paper works one start point at a time. Here the candidate of every possible start point, and
the evidence at every possible candidate, are computed as arrays, and only the walk is a loop.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints, make_read_only
from pyannote_bicseg.features.energy import EnergySettings, loud_frames, speech_mask
from pyannote_bicseg.features.frames import FrameGrid, chunks
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.features.mfcc import cepstra
from pyannote_bicseg.features.wavelets import TICK, GrowingFrames, frame_bands
from pyannote_bicseg.models.gaussian import Gaussians, likelihood_ratio
from pyannote_bicseg.phones.pauses import Phones, tile
from pyannote_bicseg.settings import setting

# The paper's values. The 26 mel bands are our choice, and the customary number.
RATE = 16_000
MEL = MelSpectrogram(sample_rate=RATE, window=320, hop=32, bands=26)
STEP = MEL.hop / RATE  # seconds
TICKS_PER_STEP = MEL.hop // TICK
FIRST_LENGTH, LENGTHS = 5, 100  # the growing frames, in ticks
WAVELET_FRAME = 256  # samples either side that C compares
SIDE = 11  # the MFCC frames that fit in 500 samples either side of a candidate

CHUNK, CONTEXT = 4 * RATE, RATE // 2  # samples analysed at once, which bounds the memory


@dataclass(frozen=True)
class VerificationSettings(EnergySettings):
    """A candidate is kept if C passes `variation`, or `variation_alone` where ΔBICC is positive."""

    variation: float = setting(0.02, allowed=(0, 1), search=(0.0, 0.2))
    variation_alone: float = setting(0.5, allowed=(0, 1), search=(0.3, 0.6))
    penalty: float = setting(0.2, allowed=(0, 1000), search=(0.05, 0.6))
    shortest_phone: float = setting(0.025, allowed=(0, 1), search=(0.01, 0.06))
    keep_stronger: bool = setting(True)
    magnitudes: bool = setting(True)
    diagonal: bool = setting(True)
    cepstra: int = setting(12, allowed=(1, MEL.bands - 1))
    variance_floor: float = setting(10.0, allowed=(1e-6, 100))
    dynamic_range: float = setting(40.0, allowed=(10, 200))
    below_peak: float = setting(50.0, allowed=(1, 200))
    shortest_pause: float = setting(0.15, allowed=(0, 60))
    shortest_speech: float = setting(0.03, allowed=(0, 60))


PAPER = {
    "variation": 0.35,
    "variation_alone": 0.5,
    "penalty": 1.0,
    "keep_stronger": False,
    "magnitudes": False,
    "diagonal": False,
    "cepstra": 12,
    "variance_floor": 1e-3,
    "dynamic_range": 200.0,
}


@dataclass(frozen=True)
class Evidence:
    """All but `distances` have an item for the start of each `STEP`."""

    distances: Ints  # ticks from each start point to its candidate, or 0 if it has none
    gain: Floats  # 2 log L that a Gaussian for each side gains, over BICC's charge for it
    variation: Floats
    speech: Bools

    def __post_init__(self) -> None:
        make_read_only(self)


def candidate_distances(frames: GrowingFrames, starts: range) -> Ints:
    """The length of the first frame from each start whose weakest band is another one."""
    distances = np.zeros(len(starts), np.uint8)
    weakest = frames.energies(starts, FIRST_LENGTH).argmin(axis=0)
    places = weakest * len(starts) + np.arange(len(starts))
    for length in reversed(range(FIRST_LENGTH + 1, FIRST_LENGTH + LENGTHS)):
        energies = frames.energies(starts, length)
        np.copyto(distances, length, where=energies.min(axis=0) < energies.take(places))
    return distances


def bicc_charge(parameters: int, frames: int) -> float:
    """k log N · N / (N − k − 1). The divisor has a floor, since k soon passes N."""
    return float(parameters * np.log(frames) * frames / max(frames - parameters - 1, frames / 2))


def bicc_gain(power: Floats, at: Ints, settings: VerificationSettings) -> Floats:
    """The weight of the penalty at which ΔBICC = BICC(left) + BICC(right) − BICC(both) is 0."""
    log_mel = np.log(power / (power.mean() + 1e-30) + 10 ** (-settings.dynamic_range / 10))
    loudness = log_mel.sum(axis=1, keepdims=True) / np.sqrt(MEL.bands)
    features = np.hstack([loudness, cepstra(log_mel, settings.cepstra - 1)])
    sums = Gaussians.running(features, diagonal=settings.diagonal)
    left, right = sums[at] - sums[at - SIDE], sums[at + SIDE] - sums[at]
    charge = 2 * bicc_charge(left.parameters, SIDE) - bicc_charge(left.parameters, 2 * SIDE)
    return 2 * likelihood_ratio(left, right, floor=settings.variance_floor) / charge


def spectral_variation(samples: Floats, at: Ints, settings: VerificationSettings) -> Floats:
    """C = (1 − cos) / 2 between the wavelet frames that end and start at each step."""
    vectors = np.hstack(frame_bands(samples, WAVELET_FRAME, MEL.hop))
    if settings.magnitudes:
        np.abs(vectors, out=vectors)
    vectors /= np.sqrt(np.vecdot(vectors, vectors))[:, None] + 1e-30
    lag = WAVELET_FRAME // MEL.hop
    jumps = vectors[lag:] - vectors[:-lag]
    return np.asarray(np.vecdot(jumps, jumps)[at - lag] / 4)


def gather_evidence(blocks: Iterable[Floats], settings: VerificationSettings) -> Evidence:
    """Analyse a stream of 16 kHz sample blocks."""
    distances: list[Ints] = [np.empty(0, np.uint8)]
    curves = [np.empty((3, 0), np.float16)]
    edge = (FIRST_LENGTH + LENGTHS + TICKS_PER_STEP) * TICK // MEL.hop * MEL.hop + MEL.hop
    for samples, start, stop in chunks(blocks, CHUNK, CONTEXT):
        samples = np.pad(samples, edge, mode="reflect")
        at = np.arange(start + edge, stop + edge, MEL.hop) // MEL.hop
        starts = range(at[0] * TICKS_PER_STEP, (at[-1] + 1) * TICKS_PER_STEP)
        distances.append(candidate_distances(GrowingFrames(samples), starts))
        power = MEL(samples)
        gain, variation = bicc_gain(power, at, settings), spectral_variation(samples, at, settings)
        decibels = 10 * np.log10(power[at].mean(axis=1) + 1e-30)
        curves.append(np.array([gain, variation, decibels], np.float16))
    gain, variation, decibels = np.concatenate(curves, axis=1)
    speech = speech_mask(loud_frames(decibels, STEP, settings), STEP, settings)
    return Evidence(np.concatenate(distances), gain, variation, speech)


def verified(evidence: Evidence, settings: VerificationSettings) -> Bools:
    two_phones = evidence.gain > settings.penalty
    alone = evidence.variation > settings.variation_alone
    return np.asarray(np.where(two_phones, evidence.variation > settings.variation, alone))


def walk(distances: Ints, accepted: Bools) -> list[int]:
    """Start from each accepted candidate, and a tick later after a rejected one. Returns ticks."""
    found, start = [], 0
    for first in range(0, len(distances), CHUNK):
        starts = first + np.flatnonzero(distances[first : first + CHUNK])
        ends = starts + distances[starts]
        good = (ends < len(distances)) & accepted.take(ends // TICKS_PER_STEP, mode="clip")
        starts, ends = starts[good], ends[good]
        while (index := starts.searchsorted(start)) < len(starts):
            found.append(start := int(ends[index]))
    return found


def find_boundaries(evidence: Evidence, settings: VerificationSettings) -> Floats:
    """The boundaries in seconds, pruned so that no two are closer than `shortest_phone`."""
    ticks = np.array(walk(evidence.distances, verified(evidence, settings)), np.int64)
    strengths = evidence.gain[ticks // TICKS_PER_STEP].tolist()
    kept: list[tuple[float, float]] = []
    for time, strength in zip((ticks * TICK / RATE).tolist(), strengths, strict=True):
        if not kept or time - kept[-1][0] >= settings.shortest_phone:
            kept.append((time, strength))
        elif settings.keep_stronger and strength > kept[-1][1]:
            kept[-1] = time, strength
    return np.array([time for time, _ in kept])


def segment(evidence: Evidence, duration: float, settings: VerificationSettings) -> Phones:
    return tile(find_boundaries(evidence, settings), evidence.speech, FrameGrid(STEP, duration))


def confidences(evidence: Evidence, times: Floats) -> Floats:
    """ΔBICC's gain at each time, squeezed to between 0 and 1. It only ranks boundaries."""
    gain = evidence.gain.take(np.rint(times / STEP).astype(int), mode="clip").astype(float)
    return np.asarray(1 - 1 / (1 + gain.clip(0)))
