import re
import shutil
import subprocess

import numpy as np
import pytest
from pyannote.core import Annotation
from pyannote.metrics import diarization, segmentation
from turns import annotation, random_turns, random_uem, tiling

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.evaluation import Corpus, compare, score
from pyannote_bicseg.evaluation.names import short_names
from pyannote_bicseg.evaluation.systems import find_pipeline
from pyannote_bicseg.io.labels import write_labels
from pyannote_bicseg.metrics import CondensedErrorRate

DER, F = "diarization error rate", "boundary F-measure"
TALK = annotation((0, 4, "Ana"), (4, 10, "Bo"))


def write(folder, files):
    for name, labels in files.items():
        write_labels(labels, folder / name)
    return folder


@pytest.mark.parametrize(("collar", "skip_overlap"), [(0, False), (0.5, False), (0.3, True)])
def test_diarization_figures_equal_pyannotes(collar, skip_overlap):
    rng, options = np.random.default_rng(0), {"collar": collar, "skip_overlap": skip_overlap}
    cases = {f"r{n}": (random_turns(rng), random_turns(rng), random_uem(rng)) for n in range(30)}
    corpus = Corpus({name: case[0] for name, case in cases.items()})
    corpus.uems = {name: case[2] for name, case in cases.items()}
    report = score(corpus, {name: case[1] for name, case in cases.items()}, **options)

    der, condensed = diarization.DiarizationErrorRate(**options), CondensedErrorRate(**options)
    jer = diarization.JaccardErrorRate(**options)
    others = diarization.DiarizationPurity(), diarization.DiarizationCoverage()
    for name, (reference, hypothesis, uem) in cases.items():
        expected = der(reference, hypothesis, uem=uem, detailed=True)
        assert condensed(reference, hypothesis, uem=uem, detailed=True) == pytest.approx(expected)
        assert report.files[name][DER] == pytest.approx(expected[DER])
        jer(reference, hypothesis, uem=uem)
        for metric in others:
            metric(reference.crop(uem), hypothesis.crop(uem), uem=uem)
        assert report.files[name]["detected speakers"] == len(hypothesis.crop(uem).labels())
    for metric in der, jer, *others:
        assert report.total[metric.name] == pytest.approx(abs(metric))
    for part in "missed detection", "false alarm", "confusion":
        assert report.total[part] == pytest.approx(der[part] / der["total"])


def test_segmentation_purity_and_coverage_equal_pyannotes():
    rng = np.random.default_rng(1)
    for _ in range(30):
        reference, hypothesis = random_turns(rng), random_turns(rng) or TALK
        total = score({"a": reference}, {"a": hypothesis}, task="changes").total
        for metric in segmentation.SegmentationPurity(), segmentation.SegmentationCoverage():
            assert total[metric.name] == pytest.approx(metric(reference, hypothesis))


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
@pytest.mark.parametrize(("collar", "flags"), [(0, []), (0.5, []), (0.5, ["-1"])])
def test_der_agrees_with_md_eval(tmp_path, collar, flags):
    rng = np.random.default_rng(2)
    said, heard = (random_turns(rng, size=30, speakers=9).support() for _ in range(2))
    uem = annotation((0, 40, "all"))
    write(tmp_path, {"said.rttm": said, "heard.rttm": heard, "all.uem": uem})
    command = f"sctk md-eval -r said.rttm -s heard.rttm -u all.uem -c {collar / 2}".split()
    output = subprocess.check_output(command + flags, cwd=tmp_path, text=True)
    options = {"collar": collar, "skip_overlap": bool(flags), "map_first": True}
    ours = score(tmp_path / "said.rttm", tmp_path / "heard.rttm", **options).total[DER]
    theirs = float(re.findall(r"DIARIZATION ERROR = ([\d.]+)", output)[-1])
    assert 100 * ours == pytest.approx(theirs, abs=0.01)


def test_every_sample_label_file_scores_0(inputs):
    paths = sorted((inputs / "labels").iterdir())
    ders = {path.name: score(inputs / "clean.rttm", path).total[DER] for path in paths}
    assert ders
    assert ders == dict.fromkeys(ders, 0)


def test_nothing_drops_out_silently(tmp_path):
    said = write(tmp_path / "said", {"a.rttm": TALK, "b.rttm": TALK})
    heard = write(
        tmp_path / "heard", {"a.TextGrid": TALK, "c.csv": annotation((0, 1, "x"), uri="c")}
    )
    (heard / "README.txt").write_text("The output of our system.")
    report = score(said, heard)
    assert (report.total[DER], report.files["b"]["missed detection"]) == (0.5, 1)
    assert (report.pairing.no_hypothesis, report.pairing.no_reference) == (["b"], ["c"])
    assert "README.txt" in report.notes[-1]


def test_repeated_stems_pair_by_their_folders_only(tmp_path):
    other = annotation((0, 10, "Cy"))
    said = write(tmp_path / "said", {"x/a.rttm": TALK, "y/a.rttm": other, "z/a.rttm": TALK})
    heard = write(tmp_path / "heard", {"x/a.rttm": TALK, "y/a.rttm": other, "w/a.rttm": TALK})
    assert [figures[DER] for figures in score(said, heard).files.values()] == [0, 0, 1]
    assert score(said / "y", heard).total[DER] == 0


