from dataclasses import replace

import pytest

from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.diarize import diarize
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings


def speakers(features, model, fewest=1):
    return diarize(features, model, DiarizationSettings(), SpeakerCount(fewest)).active.shape[1]


def test_the_calibration_comes_from_the_model_that_is_passed_in(features):
    model = shipped_model()
    merging = model.calibration.merging
    eager = replace(merging, constant=100)
    other = replace(model, calibration=replace(model.calibration, merging=eager))
    assert [speakers(features, each) for each in (model, other, model)] == [2, 1, 2]


def test_one_run_leaves_nothing_that_changes_the_next(features):
    assert [speakers(features, shipped_model(), fewest) for fewest in (1, 15, 1)] == [2, 15, 2]


def test_features_cannot_be_written_to(features):
    for array in features.speech, *vars(features.outputs).values(), *vars(features.sample).values():
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
