"""What pyannote's scripts do to a pipeline. `integration/` has the part that needs torch."""

import pickle
import subprocess
import sys
from types import MappingProxyType

import numpy as np
import pytest
import soundfile
from pyannote.core import Segment, Timeline
from pyannote.database import ProtocolFile
from pyannote.pipeline import Optimizer
from pyannote.pipeline.parameter import Frozen
from workspace import PIPELINES, RATE

from pyannote_bicseg import (
    PhoneSegmentation,
    SettingError,
    SpeakerClustering,
    SpeakerDiarization,
    registry,
)
from pyannote_bicseg.io.labels.folders import labelled_files

SEGMENTS = Timeline([Segment(0, 1), Segment(1, 3)])
METHODS = [
    (name, method) for name in PIPELINES for method in registry.load("pipelines", name).methods
]


@pytest.fixture(params=PIPELINES)
def pipeline(request):
    pipeline = registry.load("pipelines", request.param)()
    pipeline.preprocessors = {"segments": lambda file: SEGMENTS}
    return pipeline


def test_every_input_form_gives_the_same_result(pipeline, workspace):
    path = workspace / "sentence.flac"
    samples, _ = soundfile.read(path, dtype="float32")
    stereo = np.stack([samples[::-1], samples])
    expected = pipeline(path)
    assert len(expected) > 0
    assert expected.uri == "sentence"
    with path.open("rb") as stream:
        for form in [
            str(path),
            stream,
            MappingProxyType({"audio": path}),
            ProtocolFile({"uri": "sentence"}, lazy={"audio": lambda file: path}),
            {"waveform": samples[None], "sample_rate": RATE, "uri": "sentence"},
            {"waveform": stereo, "sample_rate": RATE, "channel": 1, "uri": "sentence"},
        ]:
            result = pipeline(form, preload=True)
            assert (result, result.uri) == (expected, "sentence")


def test_a_list_yields_each_file_with_its_result(pipeline, workspace):
    pairs = pipeline([workspace / "sentence.flac", {"audio": workspace / "sentences/1.flac"}])
    uris = [(file["uri"], result.uri) for file, result in pairs]
    assert uris == [("sentence", "sentence"), ("1", "1")]


@pytest.mark.parametrize("seconds", [0, 2])
def test_each_step_tells_the_hook_of_its_start_and_end_even_on_silence(pipeline, seconds):
    calls = []

    def hook(step, artifact, file, total, completed):
        calls.append((file["uri"], step, completed / total))

    pipeline({"waveform": np.zeros((1, seconds * RATE)), "sample_rate": RATE}, hook=hook)
    assert calls == [("waveform", s, done) for s in ("analysis", "decision") for done in (0, 1)]


def test_a_preprocessor_can_find_the_audio(workspace):
    pipeline = SpeakerDiarization()
    pipeline.preprocessors = {"audio": lambda file: workspace / f"{file['uri']}.flac"}
    assert pipeline({"uri": "talk"}) == SpeakerDiarization()(workspace / "talk.flac")


def test_options_come_from_the_file_unless_the_call_gives_them(workspace):
    file = {"audio": workspace / "talk.flac", "pipeline_kwargs": {"num_speakers": 1}}
    assert len(SpeakerDiarization()(file).labels()) == 1
    assert len(SpeakerDiarization()(file, num_speakers=3).labels()) == 3


def test_a_pickled_pipeline_keeps_its_settings_and_fingerprint():
    pipeline = SpeakerClustering(method="sequential", preset="paper", components=4)
    twin = pickle.loads(pickle.dumps(pipeline))
    assert (twin.threshold, twin.components) == (-41.3, 4)
    assert twin.fingerprint() == pipeline.fingerprint()
    assert twin.instantiate({"threshold": -40.0}).fingerprint() != pipeline.fingerprint()
    assert twin.fingerprint(tunable=False) == pipeline.fingerprint(tunable=False)
    twin.arrays = {"weights": np.ones(2)}
    assert twin.fingerprint(tunable=False) != pipeline.fingerprint(tunable=False)


