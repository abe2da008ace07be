"""What a stream asks of a diarizer whose audio is still arriving."""

from collections.abc import Hashable
from typing import Protocol

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import FrameGrid


class LiveDiarizer(Protocol):
    sample_rate: int
    grid: FrameGrid
    step: float  # the seconds that it hears at a time
    lag: float  # the seconds of samples that a frame needs after it

    @property
    def names(self) -> dict[Hashable, str]:
        """Of the speakers whose voices it knows."""

    def hear(self, block: Floats, *, last: bool) -> None:
        """Take the next (channel, time) samples."""

    def decide(self, until: int) -> Ints:
        """Label the frames from the last call's `until` to this one's, for good.

        The first row holds the floor, and any others join in. Speakers count from 0.
        """
