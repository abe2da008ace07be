"""Let the user's speaker model hear clips of a recording, which is read again for them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import BicsegError, SettingError
from pyannote_bicseg.features.frames import AudioSource, runs
from pyannote_bicseg.io.mix import mixed
from pyannote_bicseg.io.notes import collected_notes
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.embeddings import Embed
from pyannote_bicseg.speakers.learned.frontend import MEL
from pyannote_bicseg.speakers.learned.network import SUBFRAMES

EmbedSamples: TypeAlias = Callable[[Floats], Any]  # from mono float32 at `RATE` to a vector

RATE, FRAME = MEL.sample_rate, MEL.hop * SUBFRAMES  # samples in a second, and in a frame
SHORTEST = RATE  # a shorter clip is repeated, since models fail on one or return NaN
BUDGET, LEAST_SHARE = 1250, 0.6  # frames (100 s) of all the clusters, and the least of each


def within_budget(embed: Embed, clips: Sequence[Ints]) -> Floats:
    """Embed clips, which are all shortened alike if together they are long."""
    share = np.clip(BUDGET / sum(map(len, clips)), LEAST_SHARE, 1)
    return embed([clip[: int(np.ceil(share * len(clip)))] for clip in clips])


def embed_clips(embed: EmbedSamples, audio: AudioSource, clips: Sequence[Ints]) -> Floats:
    """The model's unit vector for each clip, which is some of the recording's frames."""
    with collected_notes():  # the first reading has told them
        heard = cut_out(audio.channel_blocks(RATE), clips)
    return np.array([embed_samples(embed, samples) for samples in heard])


def cut_out(blocks: Iterable[Floats], clips: Sequence[Ints]) -> list[Floats]:
    """Each clip's mono samples, in order of time. Only they are kept, and no more is read."""
    rows = []
    for number, clip in enumerate(map(np.unique, clips)):
        starts, stops = runs(clip - np.arange(len(clip)))
        rows.append([np.full(len(starts), number), clip[starts], clip[stops - 1] + 1])
    owners, firsts, lasts = np.hstack(rows) * np.array([[1], [FRAME], [FRAME]])
    pieces: list[list[Floats]] = [[] for _ in clips]
    start, end = 0, lasts.max()
    for block in blocks:
        stop = start + block.shape[1]
        for i in np.flatnonzero((firsts < stop) & (lasts > start)):
            pieces[owners[i]].append(block[:, max(firsts[i] - start, 0) : lasts[i] - start].copy())
        if (start := stop) >= end:
            break
    return [np.concatenate([np.empty(0, np.float32), *mixed(own, RATE)]) for own in pieces]


def embed_samples(embed: EmbedSamples, samples: Floats) -> Floats:
    """The model's output as a unit vector. For digital silence, it may give no direction."""
    output = embed(np.resize(samples, max(len(samples), SHORTEST)))
    output = output.detach().cpu() if hasattr(output, "detach") else output  # a torch tensor
    vector = np.squeeze(np.asarray(output))
    if vector.ndim != 1 or vector.dtype.kind not in "fiu":
        found = f"{type(output).__name__} of shape {np.shape(output)}"
        raise SettingError(f"the embedding must return one vector of numbers, not a {found}")
    if np.isfinite(vector).all():
        return unit(vector.astype(np.float64))
    if samples.any():
        raise BicsegError("the embedding returned NaN or infinity")
    return np.zeros(len(vector))
