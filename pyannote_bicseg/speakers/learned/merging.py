"""Merge the clusters that are one person: the kinds of evidence, and the loop that weighs them."""

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.models.gaussian import delta_bic
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.calibration import Calibration, MergeCalibration, MergeTerms
from pyannote_bicseg.speakers.learned.features import SpeechFrames
from pyannote_bicseg.speakers.learned.resegmentation import Decoder, decode, resegment


class ClusterStatistics:
    """Clusters of speech frames, held as sums, so that a merge does not touch the frames."""

    def __init__(self, speech: SpeechFrames, labels: Ints, calibration: MergeCalibration) -> None:
        self.calibration = calibration
        starts, stops = runs(labels)
        self.run_labels, self.run_lengths = labels[starts], (lengths := stops - starts)
        self.sums, self.gaussians = speech.sums(labels), speech.gaussians(labels)
        self.gains = np.array([self._gains(cluster) for cluster in range(len(self))])

        # Each run is cut into equal pieces, and these are the sums of their squares.
        within = np.arange(len(labels)) - np.repeat(starts, lengths)
        rate = np.repeat(np.maximum(np.rint(lengths / calibration.piece), 1) / lengths, lengths)
        cuts = np.flatnonzero(np.floor(within * rate) > np.floor((within - 1) * rate))
        pieces = np.add.reduceat(speech.embeddings, cuts)
        self.squares = (pieces.T / np.diff(cuts, append=len(labels))) @ pieces

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def labels(self) -> Ints:
        return np.repeat(self.run_labels, self.run_lengths)

    def merge(self, kept: int, gone: int) -> None:
        """Join two clusters under the lower number, `kept`."""
        labels = self.run_labels
        self.run_labels = np.where(labels == gone, kept, labels - (labels > gone))
        self.sums[kept] += self.sums[gone]
        self.gaussians.moments[kept] += self.gaussians.moments[gone]
        left = np.arange(len(self)) != gone
        self.sums, self.gaussians = self.sums[left], self.gaussians[left]
        self.gains = self.gains[left][:, left]
        self.gains[kept] = self.gains[:, kept] = self._gains(kept)

    def _gains(self, cluster: int) -> Floats:
        one, each = self.gaussians[cluster], self.gaussians
        gains = delta_bic(one, each, penalty=self.calibration.bic_penalty)
        return gains * (1 / one.count + 1 / each.count)

    def _cosines(self, frames: Floats) -> Floats:
        """Between the clusters' means, once the within-cluster scatter is whitened."""
        means = self.sums / frames[:, None]
        scatter = self.squares - means.T @ self.sums
        shrinkage = np.trace(scatter) + self.calibration.prior_scatter
        scatter += np.eye(len(scatter)) * shrinkage / len(scatter)
        means -= self.calibration.channel_share * self.sums.sum(axis=0) / frames.sum()
        products = means @ np.linalg.solve(scatter, means.T)
        lengths = np.sqrt(np.diag(products)) + 1e-12
        return np.asarray(products / lengths / lengths[:, None])

    def _sustained(self, frames: Floats) -> Floats:
        """The frames in which each cluster holds the floor."""
        calibration, (turns, _) = self.calibration, runs(self.run_labels)
        beyond = np.maximum(np.add.reduceat(self.run_lengths, turns) - calibration.fragment, 0)
        beyond = beyond * min(calibration.long_recording / frames.sum(), 1)
        fragments = np.minimum(frames / 4, 5)  # they count a little, and under a second hardly
        sustained = np.bincount(self.run_labels[turns], beyond) + fragments
        return np.minimum(sustained, calibration.most_sustained)

    def evidence(self) -> MergeTerms:
        """Each term, for each two clusters."""
        frames = np.bincount(self.run_labels, self.run_lengths).astype(np.float64)
        sustained = self._sustained(frames)
        return MergeTerms(
            distance=np.log(2.001 - 2 * self._cosines(frames)),
            separation=np.log(np.maximum(self.gains, 0.1)),
            sustained=np.log(np.minimum.outer(sustained, sustained)),
            balance=-np.abs(np.log(frames / frames[:, None])),
            last=float(len(self) == 2),
            constant=1.0,
        )

    def log_odds(self) -> Floats:
        """That clusters i < j are one person, at [i, j]. The rest is -inf."""
        terms = zip(self.calibration.weights, self.evidence(), strict=True)
        total = sum(weight * term for weight, term in terms)
        return np.where(np.tri(len(self), dtype=bool), -np.inf, total)


def merge_likeliest(
    speech: SpeechFrames,
    labels: Ints,
    calibration: MergeCalibration,
    threshold: float,
    count: SpeakerCount,
) -> Ints:
    """Merge the likeliest pair while it passes `threshold`, within the limits on the count."""
    if labels.max() < count.fewest:
        return labels
    clusters = ClusterStatistics(speech, labels, calibration)
    while len(clusters) > count.fewest:
        log_odds = clusters.log_odds()
        if log_odds.max() < threshold and len(clusters) <= count.most:
            break
        clusters.merge(*divmod(int(log_odds.argmax()), len(log_odds)))
    return clusters.labels


def merge_into_speakers(
    speech: SpeechFrames,
    clusters: Ints,
    calibration: Calibration,
    threshold: float,
    count: SpeakerCount,
    decoder: Decoder = decode,
) -> Ints:
    """Merge and resegment by turns, until nothing more merges."""
    labels = merge_likeliest(speech, clusters, calibration.merging, threshold, count)
    while True:
        clusters = resegment(speech, labels, calibration.hmm, count.fewest, decoder)
        labels = merge_likeliest(speech, clusters, calibration.merging, threshold, count)
        if labels.max() == clusters.max():
            return labels
