import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate

from pyannote_bicseg import PhoneSegmentation, SpeakerChangeDetection, SpeakerDiarization
from pyannote_bicseg.cli import COMMANDS, main
from pyannote_bicseg.cli.corpus import FORMAT_NAMES
from pyannote_bicseg.cli.demo import AUDIO, FOLDER
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import FORMATS, read_labels

pytestmark = pytest.mark.filterwarnings("ignore:'uem' was approximated")


@pytest.fixture(scope="module")
def speech():
    return open_recording(AUDIO).samples(16_000)


@pytest.fixture(autouse=True)
def _talk(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", speech, 16_000)


def run(*arguments, status=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def spans(segments):
    return np.array([tuple(segment) for segment in segments])


def only(path, **options):
    (labels,) = read_labels(path, **options).values()
    return labels


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_what_diarize_writes_is_the_python_result(format):
    assert run("diarize", "talk.wav", "--format", format, "--into", "out").output == ""
    path = Path("out/talk" + FORMATS[format].suffix)
    assert DiarizationErrorRate()(SpeakerDiarization()("talk.wav"), only(path).annotation) < 1e-4
    # Standard output lies in no folder, from which ELAN could be given a relative link.
    saved = path.read_bytes().replace(b' RELATIVE_MEDIA_URL="../talk.wav"', b"")
    assert run("diarize", "talk.wav", "--format", format).stdout_bytes == saved


def test_a_textgrid_spans_the_whole_recording(speech):
    soundfile.write("talk.wav", np.pad(speech[:160_000], (0, 80_000)), 16_000)
    run("diarize", "talk.wav", "--format", "TextGrid", "--into", ".")
    assert only("talk.TextGrid").uem.extent().end == 15


def test_changes_gives_each_segment_a_label():
    run("changes", "talk.wav", "--into", ".")
    written, pieces = only("talk.rttm").annotation, SpeakerChangeDetection()("talk.wav")
    np.testing.assert_allclose(spans(written.get_timeline()), spans(pieces), atol=1e-4)
    assert len(written.labels()) == len(pieces) > 1


def test_phones_prints_a_textgrid_with_pauses_blank():
    Path("talk.TextGrid").write_text(run("phones", "talk.wav").stdout)
    written = only("talk.TextGrid", task="phones", tier="phones").annotation.get_timeline()
    phones = PhoneSegmentation().annotate("talk.wav").label_timeline("phone")
    np.testing.assert_allclose(spans(written), spans(phones), atol=1e-4)


def test_cluster_pairs_labels_by_name_and_follows_their_changes():
    shutil.copy("talk.wav", "unlabelled.wav")
    Path("labels").mkdir()
    lines = (FOLDER / "demo.rttm").read_text().splitlines(keepends=True)
    for count in 6, 4:
        Path("labels/talk.rttm").write_text("".join(lines[:count]))
        result = run(
            "cluster", ".", "--segments", "labels", "--into", "out", "--num-speakers", 2, status=1
        )
        assert "unlabelled.wav: the labels given as segments hold no" in result.stderr
        given, written = only("labels/talk.rttm").annotation, only("out/talk.rttm").annotation
        assert DiarizationErrorRate()(given, written) < 1e-4


def test_a_folders_only_labels_are_not_taken_for_another_recordings():
    Path("labels").mkdir()
    shutil.copy(FOLDER / "demo.rttm", "labels")
    assert "no recording" in run("cluster", "talk.wav", "--segments", "labels", status=1).stderr
    assert run("cluster", "talk.wav", "--segments", "labels/demo.rttm").stdout.count("\n") == 6


@pytest.mark.parametrize("call", [("cluster", "--segments"), ("diarize", "--speech")])
def test_labels_in_milliseconds_are_refused(call):
    Path("ms.csv").write_text("start,end\n0,5000\n5000,9000\n")
    assert (
        "cannot be seconds. Are they milliseconds?"
        in run(*call, "ms.csv", "talk.wav", status=1).stderr
    )


def test_cluster_names_a_working_folder_that_holds_no_audio():
    Path("talk.wav").unlink()
    assert "found no audio" in run("cluster", ".", "--segments", FOLDER, status=1).stderr


def test_speech_and_channel_reach_the_pipeline(speech):
    soundfile.write("talk.wav", np.stack([0 * speech, speech], axis=1), 16_000)
    Path("speech.txt").write_text("4.0\t8.0\tspeech\n")
    assert run("diarize", "talk.wav", "--channel", 0).stdout == ""
    run("diarize", "talk.wav", "--channel", 1, "--speech", "speech.txt", "--into", ".")
    assert spans(only("talk.rttm").annotation.get_timeline().support()).tolist() == [[4, 8]]


def test_one_stream_holds_distinct_uris_in_order_whatever_fails():
    for name in "in/a/team call.wav", "in/b/team call.wav":
        Path(name).parent.mkdir(parents=True)
        os.link("talk.wav", name)
    Path("empty").mkdir()
    inputs = "missing.wav", "in", "empty", "talk.wav"
    result = run("diarize", *inputs, "--jobs", 2, status=1)
    Path("all.rttm").write_text(result.stdout)
    assert list(load_rttm("all.rttm")) == ["a/team_call", "b/team_call", "talk"]
    assert result.stderr.splitlines() == [
        "missing.wav: No such file or directory",
        "empty: found no audio or video file that can be read in this folder",
        "3 done, 0 already done, 2 failed",
    ]
    table = csv.DictReader(io.StringIO(run("diarize", *inputs, "--format", "csv", status=1).stdout))
    assert list(dict.fromkeys(row["uri"] for row in table)) == [
        "a/team call",
        "b/team call",
        "talk",
    ]


def test_a_name_that_is_not_utf8():
    os.link("talk.wav", name := os.fsdecode(b"caf\xe9.wav"))
    run("diarize", name, "--into", "out")
    assert "1 already done" in run("diarize", name, "--into", "out").stderr
    assert len(only(os.fsdecode(b"out/caf\xe9.rttm")).annotation.labels()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "magic"], "unknown method 'magic'"),
        (["--set", "colour=red"], "unknown setting 'colour'"),
        (["--set", "colour"], "NAME=VALUE"),
        (["--config", ".", "--method", "sequential"], "--config already names"),
        (["--min-speakers", 3, "--max-speakers", 2], "speakers"),
        (["other.wav", "--format", "textgrid"], "--into"),
        (["other.wav", "-o", "x.TextGrid"], "--into"),
        (["--channel", 0, "--channel", 1], "--channel is given 2 times"),
        (["-o", "a.rttm", "--output=b.rttm"], "--output is given 2 times"),
        (["--set", "a=1", "--set", "a=2"], "one setting twice"),
        (["--into", "x.RTTM"], "type -o x.RTTM"),
        (["--into", "talk.wav"], "type -o talk.wav"),
        (["-o", "."], "type --into ."),
        (["-o", "turns"], "end it in one of .rttm"),
        (["-o", "x.rttm", "--format", "csv"], "leave out --format"),
        (["-o", "x.rttm", "--into", "out"], "not both"),
        (["--overwrite"], "--overwrite needs"),
        (["--jobs", 2, "--scheduler", "unused"], "leave out --jobs"),
        (["--num-speakers", 3, "--max-speakers", 2], "outside the limits"),
    ],
)
def test_a_wrong_call_is_one_line_and_status_2(arguments, cause):
    (line,) = run("diarize", "talk.wav", *arguments, status=2).output.splitlines()
    assert cause in line
    assert [path.name for path in Path().iterdir()] == ["talk.wav"]


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_an_output_file_takes_its_format_from_its_suffix(format):
    name = "talk" + FORMATS[format].suffix
    run("diarize", "talk.wav", "--format", format, "--into", "each")
    assert run("diarize", "talk.wav", "-o", f"one/{name}").output == ""
    assert Path("one", name).read_bytes() == Path("each", name).read_bytes()


