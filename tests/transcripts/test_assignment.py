import random

import pytest
from turns import annotation

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.transcripts import assign_speakers, read_transcript


def spoken(text, start=0.0, step=0.25):
    """One of Whisper's segments, with a word every `step` seconds."""
    words = [
        {"word": f" {word}", "start": start + n * step, "end": start + (n + 1) * step}
        for n, word in enumerate(text.split())
    ]
    return {"start": start, "end": words[-1]["end"], "text": f" {text}", "words": words}


def said(segments, *rows, **options):
    transcript = assign_speakers(
        read_transcript({"segments": segments}), annotation(*rows), **options
    )
    return [f"{cue.speaker}: {cue.text}" for cue in transcript.cues]


def test_a_cue_is_split_where_the_speaker_changes():
    transcript = read_transcript([spoken("one two three four five", 1, 0.5)])
    joined = assign_speakers(transcript, annotation((0, 2, "A"), (2, 2.5, 7), (2.5, 9, "A")))
    assert [(cue.start, cue.end, cue.speaker, cue.text) for cue in joined.cues] == [
        (1, 2, "A", "one two"),
        (2, 2.5, "7", "three"),
        (2.5, 3.5, "A", "four five"),
    ]
    assert [cue.speaker for cue in joined.segments] == ["A"]
    assert transcript.cues[0].speaker is None


@pytest.mark.parametrize("change", [0.8, 1.0, 1.2])
def test_a_change_that_is_a_word_off_moves_to_the_end_of_the_sentence(change):
    assert said([spoken("Is it in there? I think it is.")], (0, change, "A"), (change, 2, "B")) == [
        "A: Is it in there?",
        "B: I think it is.",
    ]


def test_a_change_far_from_any_break_stays():
    assert said([spoken("Yes. And then we took the train home.")], (0, 1, "A"), (1, 2, "B")) == [
        "A: Yes. And then we",
        "B: took the train home.",
    ]


def test_a_sentence_goes_on_through_an_overlap_but_an_interjection_is_the_other_speakers():
    segments = [spoken("We took the train home. Oh really? It was late.")]
    assert said(segments, (0, 2.5, "A"), (0.4, 0.8, "B"), (1.2, 1.8, "B")) == [
        "A: We took the train home.",
        "B: Oh really?",
        "A: It was late.",
    ]


def test_words_outside_all_turns_take_the_nearest():
    segments = [
        spoken("Before.", 0),
        spoken("After A.", 4),
        spoken("Near B.", 8),
        spoken("End.", 20),
    ]
    speakers = [line[0] for line in said(segments, (1, 3, "A"), (9, 10, "B"))]
    assert speakers == ["A", "A", "B", "B"]


def test_a_cue_without_word_times_takes_its_main_speaker_not_the_one_at_its_middle():
    segments = [{"start": 0, "end": 10, "text": "a b"}, {"start": 11, "end": 11, "text": "c"}]
    rows = (0, 3, "A"), (3, 7, "B"), (7, 10, "A"), (11.5, 12, "B")
    assert said(segments, *rows) == ["A: a b", "B: c"]


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_reordered_or_left_without_a_speaker(seed):
    rng = random.Random(seed)
    segments = []
    for start in range(0, 40, 4):
        pieces = rng.choices([" a", " bc,", "d", ".", "你", "好。", " ", "", "ที่", " «"], k=9)
        words = [{"word": piece} for piece in pieces if rng.random() < 0.9]
        for word in rng.sample(words, rng.randrange(len(words))):
            word.update(start=start + rng.uniform(0, 5), end=start + rng.uniform(0, 5))
        segments.append({"start": start, "end": start + 4, "text": "".join(pieces), "words": words})
    rows = [
        (at := rng.uniform(0, 40), at + rng.uniform(0.1, 4), rng.choice("ABC")) for _ in "x" * 15
    ]
    joined = assign_speakers(read_transcript(segments), annotation(*rows))
    text = "".join(segment["text"] for segment in segments)
    assert "".join(cue.text for cue in joined.cues).replace(" ", "") == text.replace(" ", "")
    assert {one.speaker for one in (*joined.cues, *joined.words)} <= set("ABC")
    assert all(cue.text and cue.start < cue.end for cue in joined.cues)


@pytest.mark.parametrize(
    ("segments", "duration"),
    [
        ([spoken("one two three four", step=5)], 10),
        ([spoken("word " * 30), spoken("late", 50)], 10),
        ([spoken("in milliseconds", 500, 400)], None),
    ],
)
def test_a_transcript_of_other_audio_is_refused(segments, duration):
    with pytest.raises(LabelError, match="another recording"):
        said(segments, (0, 9, "A"), duration=duration)


def test_words_that_whisper_invents_after_the_end_are_kept():
    segments = [spoken("word " * 30), spoken("Thank you.", 28)]
    assert said(segments, (0, 9, "A"), duration=10)[-1] == "A: Thank you."


def test_words_need_somebody_who_speaks():
    assert said([]) == said([], (0, 1, "A")) == []
    with pytest.raises(LabelError, match="nobody speaks"):
        said([spoken("hello")])
