"""An hour on two cores, in wall time, so both must be idle.

BICSEG_READERS=data/test python benchmarks/threads.py
"""

import common  # isort: skip

import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.io.audio import open_recording


def write_mp3(samples: np.ndarray, path: Path) -> None:
    """Mono at 44.1 kHz and 64 kbit/s, as podcasts are."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libmp3lame", 44_100, layout="mono", bit_rate=64_000)
        stream.cctx.options = {"compression_level": "9"}
        for block in np.array_split(samples[None], 600, axis=1):
            frame = av.AudioFrame.from_ndarray(block.copy(), format="fltp", layout="mono")
            frame.sample_rate = common.RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def wall_seconds(work: Callable[[], object], threads: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    with threadpool_limits(threads):
        return min(once() for _ in range(2))


def row(path: Path) -> list[object]:
    decoding = wall_seconds(lambda: deque(open_recording(path).channel_blocks(common.RATE), 0), 1)
    one, two = (wall_seconds(partial(SpeakerDiarization(), path), threads) for threads in (1, 2))
    return [path.suffix, decoding, one, two, one / two, two / decoding]


if __name__ == "__main__":
    hour = common.hour_of_readers(5)["waveform"][0]
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(wav := Path(folder, "hour.wav"), hour, common.RATE)
        write_mp3(hour, mp3 := wav.with_suffix(".mp3"))
        header = ["file", "decoding, s", "one core", "two cores", "speed-up", "two over decoding"]
        common.print_table(header, map(row, [wav, mp3]))
