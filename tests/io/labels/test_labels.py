import csv
import json

import numpy as np
import pytest
import soundfile
from labelfiles import GRID, grid
from praatio import textgrid
from pyannote.core import Annotation, Segment
from pyannote.database import registry
from pyannote.database.util import load_rttm
from pympi import Eaf
from turns import annotation, rows, tiling

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import FORMATS, format_labels, read_labels, write_labels
from pyannote_bicseg.io.labels.folders import labelled_files, pair_audio, read_folder
from pyannote_bicseg.loaders import LabelLoader

ROWS = [(0, 5.85, "Ana"), (5.85, 1213.6, "Zoë")]
TALK = annotation(*ROWS)
SUFFIXES = ".rttm", ".TextGrid", ".eaf", ".txt", ".json", ".csv"
RTTM = "SPEAKER talk 1 0 5.85 <NA> <NA> Ana <NA> <NA>\n"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_timeline_keeps_its_changes_and_never_grows(tmp_path, suffix):
    write_labels(tiling(0, 1 / 3, 1, 5 / 3), path := tmp_path / f"a{suffix}", duration=5 / 3)
    starts, ends, labels = zip(*rows(read_labels(path)["a"].annotation), strict=True)
    assert (len(set(labels)), starts[1:]) == (3, ends[:-1])
    assert 5 / 3 - 1e-6 < ends[-1] <= 5 / 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["rttm", "textgrid", "eaf", "audacity", "json", "csv"])
def test_any_encoding_and_line_end(read, name, encoding):
    turns = TALK.rename_labels({"Ana": "Bîgé-Diçbâfî"})
    for line_end in "\n", "\r\n", "\r":
        content = format_labels(turns, name).replace("\n", line_end).encode(encoding)
        assert read(FORMATS[name].suffix, content) == rows(turns)
        assert read(".out", content) == rows(turns)


