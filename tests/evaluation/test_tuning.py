import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from pyannote.core import Annotation, Segment

from pyannote_bicseg import (
    LabelError,
    Pipeline,
    SettingError,
    SpeakerChangeDetection,
    SpeakerClustering,
    SpeakerDiarization,
)
from pyannote_bicseg.cli import main
from pyannote_bicseg.evaluation import score
from pyannote_bicseg.evaluation.tuning import tune
from pyannote_bicseg.io.labels.folders import labelled_files

SPLITS_ALL = {"threshold": 900.0, "merge_threshold": -900.0}


@pytest.fixture
def files(workspace):
    return labelled_files(workspace / "corpus")


def test_tuning_mends_bad_settings_and_changes_neither_argument(files):
    pipeline = SpeakerClustering(method="sequential", **SPLITS_ALL)
    tuning = tune(pipeline, files, trials=6)
    assert tuning.kept
    assert tuning.left_out.before == pytest.approx(0.5**0.5)  # two turns a speaker, all apart
    assert tuning.left_out.after == 1
    assert (len(tuning.tuned_on.uris), len(tuning.left_out.uris)) == (2, 1)
    assert {*tuning.tuned_on.uris, *tuning.left_out.uris} == {"first", "second", "third"}
    assert tuning.pipeline.threshold == tuning.found["threshold"] != pipeline.threshold == 900
    assert not tuning.pipeline.training
    assert set(files[0]) == {"uri", "audio", "annotation"}
    assert tune(pipeline, files, trials=6).found == tuning.found


def test_settings_that_fail_on_the_recordings_left_out_are_not_kept(files):
    pipeline = SpeakerClustering(method="sequential", **SPLITS_ALL)
    (left_out,) = tune(pipeline, files, trials=1).left_out.uris
    file = next(file for file in files if file["uri"] == left_out)
    file["annotation"] = file["annotation"].relabel_tracks()  # here each turn is another speaker
    tuning = tune(pipeline, files, trials=6)
    assert tuning.left_out.before == 1 > tuning.left_out.after
    assert not tuning.kept
    assert tuning.pipeline.settings == pipeline.settings


def test_each_recording_is_analysed_once(files, monkeypatch):
    method, read = SpeakerChangeDetection.methods["glr"], []
    analyse = method.analyse
    monkeypatch.setattr(method, "analyse", lambda it, r: read.append(r.uri) or analyse(it, r))
    tune(SpeakerChangeDetection(method="glr"), files, trials=3)
    assert sorted(read) == ["first", "second", "third"]


def test_speech_outside_the_labels_counts_as_false_alarm(files):
    for file in files:
        file["annotation"] = Annotation.from_records([(Segment(0.5, 3), 0, "a")])
    assert tune(SpeakerDiarization(), files, trials=1).left_out.before > 4


@pytest.mark.parametrize("kind", [SpeakerClustering, SpeakerDiarization])
def test_the_crossing_comes_from_the_recordings_tuned_on(files, kind):
    tuning = tune(kind(method="sequential"), files, crossing=True)
    used = [file for file in files if file["uri"] in tuning.tuned_on.uris]
    curves = SpeakerClustering(method="sequential").threshold_curves(used)
    assert tuning.found == {"threshold": curves.crossing}


def test_what_cannot_be_tuned_is_named(files):
    with pytest.raises(LabelError, match="2 or more recordings"):
        tune(SpeakerDiarization(), files[:1])
    with pytest.raises(LabelError, match='bare has no "annotation"'):
        tune(SpeakerDiarization(), [files[0], {"uri": "bare", "audio": files[0]["audio"]}])
    with pytest.raises(LabelError, match="empty"):
        tune(SpeakerDiarization(), [{**file, "annotation": Annotation()} for file in files])
    with pytest.raises(SettingError, match="crossing is for"):
        tune(SpeakerChangeDetection(), files, crossing=True)
    frozen = SpeakerDiarization()
    with pytest.raises(SettingError, match="no setting to tune"):
        tune(frozen.freeze(frozen.default_parameters()), files)


