import numpy as np
import pytest

from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned import embeddings
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings


def test_each_cluster_is_heard_in_two_bounded_halves_of_its_own(features):
    speech, heard = features.at(np.arange(300)), []
    labels = np.repeat([0, 1, 0, 2, 3], [150, 30, 110, 9, 1])
    ClusterEmbeddings.of(
        speech, labels, lambda clips: heard.extend(clips) or np.eye(len(clips)), 60
    )
    assert [set(labels[clip]) for clip in heard] == 2 * [{0}, {1}, {2}, {3}]
    assert [len(clip) for clip in heard[1:4]] == [15, 4, 1]
    assert len(heard[0]) + len(heard[4]) == pytest.approx(60, abs=embeddings.PIECE / 2)
    assert not set(heard[0]) & set(heard[4])


@pytest.mark.parametrize("noise", [25, 150])
def test_a_model_of_any_quality_finds_its_own_scale(features, noise):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [40, 120, 100])
    speakers = unit(rng.normal(size=(2, 4000)))[[0, 0, 1]]

    def embed(clips):
        errors = unit(rng.normal(size=(len(clips), 4000)))
        spreads = np.sqrt([[noise / len(clip)] for clip in clips])
        return unit(speakers[[labels[clip[0]] for clip in clips]] + spreads * errors)

    found = ClusterEmbeddings.of(features.at(np.arange(260)), labels, embed)
    cosines, by_chance = found.cosines()
    assert found.noise == pytest.approx(noise, rel=0.1)
    assert (cosines / by_chance)[0, 1:] == pytest.approx([1, 0], abs=0.08)
