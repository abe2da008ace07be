"""The accuracy, speed and memory of live diarization, fed 0.1 s at a time.

BICSEG_CORPORA=corpora python benchmarks/live.py [accuracy] [sequential] [endurance]
"""

import common  # isort: skip

import pickle
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np
import variations
from pyannote.core import Annotation

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.speakers.learned.model import shipped_model

PIECE = common.RATE // 10


def pieces(samples: Floats) -> list[Floats]:
    return np.split(samples, range(PIECE, len(samples), PIECE))


def fed(stream: Any, arriving: Iterable[Floats], seconds: list[float]) -> Iterator[Annotation]:
    """The turns of each call, whose CPU time is added to `seconds`."""
    for piece in arriving:
        start = time.process_time()
        turns = stream.feed(piece)
        seconds.append(time.process_time() - start)
        yield turns


def compared(pipeline: SpeakerDiarization, latencies: list[float]) -> None:
    talks = variations.conversations()
    offline = variations.error(
        {
            uri: (reference, pipeline({"waveform": samples, "sample_rate": common.RATE}))
            for uri, (samples, reference) in talks.items()
        }
    )

    def row(latency: float) -> list[float]:
        pairs, seconds = {}, []
        for uri, (samples, reference) in talks.items():
            stream, whole = pipeline.stream(common.RATE, latency), Annotation()
            for turns in [*fed(stream, pieces(samples), seconds), stream.close()]:
                whole.update(turns)
            pairs[uri] = reference, whole.support()
        error = variations.error(pairs)
        return [latency, error, error - offline, 0.1 / np.mean(seconds)]

    common.print_table(["latency", "DER", "added", "times real time"], map(row, latencies))


def accuracy() -> None:
    compared(SpeakerDiarization(), [0.5, 1, 2, 5])


def sequential() -> None:
    compared(SpeakerDiarization(method="sequential"), [6.5, 10])


def endurance(hours: int = 10) -> None:
    """Seven readers, over and over. The memory is that of the stream's pickle, less the weights."""
    samples = common.decoded(common.corpora() / "spliced/speakers7.flac")["waveform"][0]
    stream, arriving, labels = SpeakerDiarization().stream(), cycle(pieces(samples)), set()

    def row(hour: int) -> list[float]:
        seconds: list[float] = []
        for turns in fed(stream, islice(arriving, 36_000), seconds):
            labels.update(turns.labels())
        held = len(pickle.dumps(stream)) - len(pickle.dumps(shipped_model()))
        return [hour, 3600 / sum(seconds), 1000 * max(seconds), held / 1e6, len(labels)]

    header = ["hour", "times real time", "slowest feed, ms", "MB held", "speakers so far"]
    common.print_table(header, map(row, range(1, hours + 1)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, sequential, endurance)}
    for name in sys.argv[1:] or parts:
        parts[name]()
