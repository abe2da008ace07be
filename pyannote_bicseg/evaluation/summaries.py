"""Lay out a report or a comparison as tables, records and JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyannote_bicseg.evaluation import columns, verdicts
from pyannote_bicseg.evaluation.columns import INTERVAL, RATES, SPEED, Column, span, tabulate
from pyannote_bicseg.evaluation.comparison import Comparison
from pyannote_bicseg.evaluation.measures import Figures, at
from pyannote_bicseg.evaluation.scoring import Report
from pyannote_bicseg.evaluation.tables import Summary, Table, percent
from pyannote_bicseg.metrics.matching import Counts

TOTAL = "TOTAL"


def summarize_report(
    report: Report,
    *,
    groups: Mapping[str, Figures] | None = None,
    pairs: Mapping[tuple[str, str], Counts] | None = None,
    chosen: Sequence[Column] = (),
) -> Summary:
    """Lay out a report, with what its `groups` and `class_pairs` gave, in the `chosen` columns."""
    groups, pairs = groups or {}, pairs or {}
    shown = chosen or columns.columns_of(report.conventions.task, report.plugins)
    summary = Summary(report.statement, report.corpus_notes + report.notes, report.as_dict())
    main = tabulate("Recordings (rates in %)", ["recording"], _keyed(report.files), shown)
    main.rows.extend(tabulate("", [""], {(TOTAL,): report.total}, shown).rows)
    summary.tables.append(main._replace(has_total=True))
    if groups:
        summary.tables.append(tabulate("Groups", ["group"], _keyed(groups), shown))
        summary.content["groups"] = groups
    if report.conventions.task == "phones":
        summary.tables += _by_tolerance("group", {**groups, TOTAL: report.total}, report, shown)
        spread = report.spread()
        row = ["F", *map(percent, spread.values())]
        summary.tables.append(Table("Spread over recordings (%)", ["", *spread], [row]))

    kinds: dict[str, Mapping[str, Figures]] = {
        "recording": report.files,
        "no reference": {name: {} for name in report.pairing.no_reference},
        "group": groups,
        "total": {TOTAL: report.total},
    }
    missing = set(report.pairing.no_hypothesis)
    for kind, named in kinds.items():
        for name, figures in named.items():
            said = "no hypothesis" if kind == "recording" and name in missing else kind
            summary.records.append({"name": name, "kind": said, **figures})
    _keep_only(chosen, summary, report)
    if pairs:
        _add_class_pairs(summary, pairs)
    return summary


def _add_class_pairs(summary: Summary, pairs: Mapping[tuple[str, str], Counts]) -> None:
    rates = {
        f"{left} → {right}": {"reference boundaries": counts.references, "recall": counts.recall}
        for (left, right), counts in pairs.items()
    }
    shown = [columns.BOUNDARIES, Column("hit rate", "recall", columns.HIGHER)]
    summary.tables.append(tabulate("Phone classes (%)", ["pair"], _keyed(rates), shown))
    summary.content["class pairs"] = rates
    before_total = slice(-1, -1)
    summary.records[before_total] = [{"name": n, "kind": "class pair", **rates[n]} for n in rates]


def summarize_comparison(
    comparison: Comparison,
    *,
    groups: Mapping[str, list[str]] | None = None,
    chosen: Sequence[Column] = (),
) -> Summary:
    """A row for each system, for each system on each group of recordings, and for each test."""
    first = comparison.first
    shown = list(chosen or comparison_columns(first.conventions.task, first.plugins))
    summary = Summary(comparison.statement, comparison.notes, comparison.as_dict())
    summary.verdict = summary.content["verdict"] = verdicts.verdict(comparison)
    totals: dict[str, dict[str, Any]] = {}
    for name, report in comparison.reports.items():
        totals[name] = dict(report.total)
        record: dict[str, Any] = {"name": name, "kind": "system", **report.total}
        if interval := comparison.intervals.get(name):
            totals[name][INTERVAL.figure] = interval
            record["interval low"], record["interval high"] = interval
        if done := comparison.runs.get(name):
            totals[name][SPEED.figure] = record[SPEED.figure] = done.speed
        summary.records.append(record)
    summary.tables.append(tabulate("Systems (rates in %)", ["system"], _keyed(totals), shown))
    if comparison.differences:
        _add_differences(summary, comparison)
    if groups:
        rows: dict[tuple[str, ...], Figures] = {
            (group, name): report.total_of(members)
            for group, members in groups.items()
            for name, report in comparison.reports.items()
        }
        summary.tables.append(tabulate("Groups (rates in %)", ["group", "system"], rows, shown))
        for (group, name), figures in rows.items():
            summary.content["systems"][name].setdefault("groups", {})[group] = figures
            summary.records.append({"name": name, "kind": "group", "group": group, **figures})
    if first.conventions.task == "phones":
        summary.tables += _by_tolerance("system", totals, first, shown)
    _keep_only(chosen, summary, first)
    return summary


def comparison_columns(task: str, plugins: Sequence[str]) -> list[Column]:
    every = [*columns.columns_of(task, plugins), SPEED]
    every.insert(every.index(columns.headline_of(task)) + 1, INTERVAL)
    return every


def _add_differences(summary: Summary, comparison: Comparison) -> None:
    headline = comparison.first.headline_column
    rows = []
    for test in comparison.differences:
        name, p = f"{test.first} − {test.second}", verdicts.spell_p(test.p)
        verdict = "real" if test.real else "may be chance"
        rows.append([name, percent(test.difference), span(test.interval), p, verdict])
        low, high = test.interval
        figures = {headline.figure: test.difference, "p": test.p}
        figures |= {"interval low": low, "interval high": high}
        summary.records.append({"name": name, "kind": "difference", **figures})
    header = ["systems", headline.heading, INTERVAL.heading, "p", "verdict"]
    summary.tables.append(Table("Differences (points)", header, rows))


def by_recording(reports: Mapping[str, Report], recordings: Sequence[str]) -> Table:
    """Each system's headline figure on each recording."""
    headline = next(iter(reports.values())).headline_column
    rows, best = [], set()
    for number, name in enumerate(recordings):
        cells = [percent(report.files[name][headline.figure]) for report in reports.values()]
        best |= {(number, 1 + place) for place in columns.winners(cells, headline.better)}
        rows.append([name, *cells])
    title = f"{headline.heading} {headline.better} by recording (%)"
    return Table(title, ["recording", *reports], rows, best=frozenset(best))


