"""The paper's whole system: find the changes, then cluster the pieces between them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features.frames import halved
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.sequential.changes import template_changes
from pyannote_bicseg.speakers.sequential.clustering import GmmSettings, cluster
from pyannote_bicseg.speakers.sequential.features import CepstralFeatures
from pyannote_bicseg.speakers.sequential.templates import TemplateSettings
from pyannote_bicseg.speakers.turns import NOBODY, SpeakerActivity, one_hot

SHORTEST_PIECE = 0.25  # seconds; no segment is cut finer than this to reach `min_speakers`


@dataclass(frozen=True)
class TemplateAndGmmSettings(GmmSettings, TemplateSettings):
    """The settings of both halves, side by side as users set them."""


def diarize(
    features: CepstralFeatures,
    settings: TemplateAndGmmSettings,
    count: SpeakerCount,
    regions: Floats | None = None,
) -> SpeakerActivity:
    """Who speaks in each frame. An embedding is the mean and deviation of a speaker's MFCCs."""
    grid, (length, dimensions) = features.grid, features.frames.shape
    spoken = np.flatnonzero(features.speech if regions is None else features.inside(regions))
    if not len(spoken):
        return SpeakerActivity.silent(length, 2 * dimensions, grid)

    # Pieces run from change to change, and are counted in frames of speech.
    changes = template_changes(features, settings, regions).times
    edges = np.unique(np.r_[0, spoken.searchsorted(grid.frames(changes)), len(spoken)])
    edges = halved(edges, count.fewest, int(grid.frames(SHORTEST_PIECE)))

    modelled = features.modelled(regions)
    pieces = [spoken[start:stop] for start, stop in pairwise(edges)]
    frames = [features.frames[piece[modelled[piece]]] for piece in pieces]
    clusters = cluster(frames, grid.step, settings, fewest=count.fewest, most=count.most)

    labels = np.full(length, NOBODY, np.int32)
    labels[spoken] = np.repeat(clusters, np.diff(edges))
    active = one_hot(clusters.max() + 1, labels)
    voices = (features.frames[own] for own in active.T)
    embeddings = np.array([np.r_[voice.mean(axis=0), voice.std(axis=0)] for voice in voices])
    return SpeakerActivity(active, labels, embeddings, grid)
