import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from turns import annotation, tiling

from pyannote_bicseg.cli import main
from pyannote_bicseg.io.labels import write_labels

DER = "diarization error rate"
ODD = "=a&b_<i>|50% #1"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """Two recordings with audio. `good` is right on both; `bad` errs on one and lacks the other."""
    monkeypatch.chdir(tmp_path)
    for name in "a", ODD:
        turns = annotation((0, 4, "Ana"), (4, 8, "<b>Bo</b>"), uri=name)
        write_labels(turns, f"said/{name}.rttm")
        write_labels(turns.rename_labels(generator="int"), f"runs/good/out/{name}.rttm")
        noise = np.random.default_rng(0).normal(0, 0.01, 80_000)
        soundfile.write(f"said/{name}.wav", noise, 8000)
    write_labels(annotation((1, 6, "x"), (6, 10, "y"), uri="a"), "runs/bad/out/a.rttm")


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_json_holds_settings_files_and_total():
    result = run("score said runs/bad/out --json")
    report = json.loads(result.stdout)
    parts = [report["files"]["a"][key] for key in ("missed detection", "false alarm", "confusion")]
    assert parts == [1 / 8, 2 / 8, 2 / 8]
    assert (report["total"][DER], report["no hypothesis"]) == (13 / 16, [ODD])
    assert (report["settings"]["collar"], report["settings"]["tolerance"]) == (0, 0.6)
    assert ODD in result.stderr


@pytest.mark.parametrize(
    ("style", "spelled"),
    [
        ("table", ODD),
        ("csv", f"\n'{ODD},no hypothesis,1.0,"),
        ("markdown", r"=a&amp;b\_&lt;i>\|50% #1"),
        ("latex", r"=a\&b\_$<$i$>$$|$50\% \#1"),
    ],
)
def test_every_format_states_its_conventions_and_keeps_names_text(style, spelled):
    output = run(f"score said runs/bad/out --collar 0.5 --format {style}").stdout
    assert spelled in output
    assert "collar 0.5 s in total width (0.25 s a side), overlapped speech is scored" in output


def test_csv_is_one_table_of_fractions():
    output = run("score said runs/good/out --task changes --group-by ^(a) --format csv").stdout
    records = list(csv.DictReader(output.splitlines()))
    assert [row["kind"] for row in records] == ["recording"] * 2 + ["group"] * 2 + ["total"]
    assert {row["segmentation purity"] for row in records} == {"1.0"}


def test_phones_come_at_three_tolerances_and_by_class():
    write_labels(annotation((0, 1, "s"), (1, 2, "aa")), "word.phn")
    write_labels(tiling(0, 1.012, 2), "found.TextGrid", tier="phones")
    lines = [
        line.split()
        for line in run("score word.phn found.TextGrid --task phones").stdout.split("\n")
    ]
    recalls = {line[1]: line[3] for line in lines if line[:1] == ["TOTAL"] and len(line) == 8}
    assert recalls == {"20": "100.0", "15": "100.0", "10": "0.0"}
    assert ["fricative", "→", "vowel", "1", "100.0"] in lines


def test_a_protocol_is_a_reference_with_its_uem_and_audio(tmp_path):
    (tmp_path / "all.lst").write_text("a\n")
    (tmp_path / "all.uem").write_text("a 1 0 4\n")
    (tmp_path / "database.yml").write_text(
        "Databases: {Calls: 'said/{uri}.wav'}\n"
        "Protocols: {Calls: {SpeakerDiarization: {All: {development: "
        "{uri: all.lst, annotation: 'said/{uri}.rttm', annotated: all.uem}}}}}"
    )
    line = "score Calls.SpeakerDiarization.All{} runs/bad/out --database database.yml --json"
    output = run(line.format(".development") + " --html page.html").stdout
    assert json.loads(output)["total"][DER] == 0.25
    assert 'data-audio="said/a.wav"' in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "nor a usable protocol" in run(line.format(""), status=2).stderr


def test_compare_names_folders_and_times_what_it_runs():
    systems = json.loads(run("compare said runs/good/out runs/bad/out sequential --json").stdout)
    good, bad, ran = (systems["systems"][name] for name in ("good", "bad", "sequential"))
    assert (good["total"][DER], good["interval"], bad["interval"]) == (0, [0, 0], [5 / 8, 1])
    assert ran["times real time"] == pytest.approx(20 / ran["cpu seconds"])
    assert len(systems["differences"]) == 3


