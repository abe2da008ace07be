"""What a fit learns from: excerpts of the labelled recordings, and a part of them held back."""

import heapq
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats
from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.intervals import near
from pyannote_bicseg.phones.learned.model import FRAME, MEL

RATE = MEL.sample_rate
EXCERPT, MARGIN = 3 * RATE, RATE // 2  # samples; the margin is more than the network can see
MOST_EXCERPTS = 800  # 40 minutes, which bounds the memory; more are sampled from
PARTS = 5  # of which one is held back
# Rules of thumb, which catch labels that cannot teach anything.
FEWEST_EDGES = 200
NEAR = 0.4  # seconds; sound that is further from every edge may not have been labelled yet
SLOWEST_PHONES = 0.5  # seconds of labelled sound for each boundary


@dataclass(frozen=True)
class Excerpt:
    """A few seconds at 16 kHz, with the labelled `edges` in seconds from its first sample."""

    samples: Floats
    edges: Floats
    labelled: Bools  # the frames in which the edges are complete

    def covers(self, times: Floats) -> Bools:
        return self.labelled.take((times / FRAME).astype(int), mode="clip")


def cut_excerpts(
    blocks: Iterable[Floats], edges: Floats, annotated: Callable[[Floats], Bools] | None
) -> Iterator[Excerpt]:
    """The excerpts that hold labels. `annotated` says which times were labelled, if not all."""
    if annotated is not None:
        edges = edges[annotated(edges)]
    done = 0
    for samples, start, stop in chunks(blocks, EXCERPT, MARGIN):
        offset, length = (done - start) / RATE, len(samples) / RATE
        done += stop - start
        # A recording's start and end are not boundaries.
        inner = edges[slice(*np.searchsorted(edges, [offset + FRAME, offset + length - FRAME]))]
        middles = np.arange(FRAME / 2, length, FRAME)
        own = (middles >= start / RATE) & (middles < stop / RATE)
        labelled = own & near(middles + offset, inner, NEAR)
        if annotated is not None:
            labelled &= annotated(middles + offset)
        if labelled.any():
            yield Excerpt(samples.copy(), inner - offset, labelled)


def choose_excerpts(recordings: Iterable[Iterable[Excerpt]]) -> tuple[list[Excerpt], Bools]:
    """A seeded sample of each recording's excerpts, and which of them to hold back."""
    rng = random.Random(0)
    every = ((index, excerpt) for index, own in enumerate(recordings) for excerpt in own)
    chosen = heapq.nsmallest(MOST_EXCERPTS, every, key=lambda _: rng.random())
    excerpts = [excerpt for _, excerpt in chosen]
    _check_labels(excerpts)
    # Whole recordings are the fairer test, if there are enough of them.
    groups = [index for index, _ in chosen]
    if len(set(groups)) < PARTS:
        groups = list(range(len(chosen)))
    held = list(dict.fromkeys(groups))[PARTS - 1 :: PARTS] or groups[:1]
    return excerpts, np.isin(groups, held)


def _check_labels(excerpts: list[Excerpt]) -> None:
    found = sum(int(excerpt.covers(excerpt.edges).sum()) for excerpt in excerpts)
    if found < FEWEST_EDGES or len(excerpts) < 2:
        raise LabelError(
            f"too few labels to fit: {found} boundaries, where {FEWEST_EDGES} or more are needed, "
            "or about 20 seconds of speech"
        )
    labelled = FRAME * sum(int(excerpt.labelled.sum()) for excerpt in excerpts)
    if labelled / found > SLOWEST_PHONES:
        raise LabelError("the labels are too far apart to be phones: are they speakers or phrases?")
