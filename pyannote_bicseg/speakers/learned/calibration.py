"""The constants that suit one set of weights, and must be checked again for another.

All were chosen by trial, on simulated talk and on the recordings that
`benchmarks/diarization.py` scores. A frame is 80 ms, and a mel frame 20 ms.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class ActivityCalibration:
    """From the network's log-odds to speech and overlap."""

    speech_smoothing: int = 9  # mel frames that the log-odds of speech are averaged over
    overlap_smoothing: int = 5  # frames, likewise
    least_evidence: float = 20.0  # summed log-odds that speech needs: a clear "yes" has enough


@dataclass(frozen=True)
class HmmCalibration:
    """The emissions and transitions of resegmentation."""

    # Weights of the two log-likelihoods. Neighbouring frames are far from independent.
    embedding_weight: float = 2.5  # nats for each unit of cosine to the centroid
    cepstral_weight: float = 0.3
    # VBx's Fa, for the last pass alone: models of whole speakers can be believed sooner.
    final_acoustic_scale: float = 1.6
    prior_mel_frames: int = 500  # of everybody, from which each cluster's Gaussian starts
    degrees_of_freedom: int = 20  # of Student's t, so that one odd frame cannot decide a turn
    # The switch probability, or 1 − VBx's loopProb: the chance that anyone may take over.
    switch_when_fluent: float = 0.01
    switch_at_break: float = 0.4  # at a dip in speech, or in overlap
    switch_after_pause: float = 0.6


class MergeTerms(NamedTuple):
    """The terms of the log-odds that two clusters are one person, or the weight of each."""

    distance: Any  # between the centroids, against how each voice varies in this recording
    separation: Any  # the cepstra's ΔBIC, for each frame
    sustained: Any  # fragments lie far from their speaker by chance; a person holds the floor
    balance: Any  # the more someone talks, the odder their oddest moments
    last: Any  # monologues are common, so the last merge needs less
    constant: Any


@dataclass(frozen=True)
class MergeCalibration:
    """The evidence that two clusters are one person."""

    weights: MergeTerms = field(
        default=MergeTerms(
            distance=-4.95, separation=-0.5, sustained=-1.3, balance=-0.25, last=0.35, constant=5.9
        )
    )
    piece: int = 8  # frames; how a voice varies is measured on pieces this long
    channel_share: float = 0.35  # of the mean embedding, put down to the room and microphone
    prior_scatter: float = 50.0  # added to the trace that shrinks the within-speaker scatter
    bic_penalty: float = 0.25  # λ of the separation
    fragment: int = 28  # frames; only what a turn lasts beyond this counts as sustained speech
    # Sustained speech counts up to 40 s in each quarter hour, or the count would grow with length.
    most_sustained: int = 500  # frames
    long_recording: int = 11_000  # frames


@dataclass(frozen=True)
class Calibration:
    activity: ActivityCalibration = ActivityCalibration()
    hmm: HmmCalibration = HmmCalibration()
    merging: MergeCalibration = MergeCalibration()
