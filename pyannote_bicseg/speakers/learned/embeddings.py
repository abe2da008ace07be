"""What a wide speaker model makes of each cluster, from a few seconds of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.vectors import piece_sums, unit
from pyannote_bicseg.speakers.learned.features import SpeechFrames, piece_starts, scattered

Embed = Callable[[Sequence[Ints]], Floats]  # a unit vector for each clip of a recording's frames

# In frames of 80 ms.
PIECE = 16  # 1.3 s: clips are made of pieces about this long, from all over the recording
MOST_HEARD = 192  # 15 s of each cluster, which bounds the time
# Our embedder gives about 30, and CAM++ 15. Halves agree much better only on a steady sound.
LEAST_NOISE = 10.0


@dataclass(frozen=True)
class ClusterEmbeddings:
    """The embeddings of each cluster's clips, summed by their frames so that they add on merging.

    A clip of n frames is taken to have the cosine √(n / (n + `noise`)) with its speaker. How well
    the two halves of each cluster agree gives `noise`, so any model finds its own scale.
    """

    sums: Floats
    frames: Floats
    noise: float

    @classmethod
    def of(cls, speech: SpeechFrames, labels: Ints, embed: Embed, most: int = MOST_HEARD) -> Self:
        """The model hears at `most` so many frames of each cluster."""
        clips = [speech.frames[half] for half in _halves(speech, labels, most)]
        first, second = np.split(embed(clips), 2)
        frames = np.array([len(clip) for clip in clips[: len(first)]], np.float64)
        return cls((first + second) * frames[:, None], 2 * frames, _noise(first, second, frames))

    @classmethod
    def unheard(cls, count: int) -> Self:
        """What serves where no rule will ask for them."""
        return cls(np.ones((count, 1)), np.ones(count), LEAST_NOISE)

    @classmethod
    def of_pieces(cls, embeddings: Floats, vectors: Floats, sizes: Ints, labels: Ints) -> Self:
        """From pieces that were embedded one by one, given their unit voice `vectors` too."""
        members = (labels == np.arange(labels.max() + 1)[:, None]) * sizes.astype(np.float64)
        first = np.zeros_like(members)
        for cluster, own in enumerate(map(np.flatnonzero, members)):
            own = own[_along_spread(vectors[own], sizes[own])]
            own = own[np.cumsum(sizes[own]) - sizes[own] / 2 < sizes[own].sum() / 2]
            first[cluster, own] = sizes[own]
        frames = members.sum(axis=1)
        each = 2 * first.sum(axis=1) * (1 - first.sum(axis=1) / frames)  # their harmonic mean
        noise = _noise(unit(first @ embeddings), unit((members - first) @ embeddings), each)
        return cls(members @ embeddings, frames, noise)

    def __len__(self) -> int:
        return len(self.frames)

    def regrouped(self, members: Floats) -> Self:
        """Those of new clusters, given as a (new, old) matrix of ones and zeros."""
        return replace(self, sums=members @ self.sums, frames=members @ self.frames)

    def cosines(self) -> tuple[Floats, Floats]:
        """For each two clusters: their cosine, and what it would be if only chance parted them."""
        directions, clarity = unit(self.sums), np.sqrt(self.frames / (self.frames + self.noise))
        return directions @ directions.T, np.outer(clarity, clarity)


def _noise(first: Floats, second: Floats, frames: Floats) -> float:
    """From the unit vectors of each cluster's halves, and the frames in each half."""
    agreement = np.clip(np.vecdot(first, second), 0.05, 0.99)
    logs = np.log(np.maximum(frames, 1) * (1 / agreement - 1))
    return max(float(np.exp(logs @ frames / max(frames.sum(), 1))), LEAST_NOISE)


def _along_spread(vectors: Floats, sizes: Ints) -> Ints:
    """The order of pieces along the direction in which they differ most."""
    spread = (vectors - vectors.mean(axis=0)) * np.sqrt(sizes[:, None])
    axis = np.linalg.eigh(spread @ spread.T)[1][:, -1] / np.sqrt(sizes)
    return np.argsort(axis * np.copysign(1, axis[0]))


def _halves(speech: SpeechFrames, labels: Ints, most: int) -> list[Ints]:
    """The first half of each cluster's clearest pieces, then the second of each.

    The halves are the two that differ most, as the clusters themselves were parted. Halves by time
    would agree too well where a recording repeats itself.
    """
    starts = piece_starts(labels, PIECE)
    sizes = np.diff(starts, append=len(labels))
    vectors = unit(piece_sums(speech.vectors, starts))
    alone = 1 - np.add.reduceat(speech.overlap_probability, starts) / sizes
    worth = np.minimum(sizes / (0.75 * PIECE), 1) * alone + 0.2 * scattered(np.arange(len(sizes)))
    best_first = np.argsort(-worth)
    first, second = [], []
    for cluster in range(labels.max() + 1):
        own = best_first[labels[starts[best_first]] == cluster]
        own = np.sort(own[np.cumsum(sizes[own]) - sizes[own] / 2 < most])
        own = own[_along_spread(vectors[own], sizes[own])]
        frames = np.concatenate([starts[i] + np.arange(int(sizes[i])) for i in own])
        half = max(len(frames) // 2, 1)
        first.append(np.sort(frames[:half]))
        second.append(np.sort(frames[-half:]))
    return first + second
