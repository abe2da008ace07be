"""Samples that are still arriving, cut into whole frames."""

import numpy as np

from pyannote_bicseg.arrays import Floats


class ArrivingFrames:
    """Hands on frames of `hop` samples in groups, once `margin` further frames have arrived."""

    def __init__(self, hop: int, margin: int, group: int = 1) -> None:
        self.hop, self.margin, self.group = hop, margin, group
        self._held: list[Floats] = []
        self._before = 0  # frames held only as context

    def push(self, block: Floats, *, last: bool = False) -> tuple[Floats, slice]:
        """(channel, time) samples with their context, and which of their frames are new."""
        samples = np.concatenate([*self._held, block], axis=1)
        if last:
            stop = -(-samples.shape[1] // self.hop)
            missing = (stop + self.margin) * self.hop - samples.shape[1]
            return np.pad(samples, ((0, 0), (0, missing)), "reflect"), slice(self._before, stop)
        whole = samples.shape[1] // self.hop
        ready = max(whole - self.margin - self._before, 0)
        new = slice(self._before, self._before + ready - ready % self.group)
        self._before = min(new.stop, self.margin)
        self._held = [samples[:, (new.stop - self._before) * self.hop :]]
        return samples[:, : whole * self.hop], new