@pytest.mark.parametrize("name", ["Ş", "Å", "Ã©", "ʃ", "😀", "+ZeVnLIqe-", "~{ab~}", "Иван"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_unicode_is_never_read_as_anything_else(read, name, encoding):
    text = "start,end,speaker\n" + "".join(f"{n},{n + 1},{name}\n" for n in range(30))
    assert {row[2] for row in read(".csv", text.encode(encoding))} == {name}


@pytest.mark.parametrize(("name", "encoding"), [("María", "cp1252"), ("说话人甲", "gbk")])
def test_a_name_in_an_old_code_page(read, name, encoding):
    assert read(".rttm", (RTTM.replace("Ana", name) * 6).encode(encoding))[0][2] == name


def test_a_letter_far_down_a_file_counts_for_its_encoding(read):
    assert read(".rttm", ";; x\n" * 60_000 + RTTM.replace("Ana", "Ş")) == [(0, 5.85, "Ş")]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".rttm", ";; x\n\nSPKR-INFO t\n" + RTTM + "speaker\ttalk 1 5,85 1207.75 <NA> <NA> Zoë"),
        (".rttm", "SPEAKER a 1 0 5.85 <NA> <NA> Ana 0.9\nSPEAKER a 1 5.85 1207.75 <NA> <NA> Zoë 1"),
        (".rttm", "SPEAKER a 1 0 5.85 NA NA Ana NA NA\nSPEAKER a 1 5.85 1207.75 NA NA Zoë NA NA"),
        (".csv", "Monday, room 2\n\nStart;End;Speaker;\n0,0;5,85;Ana;\n;;;\n5,85;1.213,6;Zoë;"),
        (".csv", 'speaker,text,onset (s),duration\nAna,"a, b",0,5.85\nZoë,,5.85,"1,207.75"'),
        (".csv", "startMs|endMs|who\n0|5850|Ana\nstartMs|endMs|who\n5850|1213600|Zoë"),
        (".csv", "Turns\n0:00,0:05.85,Ana\n00:00:05.850,20:13.6,Zoë"),
        (".tsv", "Tier\tBegin Time - ss.msec\tEnd Time - ss.msec\nAna\t0\t5.85\nZoë\t5.85\t1213.6"),
        (".txt", "0\t5.85\tAna\n\\\t100\t900\n7\t7\tcough\n5,85\t1\u00a0213,6\tZoë"),
        (".txt", "0\t5.85\tAna\n5.85\t1213.6\tZoe\u0308"),
        (".lab", "  0   5.85  Ana\n5.85 1.2136e3\tZoë"),
        (".json", json.dumps([{"start": a, "end": b, "speaker": name} for a, b, name in ROWS])),
        (
            ".TextGrid",
            GRID.format(3) + '"IntervalTier" "Ana" -1 9 2 -1 -0 " " -0 585e-2 "a ""b""\nc" ! 7\n'
            '"TextTier" "beeps" -1 9 1 3 "x" "IntervalTier" "Zoë" 0 9 1 5.85 1213.6 "y"',
        ),
    ],
)  # fmt: skip
def test_files_as_people_save_them(read, suffix, text):
    assert read(suffix, text) == ROWS


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".rttm", RTTM + RTTM.replace("5.85", "nan"), "line 2: the duration must be a number"),
        (".rttm", RTTM + RTTM.replace("5.85", "-1"), "line 2: the duration -1 is negative"),
        (".rttm", RTTM + RTTM.replace("5.85", "1e99"), "line 2: .* limit of 1000 hours"),
        (".rttm", RTTM + RTTM.replace("5.85 ", ""), "line 2: a field is missing"),
        (".rttm", RTTM + RTTM[:25], "line 2: a field is missing"),
        (".rttm", RTTM + RTTM.strip() + RTTM, "line 2: two rows"),
        (".rttm", "0 1 Ana", "line 1: an RTTM row starts with SPEAKER"),
        (".uem", "talk 0 9", "line 1: a UEM row"),
        (".txt", "x\t1\ta\n1\t2\tb", "line 1: the start must be a number, not 'x'"),
        (".txt", "0\t1\ta\n3\t2\tb", "line 2: the end 2 is before the start 3"),
        (".txt", "1\t1\ta\n2\t2\tb", "every label is a point"),
        (".csv", "start,end,speaker\n0,5,1,5,a", "line 2: the row has 5 cells"),
        (".csv", 'start,end,speaker\n0,1,"a\n1,2,b', "line 3: .*quot"),
        (".csv", "start,end,this,that\n0,1,a,b", "it has .*one of 'this', 'that'"),
        (".csv", "start sample,end sample\n0,1", "the header: times must be in seconds"),
        (".csv", 'start,end\n0,5.85\n"1,300",1400', "line 3: 1,300 is ambiguous"),
        (".csv", "start;end\n0;5,85\n1.300;1400", "line 3: 1.300 is ambiguous"),
        (".rttm", bytes(range(256)), "not text in .* as UTF-8"),
        (".csv", "start,end" + ",x" * 2000, "found no labels: there are more than 2000 columns"),
        (".json", "", "found no labels: the file is empty"),
        (".csv", "a,b\nc,d", "found no labels"),
        (".json", '[{"start": 0, "end": NaN}]', "segment 1: the end must be a number"),
        (".json", '{"format": "pyannote-bicseg labels", "version": 2}', "version 2 needs a newer"),
        (".TextGrid", grid("a")[:-6], "line 5: the file breaks off before the text"),
        (".TextGrid", grid("a") + '1 2 "y"', "line 6: there are more"),
        (".TextGrid", grid("words", "phones"), "the tiers are 'words', 'phones', not .*--tier"),
        (".eaf", "<ANNOTATION_DOCUMENT>\n<", "broken XML: .*line 2"),
        (".phn", "0 1 a", "it holds phones or words, not speakers; use --task phones"),
    ],
)
def test_a_bad_row_is_refused_with_its_file_line_and_cause(read, suffix, text, message):
    with pytest.raises(LabelError, match=rf"talk\{suffix}: {message}"):
        read(suffix, text)


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_gives_labels_or_our_error(tmp_path, name):
    rng, path = np.random.default_rng(0), tmp_path / f"talk{FORMATS[name].suffix}"
    clean = format_labels(TALK, name).encode()
    scraps = [
        b"",
        b"\n",
        b'"',
        b"-",
        b"9" * 400,
        b"e999",
        b"nan",
        b"\0",
        b"\xff",
        b",",
        b"[]",
        b":",
    ]
    outcomes = set()
    for _ in range(200):
        content = bytearray(clean)
        for at in rng.integers(len(clean), size=rng.integers(1, 4)):
            content[at : at + rng.choice([0, 1, 5, 10_000])] = scraps[rng.integers(len(scraps))]
        path.write_bytes(content)
        try:
            found = read_labels(path, task="phones" if name == "phn" else "speakers")
        except LabelError as error:
            outcomes.add(("refused", str(path) in str(error) and "\n" not in str(error)))
        else:
            spans = [row[:2] for labels in found.values() for row in rows(labels.annotation)]
            outcomes.add(("read", all(-4e6 < start < end < 8e6 for start, end in spans)))
    assert outcomes == {("refused", True), ("read", True)}