def test_a_recording_that_a_pipeline_fails_on_counts_as_missed(tmp_path):
    (tmp_path / "said/a.wav").write_text("not audio")
    result = run("compare said glr --task changes", status=1)
    assert "Failed on a:" in result.stdout
    assert "counted as all missed: a." in result.stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("score nowhere runs/good", 2, "nowhere: no such file"),
        ("score said runs/good --collar -1", 2, "collar must be 0 or more"),
        ("score said runs/good --collar 1 --task changes", 2, "apply to DER"),
        ("score said runs/good --html said/a.rttm", 2, "ends in .html"),
        ("score said runs/good --json --format csv", 2, "leave out --format"),
        ("score said said/a.wav", 1, "said/a.wav: "),
        ("compare said runs/good nothing", 2, "nothing is no file or folder, nor one of"),
        ("compare said runs/good runs/good", 2, "good is given twice"),
        ("compare said A=runs/good A=runs/bad", 2, "A is given twice"),
        ("compare said A=", 2, "needs a name before = and a system after it"),
        ("compare said A=nothing", 2, "nothing is no file or folder"),
        ("compare said runs/good --columns DER,WER", 2, "no 'WER': choose among DER, interval, "),
        ("compare said runs/good --group-by ^z", 2, "fits none of the recordings"),
        ("compare said phones", 2, "--task phones"),
        ("compare runs/good sequential", 1, "--audio"),
    ],
)
def test_a_wrong_call_or_input_is_named(line, status, message):
    assert message in run(line, status).stderr


def test_only_our_own_page_is_replaced(tmp_path):
    for _ in range(2):
        run("score said runs/good --html ours.html")
    (tmp_path / "index.html").write_text("mine")
    assert "not a page that we wrote" in run("score said runs/good --html index.html", 1).stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def rows_of(output, title):
    """The cells of a table on the terminal, with its header."""
    header, _, *rows = output.split(title)[1].split("\n\n")[0].splitlines()[1:]
    return [re.split(r"  +", line) for line in (header, *rows)]


def test_compare_takes_names_groups_and_columns():
    line = "compare said Ours=runs/good/out Theirs=runs/bad/out --group-by ^(a) --columns jer,DER"
    output = run(line).stdout
    assert output.startswith("Ours has the lowest DER, 0.0% against 81.2% for Theirs, but that")
    assert [[row[0], row[2]] for row in rows_of(output, "Systems")] == [
        ["system", "DER"],
        ["Ours", "0.0"],
        ["Theirs", "81.2"],
    ]
    header, *groups = rows_of(output, "Groups")
    assert header == ["group", "system", "JER", "DER"]
    assert [(group, system, der) for group, system, _, der in groups] == [
        ("a", "Ours", "0.0"),
        ("a", "Theirs", "62.5"),
        ("other", "Ours", "0.0"),
        ("other", "Theirs", "100.0"),
    ]

    theirs = json.loads(run(line + " --json").stdout)["systems"]["Theirs"]
    assert theirs["total"].keys() == theirs["groups"]["a"].keys() == {DER, "jaccard error rate"}
    assert theirs["groups"]["a"][DER] == 5 / 8
    records = list(csv.DictReader(run(line + " --format csv").stdout.splitlines()))
    assert "purity" not in records[0]
    assert [row[DER] for row in records if row["group"] == "a"] == ["0.0", "0.625"]


def test_score_takes_columns_by_heading_or_by_figure():
    output = run("score said runs/bad/out --columns false-alarm,Confused,").stdout
    assert rows_of(output, "Recordings")[0] == ["recording", "false", "confused"]
    assert ["a", "25.0", "25.0"] in rows_of(output, "Recordings")


def test_markdown_marks_the_best_and_says_which_way_is_better():
    line = "compare said runs/good/out runs/bad/out --columns DER,coverage,found --format markdown"
    rows = [re.findall(r"[^| ][^|]*[^| ]|\w", row) for row in run(line).stdout.splitlines()]
    assert ["system", "DER ↓", "coverage ↑", "found"] in rows
    assert ["good", "**0.0**", "**100.0**", "4"] in rows
    assert "**" not in "".join(next(row for row in rows if row[:1] == ["bad"]))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_no_package_and_fits_a_column(tmp_path):
    for number in range(70):
        write_labels(annotation((0, 1, "s"), (1, 2, "aa")), f"many/speaker_{number}/word.phn")
    long = "W" * 40 + "_é^~\\{}$[*]"
    lines = [
        f"compare said {long}=runs/good/out a&b|50%#1=runs/bad/out --group-by ^(a)",
        "compare said runs/good/out runs/bad/out --columns DER,interval,missed,JER",
        "score said runs/bad/out --task changes",
        "score many many --task phones --group-by folder",
    ]
    outputs = [run(line + " --format latex").stdout for line in lines]
    assert r"good & \textbf{0.0} & 0.0 to 0.0 & \textbf{0.0} & \textbf{0.0} \\" in outputs[1]
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn,12pt]{article}\textwidth=448pt\columnsep=10pt\begin{document}"
        + "".join(outputs)
        + r"\end{document}",
        encoding="utf-8",
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout


def test_finding_no_audio_to_embed_is_said(tmp_path):
    line = "score said runs/good --html page.html --embed-audio"
    assert not run(line).stderr
    (tmp_path / "said/a.wav").unlink()
    assert "Found no audio to embed for a: --audio" in run(line).stderr
    (tmp_path / f"said/{ODD}.wav").unlink()
    assert "Found no audio to embed: --audio" in run(line).stderr
    assert "Found no audio to embed" in (tmp_path / "page.html").read_text(encoding="utf-8")
