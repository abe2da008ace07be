"""Who the speakers of a stream are so far: a cluster parts when a new voice shows, and may merge.

The offline merge rule judges both. A stream asks it every second, so to part, a second rule must
agree, which knows how often a guess is wrong.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.clustering import overcluster
from pyannote_bicseg.speakers.learned.evidence import ClusterStatistics
from pyannote_bicseg.speakers.learned.live.memory import Memory
from pyannote_bicseg.speakers.learned.live.newcomers import NewcomerEvidence, likeliest_newcomer
from pyannote_bicseg.speakers.learned.merging import (
    SHORTEST_DIALOGUE,
    merge_into_speakers,
    merge_obvious,
)
from pyannote_bicseg.speakers.learned.resegmentation import ClusterModels, resegment
from pyannote_bicseg.speakers.turns import NOBODY

MOST_SPEAKERS = 50
# These bound the time. Lengths are in frames of speech.
LEAST_ODDNESS = 0.3  # of a guess that is judged
SMALL_GUESS = 50  # a larger one changes slowly, and is judged again after a third of its length
GROWTH = 1.25  # the clusters are reviewed when one has grown by this factor,
REVIEW_EVERY = 750  # or after this long


class Tracker:
    """Keeps the clusters of `memory` up to date, with a model and a lasting identity for each."""

    def __init__(
        self, memory: Memory, calibration: Calibration, threshold: float, most: float
    ) -> None:
        self.memory, self.calibration = memory, calibration
        self.threshold, self.most = threshold, min(most, MOST_SPEAKERS)
        self.identities = [0]
        self.models: ClusterModels | None = None  # while there is only one cluster
        self._heard = self._judged_at = self._reviewed_at = 0
        self._reviewed = np.zeros(1, np.int64)  # each cluster's frames at that time

    def update(self, fresh: int) -> bool:
        """Take in the memory's last `fresh` frames, and say whether the clusters have changed."""
        memory, self._heard = self.memory, self._heard + fresh
        if not (self._drop_empty() or self._part(fresh)):
            has_grown = (np.bincount(memory.labels) > GROWTH * self._reviewed).any()
            if not (has_grown or self._heard > self._reviewed_at + REVIEW_EVERY):
                return False
            self._review(afresh=bool(has_grown))
        self._reviewed, self._reviewed_at = np.bincount(memory.labels), self._heard
        self.identities, self.models = self.identified(), None
        if memory.labels.any():
            self.models = ClusterModels.fit(memory.speech, memory.labels, self.calibration.hmm)
        return True

    def _log_odds_of_last(self, labels: Ints) -> Floats:
        """That the last cluster is one person with each of the others."""
        clusters = ClusterStatistics(self.memory.speech, labels, self.memory.embeddings(labels))
        pairs, evidence = clusters.evidence()
        with_last = pairs[:, 1] == len(clusters) - 1
        return np.asarray(self.calibration.merging.log_odds(evidence)[with_last])

    def _drop_empty(self) -> bool:
        if np.bincount(self.memory.labels, minlength=len(self.identities)).all():
            return False
        self.memory.labels = np.unique(self.memory.labels, return_inverse=True)[1]
        return True

    def _part(self, fresh: int) -> bool:
        """Give the oddest part of a cluster that has just spoken to a newcomer, or to its own."""
        memory, count = self.memory, len(self.identities)
        if not fresh or self.most == 1:
            return False
        starts, sizes = memory.pieces()
        owners, seeds = memory.labels[starts], starts + sizes > len(memory) - fresh
        own = owners == (owner := np.bincount(memory.labels[-fresh:]).argmax())
        leaving = memory.labels == owner
        sums = np.add.reduceat(memory.speech.vectors[leaving], np.cumsum(sizes[own]) - sizes[own])
        newcomer = likeliest_newcomer(sums, sizes[own], seeds[own])
        size = int(newcomer.pieces @ sizes[own])
        is_due = size <= SMALL_GUESS or self._heard > self._judged_at + size / 3
        if newcomer.oddness < LEAST_ODDNESS or not is_due:
            return False
        leaving[leaving], self._judged_at = np.repeat(newcomer.pieces, sizes[own]), self._heard
        log_odds = self._log_odds_of_last(np.where(leaving, count, memory.labels)) - self.threshold
        evidence = log_odds.max(), newcomer.oddness, *np.log([size, self._heard, count])
        if log_odds[owner] < 0 < log_odds.max():
            memory.labels[leaving] = log_odds.argmax()
        elif (
            log_odds.max() < 0
            and count < self.most
            and self.is_new(NewcomerEvidence(*evidence), leaving)
        ):
            memory.labels[leaving] = count
        else:
            return False
        return True

    def is_new(self, evidence: NewcomerEvidence, frames: Bools) -> bool:
        """Whether these of the memory's frames are someone new. Training listens in here."""
        return bool(self.calibration.newcomer.log_odds(evidence) > 0)

    def _review(self, *, afresh: bool) -> None:
        """Merge and resegment what is remembered, from its clusters or `afresh` from its pieces."""
        memory, labels = self.memory, self.memory.labels
        if afresh and self.most > 1 and len(memory) >= SHORTEST_DIALOGUE:
            edges = np.append(memory.pieces()[0], len(memory))
            labels = overcluster(memory.speech, edges, fewest := len(self.identities))
            labels, _ = resegment(memory.speech, labels, self.calibration.first_hmm, fewest)
            labels = merge_obvious(memory.speech, labels, self.calibration, self.threshold, 1)
        if labels.any():
            embeddings, count = memory.embeddings(labels), SpeakerCount(1, self.most)
            memory.labels = merge_into_speakers(
                memory.speech, labels, embeddings, self.calibration, self.threshold, count
            )

    def identified(self) -> list[int]:
        """One to one, each cluster gets the identity that most of it was given out as.

        So two people who were taken for one a while get their own labels back. The others get the
        lowest that are free.
        """
        labels, given = self.memory.labels, self.memory.given
        shared = np.zeros((labels.max() + 1, MOST_SPEAKERS))
        np.add.at(shared, (labels[given != NOBODY], given[given != NOBODY]), 1)
        return [*map(int, linear_sum_assignment(np.arange(MOST_SPEAKERS) / 1000 - shared)[1])]
