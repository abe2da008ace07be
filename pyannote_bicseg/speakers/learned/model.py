"""The speaker model as one value: its weights, its front end and its calibration."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from pyannote_bicseg.arrays import Floats, make_read_only
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.features.mfcc import cepstra
from pyannote_bicseg.models.network import Weights, convolve, load_weights, rectify
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.network import (
    BANDS,
    CONTEXT,
    DIMENSIONS,
    LAYERS,
    SUBFRAMES,
    forward,
)

MEL = MelSpectrogram(sample_rate=16_000, window=512, hop=320, bands=BANDS, highest=7600)


@dataclass(frozen=True)
class FrontEnd:
    """From samples to the network's input. The defaults are those that it was trained with."""

    mel: MelSpectrogram = MEL
    chunk: int = 750  # frames (a minute) that run at once, and whose mean power sets the level
    power_floor: float = 1e-6  # 60 dB under that mean
    cepstra: int = 20  # MFCCs of each mel frame, for the Gaussians

    def compress(self, relative_power: Floats) -> Floats:
        """Log-mel values of about unit range, from mel power over its local mean."""
        return np.asarray(np.log(relative_power + self.power_floor) * 0.25 + 1.5)

    def stream(self, blocks: Iterable[Floats]) -> Iterator[tuple[Floats, slice]]:
        """Yield each chunk's log-mel with its context, and the chunk's own frames in it."""
        size, margin = self.chunk * SUBFRAMES, CONTEXT * SUBFRAMES
        for power, start, stop in chunks(self.mel.stream(blocks), size, margin):
            power = np.pad(power, ((0, -len(power) % SUBFRAMES), (0, 0)), mode="edge")
            own = slice(start // SUBFRAMES, -(-stop // SUBFRAMES))
            yield self.compress(power / (power.mean() + 1e-30)), own


@dataclass(frozen=True)
class FrameOutputs:
    """What the model gives for a recording, a row for each frame."""

    embeddings: Floats  # (frame, DIMENSIONS); their sum over a stretch points at its speaker
    cepstra: Floats  # (frame, SUBFRAMES, coefficient)
    speech: Floats  # (frame, SUBFRAMES) log-odds that somebody speaks
    overlap: Floats  # (frame,) log-odds that two people do

    def __post_init__(self) -> None:
        make_read_only(self)


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    """All that must change together when the network is trained anew."""

    weights: Weights
    front_end: FrontEnd
    calibration: Calibration

    def run(self, blocks: Iterable[Floats]) -> FrameOutputs:
        """Run over a stream of sample blocks at the front end's rate."""
        count = self.front_end.cepstra
        # Half precision, in one buffer that grows in place: ten hours take 165 MB, never copied.
        row = np.dtype(
            [
                ("embeddings", np.float16, DIMENSIONS),
                ("cepstra", np.float16, (SUBFRAMES, count)),
                ("speech", np.float16, SUBFRAMES),
                ("overlap", np.float16),
            ]
        )
        buffer = bytearray()
        for log_mel, own in self.front_end.stream(blocks):
            rows = np.empty(len(log_mel) // SUBFRAMES, row)
            for name, head in forward(log_mel, self._layer)._asdict().items():
                rows[name] = head
            rows["cepstra"] = cepstra(log_mel, count).reshape(-1, SUBFRAMES, count)
            buffer += rows[own].tobytes()
        rows = np.frombuffer(buffer, row)
        return FrameOutputs(
            embeddings=rows["embeddings"],
            cepstra=rows["cepstra"],
            speech=rows["speech"].astype(np.float32),
            overlap=rows["overlap"].astype(np.float32),
        )

    def _layer(self, name: str, frames: Floats) -> Floats:
        shape, weight, bias = LAYERS[name], self.weights[name], self.weights[f"{name}.bias"]
        output = convolve(frames, weight, bias, dilation=shape.dilation)
        return rectify(output) if shape.rectified else output


@cache
def shipped_model() -> SpeakerModel:
    return SpeakerModel(load_weights(files(__package__) / "weights.npz"), FrontEnd(), Calibration())