def test_a_refused_change_changes_nothing():
    pipeline = SpeakerClustering(method="sequential")
    before = pipeline.settings
    with pytest.raises(SettingError, match="components must be"):
        pipeline.instantiate({"threshold": 0.1, "components": 0})
    assert pipeline.settings == before


def test_a_frozen_setting_resists_instantiate_as_in_pyannote():
    pipeline = SpeakerClustering(method="sequential").freeze({"threshold": 0.25})
    with pytest.warns(UserWarning, match="frozen"):
        pipeline.instantiate({"threshold": 0.5})
    assert pipeline.settings.threshold == 0.25


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "method"), METHODS)
def test_each_method_runs_under_the_optimizer_and_analyses_once(name, method, workspace):
    pipeline = registry.load("pipelines", name)(method=method)
    folder, task = ("sentences", "phones") if name == "phones" else ("corpus", "speakers")
    files = labelled_files(workspace / folder, task=task)[:2]
    analysed = []
    for file in files:
        file["segments"] = file["annotation"]
        file["pipeline_kwargs"] = {
            "hook": lambda step, features, **_: features is not None and analysed.append(features)
        }
    best = Optimizer(pipeline, seed=0).tune(files, n_iterations=3, show_progress=False)

    assert any(not isinstance(kind, Frozen) for kind in pipeline.parameters().values())
    assert (len(analysed), len(set(map(id, analysed)))) == (6, 2)
    # From scratch, the best settings must score as they did on the shared features.
    fresh = registry.load("pipelines", name)(method=method, **best["params"])
    metric = fresh.get_metric()
    for file in files:
        uem = file.get("annotated") or Timeline([Segment(0, file["duration"])])
        metric(file["annotation"], fresh(file), uem=uem)
    assert abs(metric) == pytest.approx(best["loss"])


@pytest.mark.filterwarnings("ignore")
def test_the_optimizer_leaves_an_untuned_setting_as_it_was_given(workspace):
    pipeline = SpeakerDiarization(method="sequential").instantiate({"components": 2})
    files = labelled_files(workspace / "corpus")[:1]
    best = Optimizer(pipeline).tune(files, n_iterations=1, show_progress=False)
    assert best["params"]["components"] == pipeline.components == 2


def test_running_and_saving_pipelines_never_even_looks_for_torch(workspace, tmp_path):
    script = f"""
import sys

class Watch:
    def find_spec(self, name, path=None, target=None):
        assert name != "torch", "looked for torch"

sys.meta_path.insert(0, Watch())
from pyannote_bicseg import registry

for name in {PIPELINES}:
    kind = registry.load("pipelines", name)
    pipeline = kind.from_pretrained(kind().save_pretrained(sys.argv[2]))
    print(len(pipeline({{"audio": sys.argv[1], "segments": [(0, 1)]}})) > 0)
"""
    command = [sys.executable, "-c", script, workspace / "sentence.flac", tmp_path]
    assert subprocess.check_output(command, text=True).split() == ["True"] * 4


def test_a_mapping_that_is_used_again_takes_the_name_of_its_new_audio(workspace):
    file, pipeline = {}, SpeakerDiarization()
    for name in "talk", "sentence":
        file["audio"] = workspace / f"{name}.flac"
        ((prepared, listed),) = pipeline([file])
        assert pipeline(file).uri == listed.uri == prepared["uri"] == name
    assert file.keys() == {"audio", "duration"}


@pytest.mark.parametrize("kind", [PhoneSegmentation, SpeakerClustering])
def test_speech_regions_that_would_not_be_used_are_refused(workspace, kind):
    file = {"audio": workspace / "sentence.flac", "speech": [(0, 1)], "segments": [(0, 1)]}
    with pytest.raises(SettingError, match=r'no use for file\["speech"\]'):
        kind()(file)
