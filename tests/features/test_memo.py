import weakref

from pyannote_bicseg.features.memo import remembered


class Thing:
    def __init__(self, *inputs):
        pass


def test_a_step_runs_once_for_the_same_features_and_inputs():
    features, others = Thing(), Thing()
    first = remembered(Thing, features, 1)
    assert remembered(Thing, features, 1) is first
    assert first not in (remembered(Thing, features, 2), remembered(Thing, others, 1))


def test_a_result_is_freed_with_its_features():
    features = Thing()
    result = weakref.ref(remembered(Thing, features, 1))
    assert result() is not None
    del features
    assert result() is None
