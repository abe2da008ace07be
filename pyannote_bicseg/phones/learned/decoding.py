"""From the network's curves to phones: candidates at the peaks, verified by their areas."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from pyannote_bicseg.arrays import Bools, Floats, make_read_only
from pyannote_bicseg.features.energy import EnergySettings, loud_frames, speech_mask
from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.models.network import Weights
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.learned.model import BUMP_AREA, FRAME, STEP, SUBFRAMES
from pyannote_bicseg.phones.pauses import Phones, tile
from pyannote_bicseg.settings import Settings, setting

# Part of the recipe, which was chosen by trial on the recordings of `benchmarks/phones.py`.
SMOOTHING = 1.5  # steps; the deviation of the Gaussian that smooths a curve
REACH = 7  # steps either side of a peak that count towards it
LEAST_PEAK = 0.002  # boundaries a step; a lower peak is no candidate at any threshold
PAUSE_PROBABILITY = 0.3  # under a half, since breath and echo pass for speech
LOUD_REACH = 50  # frames; sound that is further from any rise above the noise is a pause
PAUSES = EnergySettings(above_noise=3, below_peak=200, shortest_pause=0.06, shortest_speech=0.04)


@dataclass(frozen=True)
class DecodingSettings(Settings):
    """A candidate is kept if its probability reaches `threshold`: lower it for more boundaries.

    A stop's release is a segment of its own if it lasts `shortest_release` seconds.
    """

    threshold: float = setting(0.4, allowed=(0, 1), search=(0.15, 0.75))
    shortest_release: float = setting(0.015, allowed=(0.001, 1), search=(0.005, 0.15))


@dataclass(frozen=True)
class PhoneFeatures:
    """A candidate is a row of its time in seconds and its probability."""

    onsets: Floats
    releases: Floats
    curve: Floats  # the expected number of boundaries in each step
    speech: Bools  # for each frame of the network

    def __post_init__(self) -> None:
        make_read_only(self)


def find_candidates(curve: Floats, start: int, stop: int) -> Floats:
    """The centre and the area of each hill whose peak is in `curve[start:stop]`.

    The area, not the height, is the probability: a gradual boundary makes a low, wide hill.
    """
    smooth = gaussian_filter1d(curve, SMOOTHING, output=np.float64)
    rising = np.concatenate([[True], smooth[1:] > smooth[:-1], [False]])
    turns = np.flatnonzero(rising[1:] != rising[:-1])
    peaks, valleys = turns[::2], np.concatenate([[0], turns[1::2], [len(curve) - 1]])
    (own,) = np.nonzero((peaks >= start) & (peaks < stop) & (smooth[peaks] > LEAST_PEAK))
    first = np.maximum(valleys[own], peaks[own] - REACH)
    last = np.minimum(valleys[own + 1], peaks[own] + REACH)

    def integral(values: Floats) -> Floats:
        sums = np.cumsum(values)
        return np.asarray(sums[last] - sums[first] + (values[first] - values[last]) / 2)

    areas = integral(smooth)
    centres = integral(smooth * np.arange(0.5, len(curve))) / areas
    return np.column_stack([centres * STEP, areas])


def analyse(blocks: Iterable[Floats], weights: Weights) -> PhoneFeatures:
    """Analyse a stream of 16 kHz sample blocks."""
    onsets: list[Floats] = [np.empty((0, 2))]
    releases = onsets.copy()
    curves: list[Floats] = [np.empty(0, np.float32)]
    levels, spoken, done = curves.copy(), [np.empty(0, bool)], 0
    for output, _, own, power in model.stream(blocks, weights):
        decibels = np.einsum("ij->i", np.log(power + 1e-30))
        decibels *= 10 / np.log(10) / model.MEL.bands
        start, stop = own.start * SUBFRAMES, own.stop * SUBFRAMES
        pair = [output[:, kind].ravel() / BUMP_AREA for kind in (model.ONSETS, model.RELEASES)]
        for found, curve in zip((onsets, releases), pair, strict=True):
            found.append(find_candidates(curve, start, stop))
            found[-1][:, 0] += (done - own.start) * FRAME
        curves.append(pair[0][start:stop] + pair[1][start:stop])
        spoken.append(output[own, model.PAUSE] < PAUSE_PROBABILITY)
        levels.append(decibels)
        done += len(decibels)
    # The network hears a third of a second, in which a hum is much like a nasal.
    loud = loud_frames(median_filter(np.concatenate(levels), 7), FRAME, PAUSES)
    speech = np.concatenate(spoken) & maximum_filter1d(loud, 2 * LOUD_REACH + 1)
    speech = speech_mask(speech, FRAME, PAUSES)
    return PhoneFeatures(
        np.concatenate(onsets), np.concatenate(releases), np.concatenate(curves), speech
    )


def segment(features: PhoneFeatures, duration: float, settings: DecodingSettings) -> Phones:
    onsets, releases = (
        rows[rows[:, 1] >= settings.threshold, 0] for rows in (features.onsets, features.releases)
    )
    fenced = np.r_[-np.inf, onsets, duration]
    following = np.searchsorted(onsets, releases) + 1
    lasting = fenced[following] - releases >= settings.shortest_release
    # An onset just before a release is the same event, heard twice.
    releases = releases[lasting & (releases - fenced[following - 1] >= FRAME)]
    return tile(np.sort(np.r_[onsets, releases]), features.speech, FrameGrid(FRAME, duration))


def confidences(features: PhoneFeatures, times: Floats) -> Floats:
    """The probability of the candidates at each time. The edge of a pause may have none."""
    candidates = np.concatenate([features.onsets, features.releases])
    candidates = candidates[np.argsort(candidates[:, 0])]
    sums = np.r_[0, np.cumsum(candidates[:, 1])]
    first, stop = (candidates[:, 0].searchsorted(times + side * STEP) for side in (-1, 1))
    return np.asarray(np.minimum(sums[stop] - sums[first], 1))
