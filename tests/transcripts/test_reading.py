import json
from pathlib import Path

import pytest
from turns import annotation
from workspace import DEMO

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.transcripts import assign_speakers, format_transcript, read_transcript

REAL = Path(__file__).parent / "whisper-tiny"  # what openai/whisper-tiny made of the demo
TURNS = annotation((0, 2, "A"), (2, 4, "B"))
WORDS = [("Hello", 0, 1), ("there.", 1, 2), ("Hi,", 2, 3), ("Ana.", 3, 4)]
TEXT = " Hello there. Hi, Ana."


def words(space=" ", strip=""):
    return [{"word": space + w.strip(strip), "start": a, "end": b} for w, a, b in WORDS]


def segment(**keys):
    return {"start": 0, "end": 4, "text": TEXT} | keys


def cpp(text, start, end, **keys):
    return {"text": text, "offsets": {"from": 1000 * start, "to": 1000 * end}} | keys


PIECES = [(" Hel", 0, 0.5), ("lo", 0.5, 1), (" there", 1, 2), (".", 2, 2.3), (" Hi", 2.3, 3)]
PIECES += [(",", 3, 3), (" An", 3, 3.5), ("a.", 3.5, 4)]
TOKENS = [cpp(*piece) for piece in [("[_BEG_]", 0, 0), *PIECES, ("[_TT_200]", 4, 4)]]
LAYOUTS = {
    "Whisper": {"text": TEXT, "segments": [segment(tokens=[1, 2], words=words())]},
    "faster-whisper": [segment(words=words())],
    "one line": segment(words=words()),
    "whisperX": {"segments": [segment(words=words(""))], "word_segments": words("")},
    "not aligned": [segment(words=[*words("")[:2], {"word": "Hi,"}, words("")[3]])],
    "whisper.cpp": {"transcription": [cpp(TEXT, 0, 4, tokens=TOKENS)]},
    "whisper.cpp -ml 1": {"transcription": [cpp(*piece) for piece in [("", 0, 0), *PIECES]]},
    "Transformers": {
        "chunks": [
            {"text": f" {w}", "timestamp": [a, a + 0.9 if a < 3 else None]} for w, a, _ in WORDS
        ]
    },
    "OpenAI": {"text": TEXT, "segments": [segment()], "words": words("", ".,")},
    "OpenAI, words alone": {"text": TEXT, "words": words("", ".,")},
    "corrected": [segment(words=[*words()[:2], words()[2] | {"word": " High"}, words()[3]])],
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="talk.json"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_transcript(tmp_path / name)

    return read


def said(transcript, turns=TURNS):
    return [(cue.speaker, cue.text) for cue in assign_speakers(transcript, turns).cues]


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_split_by_speaker_and_written_back_the_same(layout, read):
    transcript = read(json.dumps(LAYOUTS[layout]))
    assert said(transcript) == [("A", "Hello there."), ("B", "Hi, Ana.")]
    text = format_transcript(assign_speakers(transcript, TURNS), "json")
    assert [cue.speaker for cue in read(text).cues] == ["A", "B"]
    written = json.loads(text)
    for entry in objects(written):
        if entry.keys() & {"start", "offsets", "timestamp", "word"}:
            assert entry.pop("speaker") in "AB"
    assert written == LAYOUTS[layout] == transcript.document


def test_a_last_chunk_with_no_end_is_shown_long_enough_to_read():
    chunks = [{"text": " Thirty characters, more or so.", "timestamp": [5, None]}]
    assert read_transcript({"chunks": chunks}).cues[0].end == 7


def test_faster_whispers_lines_and_named_tuples(read):
    lines = [
        {"start": 0, "end": 1, "text": " So.", "words": None},
        segment(words=[[a, b, f" {w}", 0.9] for w, a, b in WORDS]),
    ]
    assert [who for who, _ in said(read("\n".join(map(json.dumps, lines))))] == ["A", "A", "B"]


@pytest.mark.parametrize("name", ["whisper", "transformers"])
def test_real_output_gets_the_speaker_of_each_sentence(name):
    (truth,) = read_labels(DEMO / "demo.rttm").values()
    transcript = assign_speakers(read_transcript(REAL / f"{name}.json"), truth.annotation)
    paragraphs = [line.split(": ") for line in format_transcript(transcript, "txt").split("\n\n")]
    assert [who for who, _ in paragraphs] == ["voice_1", "voice_2"] * 3
    assert [text.split()[0] for _, text in paragraphs] == ["Did", "I", "Then", "That", "It", "Very"]
    assert " ".join(text for _, text in paragraphs).split() == transcript.document["text"].split()


@pytest.mark.parametrize(
    ("first", "second"), [("你好吗？", "「很好」。"), ("สวัสดี", "ที่นี่"), ("Ça va ?", " « Oui »")]
)
def test_letters_as_tokens_keep_their_marks_and_gain_no_spaces(first, second):
    tokens = [
        {"word": letter, "start": start + n / 10, "end": start + (n + 1) / 10}
        for start, text in ((0.5, first), (2.5, second))
        for n, letter in enumerate(text)
    ]
    transcript = read_transcript([segment(text=first + second, words=tokens)])
    assert said(transcript) == [("A", first), ("B", second.strip())]


def test_whisper_cpps_tokens_may_cut_a_character_in_two(read):
    tokens = [cpp("你好", 0, 2), cpp("@1", 2, 2.5), cpp("@2", 2.5, 3), cpp("见", 3, 4)]
    text = json.dumps({"transcription": [cpp("你好再见", 0, 4, tokens=tokens)]}, ensure_ascii=False)
    content = text.encode().replace(b"@1", "再".encode()[:2]).replace(b"@2", "再".encode()[2:])
    assert said(read(content)) == [("A", "你好"), ("B", "再见")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_subtitles_lose_their_styles_but_no_words(encoding, read):
    srt = (
        "1\r\n00:00:00,000 --> 00:00:02,500\r\nNote: <i>déjà vu</i> <laughs>\r\nR&notes\r\n\r\n"
        "2\r\n00:00:02,500 --> 00:00:04,000\r\n[SPEAKER_07]: {\\an8}1 < 2\r\n"
    )
    assert said(read(srt.encode(encoding), "talk.srt")) == [
        ("A", "Note: déjà vu <laughs>\nR&notes"),
        ("B", "1 < 2"),
    ]


def test_the_word_times_of_webvtt_split_a_cue(read):
    vtt = "WEBVTT\n\n00:00.000 --> 00:04.000\n<v Old>Hello<00:00:02.000><c> you</c>\n"
    assert read(vtt, "talk.vtt").cues[0].speaker == "Old"
    assert said(read(vtt, "talk.vtt")) == [("A", "Hello"), ("B", "you")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Just some words.", "no transcript with times"),
        ('{"text": "words"}', "no list of segments"),
        ('{"segments": [{"start": 0, "end": 1, "label": "A"}]}', "have no text"),
        ('{"segments": [{"text": "a"}]}', "segment 1: the start and the end are missing"),
        ('[{"start": "soon", "end": 1, "text": "a"}]', "segment 1: the start must be a number"),
        ('{"segments": [', "broken JSON"),
        (
            '{"chunks": [{"text": "a", "timestamp": [25, 30]}, {"timestamp": [0, 4]}]}',
            "go back from 25 to 0",
        ),
        ("[Script Info]\n", "SubStation"),
    ],
)
def test_what_is_no_transcript_is_named(content, cause, read):
    with pytest.raises(LabelError, match=f"talk.json: .*{cause}"):
        read(content)
