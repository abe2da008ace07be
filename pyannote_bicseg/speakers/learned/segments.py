"""Cluster segments that someone else drew, by the same steps as whole diarization."""

from functools import partial

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.diarize import clustered
from pyannote_bicseg.speakers.learned.embeddings import PIECE
from pyannote_bicseg.speakers.learned.features import (
    MOST_FRAMES,
    SpeakerFeatures,
    SpeechFrames,
    evenly,
)
from pyannote_bicseg.speakers.learned.merging import merge_into_speakers
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.resegmentation import ClusterModels
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings

# Limits on time and memory.
MOST_IN_SEGMENT = 250  # frames (20 s); a longer segment is thinned
MOST_SEGMENTS = 2500  # that the speakers are found in


def cluster_segments(
    features: SpeakerFeatures,
    model: SpeakerModel,
    settings: SpeakerSettings,
    count: SpeakerCount,
    segments: Floats,
) -> Ints:
    """A label for each (start, end) row. Those that found no speaker take the nearest one."""
    features, calibration, fewest = features.in_one_noise, model.calibration, count.fewest
    if len(segments) <= fewest:
        return np.arange(len(segments))
    starts, stops = features.grid.touched(segments).T
    starts = np.minimum(starts // SUBFRAMES, len(features.speech) - 1)
    stops = np.clip(-(-stops // SUBFRAMES), starts + 1, len(features.speech))
    firsts, lasts = features.spoken.searchsorted([starts, stops])

    def frames(i: int | np.integer) -> Ints:
        spoken = features.spoken[firsts[i] : lasts[i]]
        own = spoken if len(spoken) else np.arange(starts[i], stops[i])
        return own[evenly(np.arange(len(own)) // PIECE, MOST_IN_SEGMENT / len(own))]

    labels, founders = np.zeros(len(segments), np.int64), _founders(firsts, lasts)
    if count.most == 1 or (not len(founders) and fewest == 1):
        return labels
    if len(founders) < fewest:
        founders = np.arange(len(segments))
    affordable = min(MOST_FRAMES / np.mean([len(frames(i)) for i in founders]), MOST_SEGMENTS)
    founders = founders[
        evenly(np.arange(len(founders)), max(affordable, 2 * fewest) / len(founders))
    ]

    pieces = [frames(i) for i in founders]
    speech, edges = features.at(np.concatenate(pieces)), np.cumsum([0, *map(len, pieces)])
    decoder, threshold = partial(_decode_whole, edges), settings.merge_threshold
    first = clustered(speech, edges, features, model, fewest, threshold, decoder)
    merged = merge_into_speakers(speech, *first, calibration, threshold, count, decoder)

    labels[founders] = merged[edges[:-1]]
    models = ClusterModels.fit(speech, merged, calibration.hmm)
    for i in np.setdiff1d(np.arange(len(segments)), founders):
        labels[i] = models.scores(features.at(frames(i))).sum(axis=0).argmax()
    return labels


def _founders(firsts: Ints, lasts: Ints) -> Ints:
    """The spoken segments that longer ones do not mostly cover, so no speech counts twice."""
    taken, founders = np.zeros(lasts.max(), bool), np.zeros(len(firsts), bool)
    for i in np.argsort(firsts - lasts, kind="stable"):
        own = taken[firsts[i] : lasts[i]]
        if 2 * np.count_nonzero(own) < len(own):
            own[:] = founders[i] = True
    return np.flatnonzero(founders)


def _decode_whole(edges: Ints, speech: SpeechFrames, models: ClusterModels) -> Ints:
    """Give all the frames between two edges to their likeliest speaker."""
    totals = np.add.reduceat(models.scores(speech), edges[:-1])
    return np.repeat(totals.argmax(axis=1), np.diff(edges))
