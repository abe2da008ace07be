"""The speaker model as one value: its weights, its front end and its calibration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pyannote_bicseg.arrays import Floats, Ints, make_read_only
from pyannote_bicseg.models.network import Network, load_weights
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.calibration import Calibration
from pyannote_bicseg.speakers.learned.frontend import FrontEnd
from pyannote_bicseg.speakers.learned.network import (
    BANDS,
    EMBEDDER_LAYERS,
    FRAME_LAYERS,
    SUBFRAMES,
    VECTOR_SIZE,
    Heads,
    embedder_frames,
    frame_network,
    pooled,
)
from pyannote_bicseg.threads import mapped

# A frame is stored in 364 bytes, so ten hours take 164 MB. The steps are far finer than the noise.
LOG_MEL_STEP, LOG_MEL_LOWEST = 0.025, -1.96  # 0.43 dB; 256 steps span all that the front end gives
VECTOR_STEP = 1 / 250  # of a unit vector, whose entries are about 0.1
ROW = np.dtype(
    [
        ("log_mel", np.uint8, (SUBFRAMES, BANDS)),
        ("vectors", np.int8, VECTOR_SIZE),
        ("speech", np.float16, SUBFRAMES),
        ("overlap", np.float16),
        ("third", np.float16),
    ]
)
BACKGROUND_FRAMES = 50  # 4 s, in which speech leaves each band free at some moment
BACKGROUND_BANDS = 8
QUIET_BACKGROUND = -1.3  # 49 dB under the level; any quieter one masks nothing
CLIPS_AT_ONCE = 12  # a minute of them, so that the embedder's memory stays small
Rows = NDArray[np.void]  # of `ROW`


def packed(log_mel: Floats, heads: Heads) -> Rows:
    rows = np.empty(len(heads.vectors), ROW)
    steps = (log_mel - np.float32(LOG_MEL_LOWEST)) * np.float32(1 / LOG_MEL_STEP)
    rows["log_mel"] = steps.astype(np.uint8).reshape(-1, SUBFRAMES, BANDS)
    rows["vectors"] = np.rint(unit(heads.vectors) * (1 / VECTOR_STEP)).clip(-127, 127)
    rows["speech"], rows["overlap"], rows["third"] = heads.speech, heads.overlap, heads.third
    return rows


def floors_of(levels: Floats | Ints) -> Floats:
    """For each `BACKGROUND_FRAMES` of (frame, subframe, band) levels, the least in wide bands."""
    starts = range(0, len(levels), BACKGROUND_FRAMES)
    least = np.array([levels[i : i + BACKGROUND_FRAMES].min(0) for i in starts])
    wide = least.reshape(len(least), SUBFRAMES, BACKGROUND_BANDS, -1)
    return np.asarray(wide.mean(axis=(1, 3), dtype=np.float32))


@dataclass(frozen=True)
class FrameOutputs:
    """The frame network's `Heads` for a recording, and its input, a row for each frame."""

    log_mel_steps: Ints
    vector_steps: Ints
    speech: Floats
    overlap: Floats
    third: Floats

    def __post_init__(self) -> None:
        make_read_only(self)

    @classmethod
    def of(cls, rows: Rows) -> Self:
        log_odds = (rows[name].astype(np.float32) for name in ("speech", "overlap", "third"))
        return cls(rows["log_mel"], rows["vectors"], *log_odds)

    def log_mel(self, frames: Ints) -> Floats:
        """Shaped (mel frame, band), and off by a constant, which no user of them sees."""
        return self.log_mel_steps[frames].reshape(-1, BANDS) * np.float32(LOG_MEL_STEP)

    @cached_property
    def backgrounds(self) -> Floats:
        """The floors of the log-mels."""
        floors = floors_of(self.log_mel_steps) * LOG_MEL_STEP + LOG_MEL_LOWEST
        return np.asarray(np.maximum(floors, QUIET_BACKGROUND))

    def vectors(self, frames: Ints) -> Floats:
        """Unit vectors, whose sum over a stretch points at its speaker."""
        return self.vector_steps[frames] * np.float32(VECTOR_STEP)


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    """All that must change together when a network is trained anew."""

    frames: Network
    embedder: Network
    front_end: FrontEnd
    calibration: Calibration

    def run(self, blocks: Iterable[Floats]) -> FrameOutputs:
        """Run the frame network over a stream of sample blocks at the front end's rate."""
        buffer = bytearray()  # which grows in place, so that it is never copied
        for rows in mapped(self._rows, self.front_end.stream(blocks), alone=2, ahead=1):
            buffer += rows.tobytes()
        return FrameOutputs.of(np.frombuffer(buffer, ROW))

    def _rows(self, chunk: tuple[Floats, slice]) -> Rows:
        log_mel, own = chunk
        return packed(log_mel, frame_network(log_mel, self.frames))[own]

    def embed(self, outputs: FrameOutputs, clips: Sequence[Ints]) -> Floats:
        """The embedder's unit vector for each clip, which is some frames heard end to end."""
        batches = (clips[i : i + CLIPS_AT_ONCE] for i in range(0, len(clips), CLIPS_AT_ONCE))
        heard = ([*map(outputs.log_mel, batch)] for batch in batches)
        alone = 2 if len(clips) < 3 * CLIPS_AT_ONCE else 0  # a few are not worth a thread
        return np.concatenate([*mapped(self._embed, heard, alone=alone)])

    def _embed(self, clips: list[Floats]) -> Floats:
        # The clips run as one sequence, which is quicker. After each is a frame that is kept at
        # zero in every layer, so that none hears its neighbour.
        sizes = np.array([len(clip) // SUBFRAMES for clip in clips])
        owners = np.repeat(np.arange(len(clips)), sizes + 1)
        gaps, gap = np.cumsum(sizes + 1) - 1, np.zeros((SUBFRAMES, BANDS), np.float32)
        averages = ((owners == np.arange(len(clips))[:, None]) / sizes[:, None]).astype(np.float32)

        def layer(name: str, frames: Floats) -> Floats:
            output = self.embedder(name, frames)
            if EMBEDDER_LAYERS[name].rectified:
                output.reshape(len(owners), -1)[gaps] = 0
            return output

        centred = np.concatenate([part for clip in clips for part in (clip - clip.mean(0), gap)])
        return unit(pooled(embedder_frames(centred, layer), layer, averages.dot))


@cache
def shipped_model() -> SpeakerModel:
    folder = files(__package__)
    return SpeakerModel(
        frames=Network(FRAME_LAYERS, load_weights(folder / "frames.npz")),
        embedder=Network(EMBEDDER_LAYERS, load_weights(folder / "embedder.npz")),
        front_end=FrontEnd(),
        calibration=Calibration.load(folder / "calibration.json"),
    )
