"""What a timeline shows. `assets/timeline.js` draws the part of it that is in sight."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

MAX_LEVELS = 6
SLACK = 0.005  # seconds of overlap that are only rounding, and earn no level of their own

# Light enough to carry dark text, and the first ones the farthest apart.
_COLOURS = (
    *("#7cb8f2", "#ffb366", "#7fd69a", "#f78fb3", "#b9a0f5", "#f2e05c"),
    *("#4fc9c9", "#c4a484", "#b4dc5a", "#f2796b", "#9fabbd", "#e08cf0"),
)

Bar = tuple[float, float, str, str]  # start, end, name, CSS background


class Lane(NamedTuple):
    """Bars on as many levels as their overlap needs, and perhaps a strip of errors under them."""

    name: str
    figure: str
    levels: list[list[Bar]]
    errors: list[Bar] | None = None


class Sheet(NamedTuple):
    """One recording's lanes. `audio` is an address, or empty."""

    name: str
    duration: float
    audio: str
    lanes: list[Lane]
    unscored: Sequence[Bar] = ()


def colour(speaker: int) -> str:
    """A colour of its own for each speaker's number."""
    if speaker < len(_COLOURS):
        return _COLOURS[speaker]
    return f"hsl({speaker * 137.508 % 360:.1f} 45% {64 + speaker % 3 * 9}%)"  # the golden angle


def bar(start: float, end: float, name: object, background: str) -> Bar:
    return round(start, 3), round(end, 3), str(name), background


def stacked(bars: Iterable[Bar]) -> list[list[Bar]]:
    """Put each of these bars, which are sorted by start, on the first level that has room."""
    levels: list[list[Bar]] = [[] for _ in range(MAX_LEVELS)]
    for one in bars:
        free = (level for level in levels if not level or level[-1][1] <= one[0] + SLACK)
        next(free, levels[-1]).append(one)
    return [level for level in levels if level] or [[]]
