"""From samples to the log-mels that both networks read, whatever the level."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.speakers.learned.network import BANDS, CONTEXT, SUBFRAMES

MEL = MelSpectrogram(sample_rate=16_000, window=512, hop=320, bands=BANDS, highest=7600)
LOG_SCALE = 0.25  # of a log-mel, for each neper of power


def whole_frames(power: Floats) -> Floats:
    """Mel frames, with the last repeated until they fill a frame of the networks."""
    missing = -len(power) % SUBFRAMES
    return np.pad(power, ((0, missing), (0, 0)), mode="edge") if missing else power


@dataclass(frozen=True)
class FrontEnd:
    """The defaults are those that the networks were trained with."""

    mel: MelSpectrogram = MEL
    level_window: int = 1500  # mel frames (30 s) whose mean power is the level of the last one
    power_floor: float = 1e-6  # 60 dB under the level
    chunk: int = 750  # frames (a minute) that run at once

    def log_mel(self, power: Floats, earlier: Floats) -> Floats:
        """Values of about unit range, from mel power over its level, which looks only backwards.

        `earlier` is the mean power of each mel frame before these, as far back as the window goes.
        """
        own = power.mean(axis=1)
        sums = np.cumsum(np.concatenate([[0.0], earlier, own]))
        stops = np.arange(len(earlier), len(sums) - 1) + 1
        starts = np.maximum(stops - self.level_window, 0)
        # After an absurdly loud frame, rounding could leave a sum below its own last term.
        level = np.maximum(sums[stops] - sums[starts], own) / (stops - starts) + 1e-30
        values = power * (1 / level).astype(np.float32)[:, None]
        values += self.power_floor
        np.log(values, out=values)
        values *= LOG_SCALE
        values += 1.5
        return np.asarray(values)

    def stream(self, blocks: Iterable[Floats]) -> Iterator[tuple[Floats, slice]]:
        """Yield each chunk's log-mel with its context, and the chunk's own frames in it."""
        size, margin, earlier = self.chunk * SUBFRAMES, CONTEXT * SUBFRAMES, np.empty(0)
        for power, start, stop in chunks(self.mel.stream(blocks), size, margin):
            own = slice(start // SUBFRAMES, -(-stop // SUBFRAMES))
            yield self.log_mel(whole_frames(power), earlier), own
            passed = power[: max(stop - margin, 0)][-self.level_window :].mean(axis=1)
            earlier = np.concatenate([earlier, passed])[-self.level_window :]
