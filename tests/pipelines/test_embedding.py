import pickle
import shutil
import sys

import numpy as np
import pytest
from huggingface_hub import constants
from speaker_models import onnx_model, spectrum
from two_voices import TALK, TRUTH
from workspace import RATE

from pyannote_bicseg import (
    PhoneSegmentation,
    SettingError,
    SpeakerChangeDetection,
    SpeakerClustering,
    SpeakerDiarization,
)
from pyannote_bicseg.batch import run_corpus
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.metrics import CondensedErrorRate
from pyannote_bicseg.speakers.learned import diarize


class Listener:
    def __init__(self):
        self.clips = []

    def __call__(self, samples):
        self.clips.append(samples)
        return spectrum(samples)


def all_alike(samples):
    return np.ones(4)


@pytest.fixture
def model(tmp_path):
    return onnx_model(tmp_path / "model.onnx")


def test_a_function_or_a_file_finds_the_speakers(model):
    for embedding in spectrum, model, str(model):
        turns = SpeakerDiarization(embedding=embedding)(TALK)
        assert len(turns.labels()) == 2
        assert CondensedErrorRate(collar=0.5)(TRUTH, turns) < 0.05


@pytest.mark.parametrize("kind", [SpeakerDiarization, SpeakerChangeDetection, SpeakerClustering])
def test_the_model_has_a_say_in_each_pipeline(kind):
    """At a threshold that the two voices just fail, a model that hears no difference joins them."""

    def parts(embedding, threshold):
        pipeline = kind(embedding=embedding, merge_threshold=threshold)
        found = pipeline({"audio": TALK, "segments": TRUTH})
        return len(found) if kind is SpeakerChangeDetection else len(found.labels())

    assert any(parts(all_alike, t) == 1 < parts(spectrum, t) for t in (-6, -4, -8, -2, -10))


def test_the_model_hears_mono_samples_of_the_recording():
    listener, samples = Listener(), open_recording(TALK).samples(RATE)
    file = {"waveform": [samples, samples], "sample_rate": RATE}
    SpeakerDiarization(embedding=listener)(file)
    samples = open_recording(file).samples(RATE)  # less any offset
    assert {(clip.dtype.name, clip.ndim) for clip in listener.clips} == {("float32", 1)}
    assert all(len(clip) >= RATE and np.isin(clip, samples).all() for clip in listener.clips)


def test_obvious_merges_spare_the_model_some_clusters(monkeypatch):
    every, fewer = Listener(), Listener()
    assert len(SpeakerDiarization(embedding=fewer)(TALK).labels()) == 2
    monkeypatch.setattr(diarize, "OBVIOUS", np.inf)
    SpeakerDiarization(embedding=every)(TALK)
    assert 2 * 2 <= len(fewer.clips) < len(every.clips)


def test_nothing_is_heard_where_no_merge_is_in_question():
    pipeline = SpeakerDiarization(embedding=(listener := Listener()))
    assert len(pipeline(TALK, num_speakers=1).labels()) == 1
    assert pipeline({"audio": TALK, "excerpt": (0.5, 1.0)}, min_speakers=2)
    assert not listener.clips


def test_a_config_holds_its_model_and_can_move(model, tmp_path):
    saved = SpeakerDiarization(embedding=model)
    saved.save_pretrained(tmp_path / "first")
    fingerprint = saved.fingerprint()
    model.unlink()
    loaded = SpeakerDiarization.from_pretrained(shutil.move(tmp_path / "first", tmp_path / "moved"))
    assert pickle.loads(pickle.dumps(loaded)).fingerprint() == fingerprint
    assert len(loaded(TALK).labels()) == 2
    as_pyannote_gives_it = {"checkpoint": str(tmp_path / "moved"), "subfolder": "embedding.onnx"}
    assert SpeakerDiarization(embedding=as_pyannote_gives_it).fingerprint() == fingerprint


def test_a_config_names_a_model_of_the_hub_and_refuses_a_function(tmp_path):
    path = SpeakerDiarization(embedding="CAMPplus").save_pretrained(tmp_path)
    assert SpeakerDiarization.from_pretrained(path).embedding.source == "campplus"
    with pytest.raises(SettingError, match="cannot hold a function"):
        SpeakerDiarization(embedding=spectrum).save_pretrained(tmp_path)


def test_each_model_has_its_own_fingerprint(model, tmp_path):
    other = onnx_model(tmp_path / "other.onnx", sign=-1.0)
    choices = None, "campplus", model, other, lambda x: x[:3], lambda x: x[3:6]
    assert len({SpeakerDiarization(embedding=each).fingerprint() for each in choices}) == 6


def test_workers_take_any_function_and_a_run_resumes(workspace, tmp_path):
    def statuses(embedding):
        pipeline = SpeakerDiarization(embedding=embedding)
        return {o.status for o in run_corpus(pipeline, workspace / "corpus", into=tmp_path, jobs=2)}

    assert statuses(lambda samples: spectrum(samples)) == {"done"}
    assert statuses(spectrum) == {"skipped"}
    assert statuses(all_alike) == {"done"}


def test_what_cannot_be_used_is_refused(model):
    with pytest.raises(SettingError, match="'campp' is no file: give campplus"):
        SpeakerDiarization(embedding="campp")
    for kind, method in (SpeakerDiarization, "sequential"), (PhoneSegmentation, None):
        with pytest.raises(SettingError, match="uses no embedding"):
            kind(method=method, embedding=model)


def test_without_the_model_or_the_extra_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(SettingError, match=r"campplus_sv_zh_en_16k-common_advanced\.onnx"):
        SpeakerDiarization(embedding="campplus")(TALK)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(SettingError, match=r"pyannote-bicseg\[embedding\]"):
        SpeakerDiarization(embedding="campplus")(TALK)
