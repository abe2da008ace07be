import json

import pytest
import webvtt

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.transcripts import (
    Cue,
    Transcript,
    format_transcript,
    read_transcript,
    write_transcript,
)

TALK = Transcript(
    (Cue(0, 1.5, "Hi.", "Ana"), Cue(2, 3, "You?", "Ana"), Cue(3599.9996, 3601, "Me.", "Bo"))
)


def test_each_format_by_hand():
    assert format_transcript(TALK, "txt") == "Ana: Hi. You?\n\nBo: Me.\n"
    assert format_transcript(TALK, "srt").endswith("3\n01:00:00,000 --> 01:00:01,000\nBo: Me.\n\n")
    assert format_transcript(TALK, "vtt").startswith(
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.500\n<v Ana>Hi.\n\n"
    )
    assert read_transcript(json.loads(format_transcript(TALK, "json"))) == TALK
    with pytest.raises(SettingError, match="srt, vtt, txt, json"):
        format_transcript(TALK, "rttm")


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_text_stays_text(format, tmp_path):
    text = "<b>a</b> &amp; {\\an8} <v Eve>\n\n2\n00:00:05,000 --> 00:00:06,000\nx < y & z"
    path = tmp_path / f"talk.{format}"
    write_transcript(Transcript((Cue(1, 1, text, "<i>A\n\nB"),)), path)
    (cue,) = read_transcript(path).cues
    name = "<i>A B"
    assert (cue.speaker, cue.text) == (
        (name, text.replace("\n\n", "\n"))
        if format == "vtt"
        else (None, f"{name}: " + text.replace("\n\n", "\n"))
    )
    assert cue.end > cue.start
    assert len((webvtt.read if format == "vtt" else webvtt.from_srt)(str(path)).captions) == 1


def test_a_long_turn_is_cut_into_paragraphs_between_sentences():
    cues = [Cue(n, n + 1, "好" * 99 + "，。"[n % 2], "A") for n in range(16)]
    paragraphs = format_transcript(Transcript(tuple(cues)), "txt").split("\n\n")
    assert [p.strip() for p in paragraphs] == ["A: " + "".join(c.text for c in cues[:8])] * 2
