"""How label files spell times."""

import math
import re

from pyannote_bicseg.errors import LabelError

MAX_HOURS = 1000
MILLISECOND = 0.001

_TIME = re.compile(
    r"(?P<clock>(?:\d{1,4}:){1,2})?"
    r"(?P<seconds>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) ?(?:s|sec)?",
    re.IGNORECASE,
)


def to_seconds(text: str) -> float | None:
    """Read `5.85`, `5,85`, `1,005.85`, `5.85e0` or `0:05.85`; None if it is no time."""
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    text = re.sub(r"(?<=\d)[\u00a0\u202f'](?=\d{3})", "", text.strip())
    if "," in text and "." in text:  # the mark that comes first groups thousands
        text = text.replace(min(",.", key=text.index), "")
    found = _TIME.fullmatch(text.replace(",", "."))
    if not found:
        return None
    clock = reversed((found["clock"] or "").split(":")[:-1])
    return float(found["seconds"]) + sum(int(n) * 60.0 ** (k + 1) for k, n in enumerate(clock))


def read_time(text: str, what: str, where: str, unit: float = 1.0) -> float:
    """Read a time in `unit`s of seconds, or refuse it by its place and role."""
    value = to_seconds(text)
    if value is None:
        found = f"not {text[:40]!r}" if text else "and is missing"
        raise LabelError(f"{where}: the {what} must be a number, {found}")
    if abs(value * unit) > MAX_HOURS * 3600:
        raise LabelError(
            f"{where}: the {what} {text[:40]} is past the limit of {MAX_HOURS} hours"
            + "; is it in milliseconds or samples?" * (unit == 1)
        )
    return round(value * unit, 10)


def read_span(
    start: str, stop: str, where: str, *, is_duration: bool = False, unit: float = 1.0
) -> tuple[float, float]:
    """Read a start and an end (or a duration) that lie in order, from 0 on."""
    first = read_time(start, "start", where, unit)
    last = read_time(stop, "duration" if is_duration else "end", where, unit)
    if first < 0:
        raise LabelError(f"{where}: the start {start} is negative")
    if is_duration and last < 0:
        raise LabelError(f"{where}: the duration {stop} is negative")
    if not is_duration and last < first:
        raise LabelError(f"{where}: the end {stop} is before the start {start}")
    return first, round(first + last, 10) if is_duration else last


def truncate(seconds: float) -> float:
    """Cut a time to 0.1 µs: exact for 16 kHz samples, and never past the recording's end."""
    return math.floor(seconds * 1e7 + 1e-3) / 1e7


def spell(seconds: float) -> str:
    """Spell a time with three decimals, or as many more as it needs."""
    text = f"{seconds:.7f}"
    return text[:-4] + text[-4:].rstrip("0")
