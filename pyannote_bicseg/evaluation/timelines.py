"""Draw one recording for the HTML page: the reference above each system, with its errors."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import numpy as np
from pyannote.core import Timeline

from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case
from pyannote_bicseg.evaluation.speaker_errors import matchings
from pyannote_bicseg.intervals import INSTANT
from pyannote_bicseg.metrics import combinations
from pyannote_bicseg.metrics.boundaries import boundaries
from pyannote_bicseg.metrics.matching import match
from pyannote_bicseg.metrics.turns import Turns, scored_regions

COLOURS = 10  # page.css has as many speaker colours
MAX_LEVELS = 6
SLACK = 0.005  # seconds of overlap that are only rounding, and earn no level of their own

Error = tuple[float, float, str]


class Drawing:
    """The lanes of one recording, on one time scale."""

    def __init__(self, cases: Mapping[str, Case], conventions: Conventions) -> None:
        self._cases, self._conventions = cases, conventions
        ends = [turns.ends.max(initial=0) for case in cases.values() for turns in case.turns]
        self.duration = float(max(ends)) or 1.0

    def lanes(self) -> Iterator[tuple[str | None, str]]:
        """The reference's lane (with no name), then each system's."""
        reference = next(iter(self._cases.values())).turns[0]
        everyone = {label: label for label in range(len(reference.names))}
        yield None, self._turns(reference, None if self._conventions.task == "phones" else everyone)
        for name, case in self._cases.items():
            if self._conventions.task == "diarization":
                mapping, errors = _speaker_errors(case, self._conventions)
            else:
                mapping, errors = None, _boundary_errors(case, self._conventions)
            marks = "".join(self._box(*error, "") for error in errors)
            yield name, f'{self._turns(case.turns[1], mapping)}<div class="errors">{marks}</div>'

    def unscored(self) -> str:
        """Veils over what lies outside the UEM."""
        regions = scored_regions(Timeline([s for case in self._cases.values() for s in case.uem]))
        gaps = zip([0, *regions.ends], [*regions.starts, self.duration], strict=True)
        return "".join(self._box(*gap, "unscored", "") for gap in gaps if gap[1] - gap[0] > INSTANT)

    def _turns(self, turns: Turns, colours: Mapping[int, int] | None) -> str:
        """Overlapping turns go on levels of their own."""
        levels: list[list[str]] = [[]]
        free = [-np.inf]
        rows = zip(turns.starts.tolist(), turns.ends.tolist(), turns.labels.tolist(), strict=True)
        for number, (start, end, label) in enumerate(rows):
            level = next((n for n, time in enumerate(free) if time <= start + SLACK), len(free))
            if (level := min(level, MAX_LEVELS - 1)) == len(free):
                levels.append([])
                free.append(end)
            free[level] = max(free[level], end)
            if colours is None:
                style = f"tint{number % 2}"
            else:
                style = f"c{colours[label] % COLOURS}" if label in colours else "unmatched"
            levels[level].append(self._box(start, end, style, str(turns.names[label])))
        return "".join(f'<div class="turns">{"".join(boxes)}</div>' for boxes in levels)

    def _box(self, start: float, end: float, style: str, text: str) -> str:
        left, width = 100 * start / self.duration, 100 * (end - start) / self.duration
        return f'<i class="{style}" style="left:{left:.5f}%;width:{width:.5f}%">{escape(text)}</i>'


def _speaker_errors(case: Case, rules: Conventions) -> tuple[dict[Any, Any], Iterable[Error]]:
    colours: dict[Any, Any] = {}
    errors = []
    for cut, _, _, mapping in matchings(case, rules):
        colours = mapping | colours
        for piece in cut:
            _, missed, false = combinations.anonymous(piece.reference, piece.hypothesis, mapping)
            if (missed or false) and not piece.forgiven:
                kind = "confused" if missed and false else "missed" if missed else "false"
                errors.append((piece.start, piece.end, kind))
    return colours, errors


def _boundary_errors(case: Case, rules: Conventions) -> Iterable[Error]:
    reference, hypothesis, regions = case.turns
    references = boundaries(reference, regions, rules.kind)
    detections = boundaries(hypothesis, regions, rules.kind).mean(axis=1)
    found, correct = match(references, detections, rules.tolerances[0], lenient=rules.lenient)
    missed = [(first, last, "missed") for first, last in references[~found].tolist()]
    return missed + [(time, time, "false") for time in detections[~correct].tolist()]
