"""Overlap: where people speak at once, and who joins in."""

from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_cdt, uniform_filter1d
from scipy.special import expit, logit

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.turns import NOBODY

# In frames of speech, each of 80 ms.
MOMENT = 5  # that the network's log-odds are averaged over
SURROUNDINGS = 750  # a minute, which tells a lively meeting from an orderly call


class OverlapEvidence(NamedTuple):
    """For each frame of speech, that a second person speaks too."""

    moment: Any  # the network's log-odds
    surroundings: Any  # the log-odds of its mean probability
    change: Any  # the log of the frames to the nearest change of speaker


class JoiningEvidence(NamedTuple):
    """For each stretch of overlap and each speaker, that they take part in it."""

    likeness: Any  # the cosine of their centroid to the stretch's vectors
    absence: Any  # the log of the frames to the nearest one that they hold
    share: Any  # the log of their share of all the speech
    count: Any  # the log of the number of speakers


def overlap_evidence(features: SpeakerFeatures, labels: Ints) -> OverlapEvidence:
    """`labels` has a speaker for each frame of speech."""
    log_odds = features.outputs.overlap[features.spoken]
    around = uniform_filter1d(expit(log_odds), SURROUNDINGS)
    return OverlapEvidence(
        moment=uniform_filter1d(log_odds, MOMENT, mode="nearest"),
        surroundings=logit(around.clip(1e-4, 0.9)),
        change=np.log1p(distance_transform_cdt(np.diff(labels, prepend=-1) == 0)),
    )


def stretches(overlap: Bools) -> tuple[Ints, Ints]:
    starts, stops = runs(overlap)
    return starts[overlap[starts]], stops[overlap[starts]]


def joining_evidence(
    features: SpeakerFeatures, labels: Ints, centroids: Floats, overlap: Bools
) -> JoiningEvidence:
    """The cases are the `stretches` of overlap, and within each the speakers."""
    starts, stops = stretches(overlap)
    vectors = features.outputs.vectors(features.spoken[overlap])
    sums = np.add.reduceat(vectors, np.cumsum(stops - starts) - (stops - starts))
    absence = np.empty((len(starts), len(centroids)))
    for speaker in range(len(centroids)):
        held = np.concatenate([[-np.inf], np.flatnonzero(labels == speaker), [np.inf]])
        following = held.searchsorted(starts)
        nearest = np.minimum(starts - held[following - 1], held[following] - stops + 1)
        absence[:, speaker] = np.log1p(nearest.clip(0, len(labels)))
    shares = (np.bincount(labels, minlength=len(centroids)) + 1) / len(labels)
    return JoiningEvidence(
        likeness=(unit(sums) @ centroids.T).ravel(),
        absence=absence.ravel(),
        share=np.tile(np.log(shares), len(starts)),
        count=np.full(absence.size, np.log(len(centroids))),
    )


def further_speakers(
    features: SpeakerFeatures,
    labels: Ints,
    centroids: Floats,
    calibration: Calibration,
    threshold: float,
) -> Ints:
    """The second and the third speaker of each frame, or `NOBODY`, given the first in `labels`."""
    further = np.full((2, len(labels)), NOBODY, np.int32)
    if len(centroids) == 1:
        return further
    first = labels[features.spoken]
    overlap = calibration.overlap.log_odds(overlap_evidence(features, first)) > threshold
    if not overlap.any():
        return further
    joining = calibration.joining.log_odds(joining_evidence(features, first, centroids, overlap))
    likeliest = np.argsort(-joining.reshape(-1, len(centroids)))[:, :3]
    starts, stops = stretches(overlap)
    # In each frame, the likeliest of those who do not hold it already.
    ranked, frames = np.repeat(likeliest, stops - starts, axis=0), features.spoken[overlap]
    holder_last = np.argsort(ranked == labels[frames, None], kind="stable")
    others = np.take_along_axis(ranked, holder_last, axis=1)[:, :-1].T
    further[: len(others), frames] = others
    third = uniform_filter1d(features.outputs.third, MOMENT, mode="nearest")
    further[1, third <= threshold] = NOBODY
    return further
