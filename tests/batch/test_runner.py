import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile
from threadpoolctl import threadpool_info, threadpool_limits

from pyannote_bicseg import BicsegError, SettingError, SpeakerDiarization
from pyannote_bicseg.batch import run_corpus
from pyannote_bicseg.batch.workers import spread
from pyannote_bicseg.cli.demo import AUDIO
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import format_labels


@pytest.fixture(scope="module")
def speech():
    return open_recording(AUDIO).samples(16_000)


@pytest.fixture
def corpus(tmp_path, speech):
    (tmp_path / "in/sub").mkdir(parents=True)
    for number, name in enumerate(["a.flac", "a.wav", "sub/b.wav"]):
        soundfile.write(tmp_path / "in" / name, speech[: (7 + number) * 16_000], 16_000)
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def statuses(corpus, out, pipeline=None, **options):
    outcomes = run_corpus(pipeline or SpeakerDiarization(), corpus, into=out, **options)
    return " ".join(outcome.status for outcome in outcomes)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "ledger" not in path.name)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize("jobs", [1, 2])
def test_outputs_mirror_the_inputs_and_a_bad_file_stops_nothing(corpus, out, jobs):
    (corpus / "bad.mp3").write_text("<html>")
    assert statuses(corpus, out, jobs=jobs) == "done done failed done"
    written = contents(out)
    assert written.keys() == {"a.flac.rttm", "a.wav.rttm", "sub/b.rttm"}
    assert written["sub/b.rttm"] == format_labels(
        SpeakerDiarization()(corpus / "sub/b.wav"), "rttm"
    )


def test_only_what_is_missing_or_out_of_date_is_done_again(corpus, out, speech):
    statuses(corpus, out)
    assert statuses(corpus, out) == "skipped skipped skipped"
    (out / "a.flac.rttm").unlink()
    soundfile.write(corpus / "sub/b.wav", speech[:16_000], 16_000)
    assert statuses(corpus, out) == "done skipped done"
    assert statuses(corpus, out, num_speakers=1) == "done done done"
    other = SpeakerDiarization(method="sequential", preset="paper")
    assert statuses(corpus, out, other, num_speakers=1) == "done done done"


def test_inputs_and_outputs_may_move_together(corpus, out, tmp_path):
    statuses(corpus, out)
    (tmp_path / "moved").mkdir()
    moved = [shutil.move(folder, tmp_path / "moved") for folder in (corpus, out)]
    assert statuses(*moved) == "skipped skipped skipped"


def test_foreign_and_edited_files_are_replaced_only_when_asked(corpus, out):
    out.mkdir()
    (out / "a.flac.rttm").write_text("theirs")
    assert statuses(corpus, out) == "failed done done"
    (out / "a.wav.rttm").write_text("corrected")
    assert statuses(corpus, out) == "failed skipped skipped"
    assert statuses(corpus, out, num_speakers=1) == "failed failed done"
    assert {"theirs", "corrected"} < set(contents(out).values())
    assert statuses(corpus, out, num_speakers=1, overwrite=True) == "done done skipped"
    assert all(text.startswith("SPEAKER") for text in contents(out).values())


def test_a_file_that_appears_during_the_run_is_kept(corpus, out):
    def intrude(*_):
        (out / "a.wav.rttm").write_text("theirs")

    assert statuses(corpus, out, report=intrude) == "done failed done"
    assert contents(out)["a.wav.rttm"] == "theirs"


def test_a_later_run_never_takes_another_recordings_output(corpus, out):
    statuses(corpus / "a.wav", out)
    before = contents(out)
    (outcome,) = run_corpus(SpeakerDiarization(), corpus / "a.flac", into=out)
    assert f"holds the result for {corpus / 'a.wav'}" in outcome.message
    assert contents(out) == before


def test_an_old_result_stays_and_is_named_if_its_recording_now_fails(corpus, out):
    statuses(corpus, out)
    before = contents(out)
    (corpus / "a.wav").write_text("<html>")
    for overwrite in False, True:
        _, outcome, _ = run_corpus(SpeakerDiarization(), corpus, into=out, overwrite=overwrite)
        assert outcome.status == "failed"
        assert outcome.message.endswith("a.wav.rttm is left as it was")
    assert contents(out) == before


def test_a_full_disk_stops_the_run_and_the_next_finishes_it(corpus, out, monkeypatch):
    def write_half(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(BicsegError, match="No space left"):
        statuses(
            corpus, out, report=lambda *_: monkeypatch.setattr(Path, "write_bytes", write_half)
        )
    monkeypatch.undo()
    assert contents(out).keys() == {"a.flac.rttm"}
    with next(out.glob(".*ledger*.jsonl")).open("a") as ledger:
        ledger.write('\n{"output": "a.wav.rt')
    assert statuses(corpus, out) == "skipped done done"
    assert statuses(corpus, out) == "skipped skipped skipped"


def test_a_wrong_setting_is_one_error(corpus):
    with pytest.raises(SettingError, match="speakers"):
        run_corpus(SpeakerDiarization(), corpus, jobs=2, min_speakers=3, max_speakers=2)


def die_on_three(number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return max(pool["num_threads"] for pool in threadpool_info())


def test_workers_use_one_thread_and_a_crash_fails_only_its_own_job():
    with threadpool_limits(2):
        results = list(spread(die_on_three, range(20), processes=2, scheduler=None))
    assert sorted(job for job, _ in results) == list(range(20))
    assert [job for job, threads in results if threads != 1] == [3]


@pytest.fixture
def many(corpus, tmp_path):
    """A folder of 60 recordings, and the files that an unbroken run writes for it."""
    folder = tmp_path / "many"
    folder.mkdir()
    for number in range(60):
        os.link(corpus / "a.wav", folder / f"{number}.wav")
    turns = SpeakerDiarization()(corpus / "a.wav")
    return folder, {f"{n}.rttm": format_labels(turns, "rttm", uri=str(n)) for n in range(60)}


def wait_for(condition):
    for _ in range(30_000):
        if condition():
            return
        time.sleep(0.002)
    pytest.fail("waited a minute")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_finishes_an_interrupted_run(many, out, stop):
    folder, expected = many
    command = [
        sys.executable,
        "-m",
        "pyannote_bicseg",
        "diarize",
        folder,
        "--into",
        out,
        "--jobs=2",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_for(lambda: any(out.glob("*.rttm")))
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        _, errors = process.communicate(timeout=60)  # returns only once the workers have ended too
    assert process.returncode != 0
    assert b"Traceback" not in errors
    finished = len(list(out.glob("*.rttm")))
    assert 0 < finished == statuses(folder, out).count("skipped") < 60
    assert contents(out) == expected


def test_a_cluster_that_loses_a_worker_gives_the_same_files(many, out, monkeypatch):
    from distributed import LocalCluster

    folder, expected = many
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=out.parent,
    ) as cluster:
        victims = [cluster.workers[0].pid]

        def kill_one(*_):
            if victims:
                os.kill(victims.pop(), signal.SIGKILL)

        monkeypatch.chdir(folder.parent)
        done = statuses(folder.name, out, scheduler=cluster.scheduler_address, report=kill_one)
    assert (done.split(), victims) == (["done"] * 60, [])
    assert contents(out) == expected
