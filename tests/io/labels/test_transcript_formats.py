"""The formats that people compare against: subtitles, STM, services' JSON and ELAN's export."""

import gzip
import json

import pytest
from turns import rows

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.cues import Cue, plain_text, read_cues

TURNS = [(0.5, 5.8, "Ana"), (6.1, 13.3, "Ben"), (14.0, 19.7, "Ana")]


def each(template, turns=TURNS):
    """Fill in a line or a block for each turn."""
    return "".join(
        template.format(n=n, start=start, end=end, length=end - start, name=name)
        for n, (start, end, name) in enumerate(turns, 1)
    )


def srt(*texts):
    cues = [(n, n + 1, text) for n, text in enumerate(texts)]
    return each("{n}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{name}\n\n", cues)


def objects(start="start", end="end", speaker="speaker", spell=float, turns=TURNS, **more):
    return [{start: spell(a), end: spell(b), speaker: name, **more} for a, b, name in turns]


TIMING = "00:00:{start:06.3f} --> 00:00:{end:06.3f}"
CLOCKS = "00:00:{start:06.3f}\t00:00:{end:06.3f}"
AWS = objects("start_time", "end_time", "speaker_label", str)
LINES = each(
    '{{"id": "{n}", "recording_id": "talk", "start": {start}, "duration": {length:.1f}, '
    '"channel": [0], "speaker": "{name}"}}\n'
)
TWO_SPELLINGS = (
    "00:00:{start:06.3f}\t{start}\t00:00:{end:06.3f}\t{end}\t00:00:{length:06.3f}\t{length:.1f}"
)
FILES = [
    (".csv", each('"{name}","",' + CLOCKS.replace("\t", ",") + ',"a, b"\n')),
    (".txt", each('{name}\t\t{start}\t{end}\t"so\n')),
    (".json", json.dumps(objects(turns=[(a, b, f" {name} ") for a, b, name in TURNS]))),
    (".json", json.dumps({"audio_url": None, "words": objects(spell=lambda s: s * 1000)})),
    (
        ".vtt",
        "WEBVTT\n\nNOTE Cy: hi\n\n"
        + each("id/{n}\n" + TIMING + " line:0\n<v.a {name}>So: a</v>\n\n"),
    ),
    (".vtt", "WEBVTT\n" + each("0:0:{start} --> 0:0:{end}\n{name}: a\nb: c\n")),
    (".srt", each("{n}\n" + TIMING + "\n[{name}]: a --> b\n\n").replace(".", ",")),
    (".srt", each("{n}\n" + TIMING + "\n<b>>> {name}:</b> a\n")),
    (".srt", each(TIMING + "\n[{name}] a\n\n")),
    (
        ".stm",
        ";; x\n"
        + each("talk 1 {name} {start} {end} <o,f0,male> a b\n")
        + "talk 1 inter_segment_gap 20 21",
    ),
    (".json", json.dumps(objects("start_time", "end_time", session_id="talk", words="a"))),
    (".jsonl", LINES),
    (
        ".json",
        json.dumps(
            objects(
                "offset", "duration", "label", turns=[(a, round(b - a, 1), c) for a, b, c in TURNS]
            )
        ),
    ),
    (".json", json.dumps({"results": {"speaker_labels": {"segments": AWS}, "items": []}})),
    (
        ".json",
        json.dumps({"results": {"transcripts": [], "items": [*AWS, {"type": "punctuation"}]}}),
    ),
    (".json", json.dumps({"results": {"utterances": objects(channel=0, id="x")}})),
    (
        ".json",
        json.dumps({"audio_url": "a", "utterances": objects(spell=lambda s: round(s * 1000))}),
    ),
    (".json", json.dumps({"audio_duration": 20, "utterances": objects()})),
    (".json", json.dumps({"audio_duration": 20, "segments": objects()})),
    (".txt", each("{name}\t\t" + CLOCKS + "\t00:00:{length:06.3f}\thi there\n")),
    (".txt", each("{name}\t" + CLOCKS + "\t12\n")),
    (
        ".txt",
        '"#file:///a.wav -- offset: 0"\n\n'
        + each("tx@{name}\t{name}\t" + TWO_SPELLINGS + "\t\n")
        + "notes\t\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t00:00:01.000\t1.0\tdoor",
    ),
    (
        ".txt",
        "Begin Time - ss.msec\tBegin Time - msec\tEnd Time - ss.msec\tAna\tBen\n"
        "0.5\t500\t5.8\thi\n6.1\t6100\t13.3\t\thi\n14.0\t14000\t19.7\thi",
    ),
]


@pytest.mark.parametrize(("suffix", "text"), FILES, ids=range(len(FILES)))
def test_each_gives_the_turns_with_or_without_its_suffix(read, suffix, text):
    assert read(suffix, text) == read("", text.replace("\n", "\r\n")) == TURNS


def test_lhotses_manifests_may_be_packed(load):
    found = load(".jsonl.gz", gzip.compress((LINES + LINES.replace("talk", "b")).encode()))
    assert {uri: rows(one.annotation) for uri, one in found.items()} == {"talk": TURNS, "b": TURNS}


