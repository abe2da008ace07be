"""Guess which pieces of a cluster are someone else's, cheaply, for the merge rule to judge."""

from typing import Any, NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints

# In frames of 80 ms.
SHORTEST_NEWCOMER = 8
VECTOR_NOISE = 8.0  # the sum of n vectors has about the cosine √(n / (n + this)) with its speaker


class Newcomer(NamedTuple):
    oddness: float  # the cosine distance from the rest of the cluster, less that of chance
    pieces: Bools


class NewcomerEvidence(NamedTuple):
    """That a guess is someone new. `training.speakers.calibrate_live` fits its weights."""

    merging: Any  # the merge rule's log-odds with the likeliest of the clusters
    oddness: Any
    size: Any  # the log of its frames
    heard: Any  # the log of the stream's frames of speech; newcomers come mostly early
    count: Any  # the log of the clusters so far


def likeliest_newcomer(sums: Floats, sizes: Ints, seeds: Bools) -> Newcomer:
    """Two-means on a cluster's pieces: from each seed alone, and from those on its side."""
    centred = sums - np.outer(sizes, sums.sum(axis=0) / sizes.sum()).astype(sums.dtype)
    sides = np.vstack([np.eye(len(sums), dtype=bool)[seeds], centred[seeds] @ centred.T > 0])
    products = sums @ sums.T

    def likeness(members: Bools) -> tuple[Floats, Floats]:
        """Each piece's product with the direction of each guess's members, and their length."""
        dots = members @ products
        length = np.sqrt(np.abs((dots * members).sum(axis=1, keepdims=True))) + 1e-9
        return dots / length, length[:, 0]

    for _ in range(2):
        sides = likeness(sides)[0] > likeness(~sides)[0]
    sides ^= (2 * (sides @ sizes) > sizes.sum())[:, None]  # the greater side stays
    cosines = (likeness(sides)[0] * ~sides).sum(axis=1) / likeness(~sides)[1]
    frames = np.array([sides @ sizes, ~sides @ sizes])
    by_chance = np.sqrt((frames / (frames + VECTOR_NOISE)).prod(axis=0)) + 1e-9
    oddness = np.where(frames[0] >= SHORTEST_NEWCOMER, 1 - cosines / by_chance, -np.inf)
    return Newcomer(float(oddness.max()), sides[oddness.argmax()])
