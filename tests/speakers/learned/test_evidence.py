from functools import partial

import numpy as np
import pytest

from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.evidence import USUAL_LOG_PAUSE, ClusterStatistics
from pyannote_bicseg.speakers.learned.model import shipped_model

LABELS = np.repeat([0, 2, 1, 2, 3, 0], [40, 16, 24, 8, 64, 48])


@pytest.fixture
def speech(features):
    """With a pause of 6 frames before the second run, and of 1 before the fifth."""
    return features.at(np.r_[:40, 46:94, 95:207])


@pytest.fixture
def clusters(features, speech):
    embed = partial(shipped_model().embed, features.outputs)
    return ClusterStatistics(speech, LABELS, ClusterEmbeddings.of(speech, LABELS, embed))


def test_the_terms_of_time_are_those_worked_by_hand(clusters):
    pairs, evidence = clusters.evidence()
    assert pairs.tolist() == [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]
    usual, (none, short, long) = USUAL_LOG_PAUSE, np.log([2, 3, 8])
    pauses = [[usual], [usual, long], [usual, none], [usual, none, none], [usual], [usual, short]]
    np.testing.assert_allclose(evidence.pause, [*map(np.mean, pauses)])
    np.testing.assert_allclose(np.exp(evidence.share) * 200, [24, 24, 64, 24, 24, 24])
    np.testing.assert_allclose(np.exp(evidence.sustained), [5, 5, 12 + 20 + 5, 5, 5, 5])


@pytest.mark.parametrize(
    ("pairs", "numbers"), [([[1, 2]], [0, 1, 1, 2]), ([[1, 2], [0, 3]], [0, 1, 1, 0])]
)
def test_a_merge_gives_what_counting_again_would(speech, clusters, pairs, numbers):
    clusters.evidence()
    clusters.merge(np.array(pairs))
    assert clusters.labels.tolist() == np.array(numbers)[LABELS].tolist()
    again = ClusterStatistics(speech, clusters.labels, clusters.embeddings)
    np.testing.assert_allclose(clusters.evidence()[1], again.evidence()[1], atol=1e-4)
