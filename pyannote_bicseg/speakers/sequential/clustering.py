"""The paper's clustering: each segment in turn joins the likeliest GMM, or founds a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.models.gmm import Mixture, log_likelihoods
from pyannote_bicseg.settings import setting
from pyannote_bicseg.speakers.sequential.features import CepstralSettings
from pyannote_bicseg.speakers.sequential.merging import merge

MOST_TRAINING_FRAMES = 6000  # a minute; a cap keeps time linear in the recording's length
MOST_CLUSTERS = 100  # unless more speakers are asked for


@dataclass(frozen=True)
class GmmSettings(CepstralSettings):
    """A segment joins its likeliest cluster if its log-likelihood per frame passes `threshold`.

    If `relative`, its log-likelihood under a GMM of the whole recording is subtracted first. Each
    cluster's GMM starts from that one, whose components count as `relevance` frames each.
    Segments under `shortest_founder` seconds are labelled last, and train nothing. At the end,
    clusters merge while their `merging.separation` is under `merge_threshold`.
    """

    components: int = setting(16, allowed=(1, 256))
    iterations: int = setting(1, allowed=(1, 100))
    relevance: float = setting(16.0, allowed=(0.01, 1000))
    relative: bool = setting(True)
    threshold: float = setting(-0.3, allowed=(-1000, 1000), search=(-2, 1))
    shortest_founder: float = setting(1.0, allowed=(0, 60))
    merge_threshold: float = setting(0.5, allowed=(-1000, 1000), search=(0, 1.5))


class GmmClusters:
    """The clusters so far of a recording's segments, each with its GMM."""

    def __init__(self, segments: Sequence[Floats], settings: GmmSettings) -> None:
        self.segments, self.settings = segments, settings
        self.background = Mixture.fit(_sample(segments), components=settings.components)
        self.members: list[list[int]] = []
        self.models: list[Mixture] = []
        self.sizes: list[int] = []

    def scores(self, segment: int) -> Floats:
        """A segment's score under each cluster's GMM."""
        scores = log_likelihoods(self.segments[segment], [self.background, *self.models])
        return np.asarray(scores[1:] - scores[0] * self.settings.relative)

    def add(self, segment: int, cluster: int) -> None:
        """Put a segment in a cluster, or in a new one if `cluster` is one past the last."""
        if cluster == len(self.members):
            self.members.append([])
            self.models.append(self.background)
            self.sizes.append(0)
        self.members[cluster].append(segment)
        if self.sizes[cluster] < MOST_TRAINING_FRAMES:
            self.sizes[cluster] += len(self.segments[segment])
            self.models[cluster] = self.background.trained(
                _sample([self.segments[i] for i in self.members[cluster]]),
                iterations=self.settings.iterations,
                relevance=self.settings.relevance,
            )

    def gaussians(self) -> Gaussians:
        """Each cluster's full Gaussian. One extra frame each keeps an empty cluster defined."""
        extra = Gaussians.of(self.background.means[:1])
        parts = ((Gaussians.of(self.segments[i]) for i in members) for members in self.members)
        return Gaussians(np.stack([sum(part, extra).moments for part in parts]))


def _sample(segments: Sequence[Floats]) -> Floats:
    """An even sample of the frames, small enough to train on."""
    skip = sum(map(len, segments)) // MOST_TRAINING_FRAMES + 1
    return np.concatenate([frames[::skip] for frames in segments])


def _long_enough(lengths: Ints, step: float, settings: GmmSettings) -> Bools:
    return (lengths > 0) & (lengths * step >= settings.shortest_founder)


def cluster(
    segments: Sequence[Floats],
    step: float,
    settings: GmmSettings,
    *,
    fewest: int = 1,
    most: float = np.inf,
) -> Ints:
    """Label segments, each a (frame, dimension) array, in time order. Some may have no frames."""
    lengths = np.array([len(frames) for frames in segments], np.int64)
    if not lengths.any() or fewest >= len(segments):
        return np.arange(len(segments)).clip(max=fewest - 1)
    founding = _long_enough(lengths, step, settings)
    founding[np.argsort(-lengths, kind="stable")[:fewest]] = True

    raised = 0.0
    while True:
        clusters = GmmClusters(segments, settings)
        for segment in np.flatnonzero(founding).tolist():
            scores = clusters.scores(segment)
            crowded = len(scores) >= max(MOST_CLUSTERS, fewest)
            joins = crowded or (scores > settings.threshold + raised).any()
            clusters.add(segment, int(scores.argmax()) if joins else len(scores))
        if len(clusters.members) >= fewest:
            break
        raised, most = 2 * raised + 0.25, fewest  # too few: try again, slower to join

    labels = np.zeros(len(segments), np.int64)
    for label, members in enumerate(clusters.members):
        labels[members] = label
    # A short segment joins the likeliest cluster, and one with no frames the segment before it.
    for segment in np.flatnonzero(~founding & (lengths > 0)).tolist():
        labels[segment] = clusters.scores(segment).argmax()
    placed = np.flatnonzero(founding | (lengths > 0))
    before = placed[(placed.searchsorted(np.arange(len(labels)), "right") - 1).clip(min=0)]
    merged = merge(clusters.gaussians(), settings.merge_threshold, fewest, most)
    return np.asarray(merged[labels[before]])


def merge_scores(
    segments: Sequence[Floats], speakers: Sequence[object], step: float, settings: GmmSettings
) -> tuple[list[float], list[float]]:
    """The scores that meet the threshold when every earlier segment was clustered rightly.

    Returns each segment's score under its own speaker's GMM, and its best under another's.
    """
    founding = _long_enough(np.array([len(frames) for frames in segments]), step, settings)
    own: list[float] = []
    other: list[float] = []
    if not founding.any():
        return own, other
    clusters = GmmClusters(segments, settings)
    numbers: dict[object, int] = {}
    for segment in np.flatnonzero(founding).tolist():
        scores = clusters.scores(segment).tolist()
        number = numbers.setdefault(speakers[segment], len(numbers))
        if number < len(scores):
            own.append(scores.pop(number))
        if scores:
            other.append(max(scores))
        clusters.add(segment, number)
    return own, other
