import base64
import html
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from turns import annotation

from pyannote_bicseg.cli import main
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import write_labels
from pyannote_bicseg.pages import sound


@pytest.fixture(autouse=True)
def folder(workspace, tmp_path, monkeypatch):
    for suffix in "flac", "rttm", "json":
        shutil.copy(workspace / f"talk.{suffix}", tmp_path)
    monkeypatch.chdir(tmp_path)


def run(line, status=0, **keys):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False, **keys)
    assert result.exit_code == status, result.output
    return result


def page(line, **keys):
    run(line + " -o page.html", **keys)
    return Path("page.html").read_text(encoding="utf-8")


def lanes(text):
    return [json.loads(bars) for bars in re.findall("\"turns\" data-bars='(.*?)'", text)]


def paragraphs(text):
    found = re.findall('<bdi>(.*?)</bdi> <time>.*\n.*<p dir="auto">(.*?)</p>', text)
    return [(name, html.unescape(re.sub("<.*?>", "", words))) for name, words in found]


def embedded(text):
    content = base64.b64decode(re.search('data-audio="data:audio/webm;base64,(.*?)"', text)[1])
    return open_recording(io.BytesIO(content)).samples(16_000)


def test_with_no_labels_it_shows_what_diarize_finds_and_every_word():
    text = page("view talk.flac --transcript talk.json --num-speakers 2")
    rows = [row.split() for row in run("diarize talk.flac --num-speakers 2").stdout.splitlines()]
    bars = sorted(bar for lane in lanes(text) for bar in lane)
    assert [bar[2] for bar in bars] == [row[7] for row in rows]
    assert [bar[0] for bar in bars] == pytest.approx([float(row[3]) for row in rows], abs=1e-3)
    assert [len({bar[2] for bar in lane}) for lane in lanes(text)] == [1, 1]
    spoken = json.loads(Path("talk.json").read_text(encoding="utf-8"))["text"]
    assert " ".join(words for _, words in paragraphs(text)) == spoken.strip()


def test_cues_with_no_word_times_join_as_their_script_does():
    cues = "Did you", "listen?", "你好", "世界"
    times = [(0, 2), (2, 3), (4, 6), (6, 8)]
    segments = [
        {"start": a, "end": b, "text": cue} for (a, b), cue in zip(times, cues, strict=True)
    ]
    Path("cues.json").write_text(json.dumps({"segments": segments}))
    text = page("view talk.flac --labels talk.rttm --transcript cues.json --link-audio")
    assert paragraphs(text) == [("voice_1", "Did you listen?"), ("voice_2", "你好世界")]
    assert 'data-audio="talk.flac"' in text


def test_embedded_sound_keeps_its_times_and_half_an_hour_is_small_enough_to_mail():
    noise = np.random.default_rng(0).normal(0, 0.1, (20 * 44_100, 2))  # the hardest to compress
    noise[15 * 44_100 : 16 * 44_100, 1] = 0
    soundfile.write("noise.wav", noise, 44_100)
    write_labels(annotation((0, 20, "Ana")), "noise.rttm")
    text = page("view - --labels noise.rttm --channel 1", input=Path("noise.wav").read_bytes())
    assert len(re.search('data-audio=".*?"', text)[0]) * 1800 / 20 < 7.5e6
    samples = embedded(text)
    loudness = np.abs(samples[: 20 * 16_000]).reshape(-1, 160).mean(axis=1)
    quiet = np.flatnonzero(loudness < 0.01) / 100
    assert [quiet[0], quiet[-1]] == pytest.approx([15, 15.99], abs=0.021)


@pytest.mark.parametrize("samples", [0, 100, 16_000])
def test_silence_gives_a_page_with_no_speakers(samples):
    soundfile.write("silence.wav", np.zeros(samples), 16_000)
    assert "with no speakers" in page("view silence.wav")


def test_only_a_page_of_ours_is_replaced_unasked():
    Path("talk.html").write_text("mine")
    line = "view talk.flac --labels talk.rttm --link-audio"
    assert "add --overwrite" in run(line, 1).stderr
    assert Path("talk.html").read_text() == "mine"
    run(line + " --overwrite")
    assert run(line).stderr == "Wrote talk.html (it plays talk.flac)\n"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("talk.flac -o talk.rttm", 2, "ends in .html"),
        ("talk.flac --labels talk.rttm --num-speakers 2", 2, "leave out --num-speakers"),
        ("talk.flac --tier words", 2, "leave out --tier"),
        ("- --link-audio", 2, "cannot link to standard input"),
        ("- --labels -", 2, "standard input can be read only once"),
        ("talk.rttm", 1, "talk.rttm: "),
        ("talk.flac --labels ms.rttm", 1, "milliseconds"),
        ("talk.flac --labels talk.rttm --transcript late.srt", 1, "another recording"),
        ("talk.flac --labels talk.rttm", 2, "at most 0.005 h"),
    ],
)
def test_a_wrong_call_or_input_is_named_and_writes_nothing(line, status, message, monkeypatch):
    monkeypatch.setattr(sound, "MAX_HOURS", 0.005)
    write_labels(annotation((300, 3400, "Ana"), (3900, 28_000, "Bo")), "ms.rttm")
    Path("late.srt").write_text("1\n00:10:00,000 --> 00:10:05,000\nHello.\n")
    assert message in run(f"view {line}", status).stderr
    assert not list(Path().glob("*.html"))
