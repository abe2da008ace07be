"""Read labelled recordings for a fit of the phone network, and score it on a part held back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.intervals import edges
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.metrics.boundaries import DEFAULT_TOLERANCE
from pyannote_bicseg.metrics.matching import Counts, count, pool
from pyannote_bicseg.metrics.turns import Turns, scored_regions
from pyannote_bicseg.models.network import Weights
from pyannote_bicseg.phones.learned.correction import corrected
from pyannote_bicseg.phones.learned.decoding import DecodingSettings, analyse, segment
from pyannote_bicseg.phones.learned.fitting import RATE, Excerpt, choose_excerpts, cut_excerpts
from pyannote_bicseg.pipelines.base import File
from pyannote_bicseg.pipelines.within import OVERRUN

FITTED_SETTINGS = {"shortest_release": 0.005}  # the labels now say which releases count


class HeldBack(NamedTuple):
    """The F-measure at 20 ms, without and with a fit, on boundaries that this fit did not see."""

    before: float
    after: float
    boundaries: int


def fit(
    files: Iterable[File], weights: Weights, settings: DecodingSettings
) -> tuple[Weights, HeldBack]:
    """Fit to all the files, after a trial fit that holds a part of them back."""
    excerpts, held = choose_excerpts(map(_excerpts, files))
    test, rest = list(compress(excerpts, held)), list(compress(excerpts, ~held))
    before = _score(test, weights, settings)
    after = _score(test, corrected(rest, weights), replace(settings, **FITTED_SETTINGS))
    report = HeldBack(before.f_measure, after.f_measure, int(before.references))
    return corrected(excerpts, weights), report


def _excerpts(file: File) -> Iterator[Excerpt]:
    recording = open_recording(file)
    if file.get("annotation") is None:
        raise LabelError(f'{recording.name} has no "annotation" to fit to')
    labels = Turns.of(file["annotation"])
    uem = file.get("annotated")
    annotated = None if uem is None else scored_regions(uem).surround
    yield from cut_excerpts(recording.blocks(RATE), edges(labels.spans), annotated)
    if (end := labels.ends.max(initial=0)) > recording.duration + OVERRUN:
        raise LabelError(
            f"{recording.name}: the labels run to {end:.2f} s, past the end of the audio "
            f"at {recording.duration:.2f} s"
        )


def _score(excerpts: Iterable[Excerpt], weights: Weights, settings: DecodingSettings) -> Counts:
    def counts(excerpt: Excerpt) -> Counts:
        features = analyse([excerpt.samples], weights)
        found = segment(features, len(excerpt.samples) / RATE, settings).edges[1:-1]
        ours, theirs = (times[excerpt.covers(times)] for times in (found, excerpt.edges))
        return count(theirs, ours, DEFAULT_TOLERANCE["edges"])

    return pool(map(counts, excerpts))
