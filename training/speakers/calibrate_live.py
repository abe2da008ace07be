"""Fit the rule that part of a stream's cluster is someone new, once the merge rule is fitted.

python -m training.speakers.calibrate_live FOLDER pyannote_bicseg/speakers/learned/calibration.json

FOLDER comes from `training.speakers.conversations`.
"""

import sys
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from pyannote_bicseg.arrays import Bools
from pyannote_bicseg.models.rule import Rule, Term
from pyannote_bicseg.speakers.learned.live.diarize import LearnedLiveDiarizer
from pyannote_bicseg.speakers.learned.live.followers import VoiceFollower
from pyannote_bicseg.speakers.learned.live.newcomers import NewcomerEvidence
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings
from training.augment import RATE
from training.fit_rule import Cases, fit_rule, store_rules

LATENCY, LONGEST = 2.0, 600  # seconds
ROUNDS, CONVERSATIONS = 2, 120  # in each round
FIRST_RULE = Rule(-1.0, {"merging": Term(-1.0)})


def followed(rule: Rule, path: Path) -> list[tuple[NewcomerEvidence, bool]]:
    """Each guess that a stream judges, and whether it is mostly someone who leads no cluster."""
    stored, model, guesses = np.load(path), shipped_model(), []
    samples, speaking = np.float32(stored["samples"][None, : LONGEST * RATE]), stored["speaking"]
    model = replace(model, calibration=replace(model.calibration, newcomer=rule))
    follower = VoiceFollower(model, settings := DiarizationSettings(), np.inf, None)
    diarizer = LearnedLiveDiarizer(model, settings, follower, LATENCY)
    memory, judge = follower.tracker.memory, follower.tracker.is_new

    def noted(evidence: NewcomerEvidence, frames: Bools) -> bool:
        truth = speaking[memory.speech.frames * SUBFRAMES]
        stay = (truth[(memory.labels == k) & ~frames] for k in np.unique(memory.labels))
        leaders, shares = [own.sum(axis=0).argmax() for own in stay], truth[frames].mean(axis=0)
        guesses.append((evidence, shares.max() > 0.5 and shares.argmax() not in leaders))
        return judge(evidence, frames)

    follower.tracker.is_new = noted
    step = round(diarizer.step * RATE)
    for block in np.split(samples, range(step, samples.shape[1], step), axis=1):
        diarizer.hear(block, last=False)
    return guesses


def main(folder: Path, output: Path) -> None:
    """The guesses that come up depend on the rule, so each round follows the last one's."""
    paths, rule, guesses = sorted(folder.glob("*.npz")), FIRST_RULE, []
    with Pool() as pool:
        for number in range(ROUNDS):
            own = paths[number * CONVERSATIONS :][:CONVERSATIONS]
            guesses += [g for some in pool.map(partial(followed, rule), own, 2) for g in some]
            evidence, truth = map(np.array, zip(*guesses, strict=True))
            rule = fit_rule(Cases(NewcomerEvidence(*evidence.T), truth, np.ones(len(truth))))
            print(len(truth), f"guesses, {truth.mean():.0%} of them right", flush=True)
    store_rules({"newcomer": rule}, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
