from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.evidence import ClusterStatistics
from pyannote_bicseg.speakers.learned.model import shipped_model

LABELS = np.repeat([0, 2, 1, 2, 3, 0], [40, 16, 24, 8, 64, 48])


@pytest.fixture
def speech(features):
    return replace(features.at(np.arange(200)), after_pause=np.isin(np.arange(200), [40, 88]))


@pytest.fixture
def clusters(features, speech):
    embed = partial(shipped_model().embed, features.outputs)
    return ClusterStatistics(speech, LABELS, ClusterEmbeddings.of(speech, LABELS, embed))


def test_the_terms_of_time_are_those_worked_by_hand(clusters):
    pairs, evidence = clusters.evidence()
    assert pairs.tolist() == [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]
    np.testing.assert_allclose(np.exp(evidence.fluent), [1, 1 / 2, 2, 3, 1, 1 / 2])
    np.testing.assert_allclose(np.exp(evidence.share) * 200, [24, 24, 64, 24, 24, 24])
    np.testing.assert_allclose(np.exp(evidence.sustained), [5, 5, 12 + 20 + 5, 5, 5, 5])


def test_a_merge_gives_what_counting_again_would(speech, clusters):
    clusters.merge(1, 2)
    assert clusters.labels.tolist() == np.array([0, 1, 1, 2])[LABELS].tolist()
    again = ClusterStatistics(speech, clusters.labels, clusters.embeddings)
    np.testing.assert_allclose(clusters.evidence()[1], again.evidence()[1], atol=1e-4)
