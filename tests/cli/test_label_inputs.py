"""How the commands take label files: pipes, columns, units, and labels that are only times."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from pyannote_bicseg.cli import main

DER = "diarization error rate"
TURNS = [(0.5, 2.8, "Ana"), (3.1, 6.3, "Ben"), (7, 9.7, "Ana")]
RTTM = "".join(f"SPEAKER x 1 {a} {b - a:.1f} <NA> <NA> {name} <NA> <NA>\n" for a, b, name in TURNS)


def table(header, scale=1):
    return "\n".join([header, *(f"{a * scale:g},{b * scale:g},{name}" for a, b, name in TURNS)])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", np.random.default_rng(0).normal(0, 0.01, 80_000), 8000)
    Path("ref.rttm").write_text(RTTM.replace(" x ", " talk "))
    Path("ms.csv").write_text(table("start,end,speaker", 1000))
    Path("text.csv").write_text(table("start,end,text"))


def run(line, status=0, stdin=None):
    result = CliRunner().invoke(main, line.split(), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def der(line, **options):
    return json.loads(run(f"{line} --json", **options).stdout)["total"][DER]


@pytest.mark.parametrize("stdin", [RTTM, table("start,end,speaker").encode("utf-16")])
@pytest.mark.parametrize("line", ["score ref.rttm -", "score - ref.rttm"])
def test_standard_input_is_compared_whatever_the_names(line, stdin):
    assert der(line, stdin=stdin) == 0


def test_standard_input_serves_wherever_labels_are_read():
    assert der("score ref.rttm ref.rttm --uem -", stdin="other 1 0 5") == 0
    assert (
        "stdin"
        in json.loads(run("compare ref.rttm ref.rttm - --json", stdin=RTTM).stdout)["systems"]
    )
    assert run("cluster talk.wav --segments -", stdin=RTTM).stdout.count("\n") == 3
    assert "standard input: it is empty" in run("score ref.rttm -", stdin="").stdout
    assert "only once" in run("score - -", 2, stdin=RTTM).stderr


@pytest.mark.parametrize(
    "line",
    [
        "score ref.rttm ms.csv",
        "score ms.csv ref.rttm --task changes",
        "score ms.csv ms.csv --audio talk.wav",
        "compare ref.rttm ref.rttm ms.csv",
        "cluster talk.wav --segments ms.csv",
        "diarize talk.wav --speech ms.csv",
        "plot talk.wav --labels ms.csv",
    ],
)
def test_times_that_cannot_be_seconds_are_refused(line):
    assert "cannot be seconds. Are they milliseconds?" in run(line, 1).stderr


@pytest.mark.parametrize(
    "reference", ["0,3600,Ana", "\n".join(f"{n},{n + 4},A" for n in range(0, 9000, 5))]
)
def test_a_system_that_found_little_is_scored(reference):
    assert der("score - ref.rttm", stdin=reference) > 0.99


def test_times_alone_serve_as_segments_but_not_as_speakers():
    assert run("cluster talk.wav --segments text.csv").stdout.count("\n") == 3
    run("diarize talk.wav --speech text.csv")
    run("score ref.rttm text.csv --task changes")
    assert "--column speaker=NAME" in run("score ref.rttm text.csv", 1).stderr
    assert der("score ref.rttm text.csv --column speaker=text") == 0


def test_a_folder_with_no_speakers_at_all_is_refused():
    Path("out").mkdir()
    Path("text.csv").rename("out/talk.csv")
    assert "no speakers" in run("score ref.rttm out", 1).stderr


@pytest.mark.parametrize(
    "line",
    [
        "score ref.rttm ref.rttm --tier words",
        "score ref.rttm ref.rttm --hypothesis-tier words",
        "score ref.rttm ref.rttm --column speaker=who",
        "score ref.rttm ref.rttm --column who",
        "score ref.rttm ref.rttm --task changes --like dscore",
        "cluster talk.wav --segments text.csv --column start=typo",
        "diarize talk.wav --tier words",
    ],
)
def test_an_option_that_nothing_uses_is_refused(line):
    assert line.split()[-2] in run(line, 2).stderr


def test_what_was_left_out_is_in_the_report():
    output = run("score ref.rttm -", stdin=table("start,end,speaker") + "\n11,12,").stdout
    assert "In standard input: left out 1 segment with no speaker." in output


def test_elan_results_link_to_their_audio():
    run("diarize talk.wav --format eaf --into out")
    assert 'RELATIVE_MEDIA_URL="../talk.wav"' in Path("out/talk.eaf").read_text()


def test_the_report_and_the_page_follow_the_program():
    result = run("score ref.rttm - --like md-eval --html a.html", stdin=RTTM.replace("x 1", "x 0"))
    assert "As in md-eval" in result.stdout
    assert "no speech on these channels, which are not scored: 0" in result.stdout
    assert Path("a.html").read_text().count('"missed","var(--missed)"]') == 3


def test_the_reported_files(inputs):
    folder = inputs / "reported"
    for path in [*(folder / "talk").iterdir(), folder / "notes_tiers.eaf"]:
        total = json.loads(run(f"score {folder}/talk.rttm {path} --json").stdout)["total"]
        assert (total[DER], total["detected speakers"]) == (0, 2), path.name
    for path in (folder / "word").iterdir():
        line = f"score {folder}/word.TextGrid {path} --task phones --tolerance 0.001 --json"
        assert json.loads(run(line).stdout)["total"]["boundary F-measure"] == 1, path.name
