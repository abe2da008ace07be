import numpy as np
import pytest
from speaker_models import onnx_model

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.speakers.learned.onnx_model import OnnxModel

NOISE = np.random.default_rng(0).normal(0, 0.1, 16_000).astype(np.float32)


@pytest.fixture
def model(tmp_path):
    return lambda **metadata: OnnxModel(onnx_model(tmp_path / "model.onnx", **metadata))


def test_the_metadata_decides_the_features(model):
    plain = model().log_mel(NOISE)
    assert plain.shape == model(sample_rate="8000").log_mel(NOISE).shape == (98, 80)
    integers = model(normalize_samples="0").log_mel(NOISE)
    assert integers == pytest.approx(plain + 2 * np.log(32768), abs=0.01)
    centred = model(feature_normalize_type="global-mean").log_mel(NOISE)
    assert centred == pytest.approx(plain - plain.mean(axis=0), abs=1e-4)
    assert model(framework="wespeaker").log_mel(NOISE).mean(axis=0) == pytest.approx(0, abs=1e-4)


def test_the_level_does_not_matter(model):
    assert model()(NOISE * 1e-5) == pytest.approx(model()(NOISE), abs=0.01)
    assert np.isfinite(model()(NOISE * 0)).all()
    assert np.isfinite(model()(NOISE * 0 + 0.25)).all()  # silence, at an offset


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"bands": 64}, "must take one"),
        ({"sample_rate": ""}, "no sample_rate"),
        ({"feature_normalize_type": "per_feature"}, "per_feature is not supported"),
    ],
)
def test_another_convention_is_refused(model, metadata, message):
    with pytest.raises(SettingError, match=message):
        model(**metadata)


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "model.onnx").write_text("<html>Sign in</html>")
    with pytest.raises(SettingError, match="not an ONNX model"):
        OnnxModel(tmp_path / "model.onnx")
