"""`like` against md-eval itself, and against dscore's steps done naively around it."""

import re
import shutil
import subprocess
from itertools import permutations

import numpy as np
import pytest

from pyannote_bicseg.evaluation import Corpus, score

DER, JER = "diarization error rate", "jaccard error rate"
needs_sctk = pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")


def rttm(path, turns, noscore=""):
    """Each turn is a recording, a channel, a start, a duration and a speaker."""
    row = "SPEAKER {} {} {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
    path.write_text("".join(row.format(*turn) for turn in turns) + noscore)
    return path


def totals(folder, reference, hypothesis, *, uem=None, noscore="", **options):
    paths = rttm(folder / "r.rttm", reference, noscore), rttm(folder / "s.rttm", hypothesis)
    if uem:
        (folder / "u.uem").write_text(uem)
    return score(Corpus(paths[0], uem=uem and folder / "u.uem"), paths[1], **options).total


def random_turns(rng):
    return [
        (uri, rng.integers(1, 3), round(rng.uniform(0, 40), 3), round(rng.uniform(0.3, 8), 3), name)
        for uri in "ab"
        for name in rng.choice(list("wxyz"), rng.integers(8, 20))
    ]


def md_eval(folder, uem, collar, skip_overlap):
    command = f"sctk md-eval -r r.rttm -s s.rttm -c {collar / 2}"
    command += " -u u.uem" * bool(uem) + " -1" * skip_overlap
    output = subprocess.run(command.split(), cwd=folder, text=True, capture_output=True).stdout
    return float(re.findall(r"DIARIZATION ERROR = ([\d.]+)", output)[-1])


def test_md_eval_scores_each_channel_apart(tmp_path):
    reference = [("a", 1, 0, 10, "A"), ("a", 2, 10, 10, "B")]
    hypothesis = [("a", 1, 0, 10, "s0"), ("a", 2, 10, 10, "s0"), ("a", 1, 10, 5, "s0")]
    ders = [totals(tmp_path, reference, hypothesis, like=x)[DER] for x in ("md-eval", "dscore")]
    assert ders == [0, 0.5]


def test_a_speaker_who_overlaps_themself_counts_once(tmp_path):
    sides = [("a", 1, 0, 10, "A"), ("a", 1, 5, 10, "A")], [("a", 1, 0, 15, "x")]
    ders = [totals(tmp_path, *sides, like=like)[DER] for like in (None, "md-eval", "dscore")]
    assert ders == [0.25, 0, 0]


def test_dscores_jer_has_a_mapping_of_its_own(tmp_path):
    reference = [("a", 1, 0, 10, "A"), ("a", 1, 10, 100, "B")]
    hypothesis = [("a", 1, 0, 4, "x"), ("a", 1, 4, 26, "y"), ("a", 1, 30, 80, "z")]
    jers = [totals(tmp_path, reference, hypothesis, like=like)[JER] for like in (None, "dscore")]
    assert jers == pytest.approx([0.5, 0.4])


@pytest.mark.parametrize("like", [None, "md-eval", "dscore"])
def test_a_noscore_region_is_not_scored(tmp_path, like):
    sides = [("a", 1, 0, 10, "A")], [("a", 1, 0, 4, "x")]
    noscore = "NOSCORE a 1 4 5 <NA> <NA> <NA> <NA> <NA>"
    assert totals(tmp_path, *sides, noscore=noscore, like=like)[DER] == pytest.approx(0.2)


def test_dscore_leaves_out_what_the_uem_lacks_and_what_has_no_reference_speech(tmp_path):
    reference = [(uri, 1, 0, 10, "A") for uri in "abc"]
    hypothesis = [("a", 1, 0, 9, "x"), ("b", 1, 20, 5, "x")]
    total = totals(tmp_path, reference, hypothesis, uem="a 1 0 10\nb 1 15 30", like="dscore")
    assert (total[DER], total[JER]) == pytest.approx((0.1, 0.1))


@needs_sctk
@pytest.mark.parametrize("seed", range(12))
def test_random_cases_give_md_evals_der(tmp_path, seed):
    rng = np.random.default_rng(seed)
    uem = [None, "a 1 3 20\na 1 25 44\na 2 0 30\nb 2 5 50\n"][seed % 2]
    options = {"collar": [0, 0.5, 1][seed % 3], "skip_overlap": seed % 4 > 1}
    noscore = "NOSCORE a 1 12.5 3 <NA> <NA> <NA> <NA> <NA>\n"
    sides = random_turns(rng), random_turns(rng)
    total = totals(tmp_path, *sides, uem=uem, noscore=noscore, like="md-eval", **options)
    assert 100 * total[DER] == pytest.approx(md_eval(tmp_path, uem, **options), abs=0.01)


def cropped_and_joined(turns, first, last):
    joined = []
    for uri, name, start, length in sorted((t[0], t[4], t[2], t[3]) for t in turns):
        start, end = max(start, first), min(start + length, last)
        if joined and joined[-1][:2] == [uri, name] and start < joined[-1][3]:
            joined[-1][3] = max(joined[-1][3], end)
        elif start < end:
            joined.append([uri, name, start, end])
    return joined


def speakers_jaccard_errors(reference, hypothesis, last):
    times = 0.01 * np.arange(int(last / 0.01))
    frames = [{}, {}]
    for side, turns in zip(frames, (reference, hypothesis), strict=True):
        for _, name, start, end in turns:
            side[name] = side.get(name, False) | ((start <= times) & (times < end))
    ours, theirs = (list(side.values()) for side in frames)
    choices = permutations(theirs + [times < 0] * len(ours), len(ours))
    errors = (
        [1 - (a & b).sum() / (a | b).sum() for a, b in zip(ours, choice, strict=True)]
        for choice in choices
    )
    return min(errors, key=sum)


@needs_sctk
@pytest.mark.parametrize("seed", range(6))
def test_random_cases_give_dscores_der_and_jer(tmp_path, seed):
    rng, uem = np.random.default_rng(seed), "a 1 3 41.5\nb 1 3 41.5\n"
    options = {"collar": [0, 0.5, 1][seed % 3], "skip_overlap": bool(seed % 2)}
    sides = random_turns(rng), random_turns(rng)
    total = totals(tmp_path, *sides, uem=uem, like="dscore", **options)

    sides = [cropped_and_joined(turns, 3, 41.5) for turns in sides]
    for name, turns in zip("rs", sides, strict=True):
        rttm(tmp_path / f"{name}.rttm", [(uri, 1, a, b - a, who) for uri, who, a, b in turns])
    assert 100 * total[DER] == pytest.approx(md_eval(tmp_path, uem, **options), abs=0.01)
    errors = [
        error
        for uri in "ab"
        for error in speakers_jaccard_errors(*([t for t in s if t[0] == uri] for s in sides), 41.5)
    ]
    assert total[JER] == pytest.approx(np.mean(errors))
