"""The constants that suit one set of weights, and must be checked again for another.

`training.speakers.calibrate` fits the rules on simulated talk. The other constants were chosen by
trial, on simulated talk and on the benchmark's recordings. A frame is 80 ms, and a mel frame
20 ms.
"""

import json
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import Any, Self

from pyannote_bicseg.models.rule import Rule


@dataclass(frozen=True)
class ActivityCalibration:
    """From the network's log-odds to speech."""

    speech_smoothing: int = 9  # mel frames that the log-odds of speech are averaged over
    least_evidence: float = 20.0  # summed log-odds that speech needs: a clear "yes" has enough


@dataclass(frozen=True)
class HmmCalibration:
    """The emissions and transitions of resegmentation."""

    # Weights of the two log-likelihoods. Neighbouring frames are far from independent.
    vector_weight: float = 3.0  # nats for each unit of cosine to the centroid
    cepstral_weight: float = 0.2
    # VBx's Fa, for the last pass alone: models of whole speakers can be believed sooner.
    final_acoustic_scale: float = 1.6
    prior_mel_frames: int = 500  # of everybody, from which each cluster's Gaussian starts
    degrees_of_freedom: int = 20  # of Student's t, so that one odd frame cannot decide a turn
    # The switch probability, or 1 − VBx's loopProb: the chance that anyone may take over.
    switch_when_fluent: float = 0.01
    switch_at_break: float = 0.4  # at a dip in speech, or in overlap
    switch_after_pause: float = 0.6


@dataclass(frozen=True)
class Calibration:
    merging: Rule  # that two clusters are one person, from `MergeEvidence`
    obvious: Rule  # the same, before there are embeddings
    overlap: Rule  # that a second person speaks, from `OverlapEvidence`
    joining: Rule  # that it is this one, from `JoiningEvidence`
    newcomer: Rule  # that part of a cluster in a stream is someone new, from `NewcomerEvidence`
    activity: ActivityCalibration = ActivityCalibration()
    hmm: HmmCalibration = HmmCalibration()
    # The first clusters are many, and Gaussians would cost them much time and gain nothing.
    first_hmm: HmmCalibration = HmmCalibration(vector_weight=4.0, cepstral_weight=0.0)

    @classmethod
    def load(cls, path: Traversable) -> Self:
        stored = json.loads(path.read_bytes())
        rules: dict[str, Any] = {name: Rule.from_json(rule) for name, rule in stored.items()}
        return cls(**rules)