def test_an_output_file_is_replaced_only_if_all_that_it_holds_is_made_again(speech):
    soundfile.write("other.wav", speech[:80_000], 16_000)
    both, path = ("diarize", "talk.wav", "other.wav"), Path("all.csv")
    run(*both, "-o", path)
    assert path.read_bytes() == run(*both, "--format", "csv").stdout_bytes
    assert "2 already done" in run(*both, "-o", path).stderr
    assert "replaced 1 earlier file" in run(*both, "-o", path, "--num-speakers", 1).stderr
    before = path.read_bytes()
    assert "other.wav; --overwrite" in run("diarize", "talk.wav", "-o", path, status=1).stderr
    Path("other.wav").write_text("<html>")
    assert "other.wav; --overwrite" in run(*both, "-o", path, status=1).stderr
    assert path.read_bytes() == before
    run(*both, "-o", path, "--overwrite", status=1)
    assert list(read_labels(path)) == ["talk"]


def test_standard_input_is_a_recording_known_by_its_content():
    audio = Path("talk.wav").read_bytes()
    expected = run("diarize", "talk.wav").stdout.replace(" talk ", " stdin ")
    assert run("diarize", "-", "-o", "-", input=audio).stdout == expected
    run("diarize", "-", "--into", "out", input=audio)
    assert "1 already done" in run("diarize", "-", "--into", "out", input=audio).stderr
    other = run("diarize", "-", "--into", "out", input=AUDIO.read_bytes(), status=1)
    assert "other audio from a pipe" in other.stderr
    assert Path("out/stdin.rttm").read_text() == expected