def test_a_phn_file_counts_at_the_rate_of_the_audio_beside_it(read, tmp_path):
    assert read(".PHN", "0 8000 h#\n", task="phones") == [(0, 0.5, "h#")]
    soundfile.write(tmp_path / "talk.WAV", np.zeros(8000), 8000, format="NIST")
    assert read(".PHN", "0 8000 h#\n", task="phones") == [(0, 1, "h#")]
    with pytest.raises(LabelError, match="line 2: times must be whole samples"):
        read(".PHN", "0 1 a\n1 1.5 b", task="phones")


def test_pyannote_loads_our_rttm_whole(tmp_path):
    write_labels(annotation((0, 1, "Ana María"), uri="team call"), tmp_path / "a.rttm")
    assert rows(load_rttm(tmp_path / "a.rttm")["team_call"]) == [(0, 1, "Ana_María")]


def test_praatio_reads_our_textgrid_with_pauses_blank(tmp_path):
    phones = annotation((0, 1, "pause"), (1, 2, "phone"))
    write_labels(phones, path := tmp_path / "a.TextGrid", duration=3, tier="phones")
    tier = textgrid.openTextgrid(path, includeEmptyIntervals=True).getTier("phones")
    assert list(map(tuple, tier.entries)) == [(0, 1, ""), (1, 2, "phone"), (2, 3, "")]
    write_labels(Annotation(), path, duration=3)
    assert textgrid.openTextgrid(path, includeEmptyIntervals=True).maxTimestamp == 3
    assert list(read_labels(path)["a"].uem) == [Segment(0, 3)]


@pytest.mark.filterwarnings("ignore:Parsing unknown version")
def test_elan_files_pass_to_and_from_pympi(tmp_path):
    write_labels(TALK, path := tmp_path / "a.eaf")
    assert Eaf(path).get_annotation_data_for_tier("Zoë") == [(5850, 1213600, "Zoë")]
    document = Eaf()
    for start, end, name in ROWS:
        document.add_tier(name)
        document.add_annotation(name, round(start * 1000), round(end * 1000), "some words")
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("English", "gloss", parent="Ana")
    document.add_ref_annotation("English", "Ana", 1000, "hello")
    document.to_file(path)
    assert rows(read_labels(path)["a"].annotation) == ROWS
    assert rows(read_labels(path, tier="English")["a"].annotation) == [(0, 5.85, "hello")]


def test_a_csv_stream_holds_many_recordings_and_no_formula(tmp_path):
    text = format_labels(TALK, "csv") + format_labels(TALK, "csv", uri="=A1", header=False)
    assert list(csv.reader(text.splitlines()))[-1][0] == "'=A1"
    (tmp_path / "all.csv").write_text(text, encoding="utf-8")
    assert list(read_labels(tmp_path / "all.csv")) == ["talk", "=A1"]


def test_a_folders_audio_is_paired_with_its_labels(tmp_path):
    for speaker in "ab":
        write_labels(tiling(0, 1), tmp_path / speaker / "SA1.PHN")
        (tmp_path / speaker / "SA1.TXT").write_text("0 16000 A sentence.")
        for stem in "SA1", "unlabelled":
            soundfile.write(tmp_path / speaker / f"{stem}.WAV", np.zeros(9), 16_000)
    files = labelled_files(tmp_path, task="phones")
    assert [(file["uri"], file["audio"]) for file in files] == [
        (f"{speaker}/SA1", tmp_path / speaker / "SA1.WAV") for speaker in "ab"
    ]
    assert list(files[0]["annotated"]) == [Segment(0, 1)]
    assert read_folder(tmp_path, task="phones").notes == []
    with pytest.raises(LabelError, match="use --task phones"):
        labelled_files(tmp_path, task="speakers")


