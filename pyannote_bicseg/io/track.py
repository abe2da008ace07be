"""What a decoder hands over, and the most that a recording may be."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from pyannote_bicseg.errors import AudioError

BLOCK = 1 << 16  # samples in each channel
SLACK = 0.5  # seconds that may be damaged, or missing at the end, in a whole recording
MAX_HOURS = 100
LOWEST_RATE, HIGHEST_RATE = 2_000, 1_000_000

Blocks: TypeAlias = Iterator[tuple[int, NDArray[Any]]]


class Track(NamedTuple):
    """A header's rate and seconds, then (channel, time) blocks, each with its own rate.

    `subtype` is soundfile's name for a coding that is deep enough for a copy. The blocks begin at
    `start` seconds.
    """

    rate: int
    claimed: float
    blocks: Blocks
    subtype: str = "PCM_16"
    start: float = 0.0


class Excerpt(NamedTuple):
    """A part of a recording, in seconds."""

    start: float
    end: float


WHOLE = Excerpt(0.0, math.inf)


def excerpted(track: Track, start: float, end: float) -> Blocks:
    """The blocks between two times. What follows them is not decoded."""
    seconds = track.start
    for rate, block in track.blocks:
        first, after = (
            round(min(max((t - seconds) * rate, 0), block.shape[1])) for t in (start, end)
        )
        if first < after:
            yield rate, block[:, first:after]
        seconds += block.shape[1] / rate
        if seconds >= end:
            return
    if start and start >= seconds:
        raise AudioError(f"it ends at {seconds:.1f} s, before the offset of {start:g} s")


def check_duration(seconds: float) -> None:
    """Refuse a recording that is longer than the limit."""
    if seconds > MAX_HOURS * 3600:
        raise AudioError(f"it is longer than the limit of {MAX_HOURS} hours")


def checked_rate(rate: object) -> int:
    """A sample rate as a whole number, unless no recording of speech has it."""
    if not isinstance(rate, Real) or not LOWEST_RATE <= float(rate) <= HIGHEST_RATE:
        raise AudioError(f"its sample rate must be {LOWEST_RATE} to {HIGHEST_RATE} Hz, not {rate}")
    return round(float(rate))


def checked_index(name: str, index: object, count: int) -> int:
    """The number of a channel or a track, unless the recording has none such."""
    if not isinstance(index, Integral) or not 0 <= int(index) < count:
        raise AudioError(f"{name} must be from 0 to {count - 1}, not {index!r}")
    return int(index)


def cut_off(seconds: float, claimed: float) -> AudioError:
    """The error for a file that ends well before its header says it will."""
    return AudioError(f"it breaks off at {seconds:.1f} s of {claimed:.1f} s")
