"""Annotations for tests, by hand and at random."""

import numpy as np
from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg.speakers.turns import NOBODY


def annotation(*turns, uri="talk"):
    made = Annotation(uri)
    for track, (start, end, label) in enumerate(turns):
        made[Segment(start, end), track] = label
    return made


def tiling(*edges):
    return Timeline(map(Segment, edges, edges[1:]))


def rows(labels):
    return [(s.start, s.end, label) for s, _, label in labels.itertracks(yield_label=True)]


def random_turns(rng, *, size=12, speakers=3):
    """Turns with pauses and overlap, a speaker's own too."""
    starts = rng.uniform(0, 30, rng.integers(size + 1))
    return annotation(
        *((s, s + rng.uniform(0.1, 5), f"s{rng.integers(speakers)}") for s in starts.tolist())
    )


def random_uem(rng):
    edges = sorted(rng.uniform(0, 35, 4).tolist())
    return Timeline([Segment(*edges[:2]), Segment(*edges[2:])])


def frames(text):
    """A label for each frame, from a digit for a speaker and a dot for nobody."""
    return np.array([NOBODY if letter == "." else int(letter) for letter in text])
