from dataclasses import asdict

import numpy as np
import pytest
from workspace import PIPELINES

from pyannote_bicseg import (
    PhoneSegmentation,
    Pipeline,
    SettingError,
    SpeakerChangeDetection,
    SpeakerClustering,
    registry,
)
from pyannote_bicseg.phones.learned.model import shipped_weights

# As the first release wrote it, less most settings. Every later release must load it.
VERSION_1 = """\
pipeline:
  name: pyannote_bicseg.SpeakerClustering
  params:
    format_version: 1
    method: sequential
params:
  components: 8
  threshold: -0.75
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "config.yaml").write_text(text, encoding=encoding)
    return SpeakerClustering.from_pretrained(tmp_path, token=None)


@pytest.mark.parametrize("name", PIPELINES)
def test_each_method_and_preset_comes_back_as_it_was_saved(name, tmp_path):
    kind = registry.load("pipelines", name)
    for method, method_class in kind.methods.items():
        for preset in None, *method_class.presets:
            saved = kind(method=method, preset=preset)
            loaded = Pipeline.from_pretrained(saved.save_pretrained(tmp_path))
            assert (type(loaded), loaded.method_name) == (kind, method)
            assert asdict(loaded.settings) == asdict(saved.settings)
            assert loaded.fingerprint() == saved.fingerprint()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_format_loads(tmp_path, encoding):
    pipeline = load(tmp_path, VERSION_1, encoding)
    assert (pipeline.method_name, pipeline.components, pipeline.threshold) == (
        "sequential",
        8,
        -0.75,
    )


def test_a_number_may_have_an_exponent(tmp_path):
    assert load(tmp_path, VERSION_1.replace("-0.75", "1e-2")).threshold == 0.01


def test_numpy_values_are_saved_as_plain_numbers(tmp_path):
    saved = SpeakerClustering(method="sequential", threshold=np.float32(0.5), components=np.int8(2))
    loaded = SpeakerClustering.from_pretrained(saved.save_pretrained(tmp_path))
    assert (loaded.threshold, loaded.components) == (0.5, 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("threshold", "treshold", "unknown setting 'treshold'"),
        ("\nparams:", "\nparameters:", "unknown key 'parameters'"),
        ("  name:", "  class:", "unknown key 'class'"),
        ("method: sequential", "method: magic", "unknown method 'magic'"),
        ("method: sequential", "method: [a]", r"unknown method \['a'\]"),
        ("method: sequential", "methd: sequential", "unknown setting 'methd'"),
        ("method: sequential", "arrays: 3", "unknown setting 'arrays'"),
        ("components: 8", "components: 0", "components must be a whole number from 1"),
        ("-0.75", "-0,75", "threshold must be a number .* not '-0,75'"),
        ("-0.75", "2024-05-01", "threshold must be a number .*2024"),
        ("-0.75", "2024-13-45", "month must be"),
        pytest.param("-0.75", "[" * 5_000 + "]" * 5_000, "nested too deeply", id="deep"),
        pytest.param("-0.75", "9" * 5_000, "line 8 is too large", id="huge"),
        pytest.param("version: 1", "version: 0x" + "f" * 5_000, "too large", id="huge version"),
        ("-0.75", ".nan", "threshold must be a number"),
        ("version: 1\n", "version: 2\nnovelty: 1\n#", "format version 2 .* upgrade"),
        ("SpeakerClustering", "PhoneSegmentation", "PhoneSegmentation.*SpeakerClustering"),
        ("pyannote_bicseg.SpeakerClustering", "pathlib.Path", "pathlib.Path"),
        ("\nparams:", "\npreprocessors: {}\nparams:", "unknown key 'preprocessors'"),
        ("  threshold", "\tthreshold", "line 8"),
        (VERSION_1, "", "expected `pipeline:`"),
    ],
)
def test_a_fault_is_named_in_one_line_with_the_file(tmp_path, old, new, message):
    with pytest.raises(SettingError, match=f"config.yaml: .*{message}") as caught:
        load(tmp_path, VERSION_1.replace(old, new))
    assert "\n" not in str(caught.value)


def test_a_missing_config_is_named(tmp_path):
    with pytest.raises(SettingError, match=r"config\.yaml: No such file"):
        SpeakerClustering.from_pretrained(tmp_path)


@pytest.fixture
def fitted(tmp_path):
    PhoneSegmentation(arrays=shipped_weights()).save_pretrained(tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


def test_arrays_move_with_their_folder(fitted):
    np.testing.assert_equal(PhoneSegmentation.from_pretrained(fitted).arrays, shipped_weights())


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:100]),
        lambda path: np.savez(path),
        lambda path: np.savez(path, weights=np.array([{}])),  # needs pickle
    ],
)
def test_unreadable_arrays_are_named(fitted, damage):
    damage(fitted / "arrays.npz")
    with pytest.raises(SettingError, match=r"arrays\.npz"):
        PhoneSegmentation.from_pretrained(fitted)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_corrupt_arrays_give_one_line_or_the_same_arrays(fitted, save):
    path, random = fitted / "arrays.npz", np.random.default_rng(0)
    save(path, **shipped_weights())
    whole, refused = np.fromfile(path, np.uint8), []
    for _ in range(60):
        content = whole.copy()
        content[random.integers(-900, 400, 2)] = random.integers(0, 256, 2)  # in the headers
        content.tofile(path)
        try:
            arrays = PhoneSegmentation.from_pretrained(fitted).arrays
        except SettingError as error:
            refused.append(str(error))
        else:
            np.testing.assert_equal(arrays, shipped_weights())
    assert refused
    assert not any("\n" in message for message in refused)


@pytest.mark.parametrize("name", shipped_weights())
def test_a_short_or_missing_layer_is_refused(name):
    rest = dict(shipped_weights())
    whole = rest.pop(name)
    for arrays in rest, rest | {name: whole[:-1]}, rest | {name: whole[..., :1]}:
        with pytest.raises(SettingError, match=r"fitted arrays .* is (shaped|missing)"):
            PhoneSegmentation(arrays=arrays)


@pytest.mark.parametrize(
    ("kind", "method"),
    [(SpeakerChangeDetection, None), (SpeakerClustering, None), (PhoneSegmentation, "sequential")],
)
def test_arrays_that_would_not_be_used_are_refused(kind, method):
    with pytest.raises(SettingError, match="uses no fitted arrays"):
        kind(method=method, arrays=shipped_weights())
