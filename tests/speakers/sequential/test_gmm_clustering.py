import numpy as np
import pytest

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.speakers.sequential import clustering
from pyannote_bicseg.speakers.sequential.clustering import GmmSettings, cluster, merge_scores
from pyannote_bicseg.speakers.sequential.merging import merge, separation
from pyannote_bicseg.speakers.sequential.threshold import error_curves

STEP = 0.01
SPEAKERS = [0, 1, 0, 2, 1, 1, 2, 0]


def segments(speakers=SPEAKERS, lengths=300):
    rng = np.random.default_rng(0)
    return [
        rng.normal(4 * np.eye(6)[speaker], 1, (length, 6)).astype(np.float32)
        for speaker, length in zip(*np.broadcast_arrays(speakers, lengths), strict=True)
    ]


@pytest.mark.parametrize("merge_threshold", [-1000, 0.5])
def test_segments_join_their_speaker(merge_threshold):
    labels = cluster(segments(), STEP, GmmSettings(merge_threshold=merge_threshold))
    assert labels.tolist() == SPEAKERS


def test_a_relative_threshold_carries_to_another_scale():
    scaled = [20 * frames for frames in segments()]
    assert cluster(scaled, STEP, GmmSettings(merge_threshold=-1000)).tolist() == SPEAKERS


def test_short_segments_go_by_likelihood_and_empty_ones_follow():
    given = segments([0, 1, 0, 1, 0, 1, 0], [0, 5, 300, 300, 0, 1, 20])
    assert cluster(given, STEP, GmmSettings()).tolist() == [1, 1, 0, 1, 1, 1, 0]


@pytest.mark.parametrize("count", range(1, 10))
def test_a_count_is_met_if_there_are_segments_enough(count):
    given = segments(lengths=[300, 0, 3, 300, 0, 300, 1, 300])
    assert len(set(cluster(given, STEP, GmmSettings(), fewest=count, most=count))) == min(count, 8)


def test_identical_constant_segments_are_one_speaker_unless_more_are_asked_for():
    given = [np.full((200, 6), -3, np.float32)] * 5
    assert cluster(given, STEP, GmmSettings()).tolist() == [0] * 5
    assert len(set(cluster(given, STEP, GmmSettings(), fewest=3))) == 3


def test_training_sees_a_bounded_number_of_frames(monkeypatch):
    seen, trained = [], clustering.Mixture.trained

    def spy(self, frames, **options):
        seen.append(len(frames))
        return trained(self, frames, **options)

    monkeypatch.setattr(clustering.Mixture, "trained", spy)
    assert cluster(segments([0, 1] * 100), STEP, GmmSettings()).tolist() == [0, 1] * 100
    assert max(seen) <= clustering.MOST_TRAINING_FRAMES
    assert len(seen) < 50


def test_merging_equals_its_naive_twin():
    rng = np.random.default_rng(1)
    frames = rng.normal(size=(9, 50, 3)) + rng.normal(size=(9, 1, 3))
    groups = [[i] for i in range(9)]
    while len(groups) > 3:
        gaussians = [Gaussians.of(np.vstack(frames[group])) for group in groups]
        pairs = [(i, j) for j in range(len(groups)) for i in range(j)]
        i, j = min(pairs, key=lambda pair: separation(*(gaussians[k] for k in pair)))
        groups[i] += groups.pop(j)
    labels = merge(Gaussians.of(frames), -np.inf, fewest=1, most=3)
    assert {tuple(np.flatnonzero(labels == k)) for k in range(3)} == {
        tuple(sorted(g)) for g in groups
    }


def test_merge_scores_part_own_speakers_from_others():
    own, other = merge_scores(segments(), SPEAKERS, STEP, GmmSettings())
    assert (len(own), len(other)) == (5, 7)
    assert min(own) > max(other)


def test_error_curves_worked_by_hand():
    curves = error_curves(own=[1, 3, 4, 5], other=[0, 2])
    assert curves.thresholds.tolist() == [0, 1, 2, 3, 4, 5]
    assert curves.false_merges.tolist() == [0.5, 0.5, 0, 0, 0, 0]
    assert curves.false_splits.tolist() == [0, 0.25, 0.25, 0.5, 0.75, 1]
    assert curves.crossing == 2
    assert error_curves(own=[2, 3], other=[-1, 0]).crossing == 1


def test_error_curves_need_both_kinds_of_score():
    with pytest.raises(LabelError, match="a second speaker"):
        error_curves(own=[1], other=[])
