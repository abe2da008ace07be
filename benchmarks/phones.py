"""Accuracy and cost of phone segmentation.

BICSEG_CORPORA=corpora python benchmarks/phones.py [PART...]

The parts are methods, transcribed, level, cost, control and fit.
"""

import common  # isort: skip

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg import PhoneSegmentation
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import BoundaryFMeasure

File = dict[str, Any]
Results = list[tuple[File, Timeline]]

CORPORA = "timit", "voxangeles"
FOLDS = 4
HEADER = "F", "R", "precision", "recall", "F, 15 ms", "F, 10 ms", "F, lenient"


def files_of(corpus: str) -> list[File]:
    return labelled_files(common.corpora() / corpus, task="phones")


def group_of(file: File) -> str:
    """The speaker, which names a folder of `timit`, or the language, which starts a file name."""
    path = Path(file["uri"])
    return path.parent.name or path.name.split("-")[0]


def rates(results: Results, **options: Any) -> list[float]:
    metric = BoundaryFMeasure(**options)
    for file, found in results:
        metric(file["annotation"], found, uem=file["annotated"])
    names = "boundary F-measure", "R-value", "precision", "recall"
    return [100 * metric.rates()[name] for name in names]


def figures(results: Results) -> list[float]:
    others = {"tolerance": 0.015}, {"tolerance": 0.01}, {"lenient": True}
    return [*rates(results), *(rates(results, **options)[0] for options in others)]


def methods() -> None:
    pipelines = {name: PhoneSegmentation(method=name) for name in PhoneSegmentation.methods}
    common.print_table(
        ["method", "corpus", *HEADER],
        (
            [name, corpus, *figures(list(pipeline(files_of(corpus))))]
            for name, pipeline in pipelines.items()
            for corpus in CORPORA
        ),
    )


def as_one_interval(file: File) -> Annotation:
    """A sentence with its TIMIT symbols, or a word with its phones run together in IPA."""
    labels = [label for *_, label in file["annotation"].itertracks(yield_label=True)]
    text = (" " if "h#" in labels else "").join(labels)
    return Annotation.from_records([(file["annotation"].get_timeline().extent(), 0, text)])


def by_rank(pipeline: PhoneSegmentation, files: list[File]) -> list[float]:
    """The inner boundaries within 20 and 10 ms of the one of the same rank, in percent, and the
    rate of errors in the least confident tenth over the mean rate."""
    errors, confidences = [], []
    for file in files:
        rows = pipeline.table(file, within=as_one_interval(file), transcribed=True)[1:]
        wanted = [segment.start for segment in file["annotation"].itersegments()][1:]
        is_whole = len(rows) == len(wanted)  # if not, all of its boundaries are wrong
        errors += [abs(rows[n].start - at) if is_whole else 1 for n, at in enumerate(wanted)]
        confidences += [rows[n].confidence if is_whole else 1 for n in range(len(wanted))]
    wrong, coarse = (np.round(errors, 6) > tolerance for tolerance in (0.02, 0.01))
    doubtful = wrong[np.argsort(confidences)[: len(wrong) // 10]]
    return [100 - 100 * wrong.mean(), 100 - 100 * coarse.mean(), doubtful.mean() / wrong.mean()]


def transcribed() -> None:
    def row(method: str, corpus: str) -> list[object]:
        pipeline, files = PhoneSegmentation(method=method), files_of(corpus)
        found = [(file, pipeline(file, within=as_one_interval(file))) for file in files]
        return [method, corpus, *by_rank(pipeline, files), rates(found)[0]]

    common.print_table(
        ["method", "corpus", "20 ms", "10 ms", "errors in the doubtful tenth", "F, no text"],
        (row(method, corpus) for method in PhoneSegmentation.methods for corpus in CORPORA),
    )


def joined(files: list[File], gain: float = 1.0) -> File:
    """Recordings end to end, every other one at `gain`, with the `words` of each."""
    parts, labels, words, offset = [], Annotation(), Annotation(), 0.0
    for index, file in enumerate(files):
        parts.append(common.decoded(file["audio"])["waveform"] * np.float32(gain ** (index % 2)))
        for own, moved in (file["annotation"], labels), (as_one_interval(file), words):
            for at, _, label in own.itertracks(yield_label=True):
                if label != "h#":  # or the joins would be boundaries
                    moved[Segment(at.start + offset, at.end + offset)] = label
        offset += parts[-1].shape[1] / common.RATE
    audio = {"waveform": np.hstack(parts), "sample_rate": common.RATE, "uri": "joined"}
    extent = Timeline([Segment(0, offset)])
    return audio | {"annotation": labels, "annotated": extent, "words": words}


def level() -> None:
    def row(corpus: str) -> list[object]:
        files = [joined(files_of(corpus), gain) for gain in (1.0, 0.01)]
        even, uneven = (rates([(file, PhoneSegmentation()(file))])[0] for file in files)
        return [corpus, even, uneven, even - uneven]

    common.print_table(["joined", "F", "F, every other 40 dB quieter", "lost"], map(row, CORPORA))


def cost() -> None:
    sentences, words = joined(2 * files_of("timit")), joined(files_of("voxangeles"))
    learned, sequential = PhoneSegmentation(), PhoneSegmentation(method="sequential")

    def placed(file: File) -> Annotation:
        return learned.annotate(file, within=file["words"], transcribed=True)

    runs = {
        "`learned`": (learned, sentences),
        "transcribed sentences": (placed, sentences),
        "transcribed words": (placed, words),
        "`sequential`": (sequential, sentences),
    }
    common.print_table(
        ["run", "cost in FFTs", "times real time"],
        ([name, *common.cost_in_ffts(*run, repeats=5)] for name, run in runs.items()),
    )


def control() -> None:
    corpora = [files_of(corpus) for corpus in CORPORA]
    choices = [("threshold", 0.2), ("threshold", 0.6), ("threshold", 0.8), ("shortest_release", 1)]

    def cells(name: str, value: float) -> list[str]:
        pipeline = PhoneSegmentation().instantiate({name: value})
        rows = (rates(list(pipeline(files))) for files in corpora)
        return [f"`{name}={value}`", *(f"{f:.1f} ({p:.1f}, {r:.1f})" for f, _, p, r in rows)]

    common.print_table(
        ["setting", *(f"{corpus}: F (precision, recall)" for corpus in CORPORA)],
        (cells(*choice) for choice in choices),
    )


def fit() -> None:
    def cross_validated(corpus: str) -> list[object]:
        files, results, seconds = files_of(corpus), [], 0.0
        groups = sorted(set(map(group_of, files)))
        for fold in range(FOLDS):
            left_out = [file for file in files if group_of(file) in groups[fold::FOLDS]]
            start = time.process_time()
            fitted = PhoneSegmentation().fit(file for file in files if file not in left_out)
            seconds += time.process_time() - start
            results += fitted(left_out)
        return [corpus, *figures(results), seconds / FOLDS]

    common.print_table(["fitted", *HEADER, "seconds a fit"], map(cross_validated, CORPORA))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (methods, transcribed, level, cost, control, fit)}
    for part in sys.argv[1:] or parts:
        parts[part]()
