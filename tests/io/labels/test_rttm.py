import pytest
from pyannote.core import Segment
from turns import rows

from pyannote_bicseg.io.labels import format_labels


def rttm(*endings):
    return "".join(f"SPEAKER my talk 1 {n} 1 <NA> <NA> {end}\n" for n, end in enumerate(endings))


@pytest.mark.parametrize("tail", ["", " <NA>", " <NA> <NA>", " 0.5 <NA>"])
@pytest.mark.parametrize("names", [("Speaker 0", "Speaker 1"), ("Guest 1", "Guest 2")])
def test_names_keep_their_spaces_and_numbers(read, names, tail):
    assert read(".rttm", rttm(*(name + tail for name in names))) == [
        (0, 1, names[0]),
        (1, 2, names[1]),
    ]


@pytest.mark.parametrize(
    "tails",
    [
        ("0 <NA>", "1e-05 <NA>"),
        ("0 <NA>", "1 <NA>"),
        ("1", "0"),
        ("87 <NA>", "93 <NA>"),
        ("-3 0", "2.5E+1 0.25"),
        ("0.9", "<NA> <NA>"),
        ("nan <NA>", "None None"),
    ],
)
def test_a_confidence_is_no_part_of_a_name(read, tails):
    assert {row[2] for row in read(".rttm", rttm(*(f"Ana {tail}" for tail in tails)))} == {"Ana"}


def test_a_turn_of_nobody_is_left_out_but_serves_as_times(load, read):
    text = rttm("Ana <NA> <NA>", "<NA> <NA> <NA>")
    (labels,) = load(".rttm", text).values()
    assert (len(labels.annotation), labels.notes) == (1, ("left out 1 segment with no speaker",))
    assert len(read(".rttm", text, task="times")) == 2


def test_noscore_rows_are_kept_apart(load):
    text = rttm("Ana") + "NOSCORE my talk 1 0.5 2 <NA> <NA> <NA> <NA> <NA>"
    (labels,) = load(".rttm", text).values()
    assert (rows(labels.annotation), rows(labels.unscored)[0][:2]) == ([(0, 1, "Ana")], (0.5, 2.5))


def test_channels_survive_reading_cropping_and_writing(load):
    turns = ("1", "0.000", "A"), ("2", "1.000", "B"), ("B", "2.000", "B"), ("1", "3.000", "B")
    text = "".join(
        f"SPEAKER a {c} {at} 4.000 <NA> <NA> {name} <NA> <NA>\n" for c, at, name in turns
    )
    (labels,) = load(".rttm", text).values()
    assert format_labels(labels.annotation.crop(Segment(0, 9)), "rttm") == text
    uem = "a 1 0.000 7.000\na 2 1.000 5.000\na B 2.000 6.000\n"
    assert format_labels(labels.annotation, "uem") == uem
