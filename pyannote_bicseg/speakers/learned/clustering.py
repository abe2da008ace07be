"""Overcluster: group the pieces into more clusters than there can be speakers, each of one."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.models.vectors import piece_sums, unit
from pyannote_bicseg.speakers.learned.features import SpeechFrames

FRAMES_PER_CLUSTER = 30  # 2.4 s, the least on average; chosen by trial
MOST_ASKED = 500  # speakers; time grows with the square of the count


def cluster_count(frames: int, fewest: int) -> int:
    """13 for a minute of speech, and 36 for an hour. The formula was chosen by trial."""
    return int(max(min(frames / FRAMES_PER_CLUSTER, 10 + np.sqrt(frames) / 8), 2) + fewest - 1)


def overcluster(speech: SpeechFrames, edges: Ints, fewest: int) -> Ints:
    """Ward's clustering of the pieces between `edges`, as a label for each frame."""
    pieces, sizes = unit(piece_sums(speech.vectors, edges[:-1])), np.diff(edges)
    if min(len(pieces), fewest) > MOST_ASKED:
        raise SettingError(f"at most {MOST_ASKED} speakers can be asked for, not {fewest}")
    if len(pieces) <= fewest:
        return np.repeat(np.arange(len(pieces)), sizes)
    tree = linkage(_distances(pieces), "ward")
    tree[:, 2] = np.arange(len(tree))  # ties would give fewer clusters than asked for
    return np.repeat(fcluster(tree, cluster_count(len(speech), fewest), "maxclust") - 1, sizes)


def _distances(directions: Floats) -> Floats:
    """As `pdist` gives them for unit vectors, in a fifth of its time."""
    cosines = squareform(directions @ directions.T, checks=False)
    return np.asarray(np.sqrt(np.maximum(2 - 2 * cosines, 0)))
