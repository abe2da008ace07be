"""Merge the clusters that are one person, the likeliest pair first."""

import numpy as np

from pyannote_bicseg.arrays import Ints
from pyannote_bicseg.models.rule import Rule
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.evidence import ClusterStatistics
from pyannote_bicseg.speakers.learned.features import SpeechFrames
from pyannote_bicseg.speakers.learned.resegmentation import Decoder, decode, resegment


def merge_likeliest(
    clusters: ClusterStatistics, rule: Rule, threshold: float, count: SpeakerCount
) -> None:
    """Merge the likeliest pair while it passes `threshold`, within the limits on the count."""
    while len(clusters) > count.fewest:
        pairs, evidence = clusters.evidence()
        log_odds = rule.log_odds(evidence)
        if log_odds.max() < threshold and len(clusters) <= count.most:
            return
        clusters.merge(*pairs[log_odds.argmax()])


def merge_into_speakers(
    speech: SpeechFrames,
    labels: Ints,
    embeddings: ClusterEmbeddings,
    calibration: Calibration,
    threshold: float,
    count: SpeakerCount,
    decoder: Decoder = decode,
) -> Ints:
    """Merge and resegment by turns, until nothing more merges."""
    resegmented = False
    while len(embeddings) > count.fewest:
        clusters = ClusterStatistics(speech, labels, embeddings)
        merge_likeliest(clusters, calibration.merging, threshold, count)
        if resegmented and len(clusters) == len(embeddings):
            break
        labels, kept = resegment(speech, clusters.labels, calibration.hmm, count.fewest, decoder)
        embeddings, resegmented = clusters.embeddings.regrouped(np.eye(len(clusters))[kept]), True
    return labels
