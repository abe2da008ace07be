"""A recording as the speaker model describes it, read in pieces that stay small at any length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from pyannote_bicseg.arrays import Bools, Floats, Ints, make_read_only
from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.model import FrameOutputs
from pyannote_bicseg.speakers.learned.network import SUBFRAMES

# Limits on time and memory, in frames.
MOST_FRAMES = 45_000  # an hour: the most speech that the speakers are found in
STRETCH = 150  # 12 s: a longer recording is sampled in stretches this long
BLOCK = 7_500  # 10 minutes: what is labelled at once


def evenly(positions: Ints, share: float) -> Bools:
    """Pick a share of the positions, spread by the golden ratio.

    A fixed step could fall in with the turns, and pick only one side of a dialogue.
    """
    return np.asarray(positions * (np.sqrt(5) - 1) / 2 % 1 < share)


@dataclass(frozen=True)
class SpeechFrames:
    """Chosen frames of a recording, with the pauses between them cut out."""

    embeddings: Floats  # each as long as the probability that its frame is speech
    cepstra: Floats  # (frame, SUBFRAMES, 1 + coefficient), led by the 1 that a whitening expects
    after_pause: Bools
    break_probability: Floats  # that speech dips, or overlaps, in the frame

    def __post_init__(self) -> None:
        make_read_only(self)

    @classmethod
    def of(cls, outputs: FrameOutputs, frames: Ints) -> Self:
        spoken = expit(np.ascontiguousarray(outputs.speech[frames].T))
        embeddings = unit(outputs.embeddings[frames].astype(np.float32))
        cepstra = np.ones((len(frames), SUBFRAMES, 1 + outputs.cepstra.shape[-1]), np.float32)
        cepstra[..., 1:] = outputs.cepstra[frames]
        return cls(
            embeddings=embeddings * spoken.mean(axis=0)[:, None],
            cepstra=cepstra,
            after_pause=np.diff(frames, prepend=frames[:1]) > 1,
            break_probability=np.maximum(1 - spoken.min(axis=0), expit(outputs.overlap[frames])),
        )

    def __len__(self) -> int:
        return len(self.embeddings)

    def __getitem__(self, frames: slice) -> "SpeechFrames":
        return SpeechFrames(*(array[frames] for array in vars(self).values()))

    def sums(self, labels: Ints) -> Floats:
        """The sum of each label's embeddings. Labels count from 0."""
        return np.array([self.embeddings[labels == k].sum(axis=0) for k in range(labels.max() + 1)])

    def gaussians(self, labels: Ints) -> Gaussians:
        """The Gaussian of each label's cepstra."""
        width = self.cepstra.shape[-1]
        own = (self.cepstra[labels == k].reshape(-1, width) for k in range(labels.max() + 1))
        return Gaussians(np.array([Gaussians.of(frames[:, 1:]).moments for frames in own]))


@dataclass(frozen=True, eq=False)
class SpeakerFeatures:
    """The model's outputs, and which of the mel frames are speech."""

    outputs: FrameOutputs
    speech: Bools  # (frame, SUBFRAMES)
    grid: FrameGrid  # of mel frames

    def __post_init__(self) -> None:
        make_read_only(self)

    def within(self, regions: Floats | None) -> Self:
        """Only the speech inside the user's regions, or all of a region in which we find none."""
        if regions is None:
            return self
        ours, speech = self.speech.ravel(), np.zeros(self.speech.size, bool)
        for start, stop in self.grid.touched(regions):
            speech[start:stop] = ours[start:stop] if ours[start:stop].any() else True
        return replace(self, speech=speech.reshape(-1, SUBFRAMES))

    @cached_property
    def spoken(self) -> Ints:
        """The frames that hold any speech."""
        return np.flatnonzero(self.speech.any(axis=1))

    @cached_property
    def sampled(self) -> Ints:
        """Those of them that the speakers are found in."""
        stretches = np.arange(len(self.spoken)) // STRETCH
        return self.spoken[evenly(stretches, MOST_FRAMES / len(self.spoken))]

    @cached_property
    def sample(self) -> SpeechFrames:
        return self.at(self.sampled)

    def at(self, frames: Ints) -> SpeechFrames:
        return SpeechFrames.of(self.outputs, frames)

    def blocks(self) -> Iterator[SpeechFrames]:
        """All the spoken frames, a few minutes at a time."""
        return map(self.at, np.array_split(self.spoken, len(self.spoken) // BLOCK + 1))
