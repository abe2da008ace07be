"""What a decoder hands over, and the most that a recording may be."""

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
    """A header's rate and seconds, then (channel, time) blocks, each with its own rate."""

    rate: int
    claimed: float
    blocks: Blocks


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
