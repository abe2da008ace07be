"""Place the phones of transcribed intervals, from what the network heard in them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.phones.chain import Arrivals, Chains, arrivals
from pyannote_bicseg.phones.learned.acoustics import Acoustics
from pyannote_bicseg.phones.learned.model import FRAME
from pyannote_bicseg.phones.sounds import CLASS_OF, LETTERS, SOUNDS
from pyannote_bicseg.phones.transcription import UNKNOWN, Phone
from pyannote_bicseg.phones.units import END, Unit, units_of

COLUMNS = {sound: column for column, sound in enumerate([*SOUNDS, UNKNOWN])}
FRAMES_PER_STATE, MOST_STATES = 2.5, 5  # so a phone may take 40% of its usual length
TOLERANCE = 0.015  # seconds; the deviation of the bell under which a confidence is summed
BATCH = 1_500_000  # units times frames that are aligned at once, which bounds the memory


@dataclass(frozen=True)
class Calibration:
    """The aligner's constants, which `training.phones.calibrate` fits."""

    seconds: dict[str, float]  # the usual length of each broad class
    acoustic_scale: float  # the power of a frame's likelihood, since neighbours are much alike
    class_share: float  # the part of a sound's likelihood that is its broad class's
    boundary_scale: float  # the power of a boundary's likelihood
    boundary_floor: float  # the likelihood ratio of a boundary that the network does not hear
    confusion: float  # how much a release counts as another boundary, and the reverse
    skip_odds: float  # of a closure or a release that may be left out
    pause_odds: float  # of no pause between two words


@cache
def shipped_calibration() -> Calibration:
    return Calibration(**json.loads((files(__package__) / "calibration.json").read_text()))


class Aligned(NamedTuple):
    """Each phone, and None for each place of a pause, with its start and that one's confidence."""

    phones: list[Phone | None]
    starts: Floats
    confidences: Floats


class _Interval(NamedTuple):
    place: int
    first: int  # frame
    frames: int
    phones: list[Phone | None]
    heads: list[int]  # the first unit of each phone, and the end
    units: list[Unit]


def align(
    acoustics: Acoustics,
    spans: Floats,
    texts: Sequence[Sequence[Sequence[Phone]]],
    calibration: Calibration,
) -> list[Aligned | None]:
    """Align each span with its words' phones. None stands for a span that is too short."""
    edges = np.rint(spans / FRAME).astype(int).clip(0, len(acoustics.speech)).tolist()
    intervals = []
    for place, ((first, stop), words) in enumerate(zip(edges, texts, strict=True)):
        phones, parts = zip(*units_of(words), strict=True)
        units = [unit for own in parts for unit in own]
        if sum(not unit.is_optional for unit in units) <= stop - first:
            heads = [0, *accumulate(map(len, parts))]
            intervals.append(_Interval(place, first, stop - first, [*phones], heads, [*units, END]))
    results: list[Aligned | None] = [None] * len(texts)
    for batch in _batches(intervals):
        for interval, aligned in zip(batch, _aligned(batch, acoustics, calibration), strict=True):
            results[interval.place] = aligned
    return results


def _batches(intervals: list[_Interval]) -> Iterator[list[_Interval]]:
    batch: list[_Interval] = []
    units = 0
    for interval in sorted(intervals, key=lambda one: -one.frames):
        units += len(interval.units)
        if batch and units * batch[0].frames > BATCH:
            yield batch
            batch, units = [], len(interval.units)
        batch.append(interval)
    if batch:
        yield batch


def _aligned(
    batch: list[_Interval], acoustics: Acoustics, calibration: Calibration
) -> Iterator[Aligned | None]:
    rows = np.concatenate([np.arange(one.first, one.first + one.frames) for one in batch])
    chains = _chains(batch, acoustics.speech[rows], calibration)
    found = arrivals(
        chains,
        _sound_likelihoods(acoustics.sounds[rows], calibration),
        _boundary_likelihoods(acoustics.boundaries[rows], calibration),
    )
    medians, confidences = _medians(found, len(chains.sounds))
    for one, first in zip(batch, chains.firsts.tolist(), strict=True):
        at = first + np.array(one.heads[:-1])
        # The medians are a frame apart already, unless what was too faint to count tips one over.
        least = np.cumsum([0, *map(bool, one.phones)])
        slack = np.maximum.accumulate(medians[at] - least[:-1]).clip(max=one.frames - least[-1])
        starts = ((one.first + slack + least[:-1]) * FRAME).round(4)
        yield Aligned(one.phones, starts, confidences[at]) if confidences[first] else None


