"""Which known voice a speaker has, if any. `training.speakers.calibrate_naming` fits the rule.

A cosine means little alone: models differ in scale, and some voices resemble everybody. So each
is set against the cosines with people who are surely someone else.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.rule import Rule
from pyannote_bicseg.models.vectors import unit

# All were chosen by trial.
STRANGER_WEIGHT = 0.3  # against a known voice, since the strangers are all made of two
MERGE_WEIGHT = 4.0  # the log-odds that two clusters gain or lose by surely having names
CAUTION = 1.0  # and that any two lose, since a wrong merge now gives a stranger a name
OWN_DOUBT = 0.7  # that a name loses by our own embedder, which is too sure of another sitting


@dataclass(frozen=True, eq=False, repr=False)
class Voices:
    """A unit vector for each name, and those of some strangers, all from one `model`."""

    names: tuple[str, ...]
    vectors: Floats
    strangers: Floats
    model: str = ""  # a digest of the user's, if any

    def __repr__(self) -> str:
        """It differs if the voices do, so that a corpus run can tell what is out of date."""
        return f"Voices({self.names}, {hashlib.sha256(self.vectors.tobytes()).hexdigest()[:16]})"


class NamingEvidence(NamedTuple):
    """For each speaker and their nearest voice. A likeness is 0 at the usual cosine, 1 at best."""

    likeness: Any
    spread: Any  # the log of its deviation between two people, under this model
    runner_up: Any  # the speaker's likeness to the next voice
    rival: Any  # the highest likeness of another speaker to this voice


def naming_evidence(embeddings: Floats, voices: Voices) -> tuple[Ints, NamingEvidence]:
    """The nearest voice to each (speaker, dimension) row, and the evidence that it is theirs."""
    speakers, known = unit(embeddings), voices.vectors
    cosines, among = speakers @ known.T, known @ known.T
    to_strangers, known_to_strangers = speakers @ voices.strangers.T, known @ voices.strangers.T
    # The mean cosine of the speaker and the voice with everybody else.
    of_speaker = (STRANGER_WEIGHT * to_strangers.sum(1) + cosines.sum(1))[:, None] - cosines
    of_voice = STRANGER_WEIGHT * known_to_strangers.sum(1) + among.sum(1) - among.diagonal()
    usual = (of_speaker + of_voice) / (
        2 * (STRANGER_WEIGHT * len(voices.strangers) + len(known) - 1)
    )
    others = [to_strangers, known_to_strangers, among[np.triu_indices(len(known), 1)]]
    apart = np.concatenate(others, axis=None)
    spread = (apart.std() + 1e-6) / (1.001 - apart.mean())

    likeness, rows = (cosines - usual) / (1.001 - usual), np.arange(len(speakers))
    nearest = likeness.argmax(axis=1)
    is_nearest = nearest[:, None] == np.arange(len(known))
    return nearest, NamingEvidence(
        likeness=likeness[rows, nearest],
        spread=np.full(len(rows), np.log(spread)),
        runner_up=likeness.max(axis=1, where=~is_nearest, initial=spread),
        rival=likeness[:, nearest].max(axis=0, where=rows[:, None] != rows, initial=spread),
    )


def _log_odds(evidence: NamingEvidence) -> Floats:
    """However like a voice someone is, the odds are even if they are as like another."""
    rule = shipped_rule()
    lead = rule.terms["likeness"].weight * (evidence.likeness - evidence.runner_up)
    return np.asarray(np.minimum(rule.log_odds(evidence), lead))


def named(embeddings: Floats, voices: Voices, threshold: float) -> dict[int, str]:
    """The names of the rows whose log-odds pass `threshold`. No two get the same."""
    nearest, evidence = naming_evidence(embeddings, voices)
    log_odds = _log_odds(evidence) - (0 if voices.model else OWN_DOUBT)
    likeliest = {nearest[row]: row for row in log_odds.argsort() if log_odds[row] > threshold}
    return {int(row): voices.names[voice] for voice, row in likeliest.items()}


def unrivalled(embeddings: Floats, voices: Voices) -> tuple[Ints, Floats]:
    """Each row's nearest voice and its log-odds, where several rows may be one person."""
    nearest, evidence = naming_evidence(embeddings, voices)
    return nearest, _log_odds(evidence._replace(rival=np.exp(evidence.spread)))


def merge_log_odds(embeddings: Floats, voices: Voices) -> Floats:
    """For each two clusters: a gain if both have one known voice, and a loss if they have two."""
    nearest, log_odds = unrivalled(embeddings, voices)
    sureness = np.tanh(log_odds / 2).clip(min=0)  # a mere likeness would draw strangers in
    signs = np.where(nearest[:, None] == nearest, 1, -1)
    return np.asarray(MERGE_WEIGHT * signs * np.outer(sureness, sureness) - CAUTION)


@cache
def shipped_rule() -> Rule:
    return Rule.from_json(json.loads((files(__package__) / "naming.json").read_bytes()))