@pytest.mark.parametrize(
    ("name", "corpus"),
    [
        ("diarization", ["Talks.SpeakerDiarization.All", "--database", "database.yml"]),
        ("changes", ["corpus"]),
        ("clustering", ["corpus"]),
        ("phones", ["sentences"]),
    ],
)
def test_the_command_reports_and_writes_a_config(name, corpus, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(workspace)
    arguments = ["tune", *corpus, "--pipeline", name, "--trials", "2", "--into", str(tmp_path)]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    tuned = Pipeline.from_pretrained(tmp_path)
    assert result.stdout.startswith(tuned.get_metric().name)
    assert ("left out (3 of 12)" if name == "phones" else "left out (1 of 3)") in result.stdout


@pytest.mark.parametrize("command", [["config"], ["tune", "corpus", "--trials", "1"]])
def test_a_config_is_replaced_only_on_request(command, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(workspace)
    (tmp_path / "config.yaml").write_text("edited")
    arguments = [*command, "--method", "sequential", "--set", "components=2", "--into", tmp_path]
    refused = CliRunner().invoke(main, list(map(str, arguments)))
    assert (refused.exit_code, (tmp_path / "config.yaml").read_text()) == (1, "edited")
    assert CliRunner().invoke(main, [*map(str, arguments), "--overwrite"]).exit_code == 0
    assert SpeakerDiarization.from_pretrained(tmp_path).components == 2


@pytest.mark.parametrize(
    ("kind", "conventions"),
    [
        (SpeakerDiarization, {"collar": 0.1, "skip_overlap": True}),
        (SpeakerDiarization, {"like": "md-eval", "average": True}),
        (SpeakerChangeDetection, {"tolerance": 0.01, "lenient": True}),
    ],
)
def test_the_figure_is_that_of_score_under_the_same_options(kind, conventions, files):
    for file in files:  # so that the conventions matter, however good the pipeline is
        file["annotation"][Segment(2, 7), "over"] = "third"
        file["annotation"][Segment(2, 3), "again"] = "fourth"
    tuning = tune(kind(), files, trials=2, leave_out=0, **conventions)
    references = {file["uri"]: file["annotation"] for file in files}
    results = {file["uri"]: tuning.pipeline(file["audio"]) for file in files}
    report = score(references, results, task=kind.task, **conventions)
    assert tuning.tuned_on.after == pytest.approx(report.total[tuning.metric])
    assert tuning.tuned_on.before != tune(kind(), files, trials=1, leave_out=0).tuned_on.before
    assert (tuning.kept, tuning.left_out.uris) == (True, [])
    assert tuning.pipeline.get_metric().__class__ is kind().get_metric().__class__


def test_an_option_that_does_not_bear_on_the_metric_is_refused(files):
    with pytest.raises(SettingError, match="K-measure: leave out --collar"):
        tune(SpeakerClustering(), files, collar=0.5)


def test_the_test_set_is_reported_and_decides_nothing(files):
    files[2]["annotation"] = files[2]["annotation"].relabel_tracks()
    pipeline = SpeakerClustering(method="sequential", **SPLITS_ALL)
    tuning = tune(pipeline, files[:2], test=files[2:], trials=6, unit="duration")
    assert (len(tuning.tuned_on.uris), tuning.test.uris) == (2, ["third"])
    assert tuning.test.after < tuning.test.before == pytest.approx(1)
    assert tuning.pipeline.threshold == tuning.found["threshold"]


def test_the_command_takes_a_uem_and_a_test_and_shows_what_it_declines(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "work"))

    def run(options):
        result = CliRunner().invoke(main, f"tune corpus --overwrite --into tuned {options}")
        assert result.exit_code == 0, result.output
        return result

    Path("start.uem").write_text("first 1 1 3\nsecond 1 1 3\n")
    Path("corpus/third.flac").unlink()
    result = run("--test corpus --uem start.uem --collar 0.5 --trials 1")
    assert [line.split()[-1] for line in result.stdout.splitlines()[1:3]] == ["0.0", "0.0"]
    assert "test (2)" in result.stdout
    assert "2 of the test's recordings were also tuned on" in result.stderr

    real = tune
    monkeypatch.setattr(
        f"{tune.__module__}.tune", lambda *a, **k: replace(real(*a, **k), kept=False)
    )
    settings = run("--trials 1").stderr.splitlines()[-1]
    assert settings.startswith("--set ")
    run(f"--trials 1 {settings}")
