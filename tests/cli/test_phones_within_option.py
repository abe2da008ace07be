import csv
import shutil
from pathlib import Path

import pympi
import pytest
from labelfiles import eaf, eaf_tier
from praatio import textgrid

WORDS = [(0.6, 1.0123456789012, "dɪdju"), (1.2, 1.5, "=tə")]
CALL = "phones sentence.flac --within mine/sentence.TextGrid"


@pytest.fixture
def mine(bicseg):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", WORDS, 0, 3))
    grid.addTier(textgrid.PointTier("tones", [(0.7, "H*")], 0, 3))
    Path("mine").mkdir()
    grid.save("mine/sentence.TextGrid", "long_textgrid", includeBlankSpaces=True)
    return Path("mine/sentence.TextGrid")


def opened(path):
    return textgrid.openTextgrid(path, includeEmptyIntervals=False)


def test_the_textgrid_comes_back_with_one_more_tier(bicseg, mine):
    before = mine.read_bytes()
    Path("printed.TextGrid").write_text(bicseg(f"{CALL} --transcribed").stdout)
    bicseg(f"{CALL} --transcribed --tier words --into out")
    grid = opened("out/sentence.TextGrid")
    phones = grid.getTier("phones").entries
    assert grid == opened("printed.TextGrid")
    assert grid.tiers[:2] == opened(mine).tiers
    assert [phone.label for phone in phones] == [*"dɪdjutə"]
    assert (phones[0].start, phones[4].end, phones[5].start) == (0.6, WORDS[0][1], 1.2)
    assert mine.read_bytes() == before


def test_a_copy_follows_changes_to_any_tier(bicseg, mine):
    bicseg(f"{CALL} --into out")
    mine.write_text(mine.read_text().replace("H*", "L*"))
    bicseg(f"{CALL} --into out")
    assert opened("out/sentence.TextGrid").getTier("tones").entries[0].label == "L*"


@pytest.mark.parametrize("target", ["--into mine", "-o mine/sentence.TextGrid"])
def test_in_place_tiers_are_only_ever_added(bicseg, mine, target):
    assert not bicseg(f"{CALL} {target}").stderr
    first = opened(mine)
    assert first.tierNames == ("words", "tones", "phones")
    assert "1 already done" in bicseg(f"{CALL} {target}").stderr
    bicseg(f"{CALL} {target} --transcribed --overwrite")
    assert opened(mine).tierNames[3:] == ("phones (auto)",)
    assert opened(mine).tiers[:3] == first.tiers


@pytest.mark.parametrize("is_updated", [False, True])
@pytest.mark.parametrize("other", ["", "--within sentence.TextGrid --tier phones"])
def test_nothing_replaces_the_users_tiers_unsaid(bicseg, mine, is_updated, other):
    if is_updated:
        bicseg(f"{CALL} --into mine")
    before, line = mine.read_bytes(), f"phones sentence.flac {other} --into mine"
    assert "tiers 'words', 'tones'" in bicseg(line, status=1).stderr
    assert mine.read_bytes() == before
    assert "tiers 'words', 'tones'" in bicseg(f"{line} --overwrite").stderr
    assert Path(f"{mine}.~1~").read_bytes() == before != mine.read_bytes()


def test_a_named_tier_is_replaced_only_with_overwrite(bicseg, mine):
    before, line = mine.read_bytes(), f"{CALL} --into mine --add-tier tones"
    assert "'tones', which would be lost" in bicseg(line, status=1).stderr
    assert mine.read_bytes() == before
    assert "'tones'" in bicseg(f"{line} --overwrite").stderr
    assert opened(mine).getTier("tones").entries[0].label == "phone"
    assert Path(f"{mine}.~1~").read_bytes() == before


def test_each_file_of_a_folder_keeps_its_format_and_name(bicseg, mine):
    eaf = pympi.Eaf()
    eaf.add_tier("IPA")
    eaf.add_annotation("IPA", 600, 1000, "dɪd")
    eaf.add_annotation("IPA", 1000, 1010, "pataka")
    eaf.to_file("mine/b.eaf")
    mine.rename("mine/a.textgrid")
    for name in "abc":
        shutil.copy("sentence.flac", f"mine/{name}.flac")
    result = bicseg("phones mine --within mine --into mine --transcribed --jobs 2", status=1)
    assert "b: left out 'pataka' at 1.000 to 1.010 s" in result.stderr
    assert "c.flac: the labels given as within hold no recording" in result.stderr
    written = pympi.Eaf("mine/b.eaf").get_annotation_data_for_tier("phones")
    assert ([row[2] for row in written], written[0][0], written[-1][1]) == ([*"dɪd"], 600, 1000)
    assert "phones" in opened("mine/a.textgrid").tierNames
    assert len(list(Path("mine").glob("[ab].*"))) == 4


def test_csv_has_the_word_the_phone_its_duration_and_a_confidence(bicseg, mine):
    shutil.copy(mine, "mine/talk.TextGrid")
    text = bicseg("phones sentence.flac talk.flac --within mine --transcribed --format csv").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["uri"] for row in rows] == ["sentence"] * 7 + ["talk"] * 7
    assert [(row["word"], row["phone"]) for row in rows[4:6]] == [("dɪdju", "u"), ("'=tə", "t")]
    for row in rows:
        length = float(row["end"]) - float(row["start"])
        assert float(row["duration"]) == pytest.approx(length, abs=1e-6)
        assert 0 < float(row["confidence"]) <= 1


def test_labels_from_a_pipe_or_a_table_serve_too(bicseg, mine):
    piped = bicseg("phones sentence.flac --within -", input=mine.read_text())
    assert piped.stdout == bicseg(CALL).stdout
    Path("words.csv").write_text("start,end,IPA\n0.6,1,dɪd\n")
    bicseg("phones sentence.flac --within words.csv --transcribed --add-tier new -o new.TextGrid")
    assert [phone.label for phone in opened("new.TextGrid").getTier("new").entries] == [*"dɪd"]


def test_an_excerpt_chooses_among_the_words(bicseg, mine):
    Path("list.jsonl").write_text('{"audio_filepath": "sentence.flac", "offset": 1, "duration": 1}')
    text = bicseg(f"phones --from list.jsonl --within {mine} --transcribed --format csv").stdout
    assert [row["start"] for row in csv.DictReader(text.splitlines())][::2] == ["1.200"]


@pytest.mark.parametrize("option", ["--transcribed", "--tier words", "--add-tier new"])
def test_options_that_need_within_say_so(bicseg, option):
    assert "no --within" in bicseg(f"phones sentence.flac {option}", status=2).stderr


def test_the_notes_on_the_words_are_shown(bicseg):
    media = (
        '<MEDIA_DESCRIPTOR MEDIA_URL="film.mp4" TIME_ORIGIN="500"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="sentence.flac"/>'
    )
    Path("sentence.eaf").write_text(eaf([600, 1000], eaf_tier("words", ("di", 0, 1)), media=media))
    assert bicseg("phones sentence.flac --within sentence.eaf").stderr == (
        "In sentence.eaf: its media have different time origins, and times are those of "
        "'sentence.flac'.\n"
    )