def test_mirrored_folders_pair_where_a_stem_repeats_below(tmp_path):
    names = {tmp_path / f"audio/{name}.wav": name for name in ("a", "sub/a")}
    for name in names.values():
        write_labels(TALK, tmp_path / f"labels/{name}.rttm")
    assert pair_audio(list(names), read_folder(tmp_path / "labels")) == names


@pytest.mark.parametrize("suffix", [".phn", ".PHN", ".wrd", ".TextGrid", ".textgrid", ".eaf"])
@pytest.mark.parametrize("tier", [None, "phones"])
def test_a_database_yml_can_point_at_our_formats(tmp_path, suffix, tier):
    format = {".textgrid": "textgrid", ".eaf": "eaf"}.get(suffix.lower(), "phn")
    (tmp_path / f"a{suffix}").write_text(format_labels(TALK, format, tier=tier), encoding="utf-8")
    (tmp_path / "all.lst").write_text("a\n")
    test = f"{{uri: all.lst, annotation: '{{uri}}{suffix}'}}"
    (tmp_path / "database.yml").write_text(
        f"Protocols: {{Db: {{Protocol: {{P: {{test: {test}}}}}}}}}"
    )
    database = type(registry)()
    database.load_database(tmp_path / "database.yml")
    (file,) = database.get_protocol("Db.Protocol.P").test()
    assert (file["annotation"].uri, rows(file["annotation"])) == ("a", ROWS)


def test_a_loader_takes_an_aligners_phones(tmp_path):
    (tmp_path / "a.TextGrid").write_text(grid("Ana - words", "Ana - phones"))
    assert rows(LabelLoader(tmp_path / "a.TextGrid")({"uri": "a"})) == [(1, 2, "x1")]


def test_transcripts_beside_labels_do_not_compete_with_them(tmp_path):
    write_labels(TALK, tmp_path / "talk.rttm")
    (tmp_path / "all.stm").write_text("talk 1 Cy 0.0 1.0 hi\nother 1 Cy 0.0 1.0 hi\n")
    (tmp_path / "talk.srt").write_text("broken --> 0:")
    (tmp_path / "old.cha").write_text("@UTF8\n@Begin\n")
    found = read_folder(tmp_path)
    assert {name: rows(one.annotation) for name, one in found.recordings.items()} == {"talk": ROWS}
    assert ["all.stm" in found.notes[0], "CHAT" in found.notes[1]] == [True, True]


def test_labels_in_milliseconds_are_not_paired_with_audio(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(80_000), 8000)
    (tmp_path / "a.csv").write_text("start,end,speaker\n500,5800,Ana\n6100,9300,Ben")
    with pytest.raises(LabelError, match=r"a\.csv: .* the audio ends at 10.0 s.* milliseconds\?"):
        labelled_files(tmp_path)


@pytest.mark.parametrize(
    ("suffix", "content", "name"),
    [
        (".TextGrid", b"ooBinaryFile\x08TextGrid\0\0", "Praat's binary form.*Save as text file"),
        (".TextGrid", '"Praat chronological TextGrid text file"', "Praat's chronological"),
        (".txt", "@UTF8\n@Begin\n*CHI:\thi . \x150_900\x15\n" + "%mor:\tco|hi\n" * 50, "CHAT"),
        (".cha", "@UTF8\n@Begin\n*CHI:\thi . \x150_900\x15\n@End\n", "CHAT"),
        (".xml", '<?xml version="1.0"?>\n<!DOCTYPE Trans SYSTEM "a.dtd">\n<Trans>', "Transcriber"),
        (".xml", "<basic-transcription>", "EXMARaLDA"),
        (".xlsx", b"PK\x03\x04", "Excel"),
        (".ctm", "talk 1 0.5 0.3 hello", "CTM"),
        (".lab", '#!MLF!#\n"*/a.lab"', "master label file"),
        (".rttm", "<!DOCTYPE html>", "a web page"),
        (".json", '{"recognizedPhrases": []}', "Azure"),
        (".jsonl", '{"start": 0, "duration": 1, "supervisions": []}', "Lhotse's cuts"),
    ],
)
def test_a_format_that_we_do_not_read_is_refused_by_its_name(read, suffix, content, name):
    with pytest.raises(LabelError, match=f"this is .*{name}"):
        read(suffix, content)
