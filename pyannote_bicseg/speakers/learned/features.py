"""A recording as the speaker model describes it, read in pieces that stay small at any length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.special import expit

from pyannote_bicseg.arrays import Bools, Floats, Ints, make_read_only
from pyannote_bicseg.features.frames import FrameGrid, runs
from pyannote_bicseg.features.mfcc import cepstra
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.models.vectors import piece_sums
from pyannote_bicseg.speakers.learned.masking import masked
from pyannote_bicseg.speakers.learned.model import BACKGROUND_FRAMES, FrameOutputs, SpeakerModel
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.places import frame_positions
from pyannote_bicseg.speakers.learned.repeats import repeats
from pyannote_bicseg.speakers.turns import NOBODY

CEPSTRA = 20  # MFCCs of each mel frame, for the Gaussians

# Limits on time and memory, in frames.
MOST_FRAMES = 45_000  # an hour: the most speech that the speakers are found in
STRETCH = 150  # 12 s: a longer recording is sampled in stretches this long
BLOCK = 7_500  # 10 minutes: what is labelled at once
CEPSTRA_AT_ONCE = 512


def scattered(positions: Ints) -> Floats:
    """A number from 0 to 1 for each position, by the golden ratio, so that any range is spread out.

    A fixed step could fall in with the turns, and pick only one side of a dialogue.
    """
    return np.asarray(positions * (np.sqrt(5) - 1) / 2 % 1)


def evenly(positions: Ints, share: float) -> Bools:
    """Pick a share of the positions."""
    return scattered(positions) < share


def piece_starts(labels: Ints, length: int) -> Ints:
    """Cut each run of one label into equal pieces, of about `length` frames where it has them."""
    starts, stops = runs(labels)
    lengths = stops - starts
    within = np.arange(len(labels)) - np.repeat(starts, lengths)
    rate = np.repeat(np.maximum(np.rint(lengths / length), 1) / lengths, lengths)
    return np.flatnonzero(np.floor(within * rate) > np.floor((within - 1) * rate))


@dataclass(frozen=True)
class SpeechFrames:
    """Chosen frames of a recording, with the pauses between them cut out."""

    frames: Ints  # which they are
    vectors: Floats  # each as long as the probability that its frame is speech
    cepstra: Floats  # (frame, SUBFRAMES, 1 + CEPSTRA), led by the 1 that a whitening expects
    after_pause: Bools
    overlap_probability: Floats
    break_probability: Floats  # that speech dips, or overlaps, in the frame
    background: Floats  # (frame, BACKGROUND_BANDS) the log-mel floor of the seconds around it
    positions: Floats  # (frame, channel) as in `places`, with no columns if they say nothing

    def __post_init__(self) -> None:
        make_read_only(self)

    @classmethod
    def of(cls, outputs: FrameOutputs, frames: Ints, positions: Floats | None = None) -> Self:
        spoken = expit(np.ascontiguousarray(outputs.speech[frames].T))
        overlap = expit(outputs.overlap[frames])
        led = np.ones((len(frames), SUBFRAMES, 1 + CEPSTRA), np.float32)
        for start in range(0, len(frames), CEPSTRA_AT_ONCE):
            block = slice(start, start + CEPSTRA_AT_ONCE)
            log_mel = outputs.log_mel(frames[block])
            led[block, :, 1:] = cepstra(log_mel, CEPSTRA).reshape(-1, SUBFRAMES, CEPSTRA)
        return cls(
            frames=frames,
            vectors=outputs.vectors(frames) * spoken.mean(axis=0)[:, None],
            cepstra=led,
            after_pause=np.diff(frames, prepend=frames[:1]) > 1,
            overlap_probability=overlap,
            break_probability=np.maximum(1 - spoken.min(axis=0), overlap),
            background=outputs.backgrounds[frames // BACKGROUND_FRAMES],
            positions=np.empty((len(frames), 0)) if positions is None else positions[frames],
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, frames: slice | Bools) -> "SpeechFrames":
        return SpeechFrames(*(array[frames] for array in vars(self).values()))

    def with_positions(self) -> "SpeechFrames":
        """With each frame's position in its vector, for the steps that look at those alone."""
        if not self.positions.size:
            return self
        known = self.positions.any(axis=1, keepdims=True)
        centred = (self.positions - self.positions.sum(axis=0) / max(known.sum(), 1)) * known
        return replace(self, vectors=np.hstack([self.vectors, centred], dtype=np.float32))

    def sums(self, labels: Ints) -> Floats:
        """The sum of each label's vectors. Labels count from 0."""
        starts, _ = runs(labels)
        members = labels[starts] == np.arange(labels.max() + 1)[:, None]
        return np.asarray(members @ piece_sums(self.vectors, starts))

    def gaussians(self, labels: Ints) -> Gaussians:
        """The Gaussian of each label's cepstra."""
        width = self.cepstra.shape[-1]
        own = (self.cepstra[labels == k].astype(np.float64) for k in range(labels.max() + 1))
        return Gaussians(np.array([z.T @ z for z in (led.reshape(-1, width) for led in own)]))


