import numpy as np
import pytest
import pywt

from pyannote_bicseg.features.mfcc import cepstra
from pyannote_bicseg.features.wavelets import GrowingFrames
from pyannote_bicseg.phones import sequential
from pyannote_bicseg.phones.sequential import Evidence, VerificationSettings

NOISE = np.random.default_rng(0).normal(size=4000).astype(np.float32)


def test_a_candidate_ends_the_first_frame_with_another_weakest_band():
    def weakest(start, ticks):
        frame = NOISE[16 * start : 16 * (start + ticks)].astype(float)
        return np.argmin([b @ b for b in pywt.wavedec(frame, "haar", "periodization", level=6)])

    naive = [
        next((n for n in range(6, 105) if weakest(start, n) != weakest(start, 5)), 0)
        for start in range(30)
    ]
    assert sequential.candidate_distances(GrowingFrames(NOISE), range(30)).tolist() == naive


def test_the_gain_is_the_penalty_at_which_delta_bicc_is_zero():
    settings = VerificationSettings(cepstra=2, variance_floor=1e-6, dynamic_range=200)
    power = sequential.MEL(NOISE).astype(float)
    (gain,) = sequential.bicc_gain(power, np.array([40]), settings)
    frames = np.column_stack([np.log(power).sum(axis=1), cepstra(np.log(power), 1)])

    def bicc(rows):
        n, k = len(rows), 4
        return n * np.log(rows.var(axis=0)).sum() + gain * k * np.log(n) * n / (n - k - 1)

    assert bicc(frames[29:40]) + bicc(frames[40:51]) == pytest.approx(bicc(frames[29:51]), abs=0.01)


def test_signed_coefficients_take_a_turn_of_phase_for_a_change():
    samples, at = np.r_[NOISE[:256], -NOISE[:256]], np.array([8])
    variations = [
        sequential.spectral_variation(samples, at, VerificationSettings(magnitudes=magnitudes))[0]
        for magnitudes in (False, True)
    ]
    assert variations == pytest.approx([1, 0], abs=1e-6)


def test_verification_follows_the_papers_table():
    gain, variation = np.array([0.5, 0.5, 2, 2, 2]), np.array([0.45, 0.55, 0.0005, 0.3, 0.4])
    evidence, paper = (
        Evidence(None, gain, variation, None),
        VerificationSettings(**sequential.PAPER),
    )
    assert sequential.verified(evidence, paper).tolist() == [False, True, False, False, True]


def test_the_walk_equals_one_start_point_at_a_time(monkeypatch):
    monkeypatch.setattr(sequential, "CHUNK", 300)
    rng = np.random.default_rng(0)
    distances, accepted = rng.integers(0, 105, 2000).astype(np.uint8), rng.random(1000) < 0.1
    naive, start = [], 0
    while start < len(distances):
        end = start + int(distances[start])
        if start < end < len(distances) and accepted[end // 2]:
            naive.append(start := end)
        else:
            start += 1
    assert len(naive) > 10
    assert sequential.walk(distances, accepted) == naive


@pytest.mark.parametrize(("keep_stronger", "kept"), [(True, 0.04), (False, 0.03)])
def test_pruning_keeps_one_of_two_close_boundaries(keep_stronger, kept):
    distances, gain = np.zeros(100, np.uint8), np.zeros(50)
    distances[[0, 30]], gain[[15, 20]] = (30, 10), (1, 2)
    evidence = Evidence(distances, gain, np.full(50, 0.1), None)
    settings = VerificationSettings(keep_stronger=keep_stronger)
    assert sequential.find_boundaries(evidence, settings).tolist() == [kept]