def test_one_rttm_of_many_pairs_with_a_folder_and_a_uem(tmp_path):
    said = write(tmp_path / "said", {"team call.TextGrid": TALK, "b.TextGrid": TALK})
    row = "SPEAKER {} 1 0 10 <NA> <NA> x <NA> <NA>\n"
    (heard := tmp_path / "all.rttm").write_text(row.format("team_call") + row.format("b"))
    (uem := tmp_path / "all.uem").write_text("team_call 1 0 2\nteam_call 1 4 10\n")
    report = score(Corpus(said, uem=uem), heard)
    assert (report.files["team call"][DER], report.files["b"][DER]) == (0.25, 0.4)
    assert report.corpus_notes == ["Not in the UEM, so scored whole: b."]


def test_a_label_files_own_extent_is_its_uem(tmp_path):
    write_labels(tiling(1, 2), tmp_path / "a.TextGrid", duration=3, tier="phones")
    total = score(tmp_path, {"a": tiling(0, 1, 2, 3, 4)}, task="phones").total
    assert (total["reference boundaries"], total[F]) == (2, 1)


def test_a_tier_named_for_the_reference_need_not_be_in_the_hypothesis(tmp_path):
    write_labels(tiling(0, 1, 2), said := tmp_path / "said.TextGrid", tier="mine")
    write_labels(tiling(0, 1, 2), heard := tmp_path / "heard.TextGrid", tier="phones")
    corpus = Corpus(said, task="phones", tier="mine")
    assert score(corpus, heard, task="phones").total[F] == 1
    with pytest.raises(LabelError, match="no interval tier is named 'typo'"):
        score(corpus, heard, task="phones", hypothesis_tier="typo")


def test_phone_tables(tmp_path):
    phones = annotation((0, 1, "h#"), (1, 2, "s"), (2, 3, "IY1"), (3, 4, "s"), (4, 5, "iy"))
    said = {"dr1/fcjf0/sa1": phones, "dr1/mdab0/sa1": annotation((0, 1, "s"), (1, 2, "aa"))}
    heard = {"dr1/fcjf0/sa1": tiling(0, 2.012, 5), "dr1/mdab0/sa1": tiling(0, 1, 2)}
    report = score(said, heard, task="phones")
    assert [report.total[f"recall{ms}"] for ms in ("", " at 15 ms", " at 10 ms")] == [0.4, 0.4, 0.2]
    assert score(said, heard, task="phones", average=True).total["recall"] == (0.25 + 1) / 2
    assert {sex: total[F] for sex, total in report.groups("sex").items()} == {"f": 0.4, "m": 1}
    assert report.spread()["median"] == 0.7
    assert {pair: counts.recall for pair, counts in report.class_pairs().items()} == {
        ("fricative", "vowel"): 2 / 3,
        ("silence", "fricative"): 0,
        ("vowel", "fricative"): 0,
    }
    (table := tmp_path / "map.csv").write_text("name;class\ns;hiss\n\nmdab0;old;\n")
    assert report.class_pairs(table)["hiss", "other"].references == 3
    assert list(report.groups(table)) == ["old", "other"]
    assert list(report.groups(r"/(\w\w)")) == ["fc", "md"]
    with pytest.raises(SettingError, match="fits none"):
        report.groups("age")


def test_a_real_difference_is_told_from_chance():
    def system(errors):
        return {f"r{n}": annotation((0, 10 - missed, "a")) for n, missed in enumerate(errors)}

    base = np.arange(1, 9)
    wavering = base + np.resize([0.5, -0.4], 8)
    systems = {"base": system(base), "wavering": system(wavering), "worse": system(base + 1)}
    comparison = compare(system([0] * 8), systems)
    chance, real, _ = comparison.differences
    assert (chance.second, chance.real, real.second, real.real) == (
        "wavering",
        False,
        "worse",
        True,
    )
    assert real.p == pytest.approx(3 * 2 / 2**8)  # of three tests, two extreme swaps in 2^8
    assert (real.difference, *real.interval) == pytest.approx((-0.1, -0.1, -0.1))
    standard_error = np.std(base / 10) / 8**0.5
    expected = 0.45 - 1.96 * standard_error, 0.45 + 1.96 * standard_error
    assert comparison.intervals["base"] == pytest.approx(expected, abs=0.02)


def test_one_recording_gives_no_test():
    comparison = compare({"a": TALK}, {"x": {"a": TALK}, "y": {"a": Annotation()}})
    assert (comparison.intervals, comparison.differences) == ({}, [])


def test_systems_are_named_by_the_part_that_differs(tmp_path):
    folders = [tmp_path / "runs" / name / "test" for name in ("old", "new/big")]
    for folder in folders:
        folder.mkdir(parents=True)
    assert short_names([*map(str, folders), "glr"]) == ["old", "new/big", "glr"]
    assert short_names([str(folders[0]), "glr"]) == ["test", "glr"]
    assert len(set(short_names([str(folders[0]), str(folders[0].parent)]))) == 2


@pytest.mark.parametrize("name", ["mine.yaml", "mine.yml"])
def test_a_config_file_is_a_system_to_run(name, tmp_path):
    (config := tmp_path / name).write_text(
        "pipeline: {name: pyannote_bicseg.SpeakerChangeDetection, params: {method: glr}}"
    )
    assert find_pipeline(str(config), "changes").method_name == "glr"
