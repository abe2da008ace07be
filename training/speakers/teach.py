"""Group the clips that have no speaker, and ask the teacher for each voice's vector.

python -m training.speakers.teach DATA PACKED/speech

It writes grouped.npy, a speaker for each clip, and targets.npy, a unit vector for each voice.
"""

import sys
from collections.abc import Callable, Sequence
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.preprocessing import normalize

from pyannote_bicseg.arrays import Floats
from training.collect import UNKNOWN
from training.speakers.teacher import Teacher
from training.speakers.voices import SECOND, SPEEDS, Voices

DIMENSIONS = 128  # of the teacher's main directions
PIECE = 5 * SECOND
SAME_SPEAKER = 0.6  # the mean cosine between two groups of clips, above which they are joined

teacher: Teacher
voices: Voices


def clip_vector(clip: int) -> Floats:
    return teacher(voices.fluent(0, voices.frames([clip]), PIECE, 0.5))


def voice_vector(voice: int) -> Floats:
    """The mean over a piece of each sitting, or two of a lone one, which no one clip would give."""
    sittings = voices.sittings[voice // len(SPEEDS)]
    long = len(sittings) == 1 and voices.seconds[voice // len(SPEEDS)] * SECOND > 1.3 * PIECE
    pieces = [
        voices.fluent(voice, sitting, PIECE, place)
        for sitting in sittings
        for place in ((0, 1) if long else (0.5,))
    ]
    return np.average([teacher(piece) for piece in pieces], 0, [len(piece) for piece in pieces])


def in_parallel(job: Callable[[int], Floats], items: Sequence[Any]) -> Floats:
    with Pool() as pool:
        return normalize(np.array(pool.map(job, items, 50)))


def grouped(speakers: list[str]) -> list[str]:
    """Give each clip of an unknown speaker to a group of clips that sound alike."""
    clips = [clip for clip, name in enumerate(speakers) if name.endswith(f"/{UNKNOWN}")]
    vectors = in_parallel(clip_vector, clips)
    tree = linkage(normalize(vectors - vectors.mean(axis=0)), "average")
    groups = dict(
        zip(clips, fcluster(tree, (2 - 2 * SAME_SPEAKER) ** 0.5, "distance"), strict=True)
    )
    return [f"group/{groups[i]}" if i in groups else name for i, name in enumerate(speakers)]


def main(data: Path, packed: Path) -> None:
    global teacher, voices  # which the forked workers inherit
    torch.set_num_threads(1)
    teacher, voices = Teacher(data), Voices(packed)
    np.save(packed / "grouped.npy", grouped(np.load(packed / "clips.npz")["speakers"].tolist()))
    voices = Voices(packed)
    print(
        len(voices.names), "speakers,", round(voices.seconds.sum() / 3600, 1), "hours", flush=True
    )
    vectors = in_parallel(voice_vector, range(len(voices)))
    vectors -= vectors.mean(axis=0)
    directions = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    np.save(packed / "targets.npy", normalize(vectors @ directions).astype(np.float32))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
