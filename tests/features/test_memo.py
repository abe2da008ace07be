import weakref

from pyannote_bicseg.features.memo import remembered


class Thing:
    pass


def test_a_step_runs_once_for_the_same_features_and_inputs():
    features, others = Thing(), Thing()
    first = remembered(features, 1, Thing)
    assert remembered(features, 1, Thing) is first
    assert first not in (remembered(features, 2, Thing), remembered(others, 1, Thing))


def test_a_result_is_freed_with_its_features():
    features = Thing()
    result = weakref.ref(remembered(features, 1, Thing))
    assert result() is not None
    del features
    assert result() is None
