"""The evidence that two clusters are one person. `training.speakers.calibrate` fits its weights."""

from typing import Any, NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.models.gaussian import Gaussians, naming_cost
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeechFrames, piece_starts

# These shape the terms, and were chosen by trial. Lengths are in frames of 80 ms.
SCATTER_PIECE = 8  # how a voice varies is measured on pieces this long
PRIOR_SCATTER = 50.0  # added to the trace that shrinks the within-cluster scatter
PRIOR_MEL_FRAMES = 40  # of everybody, from which each Gaussian starts
CHANNEL_SHARE = 0.35  # of the mean vector, put down to the room and the microphone
BRIEF = 200  # in less speech than this, two people are rarer
FRAGMENT = 28  # only what a turn lasts beyond this counts as sustained speech
# Sustained speech counts up to 40 s in each quarter hour, or the count would grow with length.
MOST_SUSTAINED, LONG_RECORDING = 500, 11_000


class MergeEvidence(NamedTuple):
    """Each term has a value for each pair of clusters. All but the last are logs."""

    excess: Any  # the distance between the embeddings, over the next
    chance: Any  # the distance that chance would put between them, for the seconds heard
    distance: Any  # between the mean vectors, against how each voice varies in this recording
    plain: Any  # between the mean vectors as they are
    cepstral: Any  # the likelihood gained by a Gaussian of the MFCCs for each, over `naming_cost`
    sustained: Any  # the lesser one's speech in long turns; a person holds the floor
    share: Any  # the lesser one's share of all the speech
    brevity: Any  # by how much all the speech is under `BRIEF`
    fluent: Any  # the odds that one follows the other with no pause, as one voice does
    background: Any  # how far their noise differs, which sets one voice apart from itself


class ClusterStatistics:
    """Clusters of speech frames, held as sums, so that a merge does not touch the frames."""

    def __init__(self, speech: SpeechFrames, labels: Ints, embeddings: ClusterEmbeddings) -> None:
        starts, stops = runs(labels)
        self.run_labels, self.run_lengths = labels[starts], stops - starts
        self.after_pause, self.embeddings = speech.after_pause[starts], embeddings

        cuts = piece_starts(labels, SCATTER_PIECE)
        sizes, pieces = np.diff(cuts, append=len(labels)), np.add.reduceat(speech.vectors, cuts)
        members = (labels[cuts] == np.arange(len(embeddings))[:, None]).astype(np.float64)
        self.frames, self.sums = members @ sizes, members @ pieces
        self.backgrounds = members @ np.add.reduceat(speech.background, cuts)
        self.squares = (pieces.T / sizes) @ pieces
        self.moments = speech.gaussians(labels).moments
        self._joint_costs = np.full((len(self), len(self)), np.nan)  # worked out when first needed

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def labels(self) -> Ints:
        return np.repeat(self.run_labels, self.run_lengths)

    def merge(self, kept: int, gone: int) -> None:
        """Join two clusters under the lower number, `kept`."""
        labels = self.run_labels
        self.run_labels = np.where(labels == gone, kept, labels - (labels > gone))
        members = np.eye(len(self))[np.arange(len(self)) != gone]
        members[kept, gone] = 1
        self.frames, self.sums = members @ self.frames, members @ self.sums
        self.backgrounds = members @ self.backgrounds
        self.embeddings = self.embeddings.regrouped(members)
        self.moments = np.tensordot(members, self.moments, 1)
        self._joint_costs = np.delete(np.delete(self._joint_costs, gone, 0), gone, 1)
        self._joint_costs[kept] = self._joint_costs[:, kept] = np.nan

    def evidence(self) -> tuple[Ints, MergeEvidence]:
        """Each pair of clusters, with the lower number first, and its terms."""
        i, j = pairs = np.nonzero(np.less.outer(*2 * [np.arange(len(self))]))
        cosines, by_chance = self.embeddings.cosines()
        chance = np.log(1.001 - by_chance[pairs])
        (turns, _), directions = runs(self.run_labels), unit(self.sums)
        sustained, backgrounds = self._sustained(turns), self.backgrounds / self.frames[:, None]
        return np.transpose(pairs), MergeEvidence(
            excess=np.log(1.001 - cosines[pairs]) - chance,
            chance=chance,
            distance=np.log(2.001 - 2 * self._cosines()[pairs]),
            plain=np.log(1.001 - (directions @ directions.T)[pairs]),
            cepstral=np.log(np.maximum(self._cepstral_gain(i, j), 0.05)),
            sustained=np.log(np.minimum(sustained[i], sustained[j])),
            share=np.log(np.minimum(self.frames[i], self.frames[j]) / self.frames.sum()),
            brevity=np.full(len(i), np.log(max(BRIEF / self.frames.sum(), 1))),
            fluent=self._fluency(turns[1:])[pairs],
            background=np.abs(backgrounds[i] - backgrounds[j]).mean(axis=1),
        )

    def _cosines(self) -> Floats:
        """Between the clusters' mean vectors, once the within-cluster scatter is whitened."""
        means = self.sums / self.frames[:, None]
        scatter = self.squares - means.T @ self.sums
        scatter += np.eye(len(scatter)) * ((np.trace(scatter) + PRIOR_SCATTER) / len(scatter))
        means -= CHANNEL_SHARE * self.sums.sum(axis=0) / self.frames.sum()
        products = means @ np.linalg.solve(scatter, means.T)
        lengths = np.sqrt(np.diag(products)) + 1e-12
        return np.asarray(products / lengths / lengths[:, None])

    def _cepstral_gain(self, i: Ints, j: Ints) -> Floats:
        """Less what two Gaussians gain by chance, which is half a nat for each parameter."""
        gaussians = Gaussians(self.moments).with_prior(PRIOR_MEL_FRAMES)
        stale = np.isnan(self._joint_costs[i, j])
        self._joint_costs[i[stale], j[stale]] = (gaussians[i[stale]] + gaussians[j[stale]]).cost()
        costs, counts = gaussians.cost(), Gaussians(gaussians.moments[:, :1, :1])
        gain = self._joint_costs[i, j] - costs[i] - costs[j] - gaussians.parameters / 2
        return np.asarray(gain / naming_cost(counts[i], counts[j]))

    def _sustained(self, turns: Ints) -> Floats:
        """The frames in which each cluster holds the floor, given the first run of each turn."""
        beyond = np.maximum(np.add.reduceat(self.run_lengths, turns) - FRAGMENT, 0)
        beyond = beyond * min(LONG_RECORDING / self.frames.sum(), 1)
        fragments = np.minimum(self.frames / 4, 5)  # they count a little, and under a second hardly
        sustained = np.bincount(self.run_labels[turns], beyond) + fragments
        return np.asarray(np.minimum(sustained, MOST_SUSTAINED))

    def _fluency(self, changes: Ints) -> Floats:
        """For each two clusters, the log-odds that a change between them has no pause."""
        counts, paused = np.zeros((2, len(self), len(self))), self.after_pause[changes].astype(int)
        np.add.at(counts, (paused, self.run_labels[changes - 1], self.run_labels[changes]), 1)
        without_pause, with_pause = counts + counts.swapaxes(1, 2) + 1
        return np.asarray(np.log(without_pause / with_pause))
