import numpy as np
import pytest

from pyannote_bicseg.models.gaussian import Gaussians, delta_bic, likelihood_ratio
from pyannote_bicseg.speakers.sequential import bic, glr, search, templates
from pyannote_bicseg.speakers.sequential.review import moved, pruned
from pyannote_bicseg.speakers.sequential.search import Strides

STEP = 0.01
UNREVIEWED = {"review_reach": 0, "review_penalty": 0}
searches = pytest.mark.parametrize(
    ("find", "settings"),
    [
        (templates.find_changes, templates.TemplateSettings()),
        (templates.find_changes, templates.TemplateSettings(**UNREVIEWED)),
        (glr.find_changes, glr.GlrSettings()),
        (bic.find_changes, bic.BicSettings()),
    ],
    ids=["sequential", "unreviewed", "glr", "bic"],
)


def alternating(*lengths):
    rng = np.random.default_rng(0)
    return np.vstack([rng.normal(i % 2, 1, (length, 6)) for i, length in enumerate(lengths)])


@searches
def test_each_change_is_found_once(find, settings):
    lengths = 500, 730, 2500, 2300, 400, 600
    found = find(alternating(*lengths), STEP, settings)
    np.testing.assert_allclose(found.boundaries, np.cumsum(lengths)[:-1], atol=30)


@searches
@pytest.mark.parametrize("frames", [0, 1, 199, 200, 210, 500, 3000])
def test_one_source_has_no_changes(find, settings, frames):
    for features in alternating(frames), np.ones((frames, 6)):
        found = find(features, STEP, settings)
        assert not len(found.boundaries)
        assert np.isfinite(found.scores).all()


@searches
def test_the_size_of_the_pieces_does_not_matter(find, settings, monkeypatch):
    frames = alternating(500, 730, 1900, 400)
    whole = find(frames, STEP, settings)
    monkeypatch.setattr(search, "STRIDES_PER_PIECE", 37)
    in_pieces = find(frames, STEP, settings)
    np.testing.assert_allclose(in_pieces.boundaries, whole.boundaries)
    np.testing.assert_allclose(in_pieces.scores, whole.scores, atol=1e-6)


def test_the_sequential_curves_equal_their_naive_twins():
    frames, settings = alternating(500, 900), templates.TemplateSettings(penalty=1.3)
    trial = next(templates.trials(Strides(frames, STEP, 0.1), settings))
    windows = [Gaussians.of(frames[int(t) * 10 - 100 :][:200]) for t in trial.times]
    template_b = Gaussians.of(frames[int(trial.rough) * 10 + 50 :][:200])
    for curve, template in (trial.curve_a, windows[0]), (trial.curve_b, template_b):
        np.testing.assert_allclose(curve, [delta_bic(template, w, penalty=1.3) for w in windows])
    assert trial.rough == trial.times[trial.curve_a > 0][0]
    gap = np.interp(trial.crossing, trial.times, trial.curve_a - trial.curve_b)
    assert gap == pytest.approx(0, abs=1e-9)


def test_the_glr_curve_equals_its_naive_twin():
    frames = alternating(400, 400)
    scores = glr.find_changes(frames, STEP, glr.GlrSettings(window=2)).scores
    left, right = Gaussians.of(frames[130:330]), Gaussians.of(frames[330:530])
    assert scores[33] == pytest.approx(likelihood_ratio(left, right) / (left + right).bic_penalty())


def test_verification_rejects_a_blip_in_one_voice():
    frames = alternating(1400)
    frames[700:730] += 4

    def changes(verify):  # template B lies past the blip, so it is the same voice as A
        settings = templates.TemplateSettings(verify=verify, template_offset=2, **UNREVIEWED)
        return next(templates.trials(Strides(frames, STEP, 0.1), settings))

    assert changes(verify=False).accepted
    assert not changes(verify=True).accepted


def test_the_review_moves_loose_changes_and_drops_false_ones():
    strides = Strides(alternating(500, 700, 600), STEP, 0.1)
    placed = moved(strides, np.array([20, 43, 80, 95, 128]), reach=1)
    np.testing.assert_allclose(pruned(strides, placed, penalty=1), [50, 120], atol=1)