def _keyed(rows: Mapping[str, Figures]) -> dict[tuple[str, ...], Figures]:
    return {(name,): figures for name, figures in rows.items()}


def _by_tolerance(
    first: str, totals: Mapping[str, Figures], report: Report, shown: Sequence[Column]
) -> list[Table]:
    main, *_ = tolerances = report.conventions.tolerances
    rates = [column for column in shown if column in RATES]
    rows: dict[tuple[str, ...], Figures] = {
        (name, f"{seconds * 1000:g}"): {
            rate.figure: figures[rate.figure if seconds == main else at(rate.figure, seconds)]
            for rate in rates
        }
        for name, figures in totals.items()
        for seconds in tolerances
    }
    return [tabulate("By tolerance (%)", [first, "ms"], rows, rates)] if rates else []


def _keep_only(chosen: Sequence[Column], summary: Summary, report: Report) -> None:
    """Take the figures that were not chosen out of the records and the JSON."""
    if not chosen:
        return
    kept = {one.figure for one in chosen}
    kept |= {at(name, seconds) for name in kept for seconds in report.conventions.tolerances}
    dropped = report.total.keys() - kept

    def pruned(node: dict[str, Any]) -> dict[str, Any]:
        return {
            key: pruned(value) if isinstance(value, dict) else value
            for key, value in node.items()
            if isinstance(value, dict) or key not in dropped
        }

    summary.content = pruned(summary.content)
    summary.records = [
        one if one["kind"] == "difference" else pruned(one) for one in summary.records
    ]
