"""The one rule for outputs: a run replaces only its own unedited result, and deletes none."""

import os
import random
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pyannote.core import Annotation, Segment

from pyannote_bicseg import BicsegError, Pipeline, SettingError
from pyannote_bicseg.batch import run_corpus, runner
from pyannote_bicseg.pipelines.base import Method
from pyannote_bicseg.settings import Settings, setting

# As release 0.1.0 left them, after `diarize in --into out` and then a kill.
FIRST_RESULT = "SPEAKER a 1 0.560 2.440 <NA> <NA> SPEAKER_00 <NA> <NA>\n"
FIRST_LEDGER = (
    '\n["a.rttm", "../in/a.wav", "b81433652f489a0dfaebdac5df7bd613'
    '", "21410b9428ebe8cd64bd162072734c3d"]\n["b.rt'
)


@dataclass(frozen=True)
class Knob(Settings):
    knob: int = setting(0, allowed=(0, 9))


class Length(Method):
    settings_class = Knob

    def analyse(self, recording):
        return len(recording.samples(8_000))


class First(Pipeline):
    """Its one label spells all that made it, so that no two results are alike."""

    task = "diarization"
    methods = {"length": Length}  # noqa: RUF012

    def apply(self, file, *, speech=None, hook=None):
        with self.analysed(file) as analysis:
            made_by = type(self).__name__, file["channel"], self.knob, analysis.features
        return Annotation.from_records([(Segment(0, 1), "_", "-".join(map(str, made_by)))])


class Second(First):
    pass


def record(path, take, channels=2):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.zeros((100 + take, channels)), 8_000)
    return path


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record(Path("in/a.wav"), 0)


def run(pipeline=None, inputs="in", **options):
    (outcome,) = run_corpus(pipeline or First(), inputs, into="out", **options)
    return outcome


def results():
    return {path: path.read_text() for path in Path("out").glob("[!.]*")}


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ({}, {"pipeline": Second()}, "holds the result of First"),
        ({"channel": 0}, {"channel": 1}, "holds the result for channel 0"),
        ({}, {"channel": 5}, "holds the result for all channels"),
        ({}, {"track": 0}, "holds the result for all tracks"),
        ({}, {"labels": {"speech": "labels"}}, "hold no recording of this name"),
    ],
)
def test_another_kind_of_run_keeps_the_result(first, second, reason):
    Path("labels").mkdir()
    Path("labels/other.txt").write_text("0\t1\tspeech\n")
    run(**first)
    before, outcome = results(), run(**second)
    assert (outcome.status, results()) == ("failed", before)
    assert reason in outcome.message


def test_a_recording_that_moved_is_known_and_a_namesake_is_not():
    run()
    before = results()
    shutil.move("in", "archive")
    assert "in/a.wav; --overwrite" in run(inputs=record(Path("tuesday/a.wav"), 1)).message
    shutil.copy("archive/a.wav", "a.wav")
    assert run(inputs="a.wav").status == "skipped"
    assert results() == before
    assert run(First(knob=1), "archive").replaced


def test_the_result_of_audio_that_was_recorded_over_is_kept_as_a_copy():
    earlier = []
    for take in range(3):
        record(Path("in/a.wav"), take)
        earlier.append(run().output.read_text())
    assert [Path(f"out/a.rttm{end}").read_text() for end in (".~1~", ".~2~", "")] == earlier
    assert run(First(knob=1)).copy is None


@pytest.mark.parametrize("name", ["weights.npz", "calibration.json"])
def test_new_weights_make_the_results_again(monkeypatch, name):
    assert len(runner._weights()) >= 2
    monkeypatch.setattr(runner, "PACKAGE", Path())
    monkeypatch.setattr(runner, "_weights", runner._weights.__wrapped__)
    for weights, status in (b"old", "done"), (b"old", "skipped"), (b"new", "done"):
        Path("in", name).write_bytes(weights)
        assert run().status == status


