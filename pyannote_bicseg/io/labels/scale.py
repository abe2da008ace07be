"""Refuse times that cannot be seconds, judged by the audio or by the other side's labels.

Milliseconds make labels end far too late, and make the typical segment last many minutes. Both
must hold, since a short excerpt or a system that found little also ends early.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NoReturn

from pyannote.core import Annotation

from pyannote_bicseg.errors import AudioError, LabelError
from pyannote_bicseg.io.labels.rows import Task, extent_of

LONG_TURN, LONG_PHONE = 60, 3  # seconds: the median segment of real labels is seldom longer
ABSURD = 5  # times as long as that
FAR, VERY_FAR = 20, 500  # times as late as the other side ends
OUTSIDE = 100  # no labels start this many times later than their audio ends
# The likely unit, by how many times too late the labels end at most.
UNITS = {
    150: "milliseconds or hundredths of a second",
    5_000: "milliseconds",
    200_000: "samples",
    math.inf: "microseconds or HTK's units of 100 ns",
}


def require_seconds_by_audio(
    labels: Annotation, duration: float, what: str, task: Task = "speakers"
) -> None:
    """Refuse `labels`, called `what`, if they cannot be those of `duration` seconds of audio."""
    if not labels:
        return
    length, end = duration + 1, extent_of(labels).end
    start = max(labels.itersegments()).start
    late = end > FAR * length or (start > length and end > 2 * length)
    if start > OUTSIDE * length or (late and _is_stretched(labels, task)):
        _refuse(what, end, "the audio", duration)


def require_seconds_by_file(
    labels: Annotation, find_audio: Callable[[], Path | None], what: str, task: Task
) -> None:
    """The same by an audio file, which is looked for and decoded only if the labels look absurd."""
    if _is_stretched(labels, task, ABSURD) and (audio := find_audio()):
        from pyannote_bicseg.io.audio import open_recording

        with suppress(AudioError):  # whoever needs the audio will say what is wrong with it
            require_seconds_by_audio(labels, open_recording(audio).measured(), what, task)


def require_seconds_by_other(
    labels: Annotation, what: str, other: Annotation, other_name: str, task: Task
) -> None:
    """Refuse `labels` if they cannot be seconds beside the `other` labels of the recording."""
    if not other or not _is_stretched(labels, task):
        return
    end, other_end = extent_of(labels).end, extent_of(other).end
    times = [time for segment in labels.itersegments() for time in segment]
    are_counts = len(labels) > 2 and all(abs(time - round(time)) < 1e-3 for time in times)
    if end > (FAR if are_counts else VERY_FAR) * other_end:
        _refuse(what, end, other_name, other_end)


def _is_stretched(labels: Annotation, task: Task, times: float = 1) -> bool:
    lengths = [segment.duration for segment in labels.itersegments()]
    return bool(lengths) and median(lengths) > times * (
        LONG_PHONE if task == "phones" else LONG_TURN
    )


def _refuse(what: str, end: float, other: str, other_end: float) -> NoReturn:
    unit = next(name for ratio, name in UNITS.items() if end <= ratio * max(other_end, 0.1))
    raise LabelError(
        f"{what}: the times run to {end:.10g}, but {other} ends at {other_end:.1f} s, so they "
        f"cannot be seconds. Are they {unit}? Convert them, or use headings like start_ms"
    )
