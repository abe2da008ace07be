"""Who talks how much: seconds, turns, overlap, interruptions and silence.

A *turn* is one speaker's speech, joined over silences of up to `max_pause`. Its length counts
only the speech. An *interruption* is a turn that begins while another goes on and outlasts it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pyannote.core import Annotation

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.intervals import (
    INSTANT,
    crop,
    intersections,
    union,
    union_by_label,
    without_overlap,
)
from pyannote_bicseg.io.labels.rows import as_spans

MAX_PAUSE = 2.0  # seconds
HANDOVER = 0.2  # seconds: an overlap up to this is an ordinary change of speaker
UNNAMED = "(unnamed)"

_NUMBERED = re.compile(r"(?:speaker|spk|s)?[ _-]?\d{1,2}|(?:speaker[ _-])?[a-z]", re.IGNORECASE)


@dataclass(frozen=True)
class Talk:
    """The talk of one speaker, or of several together. All but the counts are seconds.

    `overlap` is the part of `seconds` in which someone else talks too, and `silence` is the time
    for which nobody spoke before these speakers began or went on.
    """

    seconds: float = 0.0
    turns: int = 0
    longest_turn: float = 0.0
    overlap: float = 0.0
    interruptions: int = 0
    interrupted: int = 0
    silence: float = 0.0

    @property
    def mean_turn(self) -> float:
        return self.seconds / self.turns if self.turns else 0.0

    @classmethod
    def total(cls, talks: Iterable[Self]) -> Self:
        """The talk of several speakers or recordings together."""
        columns = zip(fields(cls), zip(*map(astuple, talks), strict=True), strict=False)
        return cls(*((max if f.name == "longest_turn" else sum)(column) for f, column in columns))


class TalkTime(NamedTuple):
    """The speakers in order of appearance, and their total, in which an overlap counts once."""

    speakers: dict[str, Talk]
    total: Talk


def talk_time(labels: Annotation, *, max_pause: float = MAX_PAUSE) -> TalkTime:
    """The talk in one recording.

    Example:
        for speaker, talk in talk_time(turns).speakers.items():
            print(speaker, talk.seconds, talk.interruptions)
    """
    if not 0 <= max_pause < math.inf:
        raise SettingError(f"max_pause must be 0 or more seconds, not {max_pause!r}")
    spans, owners, names = as_spans(labels)
    if not names:
        return TalkTime({}, Talk())
    spans, owners = union_by_label(spans, owners)
    lengths = np.diff(spans)[:, 0]
    alone, index = crop(spans, without_overlap(spans))
    last_ends = np.maximum.accumulate(spans[:, 1])
    silences = np.maximum(spans[:, 0] - np.r_[spans[0, 0], last_ends[:-1]], 0)

    turn_of = _turns(spans, owners, silences, max_pause)
    firsts = np.unique(turn_of, return_index=True)[1]
    turns, speakers = spans[firsts], owners[firsts]
    np.maximum.at(turns[:, 1], turn_of, spans[:, 1])
    longest = np.zeros(len(names))
    np.maximum.at(longest, speakers, np.bincount(turn_of, lengths))

    earlier, later, shared = intersections(turns, turns)
    is_outlasted = (turns[later] - turns[earlier] > INSTANT).all(axis=1)
    cuts_in = is_outlasted & (np.diff(shared)[:, 0] > HANDOVER + INSTANT)

    def each(whose: Ints, amounts: Floats | None = None) -> NDArray[Any]:
        return np.bincount(whose, amounts, len(names))

    seconds = each(owners, lengths)
    columns = (
        seconds,
        each(speakers),
        longest,
        np.maximum(seconds - each(owners[index], np.diff(alone)[:, 0]), 0),
        each(speakers[np.unique(later[cuts_in])]),
        each(speakers[np.unique(earlier[cuts_in])]),
        each(owners, silences),
    )
    rows = zip(*(column.round(6).tolist() for column in columns), strict=True)
    talks = {name: Talk(*row) for name, row in zip(names, rows, strict=True)}
    overlap = round(max(float(np.diff(union(spans)).sum() - np.diff(alone).sum()), 0), 6)
    return TalkTime(talks, replace(Talk.total(talks.values()), overlap=overlap))


def combined(recordings: Collection[TalkTime]) -> TalkTime:
    """The talk in a corpus. A name such as SPEAKER_00 is not one person, so all such are pooled."""
    by_name = defaultdict(list)
    for recording in recordings:
        for name, talk in recording.speakers.items():
            is_unnamed = len(recordings) > 1 and _NUMBERED.fullmatch(name)
            by_name[UNNAMED if is_unnamed else name].append(talk)
    speakers = {name: Talk.total(talks) for name, talks in by_name.items()}
    return TalkTime(speakers, Talk.total(recording.total for recording in recordings))


def _turns(spans: Floats, owners: Ints, silences: Floats, max_pause: float) -> Ints:
    """Number the turn of each span. It goes on with a turn if only silence lies between them."""
    latest: dict[int, tuple[int, float]] = {}
    numbers: list[int] = []
    count = 0
    rows = zip(spans.tolist(), owners.tolist(), silences.tolist(), strict=True)
    for (start, end), owner, silence in rows:
        number, last_end = latest.get(owner, (0, -math.inf))
        if start - last_end > min(silence, max_pause) + INSTANT:
            number, count = count, count + 1
        latest[owner] = number, end
        numbers.append(number)
    return np.array(numbers)
