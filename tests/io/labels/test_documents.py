import pympi
import pytest
from praatio import textgrid as praatio

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.io.labels.documents import free_name, tier_names, tiers_in, with_tier
from pyannote_bicseg.io.labels.rows import Row

EDGE = 0.4036719976249643
WORD = 'e\u0301 "b"\n'  # decomposed, quoted and of two lines


def grid(path, form):
    made = praatio.Textgrid()
    made.addTier(praatio.IntervalTier("words", [(0.1, EDGE, WORD + "c")], 0, 2))
    made.addTier(praatio.PointTier("tones", [(0.25, "H*")], 0, 2))
    made.addTier(praatio.IntervalTier("phones", [(0.1, 0.2, "mine")], 0, 2))
    made.save(str(path), form, includeBlankSpaces=True)
    return path


def words_of(path, **options):
    (labels,) = read_labels(path, task="words", **options).values()
    return labels


def halves(labels):
    start, end = next(labels.annotation.itersegments())
    return [Row(start, start + 0.1, "é"), Row(start + 0.1, end, 'b"')]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_textgrid_comes_back_letter_for_letter(tmp_path, form, encoding):
    path = grid(tmp_path / "a.TextGrid", form)
    text = path.read_text()
    before = praatio.openTextgrid(path, True)
    path.write_text(text, encoding, newline="\r\n")
    labels = words_of(path)
    path.write_text(added := with_tier(labels.text, "new", halves(labels), "a"))
    after = praatio.openTextgrid(path, True)
    assert text[text.index('"IntervalTier"') :].rstrip("\n") in added
    assert after.tiers[:3] == before.tiers
    assert [tuple(entry) for entry in after.getTier("new").entries] == [
        (0, 0.1, ""),
        (0.1, 0.2, "é"),
        (0.2, EDGE, 'b"'),
        (EDGE, 2, ""),
    ]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_tier_of_the_same_name_is_replaced_where_it_stands(tmp_path, form):
    labels = words_of(path := grid(tmp_path / "a.TextGrid", form))
    path.write_text(with_tier(labels.text, "tones", halves(labels), "a"))
    assert tiers_in(path) == ["words", "tones", "phones"]
    assert [e.label for e in praatio.openTextgrid(path, False).tiers[1].entries] == ["é", 'b"']


@pytest.fixture
def eaf(tmp_path):
    made = pympi.Eaf()
    made.add_linked_file("file:///a.wav", mimetype="audio/x-wav", time_origin=1000)
    made.add_tier("words", part="Ana")
    made.add_annotation("words", 100, 400, WORD + "c")
    made.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    made.add_tier("gloss", "gloss", "words")
    made.add_ref_annotation("gloss", "words", 200, "<&>")
    made.to_file(str(path := tmp_path / "a.eaf"))
    path.write_text(path.read_text().replace("<TIME_ORDER", "<!-- mine --><TIME_ORDER", 1))
    return path


def test_an_elan_file_keeps_all_it_had(eaf):
    before, labels = pympi.Eaf(str(eaf)), words_of(eaf)
    eaf.write_text(with_tier(labels.text, "phones", halves(labels), "a"))
    after = pympi.Eaf(str(eaf))
    assert after.get_annotation_data_for_tier("phones") == [(100, 200, "é"), (200, 400, 'b"')]
    assert {name: after.tiers[name] for name in before.tiers} == before.tiers
    assert before.timeslots.items() < after.timeslots.items()
    assert before.linguistic_types.keys() < after.linguistic_types.keys()
    assert after.media_descriptors == before.media_descriptors
    assert len(after.annotations) == len(before.annotations) + 2
    assert "<!-- mine -->" in eaf.read_text()


def test_an_elan_tier_that_others_hang_on_is_not_replaced(eaf):
    labels = words_of(eaf)
    with pytest.raises(LabelError, match="parent of 'gloss'"):
        with_tier(labels.text, "words", halves(labels), "a")
    replaced = with_tier(labels.text, "gloss", halves(labels), "a")
    assert tier_names(replaced) == ["default", "words", "gloss"]


def test_rows_that_one_tier_cannot_hold_are_refused(eaf):
    with pytest.raises(LabelError, match=r"overlap at 1\.5 s"):
        with_tier(eaf.read_text(), "phones", [Row(1, 2, "a"), Row(1.5, 3, "a")], "a")


def test_a_taken_name_gets_a_suffix():
    assert free_name("phones", ["words"]) == "phones"
    assert free_name("phones", ["Phones"]) == "phones (auto)"
    assert free_name("phones", ["phones", "phones (auto)"]) == "phones (auto 2)"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "speaker,start,end,word\nAna,0,1,pa\nAna,1,2,\nAna,2,3,ta\n"),
        ("a.txt", "0\t1\tpa\n2\t3\tta\n"),
        ("a.wrd", "0 16000 pa\n32000 48000 ta\n"),
        ("a.srt", "00:00:00,000 --> 00:00:01,000\npa\n\n00:00:02,000 --> 00:00:03,000\nta\n"),
    ],
)
def test_words_are_read_from_files_with_no_tiers(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    tracks = words_of(path).annotation.itertracks(yield_label=True)
    assert [(*segment, word) for segment, _, word in tracks] == [(0, 1, "pa"), (2, 3, "ta")]


def test_a_tier_of_words_must_be_named_where_that_is_unclear(tmp_path):
    path = grid(tmp_path / "a.TextGrid", "long_textgrid")
    path.write_text(path.read_text().replace('"words"', '"IPA"'))
    with pytest.raises(LabelError, match="'IPA', 'phones'; name the one that holds the words"):
        words_of(path)
    assert len(words_of(path, tier="IPA").annotation) == 1
