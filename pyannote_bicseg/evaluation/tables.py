"""What reports and comparisons show people: tables of text, ready for any markup."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pyannote_bicseg.evaluation.comparison import Comparison
from pyannote_bicseg.evaluation.measures import F_NAME, Figures, at
from pyannote_bicseg.evaluation.scoring import Report
from pyannote_bicseg.metrics.matching import Counts

Column = tuple[str, str, str]  # heading, figure, format
TOTAL = "TOTAL"

_DIARIZATION = [
    ("DER", "diarization error rate", "%"),
    ("missed", "missed detection", "%"),
    ("false", "false alarm", "%"),
    ("confused", "confusion", "%"),
    ("JER", "jaccard error rate", "%"),
    ("purity", "purity", "%"),
    ("coverage", "coverage", "%"),
    ("speakers", "reference speakers", ".0f"),
    ("found", "detected speakers", ".0f"),
    ("count ok", "diarization speaker count accuracy", "%"),
    ("change F", F_NAME, "%"),
    ("R", "R-value", "%"),
    ("ACP", "average cluster purity", ".3f"),
    ("ASP", "average speaker purity", ".3f"),
    ("K", "K-measure", ".3f"),
]
_RATES = [
    ("precision", "precision", "%"),
    ("recall", "recall", "%"),
    ("F", F_NAME, "%"),
    ("R", "R-value", "%"),
    ("over-seg.", "over-segmentation", "%"),
    ("false-alarm", "false-alarm rate", "%"),
]
_COUNTS = [
    ("boundaries", "reference boundaries", ".0f"),
    ("detected", "detected boundaries", ".0f"),
]
_SEGMENTS = [("purity", "segmentation purity", "%"), ("coverage", "segmentation coverage", "%")]
_COLUMNS = {
    "diarization": _DIARIZATION,
    "changes": [*_RATES[:4], *_SEGMENTS, *_COUNTS],
    "phones": [*_RATES, *_COUNTS],
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    has_total: bool = False


@dataclass
class Summary:
    """One result in its three shapes: tables for people, flat records for CSV, and JSON."""

    statement: list[str]
    notes: list[str]
    content: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)


def percent(fraction: float) -> str:
    return f"{100 * fraction:z.1f}"


def _cells(figures: Figures, columns: list[Column]) -> list[str]:
    return [
        percent(figures[key]) if style == "%" else format(figures[key], style)
        for _, key, style in columns
    ]


def _table(title: str, first: str, rows: Mapping[str, Figures], report: Report) -> Table:
    columns = _COLUMNS[report.conventions.task] + [(key, key, ".4g") for key in report.plugins]
    header = [first, *(heading for heading, _, _ in columns)]
    return Table(title, header, [[name, *_cells(row, columns)] for name, row in rows.items()])


def _by_tolerance(first: str, rows: Mapping[str, Figures], report: Report) -> Table:
    main, *_ = tolerances = report.conventions.tolerances
    table = Table("By tolerance (%)", [first, "ms", *(heading for heading, _, _ in _RATES)], [])
    for name, figures in rows.items():
        for seconds in tolerances:
            keys = [key if seconds == main else at(key, seconds) for _, key, _ in _RATES]
            table.rows.append([name, f"{seconds * 1000:g}", *(percent(figures[k]) for k in keys)])
    return table


def summarize_report(
    report: Report,
    *,
    groups: Mapping[str, Figures] | None = None,
    pairs: Mapping[tuple[str, str], Counts] | None = None,
) -> Summary:
    """Lay out a report, with what its `groups` and `class_pairs` gave."""
    groups, pairs = groups or {}, pairs or {}
    summary = Summary(report.statement, report.corpus_notes + report.notes, report.as_dict())
    main = _table("Recordings (rates in %)", "recording", report.files, report)
    main.rows.extend(_table("", "", {TOTAL: report.total}, report).rows)
    summary.tables.append(main._replace(has_total=True))
    if groups:
        summary.tables.append(_table("Groups", "group", groups, report))
        summary.content["groups"] = groups
    if report.conventions.task == "phones":
        summary.tables.append(_by_tolerance("group", {**groups, TOTAL: report.total}, report))
        spread = report.spread()
        row = ["F", *map(percent, spread.values())]
        summary.tables.append(Table("Spread over recordings (%)", ["", *spread], [row]))
    hit_rates = {
        f"{left} → {right}": {"reference boundaries": counts.references, "recall": counts.recall}
        for (left, right), counts in pairs.items()
    }
    if hit_rates:
        columns = [_COUNTS[0], ("hit rate", "recall", "%")]
        rows = [[name, *_cells(figures, columns)] for name, figures in hit_rates.items()]
        summary.tables.append(Table("Phone classes (%)", ["pair", "boundaries", "hit rate"], rows))
        summary.content["class pairs"] = hit_rates

    kinds: dict[str, Mapping[str, Figures]] = {
        "recording": report.files,
        "no reference": {name: {} for name in report.pairing.no_reference},
        "group": groups,
        "class pair": hit_rates,
        "total": {TOTAL: report.total},
    }
    missing = set(report.pairing.no_hypothesis)
    for kind, named in kinds.items():
        for name, figures in named.items():
            shown = "no hypothesis" if kind == "recording" and name in missing else kind
            summary.records.append({"name": name, "kind": shown, **figures})
    return summary


def summarize_comparison(comparison: Comparison) -> Summary:
    """Lay out a comparison: a row for each system, and one for each paired test."""
    summary = Summary(comparison.statement, comparison.notes, comparison.as_dict())
    totals = {name: report.total for name, report in comparison.reports.items()}
    main = _table("Systems (rates in %)", "system", totals, comparison.first)
    headline = "F" if comparison.first.headline == F_NAME else "DER"
    place = main.header.index(headline) + 1
    if comparison.intervals:
        main.header.insert(place, "95% interval")
    if comparison.runs:
        main.header.append("× real time")
    for row, (name, total) in zip(main.rows, totals.items(), strict=True):
        record: dict[str, Any] = {"name": name, "kind": "system", **total}
        if interval := comparison.intervals.get(name):
            row.insert(place, _span(interval))
            record["interval low"], record["interval high"] = interval
        if done := comparison.runs.get(name):
            record["times real time"] = done.speed
        if comparison.runs:
            row.append(f"{done.speed:,.0f}" if done else "")
        summary.records.append(record)
    summary.tables.append(main)
    if comparison.first.conventions.task == "phones":
        summary.tables.append(_by_tolerance("system", totals, comparison.first))

    header = ["systems", headline, "95% interval", "p", "verdict"]
    tests = Table("Differences (points)", header, [])
    for test in comparison.differences:
        name, p = f"{test.first} − {test.second}", f"{test.p:.3f}" if test.p >= 0.001 else "<0.001"
        verdict = "real" if test.real else "may be chance"
        tests.rows.append([name, percent(test.difference), _span(test.interval), p, verdict])
        low, high = test.interval
        figures = {comparison.first.headline: test.difference, "p": test.p}
        figures |= {"interval low": low, "interval high": high}
        summary.records.append({"name": name, "kind": "difference", **figures})
    if tests.rows:
        summary.tables.append(tests)
    return summary


def _span(interval: tuple[float, float]) -> str:
    return " to ".join(map(percent, interval))
