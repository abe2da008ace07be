import json
import shutil
from pathlib import Path

import pytest

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.transcripts import assign_speakers, format_transcript, read_transcript

SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


def test_the_command_gives_the_python_result(bicseg):
    joined = assign_speakers(read_transcript("talk.json"), SpeakerDiarization()("talk.flac"))
    piped = bicseg("diarize talk.flac --transcript -", input=Path("talk.json").read_bytes())
    assert piped.stdout == format_transcript(joined, "srt")
    for format in "vtt", "txt", "json":
        bicseg(f"diarize talk.flac --transcript talk.json -o named.{format}")
        assert Path(f"named.{format}").read_text() == format_transcript(joined, format)


def test_a_folder_is_paired_with_the_audio_and_a_changed_transcript_is_done_again(bicseg):
    Path("words").mkdir()
    Path("words/first.flac.srt").write_text(SRT.format("one"))
    Path("words/second.en.srt").write_text(SRT.format("two"))
    Path("words/second.en.json").write_text(json.dumps({"segments": [{"start": 0, "label": "A"}]}))
    line = "diarize corpus --transcript words --format txt --into out"
    assert "third.flac: words holds no transcript" in bicseg(line, 1).stderr
    assert [path.read_text()[-4:] for path in sorted(Path("out").glob("*.txt"))] == [
        "one\n",
        "two\n",
    ]
    Path("words/first.flac.srt").write_text(SRT.format("new"))
    assert "1 done, 1 already done, 1 failed" in bicseg(line, 1).stderr
    assert Path("out/first.txt").read_text().endswith(": new\n")


def test_no_transcript_is_replaced_unasked(bicseg):
    before = Path("talk.json").read_bytes()
    assert (
        "we did not write it"
        in bicseg("diarize talk.flac --transcript talk.json -o talk.json", 1).stderr
    )
    assert Path("talk.json").read_bytes() == before
    bicseg("diarize talk.flac --transcript talk.json -o named.json")
    assert "with a transcript" in bicseg("diarize talk.flac -o named.json", 1).stderr


def test_the_transcript_of_a_longer_recording_is_refused(bicseg):
    shutil.copy("talk.json", "first.json")
    result = bicseg("diarize corpus/first.flac --transcript first.json", 1)
    assert "first.json: it runs to" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("talk.flac --format srt", "add --transcript"),
        ("talk.flac -o a.vtt", "add --transcript"),
        ("talk.flac --transcript talk.json --format rttm", "rttm holds no words"),
        ("talk.flac --transcript talk.json -o a.rttm", "end it in one of .srt"),
        ("corpus --transcript talk.json", "need --into"),
    ],
)
def test_a_wrong_call_says_what_to_type(line, cause, bicseg):
    assert cause in bicseg(f"diarize {line}", 2).stderr
