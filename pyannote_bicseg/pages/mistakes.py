"""One recording's lanes in a report: the reference above each system, with its errors."""

from collections.abc import Iterable, Mapping
from typing import Any

from pyannote.core import Timeline

from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case
from pyannote_bicseg.evaluation.scoring import Report
from pyannote_bicseg.evaluation.speaker_errors import matchings
from pyannote_bicseg.evaluation.tables import percent
from pyannote_bicseg.intervals import INSTANT
from pyannote_bicseg.metrics import combinations
from pyannote_bicseg.metrics.boundaries import to_match
from pyannote_bicseg.metrics.matching import match
from pyannote_bicseg.metrics.turns import Turns, scored_regions
from pyannote_bicseg.pages.timeline import Bar, Lane, Sheet, bar, colour, stacked

Error = tuple[float, float, str]


def sheet(name: str, reports: Mapping[str, Report], audio: str) -> Sheet:
    rules = next(iter(reports.values())).conventions
    cases = [report.pairing.cases[name] for report in reports.values()]
    reference = cases[0].turns[0]
    everyone = {label: label for label in range(len(reference.names))}
    lanes = [
        Lane("reference", "", _levels(reference, None if rules.task == "phones" else everyone))
    ]
    for (system, report), case in zip(reports.items(), cases, strict=True):
        if rules.task == "diarization":
            mapping, errors = _speaker_errors(case, rules)
        else:
            mapping, errors = None, _boundary_errors(case, rules)
        figure = f"{report.headline_column.heading} {percent(report.files[name][report.headline])}"
        marks = [bar(start, end, kind, f"var(--{kind})") for start, end, kind in sorted(errors)]
        lanes.append(Lane(system, figure, _levels(case.turns[1], mapping), marks))

    duration = float(max(turns.ends.max(initial=0) for case in cases for turns in case.turns)) or 1
    scored = scored_regions(Timeline([region for case in cases for region in case.uem]))
    gaps = zip([0, *scored.ends.tolist()], [*scored.starts.tolist(), duration], strict=True)
    veils = [bar(*gap, "", "var(--card)") for gap in gaps if gap[1] - gap[0] > INSTANT]
    return Sheet(name, duration, audio, lanes, veils)


def _levels(turns: Turns, speakers: Mapping[int, int] | None) -> list[list[Bar]]:
    """Colour each turn as its reference speaker or, with no `speakers`, in two tints by turns."""

    def background(number: int, label: int) -> str:
        if speakers is None:
            return f"var(--tint{number % 2})"
        return colour(speakers[label]) if label in speakers else "var(--unmatched)"

    rows = zip(turns.spans.tolist(), turns.labels.tolist(), strict=True)
    return stacked(
        bar(start, end, turns.names[label], background(number, label))
        for number, ((start, end), label) in enumerate(rows)
    )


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
    references, detections = to_match(*case.turns, rules.kind)
    found, correct = match(references, detections, rules.tolerances[0], lenient=rules.lenient)
    missed = [(first, last, "missed") for first, last in references[~found].tolist()]
    return missed + [(time, time, "false") for time in detections[~correct].tolist()]
