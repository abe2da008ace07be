from xml.etree import ElementTree

import pytest
from labelfiles import eaf, eaf_tier, grid, grid_of
from turns import annotation, rows

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import write_labels

ALIGNED = {
    "Ana - words": [(0, 1, "a"), (1, 2, "b"), (2, 3, "sp"), (3, 4, "c")],
    "Ana - phones": [(0, 4, "p")],
    "Ben - words": [(5, 6, "d")],
    "Ben - phones": [(5, 6, "q")],
}


def test_a_tier_is_found_by_its_task_or_its_name(read):
    assert read(".TextGrid", grid("words", "Phones"), task="phones") == [(1, 2, "x1")]
    assert read(".TextGrid", grid("words", "phones"), task="times") == [(0, 1, "x0")]
    assert read(".TextGrid", grid("mine"), task="phones") == [(0, 1, "x0")]
    assert read(".TextGrid", grid("a", "who"), tier="WHO") == [(1, 2, "x1")]
    assert read(".TextGrid", grid("a", "b", "c"), tier=["a", "c"]) == [(0, 1, "a"), (2, 3, "c")]
    with pytest.raises(LabelError, match=r"the tiers are 'a', 'b'.*--tier"):
        read(".TextGrid", grid("a", "b"), task="phones")


@pytest.mark.parametrize("name", ["Speakers", "Speaker ID", "spk", "diarization", "speaker_turns"])
def test_a_lone_tier_that_speaks_of_speakers_holds_their_names(read, name):
    assert read(".TextGrid", grid(name)) == [(0, 1, "x0")]


@pytest.mark.parametrize("name", ["Speaker 1", "SPEAKER_00", "Speaker A", "Ana"])
def test_any_other_lone_tier_is_a_speaker(read, name):
    assert read(".TextGrid", grid(name)) == [(0, 1, name)]


def test_an_aligners_tiers(read):
    text = grid_of(ALIGNED)
    assert read(".TextGrid", text) == [(0, 2, "Ana"), (3, 4, "Ana"), (5, 6, "Ben")]
    assert read(".TextGrid", text, task="phones") == [(0, 4, "p"), (5, 6, "q")]
    assert read(".TextGrid", text, tier="Ben - words") == [(5, 6, "d")]


@pytest.mark.parametrize("pause", ["silent", "non-speech"])
def test_the_pauses_that_praat_detects_are_not_speech(read, pause):
    assert read(".TextGrid", grid_of({"found": [(-1, 4, pause), (4, 9, "sounding")]})) == [
        (4, 9, "found")
    ]
    typed_over = [(0, 1, pause), (1, 2, "hello"), (2, 3, pause)]
    assert read(".TextGrid", grid_of({"Ana": typed_over})) == [(1, 2, "Ana")]


@pytest.mark.parametrize("name", ["words", "Ana - words", "ortho"])
def test_silent_among_words_is_a_word(read, name):
    words = [(0, 1, "a"), (1, 2, "silent"), (2, 3, "night")]
    assert read(".TextGrid", grid_of({name: words}), tier=name) == words


@pytest.mark.parametrize(("origin", "turn"), [(3000, (4, 5)), (-1500, (0, 0.5))])
def test_elans_time_origin_moves_every_time(read, origin, turn):
    media = f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" TIME_ORIGIN="{origin}"/>'
    text = eaf([1000, 2000], eaf_tier("Ana", ("hi", 0, 1)), media=media)
    assert read(".eaf", text) == [(*turn, "Ana")]


def test_of_several_media_the_audios_origin_counts(load):
    media = (
        '<MEDIA_DESCRIPTOR MEDIA_URL="a.mp4" MIME_TYPE="video/mp4"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/>'
    )
    (labels,) = load(".eaf", eaf([0, 1000], eaf_tier("Ana", ("hi", 0, 1)), media=media)).values()
    assert rows(labels.annotation) == [(0.5, 1.5, "Ana")]
    assert "'a.wav'" in labels.notes[0]


def test_participants_are_the_speakers_and_their_tiers_join(load):
    text = eaf(
        range(0, 6000, 1000),
        eaf_tier("speech", ("a", 0, 2), participant="Ana"),
        eaf_tier("laughs", ("b", 1, 3), participant="Ana"),
        eaf_tier("words", ("c", 4, 5), participant="Ben"),
        eaf_tier("notes", ("d", 0, 5), ("broken", 5, 99)),
    )
    (labels,) = load(".eaf", text).values()
    assert rows(labels.annotation) == [(0, 3, "Ana"), (4, 5, "Ben")]
    assert labels.notes == ("left out the tiers with no participant: 'notes'",)


def test_references_have_the_times_of_what_they_refer_to(read):
    text = eaf(
        [1000, 3000],
        eaf_tier("gloss", ("B", "b"), parent_ref="parts"),
        eaf_tier("parts", ("b", "ab", "a"), ("a", "ab"), parent_ref="text"),
        eaf_tier("text", ("ab", "turn"), parent_ref="Ana"),
        eaf_tier("Ana", ("turn", 0, 1)),
        eaf_tier("loop", ("x", "y"), ("y", "x"), parent_ref="loop"),
    )
    assert read(".eaf", text) == [(1, 3, "Ana")]
    assert read(".eaf", text, tier="parts") == [(1, 2, "a"), (2, 3, "b")]
    assert read(".eaf", text, tier="gloss") == [(2, 3, "B")]
    with pytest.raises(LabelError, match="annotation 'x': it is not aligned to time"):
        read(".eaf", text, tier="loop")


def test_slots_without_times_are_spread_evenly_from_the_top_tier_down(read):
    text = eaf(
        [0, None, None, None, 1200],
        eaf_tier("phones", ("p", 0, 1), ("q", 1, 2), ("r", 2, 3), ("s", 3, 4), parent_ref="words"),
        eaf_tier("words", ("pqr", 0, 3), ("S", 3, 4), parent_ref="Ana"),
        eaf_tier("Ana", ("turn", 0, 4)),
    )
    assert [row[1] for row in read(".eaf", text, task="phones")] == [0.2, 0.4, 0.6, 1.2]


def test_our_elan_files_link_to_their_media(tmp_path):
    audio = tmp_path / "audio" / "a & b.wav"
    write_labels(annotation((0, 1, "Ana")), path := tmp_path / "out" / "a.eaf", audio=audio)
    assert ElementTree.parse(path).find("HEADER/MEDIA_DESCRIPTOR").attrib == {
        "MEDIA_URL": f"file://{audio.as_posix()}",
        "MIME_TYPE": "audio/x-wav",
        "RELATIVE_MEDIA_URL": "../audio/a & b.wav",
    }
