"""Fit the rules of merging and of overlap to simulated conversations, for the shipped weights.

python -m training.speakers.calibrate FOLDER pyannote_bicseg/speakers/learned/calibration.json

FOLDER comes from `training.speakers.conversations`.
"""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.models.rule import Rule, Term
from pyannote_bicseg.speakers.learned import overlap
from pyannote_bicseg.speakers.learned.diarize import analyse, first_clusters
from pyannote_bicseg.speakers.learned.evidence import ClusterStatistics, MergeEvidence
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.resegmentation import ClusterModels, label_recording
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings
from training.augment import RATE
from training.fit_rule import Cases, fit_rule, store_rules

LEADING = 3  # pairs before each merge; the others decide nothing
# A wrong merge of a cluster whose speaker has a larger one loses nobody, and resegmenting mends it.
HARMLESS_SHARE = 0.3
# Simulated people keep traces of their own microphones, which the frame vectors hear and real talk
# lacks. And a user's model may be far better than ours. So the rule must do without them too.
DOUBTED = "distance", "plain", "apart"
EMBEDDED = "excess", "chance"
NEVER = Rule(-99.0, {"share": Term(0.0)})


class Clustered(NamedTuple):
    """A conversation's first clusters."""

    clusters: ClusterStatistics
    truth: Floats  # (cluster, speaker) frames


Analysed = tuple[Clustered, Cases, list[Cases]]  # with the cases of overlap, and of joining


def overlap_cases(
    features: SpeakerFeatures, speakers: Floats, speaking: Floats
) -> tuple[Cases, list[Cases]]:
    """With each sampled frame's cluster given to its true speaker, as a perfect merge would."""
    present, merged = np.unique(speakers, return_inverse=True)
    models = ClusterModels.fit(features.sample, merged, shipped_model().calibration.hmm)
    labels, speaking = label_recording(features, models)[features.spoken], speaking[features.spoken]
    evidence, doubled = overlap.overlap_evidence(features, labels), speaking.sum(axis=1) >= 1.5
    anyone = Cases(evidence, doubled, np.full(len(labels), len(labels) ** -0.5))[::5]
    if len(present) < 3 or not (found := evidence.moment > 0).any():
        return anyone, []
    spans = [slice(*span) for span in zip(*overlap.stretches(found), strict=True)]
    joins = np.array([speaking[span, present].mean(axis=0) > 0.3 for span in spans])
    unheld = np.array([(labels[span, None] != np.arange(len(present))).sum(0) for span in spans])
    evidence = overlap.joining_evidence(features, labels, models.centroids, found)
    return anyone, [Cases(evidence, joins.ravel(), unheld.ravel() * len(labels) ** -0.5)]


def heard(path: Path) -> tuple[SpeakerFeatures, Floats]:
    """A conversation's features, and how much of each frame each person speaks in."""
    stored = np.load(path)
    audio = open_recording({"waveform": stored["samples"], "sample_rate": RATE})
    features = analyse(audio, shipped_model(), SpeakerSettings()).in_one_noise
    speaking = np.resize(stored["speaking"], (features.speech.size, stored["speaking"].shape[1]))
    return features, speaking.reshape(len(features.speech), SUBFRAMES, -1).mean(axis=1)


def analysed(obvious: Rule, path: Path) -> Analysed | None:
    (features, speaking), model = heard(path), shipped_model()
    if len(features.spoken) < 2:
        return None
    model = replace(model, calibration=replace(model.calibration, obvious=obvious))
    shares = speaking / np.maximum(speaking.sum(axis=1, keepdims=True), 1)
    labels, embeddings = first_clusters(features, model, 1)
    truth = np.array([shares[features.sampled[labels == k]].sum(0) for k in range(len(embeddings))])
    clustered = Clustered(ClusterStatistics(features.sample, labels, embeddings), truth)
    return clustered, *overlap_cases(features, truth.argmax(axis=1)[labels], speaking)


def merge_cases(start: Clustered, ranking: Callable[[MergeEvidence], Floats]) -> Iterator[Cases]:
    """The leading pairs before each merge, when the best ranked right merge is always made.

    Two clusters are one person if joining them gives under 30% of the lesser, or under 0.7 s, to
    the wrong speaker. So noise, and a mix of two voices, are not speakers of their own.
    """
    (clusters, truth), seen = deepcopy(start), set()
    while len(clusters) > 1:
        pairs, evidence = clusters.evidence()
        lost = truth[pairs].max(axis=2).sum(axis=1) - truth[pairs].sum(axis=1).max(axis=1)
        lesser = pairs[np.arange(len(pairs)), clusters.frames[pairs].argmin(axis=1)]
        frames, order = clusters.frames[lesser], np.argsort(-ranking(evidence))
        right = lost <= np.maximum(0.3 * frames, 8)
        foremost = truth.max(axis=1) >= truth.max(axis=0)[truth.argmax(axis=1)]
        shares = np.sqrt(np.minimum(frames, 500))
        shares *= np.where(right | foremost[lesser], 1, HARMLESS_SHARE)
        # A pair may lead until the end, and counts once, or a few long conversations would rule.
        leading = {tuple(truth[pairs[i]].ravel()): i for i in order[:LEADING]}
        yield Cases(evidence, right, shares)[[i for key, i in leading.items() if key not in seen]]
        seen.update(leading)
        if not right.any():
            return
        kept, gone = pairs[order[right[order]][0]]
        clusters.merge(np.array([[kept, gone]]))
        truth[kept] += truth[gone]
        truth = np.delete(truth, gone, axis=0)


def fit_merging(conversations: Sequence[Clustered], **terms: Collection[str]) -> Rule:
    """The cases depend on the rule's own order of merging, so it is fitted twice."""

    def cases(some: Sequence[Clustered], ranking: Callable[[MergeEvidence], Floats]) -> Cases:
        return Cases.joined([case for start in some for case in merge_cases(start, ranking)])

    first = fit_rule(cases(conversations[::2], lambda pair: -pair.distance), **terms)
    unseen = cases(conversations[1::2], first.log_odds)
    said = expit(first.log_odds(unseen.evidence))
    print("On talk that the first fit left out, the probability given and the share right:")
    for fifth in range(5):
        own = (5 * said).astype(int).clip(max=4) == fifth
        print(
            *(f"{np.average(x[own], weights=unseen.shares[own]):.2f}" for x in (said, unseen.truth))
        )
    return fit_rule(Cases.joined([unseen, cases(conversations[::2], first.log_odds)]), **terms)


def main(folder: Path, output: Path) -> None:
    def columns(obvious: Rule) -> Iterator[tuple]:
        with Pool() as pool:
            results = pool.map(partial(analysed, obvious), sorted(folder.glob("*.npz")), 4)
        return zip(*filter(None, results), strict=True)

    obvious = fit_merging(next(columns(NEVER)), unused=EMBEDDED)
    conversations, anyone, joining = columns(obvious)
    rules = {
        "obvious": obvious,
        "merging": fit_merging(conversations, doubted=DOUBTED),
        "overlap": fit_rule(Cases.joined(anyone)),
        "joining": fit_rule(Cases.joined([case for some in joining for case in some])),
    }
    store_rules(rules, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