def test_a_plot_and_a_config_may_come_from_standard_input():
    run("plot", "-", input=AUDIO.read_bytes())
    assert Path("stdin.turns.png").read_bytes().startswith(b"\x89PNG")
    config = SpeakerDiarization(method="sequential").save_pretrained("saved").read_bytes()
    assert "method sequential" in run("list", "diarization", "--config", "-", input=config).stdout
    assert "only once" in run("diarize", "-", "--config", "-", input=config, status=2).stderr


@pytest.mark.parametrize(
    "call",
    [
        "list --method sequential",
        "plot . --kind timing --start 3",
        "plot talk.wav --kind search --end 3",
        "plot talk.wav --labels talk.wav --preset paper",
        "tune . --into out --crossing --trials 3",
        "tune . --into out --database talk.wav",
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(call):
    arguments = call.split()
    assert run(*arguments, status=2).stderr.endswith(f"leave out {arguments[-2]}\n")


def test_a_link_to_itself_is_named_and_the_rest_is_done():
    Path("loop.wav").symlink_to("loop.wav")
    result = run("diarize", ".", "--into", "out", status=1)
    assert result.stderr.startswith("loop.wav: Too many levels of symbolic links\n1 done")
    Path("out/loop").symlink_to("loop")
    assert "out/loop: a broken link" in run("score", "out", "out").output


@pytest.mark.parametrize("command", ["diarize", "plot"])
def test_a_note_on_the_audio_is_one_line(command):
    Path("cut.ogg").write_bytes(AUDIO.read_bytes()[:50_000])
    lines = [line for line in run(command, "cut.ogg").stderr.splitlines() if "Wrote" not in line]
    assert [line[:29] for line in lines] == ["cut.ogg: it may be cut off at"]


def test_a_damaged_mp3_gives_one_line_and_nothing_after_it(speech):
    soundfile.write("a.mp3", speech, 44_100)
    Path("a.mp3").write_bytes(Path("a.mp3").read_bytes()[:50_000])
    command = [sys.executable, "-m", "pyannote_bicseg", "diarize", "a.mp3"]
    (line,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert line.startswith("a.mp3: it breaks off")


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "pyannote_bicseg", "diarize", "talk.wav", "--into", "."]
    subprocess.run(command, stderr=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert b"1/1" in shown.read(4096)


def test_demo_finds_its_two_speakers():
    output = run("demo").stdout
    assert "2 speakers found, of 2" in output
    truth, found = (line.split()[1] for line in output.splitlines() if "AAA" in line)
    assert np.mean([a == b for a, b in zip(truth, found, strict=True) if "." not in a + b]) > 0.9


def test_help_lists_every_command_and_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "pyannote_bicseg", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    assert "numpy" not in result.stderr
