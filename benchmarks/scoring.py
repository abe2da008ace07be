"""Check `score` against NIST's md-eval and phone-metrics, and time it beside pyannote's DER.

    BICSEG_CORPORA=corpora python benchmarks/scoring.py [SYSTEM_FOLDER...]

Each system folder holds RTTMs under the relative paths of the corpora. md-eval comes with sctk.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from common import corpora, cpu_seconds, print_table

# isort: split

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DER_NAME, DiarizationErrorRate

from pyannote_bicseg import PhoneSegmentation
from pyannote_bicseg.evaluation import Report, markup, score, summaries, systems
from pyannote_bicseg.evaluation.corpus import Corpus
from pyannote_bicseg.io.labels import format_labels, write_labels
from pyannote_bicseg.metrics.boundaries import boundaries

F = "boundary F-measure"


def md_eval(report: Report) -> float:
    """md-eval's DER in percent, on the report's recordings and under its conventions."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["sctk", "md-eval", "-c", str(report.conventions.collar / 2)]
        for flag, side in ("-r", "reference"), ("-s", "hypothesis"), ("-u", "uem"):
            texts = [
                format_labels(getattr(case, side), "uem" if side == "uem" else "rttm", uri=f"r{n}")
                for n, case in enumerate(report.pairing.cases.values())
            ]
            Path(folder, side).write_text("".join(texts), encoding="utf-8")
            command += flag, str(Path(folder, side))
        command += ["-1"] * report.conventions.skip_overlap
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"DIARIZATION ERROR = ([\d.]+)", output)[-1])


def other_systems(folders: list[Path]) -> None:
    rows, checks = [], []
    for folder in folders:
        names = "conversations", "spliced", "studio"
        reports = [score(corpora() / name, folder / name, collar=0.5) for name in names]
        corpus = reports[0].corpus
        k = score(corpora() / "spliced", folder / "spliced", average=True).total["K-measure"]
        change_f = [100 * report.total[F] for report in reports]
        rows.append([folder.name, 100 * reports[0].total[DER_NAME], *change_f, k])
        for collar, skip in ((0, False), (0.5, False), (0.5, True)) if shutil.which("sctk") else ():
            plain, alike = (
                score(corpus, folder / names[0], collar=collar, skip_overlap=skip, like=like)
                for like in (None, "md-eval")
            )
            ders = 100 * plain.total[DER_NAME], 100 * alike.total[DER_NAME], md_eval(alike)
            checks.append([folder.name, str(collar), skip, *(f"{der:.2f}" for der in ders)])
    print_table(["system", "DER", "change F", "spliced", "studio", "K, spliced"], rows)
    print_table(["system", "collar", "overlap skipped", "DER", "--like", "md-eval's"], checks)


def phones() -> None:
    from phone_metrics.segmentation import PrecisionRecallMetric

    rows = []
    for name in "timit", "voxangeles":
        corpus = Corpus(corpora() / name, task="phones")
        found = systems.run(PhoneSegmentation(), corpus).results
        for mode in "strict", "lenient":
            report = score(corpus, found, task="phones", lenient=mode == "lenient")
            peer = PrecisionRecallMetric(0.02, mode)
            for case in report.pairing.cases.values():
                *sides, regions = case.turns
                peer.update(*(boundaries(side, regions, "edges")[:, 0] for side in sides))
            theirs = peer.compute()
            figures = report.total[F], theirs["f1"], report.total["R-value"], theirs["rval"]
            rows.append([name, mode, *(f"{100 * figure:.3f}" for figure in figures)])
    print_table(["corpus", "count", "our F", "phone-metrics' F", "our R", "its R"], rows)


def conversation(turns: int, speakers: int) -> tuple[Annotation, Annotation]:
    """Turns of which one in three overlaps the next, and a hypothesis that errs on one in five."""
    rng = np.random.default_rng(0)
    lengths = rng.uniform(0.5, 6, turns)
    starts = 1 + np.cumsum(lengths + rng.uniform(-0.4, 0.8, turns)) - lengths
    reference = rng.integers(speakers, size=turns)
    hypothesis = np.where(rng.random(turns) < 0.2, rng.integers(speakers, size=turns), reference)
    sides = Annotation("long"), Annotation("long")
    for side, labels, jitter in zip(sides, (reference, hypothesis), (0, 0.2), strict=True):
        edges = np.c_[starts, starts + lengths] + rng.uniform(-jitter, jitter, (turns, 2))
        for track, ((start, end), label) in enumerate(zip(edges.round(3), labels, strict=True)):
            side[Segment(float(start), float(end)), track] = f"speaker{label}"
    return sides


def speed(speakers: int, collar: float) -> list[object]:
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "reference.rttm"), Path(folder, "hypothesis.rttm")

        def whole_report() -> Report:
            report = score(*paths, collar=collar)
            markup.render(summaries.summarize_report(report))
            return report

        for turns in 1_000, 10_000:
            sides = conversation(turns, speakers)
            for side, path in zip(sides, paths, strict=True):
                write_labels(side, path)
            seconds.append(cpu_seconds(whole_report))
        ours = whole_report().total[DER_NAME]
    uem = Timeline([sides[0].get_timeline().extent() | sides[1].get_timeline().extent()])
    start = time.process_time()
    theirs = DiarizationErrorRate(collar=collar)(*sides, uem=uem)
    slow = time.process_time() - start
    growth, share = seconds[1] / seconds[0], seconds[1] / slow
    return [speakers, str(collar), *seconds, growth, slow, share, f"{abs(ours - theirs):.0e}"]


if __name__ == "__main__":
    if sys.argv[1:]:
        other_systems([Path(folder) for folder in sys.argv[1:]])
    if find_spec("phone_metrics"):
        phones()
    header = ["speakers", "collar", "1,000 turns (s)", "10,000 (s)", "growth"]
    header += ["pyannote's DER (s)", "our share of that", "DERs differ by"]
    print_table(header, (speed(*setting) for setting in ((4, 0), (20, 0.5))))
