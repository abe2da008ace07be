"""What the three searches for changes share: their ruler, their running sums and their result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.models.gaussian import Gaussians
from pyannote_bicseg.settings import setting
from pyannote_bicseg.speakers.sequential.features import CepstralSettings

STRIDES_PER_PIECE = 600  # a minute of running sums at once, which bounds the memory


@dataclass(frozen=True)
class SearchSettings(CepstralSettings):
    """`stride` is the time between the positions that a search tries, in seconds."""

    penalties: ClassVar[tuple[str, ...]]  # the settings that weigh the BIC penalty

    stride: float = setting(0.1, allowed=(0.02, 0.5))

    def for_deltas(self) -> Self:
        """Deltas add far more parameters than evidence, so a full penalty would find nothing."""
        shared = {name: getattr(self, name) / (1 + self.deltas) for name in self.penalties}
        return replace(self, **shared)


@dataclass(frozen=True)
class Changes:
    """Changes as frame boundaries, and the score at every `every` frames from the first."""

    boundaries: Floats | Ints
    scores: Floats
    every: int


@dataclass(frozen=True)
class Strides:
    """Frames of `step` seconds, measured in strides of about `stride` seconds."""

    frames: Floats
    step: float
    stride: float

    @property
    def every(self) -> int:
        """The frames in one stride."""
        return max(round(self.stride / self.step), 1)

    def __len__(self) -> int:
        return len(self.frames) // self.every

    def count(self, seconds: float) -> int:
        """The strides in a duration, at least one."""
        return max(round(seconds / (self.every * self.step)), 1)

    def gaussian(self, start: int, stop: int) -> Gaussians:
        """The Gaussian of the frames from one stride to another."""
        return Gaussians.of(self.frames[start * self.every : stop * self.every])

    def sums(self, start: int, stop: int) -> Gaussians:
        """Running sums from one stride to another."""
        frames = self.frames[start * self.every : stop * self.every]
        return Gaussians.running(frames, every=self.every)

    def pieces(self, reach: int) -> Iterator[tuple[int, int, Gaussians]]:
        """Yield `(start, stop, sums)` in bounded memory. Sums go `reach` strides past `stop`."""
        for start in range(0, len(self), STRIDES_PER_PIECE):
            stop = min(start + STRIDES_PER_PIECE, len(self))
            yield start, stop, self.sums(start, stop + reach)