def test_deepgrams_words_join_into_turns_and_each_channel_has_its_own_speakers(read):
    words = objects(turns=[(0, 1, 0), (1.3, 2, 0), (2, 3, 1), (4, 5, 1)], word="a")
    channel = {"alternatives": [{"words": words}]}
    one, two = (read(".json", json.dumps({"results": {"channels": [channel] * n}})) for n in (1, 2))
    assert one == [(0, 2, "0"), (2, 3, "1"), (4, 5, "1")]
    assert {row[2] for row in two} == {"0.0", "0.1", "1.0", "1.1"}


def test_only_a_services_whole_response_is_in_milliseconds(read):
    utterances = objects(turns=[(500, 5800, "A")], spell=int)
    for document in utterances, {"utterances": utterances}:
        assert read(".json", json.dumps(document)) == [(500, 5800, "A")]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".srt", srt("Note: it rains", "and so", "[music]")),
        (".srt", srt("The thing is: no", "What I said was: yes", "at 10:30")),
        (".srt", srt("[music]", "[applause]", "(laughs)")),
        (".json", json.dumps({"segments": objects(speaker="text", id=1)})),
    ],
)
def test_text_is_never_a_speakers_name(read, suffix, text):
    with pytest.raises(LabelError, match="it has times, but no speakers"):
        read(suffix, text)
    assert len(read(suffix, text, task="times")) == 3


def test_cues_with_no_speaker_or_with_two(load):
    text = srt("Ana: a", "Ben: b", "- Ana: c\n- Ben: d", "The thing is: no", "")
    (labels,) = load(".srt", text).values()
    assert rows(labels.annotation) == [(0, 1, "Ana"), (1, 2, "Ben"), (2, 3, "Ana"), (2, 3, "Ben")]
    assert labels.notes == ("left out 2 segments with no speaker",)


def test_a_cue_keeps_its_text_and_the_times_of_its_words():
    text = "<v A&amp;B>one<00:00:01.200> two<00:00:01.600> &lt;3\nfour"
    (cue,) = read_cues(f"WEBVTT\n\n00:01.000 --> 00:02.500\n{text}\n\nNOTE x\n")
    assert (cue, plain_text(cue.text)) == (Cue(1, 2.5, text), "one two <3\nfour")


@pytest.mark.parametrize("timing", ["00:00:03,000 -> 00:00:04,000", "00:00:03,000 --> 00:00:x"])
def test_a_cue_with_broken_times_is_not_passed_over(read, timing):
    with pytest.raises(LabelError, match="line 6: a cue's times"):
        read(".srt", srt("Ana: a") + f"2\n{timing}\nBen: b")


def test_an_stm_marks_what_is_not_scored(load):
    text = "a 1 Ana 0 5 hi\na 1 excluded_region 5 7 <o,,unknown> ignore_time_segment_in_scoring"
    (labels,) = load(".stm", text).values()
    assert (rows(labels.annotation), rows(labels.unscored)[0][:2]) == ([(0, 5, "Ana")], (5, 7))


def test_an_export_of_several_documents_is_several_recordings(load):
    text = "".join(each("{name}\t\t{start}\t{end}\thi\t" + f"{uri}.eaf\n") for uri in "ab")
    found = load(".txt", text)
    assert {uri: rows(one.annotation) for uri, one in found.items()} == {"a": TURNS, "b": TURNS}


@pytest.mark.parametrize(
    "line", ["m1\t{start}\t{end}\t{name}\n", "m1\t{name}\t{start}\t{end}\thi\n"]
)
def test_other_tables_without_a_header_do_not_pass_for_an_export(read, line):
    with pytest.raises(LabelError, match="header"):
        read(".txt", each(line))


PHONES = [(0, 0.1, "sil"), (0.1, 0.22, "a"), (0.22, 0.31, "k")]
HTK = [(round(start * 1e7), round(end * 1e7), name) for start, end, name in PHONES]


@pytest.mark.parametrize(
    "text",
    [
        each("{start} {end} {name}\n", HTK),
        each("{start:>9} {end:>9} {name} -81.5 WORD\n", HTK) + "///\n0 3100000 other",
        each("{start}\t{end}\tx^x-{name}+x=x@1_2/A:0_0\n", HTK),
        "separator ;\nnfields 3\n#\n" + each("  {end} 12{n} {name}; x; y\n", PHONES),
        "#\n" + each("{end:.4f} 100 {name}\n", PHONES),
        each("{end} 125 {name}\n", PHONES),
        each("{start} {end} {name}\n", PHONES),
    ],
)
def test_lab_files_of_htk_and_festival_and_in_seconds(read, text):
    assert read(".lab", text, task="phones") == PHONES


def test_a_lab_file_in_whole_seconds_is_not_htks(read):
    assert read(".lab", "0 5 Ana\n5 3000 Ben") == [(0, 5, "Ana"), (5, 3000, "Ben")]
