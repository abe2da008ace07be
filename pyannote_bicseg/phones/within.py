"""Phones inside the user's intervals, whose edges they keep exactly."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.phones.alignment import Aligned
from pyannote_bicseg.phones.pauses import Phones

PHONE, PAUSE = "phone", "pause"
MARGIN = 0.025  # seconds; a boundary that is nearer to an edge is that edge, heard again
EDGE_PAUSE = 0.2  # seconds; less silence than this at an edge is a closure or a fading vowel
INNER_PAUSE = 0.05  # seconds between two transcribed words
SLIVER = 0.002  # seconds, which ELAN can still tell apart


Piece = tuple[float, str, float]  # a start, a label and the start's confidence
Row = tuple[float, float, str, str, float]  # as `PhoneRow`, which is slower to make


class PhoneRow(NamedTuple):
    """A phone or a pause, and the text of the interval that it is in.

    `confidence` is that of its start, from 0 to 1. It is 1 where the start was given.
    """

    start: float
    end: float
    label: str
    word: str
    confidence: float


def cut(phones: Phones, confidences: Floats, start: float, end: float) -> list[Piece]:
    """The part of a recording's segments that lies in an interval."""
    first, stop = phones.edges[1:-1].searchsorted([start + MARGIN, end - MARGIN]).tolist()
    own = slice(first, max(first, stop) + 1)
    labels = [PAUSE if pause else PHONE for pause in phones.pauses[own].tolist()]
    pieces = list(zip(phones.edges[own].tolist(), labels, confidences[own].tolist(), strict=False))
    pieces = _with_edges(pieces or [(start, PAUSE, 1.0)], start, end, EDGE_PAUSE)
    return pieces if end - start >= EDGE_PAUSE else [(at, PHONE, sure) for at, _, sure in pieces]


def placed(aligned: Aligned, start: float, end: float) -> list[Piece]:
    """An alignment with only the pauses that were heard. One word has none at its edges."""
    phones, starts, confidences = aligned
    times = starts.clip(start + SLIVER, end - SLIVER).tolist()
    columns = zip(phones, times, [*times[1:], end], confidences.tolist(), strict=True)
    pieces = [
        (time, phone.label if phone else PAUSE, confidence)
        for phone, time, until, confidence in columns
        if phone or until - time >= INNER_PAUSE
    ]
    return _with_edges(pieces, start, end, np.inf if phones.count(None) == 2 else EDGE_PAUSE)


def _with_edges(pieces: list[Piece], start: float, end: float, shortest: float) -> list[Piece]:
    """Give a pause at either edge to its neighbour, if it is under `shortest` seconds."""
    if len(pieces) > 1 and pieces[0][1] == PAUSE and pieces[1][0] - start < shortest:
        del pieces[0]
    if len(pieces) > 1 and pieces[-1][1] == PAUSE and end - pieces[-1][0] < shortest:
        del pieces[-1]
    return [(start, pieces[0][1], 1.0), *pieces[1:]]


def rows(pieces: list[Piece], end: float, word: str) -> Iterator[Row]:
    starts, labels, confidences = zip(*pieces, strict=True)
    return zip(starts, (*starts[1:], end), labels, repeat(word), confidences)