def _chains(batch: list[_Interval], speech: Floats, calibration: Calibration) -> Chains:
    """The batch as arrays. Each interval's phones are slowed or hurried to fill its speech."""
    codes: dict[Unit, int] = {}
    index = [codes.setdefault(unit, len(codes)) for one in batch for unit in one.units]
    table = np.array([_described(unit, calibration) for unit in codes])
    sounds, entries, lengths, skipping = table[index].T
    sizes, frames = np.array([(len(one.units), one.frames) for one in batch]).T
    firsts, starts = np.cumsum(sizes) - sizes, np.cumsum(frames) - frames

    is_spoken = sounds != COLUMNS["pause"]
    usual = np.add.reduceat(lengths * is_spoken, firsts) + 1
    spoken = np.maximum(np.add.reduceat(speech, starts), usual / 2)
    tempo = np.minimum(spoken, frames) / usual
    lengths = np.where(is_spoken, lengths * tempo.repeat(sizes), lengths)
    states = np.rint(lengths / FRAMES_PER_STATE - 0.25).clip(1, MOST_STATES).astype(int)
    states[firsts + sizes - 1] = 1
    is_tight = np.add.reduceat(states * (skipping == 0), firsts) > frames
    states[is_tight.repeat(sizes) | ~is_spoken & (skipping == 0)] = 1
    leaving = np.minimum(states / lengths, 0.9)
    return Chains(
        firsts, starts, frames, sounds.astype(int), entries.astype(int), states, leaving, skipping
    )


def _described(unit: Unit, calibration: Calibration) -> tuple[int, int, float, float]:
    length = calibration.seconds[CLASS_OF.get(unit.sound, "vowel")] * unit.stretch / FRAME
    odds = calibration.pause_odds if unit.sound == "pause" else calibration.skip_odds
    return COLUMNS[unit.sound], unit.entry, length, odds * unit.is_optional


def _sound_likelihoods(scores: Floats, calibration: Calibration) -> Floats:
    """The network has heard few languages, so each sound is blurred with its broad class."""
    classes = np.array([list(LETTERS).index(CLASS_OF[sound]) for sound in SOUNDS])
    alike = classes[:, None] == classes
    own = (1 - calibration.class_share) * np.eye(len(SOUNDS))
    mixing = np.column_stack(
        [own + calibration.class_share * alike / alike.sum(axis=0), (classes > 0) / len(SOUNDS)]
    )
    likelihoods = np.exp(scores.clip(-30, 30)) @ (mixing + 0.01 / len(SOUNDS)).astype(np.float32)
    np.log(likelihoods, out=likelihoods)
    likelihoods *= calibration.acoustic_scale
    return np.asarray(np.exp(likelihoods, out=likelihoods), np.float64)


def _boundary_likelihoods(ratios: Floats, calibration: Calibration) -> Floats:
    """A column for each way to enter a unit: an onset, a release, a glide, and never."""
    heard = ratios + calibration.confusion * ratios[:, ::-1] + calibration.boundary_floor
    heard **= calibration.boundary_scale
    return np.column_stack([heard, np.ones(len(heard)), np.zeros(len(heard))])


def _medians(found: Arrivals, count: int) -> tuple[Floats, Floats]:
    """Each unit's median start in frames, and the probability that it begins near there."""
    order: Ints = np.argsort(found.units, kind="stable")
    units, frames, posteriors = (column[order] for column in found)
    if not len(units):
        return np.zeros(count), np.zeros(count)
    totals = np.bincount(units, posteriors, count)
    sums = np.cumsum(posteriors)
    halves = np.cumsum(totals) - totals / 2
    at = sums.searchsorted(halves).clip(max=len(sums) - 1)
    medians = frames[at] + 0.5 - (sums[at] - halves) / posteriors[at]
    bell = np.exp(-0.5 * ((frames - medians[units]) * FRAME / TOLERANCE) ** 2)
    return medians, np.bincount(units, posteriors * bell, count).clip(max=1)