@dataclass(frozen=True, eq=False)
class SpeakerFeatures:
    """The model's outputs, and which of the mel frames are speech."""

    outputs: FrameOutputs
    speech: Bools  # (frame, SUBFRAMES)
    grid: FrameGrid  # of mel frames
    second_opinion: Callable[[Sequence[Ints]], Floats] | None = None  # the user's model, an `Embed`
    # (mel frame, channel), from `ChannelMeter`
    powers: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))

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

    @property
    def in_one_noise(self) -> Self:
        """What voices are compared on: with any noise that comes or goes heard throughout."""
        return self._masked or self

    @cached_property
    def _masked(self) -> Self | None:
        """None stands for `self`, which would stay in memory if it held itself."""
        if len(self.spoken) <= BACKGROUND_FRAMES:
            return None
        outputs = masked(self.outputs, self.spoken)
        return None if outputs is self.outputs else replace(self, outputs=outputs)

    @cached_property
    def spoken(self) -> Ints:
        """The frames that hold any speech."""
        return np.flatnonzero(self.speech.any(axis=1))

    @cached_property
    def sampled(self) -> Ints:
        """Those of them that the speakers are found in, with nothing twice."""
        stretches = np.arange(len(self.spoken)) // STRETCH
        frames = self.spoken[evenly(stretches, MOST_FRAMES / len(self.spoken))]
        if self.positions is not None and self.positions.size:
            return frames  # the same sound from another place is someone else's
        return frames[~repeats(self.outputs.log_mel_steps, frames)]

    @cached_property
    def positions(self) -> Floats | None:
        return frame_positions(self.powers, self.spoken) if self.powers.size else None

    @cached_property
    def sample(self) -> SpeechFrames:
        return self.at(self.sampled)

    def in_frames(self, labels: Ints) -> Ints:
        """From a label for each mel frame to one for each frame."""
        return np.asarray(labels.reshape(-1, SUBFRAMES).max(axis=1))

    def in_mel_frames(self, labels: Ints) -> Ints:
        """From a label for each frame to one for each mel frame, or `NOBODY` where none speaks."""
        return np.where(self.speech, labels[:, None], NOBODY).ravel()

    def embedder(self, model: SpeakerModel) -> Callable[[Sequence[Ints]], Floats]:
        """The user's model, or else our own."""
        return self.second_opinion or partial(model.embed, self.outputs)

    def at(self, frames: Ints) -> SpeechFrames:
        return SpeechFrames.of(self.outputs, frames, self.positions)

    def blocks(self) -> Iterator[SpeechFrames]:
        """All the spoken frames, a few minutes at a time unless they are in hand already."""
        if len(self.sampled) == len(self.spoken):
            return iter([self.sample])
        return map(self.at, np.array_split(self.spoken, len(self.spoken) // BLOCK + 1))
