"""The evidence that two clusters are one person. `training.speakers.calibrate` fits its weights."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.models.gaussian import Gaussians, naming_cost
from pyannote_bicseg.models.vectors import lengths, piece_sums, unit
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeechFrames, piece_starts

# These shape the terms, and were chosen by trial. Lengths are in frames of 80 ms.
SCATTER_PIECE = 8  # how a voice varies is measured on pieces this long
PRIOR_SCATTER = 50.0  # added to the trace that shrinks the within-cluster scatter
PRIOR_MEL_FRAMES = 40  # of everybody, from which each Gaussian starts
CHANNEL_SHARE = 0.35  # of the mean vector, put down to the room and the microphone
COLOUR_CEPSTRA = 7  # which hold the smooth shape of a spectrum
LONGEST_PAUSE = 25  # any longer says no more
USUAL_LOG_PAUSE = 1.5  # which counts as one more change between any two clusters
BRIEF = 200  # in less speech than this, two people are rarer
FRAGMENT = 28  # only what a turn lasts beyond this counts as sustained speech
# Sustained speech counts up to 40 s in each quarter hour, or the count would grow with length.
MOST_SUSTAINED, LONG_RECORDING = 500, 11_000


class MergeEvidence(NamedTuple):
    """Each term has a value for each pair of clusters. All but the last are logs."""

    excess: Any  # the distance between the embeddings, over the next
    chance: Any  # the distance that chance would put between them, for the seconds heard
    distance: Any  # between the mean vectors, against how each voice varies in this recording
    plain: Any  # between their directions as they are
    apart: Any  # between the mean vectors as they are, which are short if they hold several voices
    cepstral: Any  # the likelihood gained by a Gaussian of the MFCCs for each, over `naming_cost`
    colour: Any  # how far the smooth mean spectra differ, as a microphone or a move can make them
    sustained: Any  # the lesser one's speech in long turns; a person holds the floor
    share: Any  # the lesser one's share of all the speech
    brevity: Any  # by how much all the speech is under `BRIEF`
    count: Any  # of the clusters
    pause: Any  # the usual one where one follows the other; a voice follows itself sooner
    background: Any  # how far their noise differs, which sets one voice apart from itself


class ClusterStatistics:
    """Clusters of speech frames, held as sums, so that a merge does not touch the frames."""

    def __init__(self, speech: SpeechFrames, labels: Ints, embeddings: ClusterEmbeddings) -> None:
        starts, stops = runs(labels)
        self.run_labels, self.run_lengths = labels[starts], stops - starts
        pauses = speech.frames[starts] - speech.frames[starts - 1] - 1
        self.log_pauses, self.embeddings = np.log(pauses.clip(0, LONGEST_PAUSE) + 2), embeddings

        cuts = piece_starts(labels, SCATTER_PIECE)
        sizes, pieces = np.diff(cuts, append=len(labels)), piece_sums(speech.vectors, cuts)
        members = (labels[cuts] == np.arange(len(embeddings))[:, None]).astype(np.float64)
        self.frames, self.sums = members @ sizes, members @ pieces
        self.backgrounds = members @ np.add.reduceat(speech.background, cuts)
        self.squares = (pieces.T / sizes) @ pieces
        self.moments = speech.gaussians(labels).moments
        self._costs = np.full((len(self), len(self)), np.nan)  # of each two together, once needed

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def labels(self) -> Ints:
        return np.repeat(self.run_labels, self.run_lengths)

    def merge(self, pairs: Ints) -> None:
        """Join each (lower, higher) row of clusters, which all differ, under the lower number."""
        (kept, gone), numbers = pairs.T, np.arange(len(self))
        numbers[gone] = kept
        left = np.flatnonzero(numbers == np.arange(len(self)))
        members = (numbers == left[:, None]).astype(np.float64)
        self.run_labels = left.searchsorted(numbers)[self.run_labels]
        self.frames, self.sums = members @ self.frames, members @ self.sums
        self.backgrounds = members @ self.backgrounds
        self.embeddings = self.embeddings.regrouped(members)
        self.moments = np.tensordot(members, self.moments, 1)
        self._costs[kept] = self._costs[:, kept] = np.nan
        self._costs = self._costs[left][:, left]

    def evidence(self) -> tuple[Ints, MergeEvidence]:
        """Each pair of clusters, with the lower number first, and its terms."""
        i, j = pairs = np.nonzero(np.less.outer(*2 * [np.arange(len(self))]))
        cosines, by_chance = self.embeddings.cosines()
        chance, total = np.log(1.001 - by_chance[pairs]), self.frames.sum()
        changes = np.flatnonzero(self.run_labels[1:] != self.run_labels[:-1]) + 1
        sustained, backgrounds = self._sustained(changes), self.backgrounds / self.frames[:, None]
        means, directions = self.sums / self.frames[:, None], unit(self.sums)
        colours = self.moments[:, 0, 1 : 1 + COLOUR_CEPSTRA] / self.moments[:, 0, :1]
        return np.transpose(pairs), MergeEvidence(
            excess=np.log(1.001 - cosines[pairs]) - chance,
            chance=chance,
            distance=np.log(2.001 - 2 * self._cosines(means)[pairs]),
            plain=np.log(1.001 - (directions @ directions.T)[pairs]),
            apart=np.log(lengths(means[i] - means[j]) + 0.001),
            cepstral=np.log(np.maximum(self._cepstral_gain(i, j), 0.05)),
            colour=np.log(lengths(colours[i] - colours[j]) + 0.02),
            sustained=np.log(np.minimum(sustained[i], sustained[j])),
            share=np.log(np.minimum(self.frames[i], self.frames[j]) / total),
            brevity=np.full(len(i), np.log(max(BRIEF / total, 1))),
            count=np.full(len(i), np.log(len(self))),
            pause=self._pauses(changes)[pairs],
            background=np.abs(backgrounds[i] - backgrounds[j]).mean(axis=1),
        )

    def _cosines(self, means: Floats) -> Floats:
        """Between the clusters' mean vectors, once the within-cluster scatter is whitened."""
        scatter = self.squares - means.T @ self.sums
        scatter.flat[:: len(scatter) + 1] += (scatter.trace() + PRIOR_SCATTER) / len(scatter)
        centred = means - CHANNEL_SHARE * self.sums.sum(axis=0) / self.frames.sum()
        products = centred @ dposv(scatter.T, centred.T, lower=True, overwrite_a=True)[1]
        norms = np.sqrt(products.diagonal()) + 1e-12
        return np.asarray(products / norms / norms[:, None])

    def _cepstral_gain(self, i: Ints, j: Ints) -> Floats:
        """Less what two Gaussians gain by chance, which is half a nat for each parameter."""
        gaussians = Gaussians(self.moments).with_prior(PRIOR_MEL_FRAMES)
        one, other = np.nonzero(np.triu(np.isnan(self._costs)))
        self._costs[one, other] = (gaussians[one] + gaussians[other]).cost()
        costs = self._costs.diagonal() / 2  # a Gaussian with itself costs twice its own
        counts = Gaussians(gaussians.moments[:, :1, :1])
        gain = self._costs[i, j] - costs[i] - costs[j] - gaussians.parameters / 2
        return np.asarray(gain / naming_cost(counts[i], counts[j]))

    def _sustained(self, changes: Ints) -> Floats:
        """The frames in which each cluster holds the floor, given the runs at which it changes."""
        turns = np.append(0, changes)
        beyond = np.maximum(np.add.reduceat(self.run_lengths, turns) - FRAGMENT, 0)
        beyond = beyond * min(LONG_RECORDING / self.frames.sum(), 1)
        fragments = np.minimum(self.frames / 4, 5)  # they count a little, and under a second hardly
        sustained = np.bincount(self.run_labels[turns], beyond) + fragments
        return np.asarray(np.minimum(sustained, MOST_SUSTAINED))

    def _pauses(self, changes: Ints) -> Floats:
        """For each two clusters, the mean log of the pause at a change between them."""
        cells = self.run_labels[changes - 1] * len(self) + self.run_labels[changes]
        sums, counts = (
            np.bincount(cells, weights, len(self) ** 2).reshape(len(self), -1)
            for weights in (self.log_pauses[changes], None)
        )
        return np.asarray((sums + sums.T + USUAL_LOG_PAUSE) / (counts + counts.T + 1))