def test_a_ledger_of_version_1_opens_and_its_results_are_kept():
    Path("out").mkdir()
    Path("out/a.rttm").write_text(FIRST_RESULT)
    Path("out/.bicseg-ledger-1.jsonl").write_text(FIRST_LEDGER)
    assert "is from an earlier release" in run().message
    assert results() == {Path("out/a.rttm"): FIRST_RESULT}
    assert run(overwrite=True).replaced
    assert run().status == "skipped"
    assert Path("out/.bicseg-ledger-1.jsonl").read_text() == FIRST_LEDGER


def test_runs_at_the_same_time_know_each_others_files():
    for take in range(1, 20):
        record(Path(f"in/{take}.wav"), take)
    outcomes, start = {}, threading.Barrier(3)

    def work(name, pipeline):
        start.wait()
        outcomes[name] = run_corpus(pipeline, "in", into="out")

    pipelines = {"one": First(), "same": First(), "other": Second()}
    threads = [threading.Thread(target=work, args=item) for item in pipelines.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for name, pipeline in pipelines.items():
        assert len(outcomes[name]) == 20
        for outcome in outcomes[name]:
            text = Path("out", outcome.audio.stem + ".rttm").read_text()
            assert (outcome.status != "failed") == (type(pipeline).__name__ in text)
            assert outcome.status != "failed" or "holds the result of" in outcome.message


def test_labels_that_the_pipeline_does_not_take_are_refused():
    with pytest.raises(SettingError, match="unknown labels 'segments': choose from speech"):
        run(labels={"segments": "in"})


@pytest.mark.parametrize("seed", range(15))
def test_any_sequence_of_runs_keeps_every_result_that_is_not_its_own_to_redo(seed):
    chance = random.Random(seed)
    places = [Path(folder, name) for folder in ("in", "other") for name in ("a.wav", "b.wav")]
    for take, path in enumerate(places):
        record(path, -take)
    owners = {}  # for each output that we wrote: its text, kind of run, and (path, content) pairs
    replaced = kept = 0

    def disturb(step):
        path, other = chance.sample(places, 2)
        match chance.choice(
            ["record", "record", "move", "break", "touch", "edit", *["delete"] * 3]
        ):
            case "record":
                record(path, step, chance.choice([1, 2, 2]))
            case "move" if path.exists() and other.parent.exists():
                path.replace(other)
            case "break" if path.exists():
                path.write_text(f"not audio {step}")
            case "touch" if path.exists():
                os.utime(path, (step, step))
            case "edit" if Path("out").exists():
                Path("out", path.stem + ".rttm").write_text(f"edited {step}")
            case "delete":
                Path("out", path.stem + ".rttm").unlink(missing_ok=True)

    for step in range(1, 80):
        if chance.random() < 0.5:
            disturb(step)
        if step == 1 or chance.random() < 0.5:  # or else the last command is run again
            kind = chance.choice([First, First, Second]), chance.choice([None] * 4 + [0, 1])
            inputs = chance.sample(places, chance.choice([1, 1, 2]))
            to = chance.choice([{"into": "out"}, {"output": f"out/{chance.choice('ab')}.rttm"}])
        audio = {path: path.read_bytes() for path in inputs if path.exists()}
        before = {path: path.read_text() for path in Path("out").rglob("[!.]*.rttm*")}
        try:
            outcomes = run_corpus(kind[0](knob=step % 3), inputs, channel=kind[1], **to)
        except BicsegError:
            outcomes = []

        made = {}
        for outcome in outcomes:
            if outcome.status != "failed":
                made.setdefault(outcome.output, []).append((outcome.audio, audio[outcome.audio]))
        for path, text in before.items():
            if path.read_text() == text:
                kept += path not in made
                continue
            replaced += 1
            own_text, own_kind, sources = owners[path]
            assert (own_text, own_kind) == (text, kind)
            for source, content in sources:
                assert any(source == new or content == same for new, same in made[path])
            assert any(outcome.replaced for outcome in outcomes if outcome.output == path)
            if not {content for _, content in sources} <= set(audio.values()):
                assert text in [copy.read_text() for copy in path.parent.glob(path.name + ".~*")]
        for path, sources in made.items():
            if not path.read_text().startswith("edited"):
                assert f"{kind[0].__name__}-{kind[1]}-{step % 3}-" in path.read_text()
                owners[path] = path.read_text(), kind, sources
    assert kept
    assert replaced
