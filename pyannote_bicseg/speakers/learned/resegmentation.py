"""Resegment: fit a model to each cluster, and let an HMM give each frame to one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.hmm import posteriors
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.calibration import HmmCalibration
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, SpeechFrames
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.places import Places
from pyannote_bicseg.speakers.turns import NOBODY
from pyannote_bicseg.threads import mapped

# In frames. They bound memory, and keep the work in the processor's cache.
SCORED_AT_ONCE = 1024
DECODED_AT_ONCE, DECODING_MARGIN = 3792, 24  # with both margins, 40 whole lanes of `posteriors`


@dataclass(frozen=True)
class ClusterModels:
    """For each cluster, a centroid of the voice vectors and a Gaussian of the cepstra.

    The centroid holds from the first second. The Gaussian learns what sets this voice and its
    microphone apart in this recording, and sees each frame alone, so it places edges sharply.
    """

    centroids: Floats
    gaussians: tuple[Floats, Floats] | None  # half log-determinants and whitenings, if they count
    calibration: HmmCalibration
    places: Places | None = None  # among channels that differ

    @classmethod
    def fit(cls, speech: SpeechFrames, labels: Ints, calibration: HmmCalibration) -> Self:
        gaussians = None
        if calibration.cepstral_weight:
            fitted = speech.gaussians(labels).with_prior(calibration.prior_mel_frames)
            half_log_determinants, whitenings = fitted.whitening()
            gaussians = half_log_determinants.astype(np.float32), whitenings.astype(np.float32)
        places = Places.fit(speech.positions, labels) if speech.positions.size else None
        return cls(unit(speech.sums(labels)), gaussians, calibration, places)

    def __len__(self) -> int:
        return len(self.centroids)

    def scores(self, speech: SpeechFrames) -> Floats:
        """The weighted log-likelihoods, shaped (frame, cluster)."""
        scores = speech.vectors @ (self.calibration.vector_weight * self.centroids.T)
        if self.places is not None:
            scores += self.places.scores(speech.positions)
        if self.gaussians is not None:
            for start in range(0, len(speech), SCORED_AT_ONCE):
                block = slice(start, start + SCORED_AT_ONCE)
                scores[block] += self._cepstral_scores(speech.cepstra[block], *self.gaussians)
        return np.asarray(scores)

    def _cepstral_scores(
        self, cepstra: Floats, half_log_determinants: Floats, whitenings: Floats
    ) -> Floats:
        """Student's t: −½ log|Σ| − ½ (d + ν) log(ν + Mahalanobis²), less a constant."""
        freedom, dimensions = self.calibration.degrees_of_freedom, whitenings.shape[1]
        # Subframe-major, so that the mean over subframes adds whole rows.
        columns = cepstra.swapaxes(0, 1).reshape(-1, 1 + dimensions).T
        distances = np.empty((len(self), columns.shape[1]), np.float32)
        for whitening, distance in zip(whitenings, distances, strict=True):
            standard = whitening @ columns
            np.einsum("dt,dt->t", standard, standard, out=distance)
        tails = np.log(distances + freedom).reshape(len(self), SUBFRAMES, -1).mean(axis=1)
        costs = half_log_determinants + (dimensions + freedom) / 2 * tails.T
        return np.asarray(-self.calibration.cepstral_weight * costs)


Decoder = Callable[[SpeechFrames, ClusterModels], Ints]  # gives each frame a cluster


def switch_probability(speech: SpeechFrames, calibration: HmmCalibration) -> Floats:
    """The chance that anyone may take over at the start of each frame."""
    at_break = calibration.switch_at_break * speech.break_probability
    unpaused = np.maximum(at_break, calibration.switch_when_fluent)
    return np.where(speech.after_pause, calibration.switch_after_pause, unpaused)


def decode(speech: SpeechFrames, models: ClusterModels, *, acoustic_scale: float = 1.0) -> Ints:
    """The likeliest cluster of each frame, given that people mostly take over at a pause."""
    if len(models) == 1 or not len(speech):
        return np.zeros(len(speech), np.int64)

    def labels(start: int) -> Ints:
        first, stop = max(start - DECODING_MARGIN, 0), start + DECODED_AT_ONCE
        block = speech[first : stop + DECODING_MARGIN]
        switches = switch_probability(block, models.calibration)
        chances = posteriors(acoustic_scale * models.scores(block), switches)
        return np.asarray(chances[start - first : stop - first].argmax(axis=1))

    starts = range(0, len(speech), DECODED_AT_ONCE)
    return np.concatenate([*mapped(labels, starts, alone=len(starts) == 1)])


def resegment(
    speech: SpeechFrames,
    labels: Ints,
    calibration: HmmCalibration,
    fewest: int,
    decoder: Decoder = decode,
) -> tuple[Ints, Ints]:
    """Fit a model to each cluster and label the frames again, unless too few clusters survive.

    Returns the new labels, and for each the number that it had.
    """
    if labels.any():
        decoded = decoder(speech, ClusterModels.fit(speech, labels, calibration))
        kept, renumbered = np.unique(decoded, return_inverse=True)
        if len(kept) >= fewest:
            return renumbered, kept
    return labels, np.arange(labels.max() + 1)


def label_recording(features: SpeakerFeatures, speakers: ClusterModels) -> Ints:
    """The last, keener pass, over all of the speech: each frame's speaker, or `NOBODY`."""
    labels = np.full(len(features.speech), NOBODY, np.int32)
    scale = speakers.calibration.final_acoustic_scale
    blocks = [decode(block, speakers, acoustic_scale=scale) for block in features.blocks()]
    labels[features.spoken] = np.concatenate(blocks)
    return labels
