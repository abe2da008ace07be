"""Merge the clusters that are one person, the likeliest pair first."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.rule import Rule
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.evidence import ClusterStatistics
from pyannote_bicseg.speakers.learned.features import SpeechFrames
from pyannote_bicseg.speakers.learned.naming import Voices, merge_log_odds
from pyannote_bicseg.speakers.learned.places import Places
from pyannote_bicseg.speakers.learned.resegmentation import Decoder, decode, resegment

SHORTEST_DIALOGUE = 45  # frames (3.6 s). In less speech, voices alone cannot show two people
OBVIOUS = 3.0  # log-odds, or 95%
LEAST_EMBEDDED = 8  # clusters; fewer would say too little of the embeddings' scale

Hint = Callable[[ClusterStatistics], Floats]  # what to add to the log-odds of each two clusters


def merge_likeliest(
    clusters: ClusterStatistics,
    rule: Rule,
    threshold: float,
    count: SpeakerCount,
    hints: Sequence[Hint] = (),
) -> None:
    """Merge the likeliest pair while it passes `threshold`, within the limits on the count.

    Other pairs that are `OBVIOUS`, and each other's likeliest, go with it, which saves time.
    """
    while len(clusters) > count.fewest:
        pairs, evidence = clusters.evidence()
        log_odds = rule.log_odds(evidence) + sum(hint(clusters)[*pairs.T] for hint in hints)
        if log_odds.max() < threshold and len(clusters) <= count.most:
            return
        obvious = np.count_nonzero(log_odds > max(threshold, OBVIOUS))
        order = np.argsort(-log_odds)[: max(obvious, 1)]
        clusters.merge(_foremost(pairs[order])[: len(clusters) - count.fewest])


def _foremost(pairs: Ints) -> Ints:
    """The rows of which neither cluster is in an earlier one."""
    firsts = np.unique(pairs, return_index=True)[1]
    return np.asarray(pairs[np.bincount(firsts // 2, minlength=len(pairs)) == 2])


def merge_obvious(
    speech: SpeechFrames, labels: Ints, calibration: Calibration, threshold: float, fewest: int
) -> Ints:
    """Make the merges that are `OBVIOUS` without embeddings, so that fewer clusters need one."""
    count = SpeakerCount(max(fewest, LEAST_EMBEDDED))
    if labels.max() < count.fewest:
        return labels
    clusters = ClusterStatistics(speech, labels, ClusterEmbeddings.unheard(labels.max() + 1))
    merge_likeliest(clusters, calibration.obvious, max(threshold, OBVIOUS), count, _hints(speech))
    return clusters.labels


def merge_into_speakers(
    speech: SpeechFrames,
    labels: Ints,
    embeddings: ClusterEmbeddings,
    calibration: Calibration,
    threshold: float,
    count: SpeakerCount,
    decoder: Decoder = decode,
    voices: Voices | None = None,
) -> Ints:
    """Merge and resegment by turns, until nothing more merges."""
    hints = _hints(speech)
    if voices is not None:
        hints.append(lambda clusters: merge_log_odds(clusters.embeddings.sums, voices))
    resegmented = False
    while len(embeddings) > count.fewest:
        clusters = ClusterStatistics(speech, labels, embeddings)
        merge_likeliest(clusters, calibration.merging, threshold, count, hints)
        if resegmented and len(clusters) == len(embeddings):
            break
        labels, kept = resegment(speech, clusters.labels, calibration.hmm, count.fewest, decoder)
        embeddings, resegmented = clusters.embeddings.regrouped(np.eye(len(clusters))[kept]), True
    return labels


def _hints(speech: SpeechFrames) -> list[Hint]:
    return [partial(_places, speech)] if speech.positions.size else []


def _places(speech: SpeechFrames, clusters: ClusterStatistics) -> Floats:
    return Places.fit(speech.positions, clusters.labels).merge_log_odds()
