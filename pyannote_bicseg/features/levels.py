"""How loud each channel is in each frame, measured as the samples go by."""

from collections.abc import Iterable, Iterator

import numpy as np

from pyannote_bicseg.arrays import Floats, distinct_channels


class ChannelMeter:
    """The mean square of each `hop` samples. It is 0 wherever the channels are all the same."""

    def __init__(self, hop: int) -> None:
        self._hop, self._samples = hop, 0
        self._parts: list[tuple[int, Floats]] = []  # a first frame, and (channel, frame) sums

    def tapped(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Measure (channel, time) blocks, and pass them on."""
        for block in blocks:
            first, late = divmod(self._samples, self._hop)
            self._samples += block.shape[1]
            if len(distinct_channels(block)) > 1:
                whole = np.pad(block, ((0, 0), (late, -self._samples % self._hop)))
                self._parts.append((first, frame_powers(whole, self._hop).T))
            yield block

    def powers(self, frames: int) -> Floats:
        """Shaped (frame, channel), with no channel at all unless two have differed."""
        channels = max((len(part) for _, part in self._parts), default=0)
        powers = np.zeros((frames, channels), np.float32)
        for first, part in self._parts:
            powers[first : first + part.shape[1], : len(part)] += part.T
        return powers


def frame_powers(block: Floats, hop: int) -> Floats:
    """The (frame, channel) mean squares of a (channel, time) block of whole frames."""
    frames = block.reshape(len(block), -1, hop)
    return np.asarray(np.vecdot(frames, frames).T / np.float32(hop))
