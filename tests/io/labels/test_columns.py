import pytest
from turns import rows

from pyannote_bicseg.errors import LabelError, SettingError

TURNS = [(0, 5, "Ana"), (5, 9, "Ben"), (9, 12, "Ana")]


def table(header, *columns, turns=TURNS):
    """A CSV whose first three columns are the turns'."""
    lines = [[*turn, *more] for turn, *more in zip(turns, *columns, strict=True)]
    return "\n".join([header, *(",".join(map(str, line)) for line in lines)])


@pytest.mark.parametrize(
    "text",
    [
        table("start,end,speaker_id,speaker_gender", "FFF"),
        table("start,end,Speaker Name,speaker_confidence", [0.9, 0.8, 0.9]),
        table("start,end,speakerName,speaker_id", "121"),
        table("start,end,speaker,previous_speaker,label", "xAB", "qqr"),
        table("start,end,predicted speaker,text", "abc"),
        table("start,end,Speaker (checked),num_speakers", "222"),
        table("start,end,label,emotion_label", "aab"),
        table("start,end,label,speaker", ["", "", ""]),
        table("start,end,speaker,start_char,word_end", "019", "345"),
        table("start,end,speaker,from,to", "ABA", "BAB"),
        table("start,end,speaker,start_ms,start_sample", [0, 5000, 9000], [0, 80, 144]),
        table("start,end,speaker,file_size,id", "777", "012"),
        table("start,end,speaker") + "\n14,26,Total",
    ],
)
def test_a_column_is_chosen_on_firm_evidence(read, text):
    assert read(".csv", text) == TURNS


@pytest.mark.parametrize(
    ("text", "message", "columns"),
    [
        (
            table("start,end,true_speaker,pred_speaker", "xxy"),
            "any of 'true_speaker', 'pred_speaker' could .* --column speaker=NAME",
            {"speaker": "true_speaker"},
        ),
        (
            table("start,end,Wer,speaker_gender", "FMF"),
            "no speakers; if one of 'Wer', 'speaker_gender' holds them",
            {"speaker": "wer"},
        ),
        (table("start,end,text"), "no speakers; if one of 'text'", {"speaker": "text"}),
        (
            table("turn_start,end,speaker,word_start", "169"),
            "any of 'turn_start', 'word_start'",
            {"start": "turn_start"},
        ),
        (table("t0,t1,text"), "--column start=NAME", {"start": "t0", "end": "t1", "label": "text"}),
    ],
)
def test_a_doubt_names_the_candidates_and_how_to_choose(read, text, message, columns):
    with pytest.raises(LabelError, match=message):
        read(".csv", text)
    assert read(".csv", text, columns=columns) == TURNS


@pytest.mark.parametrize("columns", [{"speaker": "typo"}, {"colour": "speaker"}])
def test_a_column_that_is_not_there_is_not_ignored(read, columns):
    with pytest.raises(SettingError, match=r"'typo'|'colour'"):
        read(".csv", table("start,end,speaker"), columns=columns)


@pytest.mark.parametrize("heading", ["meeting_id", "Session", "call ID", "audio_path", "fileName"])
def test_a_column_of_recordings_parts_them(load, heading):
    found = load(".csv", table(f"start,end,speaker,{heading}", "aaabbb", turns=TURNS * 2))
    assert {uri: rows(one.annotation) for uri, one in found.items()} == {"a": TURNS, "b": TURNS}


@pytest.mark.parametrize(
    ("turns", "values"),
    [
        (TURNS * 2, "aaabbb"),
        (sorted(TURNS * 2), "ababab"),
        ([*TURNS, (0, 5, "Cy"), (5, 9, "Di")], "aaabb"),
        ([(0, 1, "Ana"), (20, 21, "Ben"), (5, 6, "Ana"), (9, 10, "Ben")], "aabb"),
        ([(0, 5, "Ana"), (0, 4, "Ana")], "ab"),
    ],
)
@pytest.mark.parametrize("heading", ["Sitzung", "id"])
def test_rows_are_not_overlaid_for_a_column_that_is_not_understood(load, heading, turns, values):
    text = table(f"start,end,speaker,{heading}", values, turns=turns)
    with pytest.raises(LabelError, match=f"differ in '{heading}'.*--column recording=NAME"):
        load(".csv", text)
    assert list(load(".csv", text, columns={"recording": heading})) == ["a", "b"]
    assert list(load(".csv", text, columns={"recording": ""})) == ["talk"]


@pytest.mark.parametrize(
    ("turns", "values"),
    [
        ([(0, 30, "Ana"), (4, 5, "Ben"), (9, 10, "Ben"), (29, 40, "Ben")], "sbbs"),  # backchannels
        ([(0, 5, "Ana"), (9, 12, "Ana"), (4.5, 9, "Ben"), (12, 15, "Ben")], "llrr"),  # by speaker
        ([(0, 9, "Ana"), (1, 8, "Ben")], "xy"),
        (TURNS, "aab"),
    ],
)
def test_people_who_talk_at_once_are_one_recording(read, turns, values):
    assert read(".csv", table("start,end,speaker,kind", values, turns=turns)) == sorted(turns)


def test_a_row_without_a_speaker_is_left_out_and_counted(load):
    (labels,) = load(".csv", table("start,end,speaker") + "\n13,14,\n15,16").values()
    assert (rows(labels.annotation), labels.notes) == (
        TURNS,
        ("left out 2 segments with no speaker",),
    )


@pytest.mark.parametrize("text", ["start,end,text,mood\n0,5,hi,x\n5,9,,y", "0\t5\n5\t9"])
def test_times_need_no_labels(read, text):
    for task in "times", "changes":
        assert read(".txt", text, task=task) == [(0, 5, "0"), (5, 9, "1")]
    with pytest.raises(LabelError, match="it has times, but no speakers"):
        read(".txt", text)


@pytest.mark.parametrize(
    "cells",
    [
        '500,"5,850"\n"5,850","1,213,600"',
        '"500,0","5850,0"\n5850,1213600',
        "500.000,5850.000\n5850.000,1213600.000",
    ],
)
def test_thousands_of_milliseconds(read, cells):
    found = read(".csv", f"start_ms,end_ms\n{cells}", task="times")
    assert [row[:2] for row in found] == [(0.5, 5.85), (5.85, 1213.6)]


def test_a_point_among_milliseconds_is_ambiguous(read):
    with pytest.raises(LabelError, match=r"line 2: 5\.850 is ambiguous"):
        read(".csv", "start_ms;end_ms;speaker\n500;5.850;Ana")
