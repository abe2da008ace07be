"""The page of a score or a comparison."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pyannote_bicseg.evaluation.comparison import Comparison
from pyannote_bicseg.evaluation.measures import ERRORS, Figures
from pyannote_bicseg.evaluation.scoring import Report
from pyannote_bicseg.evaluation.summaries import by_recording
from pyannote_bicseg.evaluation.tables import Summary, Table, percent
from pyannote_bicseg.evaluation.verdicts import verdict
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.pages import mistakes, sound
from pyannote_bicseg.pages.document import write_page


def write_report(
    path: Path, summary: Summary, reports: Mapping[str, Report], *, embed_audio: bool = False
) -> list[str]:
    """Write the page, and return notes on its audio, to which it links unless asked to embed it.

    Example:
        comparison = compare("reference", ["ours", "theirs"])
        write_report(Path("report.html"), summarize_comparison(comparison), comparison.reports)
    """
    first = next(iter(reports.values()))
    worst_first = sorted(
        first.files, key=lambda name: -sum(one.badness(one.files[name]) for one in reports.values())
    )
    audio = {name: file for name, file in first.corpus.audio.items() if name in first.files}
    notes = []
    if silent := [name for name in first.files if name not in audio]:
        which = f" for {', '.join(silent)}" if audio else ""
        notes = [f"Found no audio{' to embed' * embed_audio}{which}: --audio says where it is."]
    if embed_audio:
        sources = dict(_embedded(audio))
    else:
        sources = {name: sound.link(file, path) for name, file in audio.items()}

    errors = {name: _errors(report.total) for name, report in reports.items()}
    listed = any(table.header[0] == "recording" for table in summary.tables)
    write_page(
        path,
        "report.html",
        title=f"{first.conventions.task.capitalize()}: {', '.join(reports)}",
        task=first.conventions.task,
        verdict=summary.verdict or verdict(Comparison(dict(reports))),
        statement=summary.statement,
        notes=summary.notes + notes,
        tables=summary.tables + ([] if listed else [by_recording(reports, worst_first)]),
        anchors={name: f"recording-{number}" for number, name in enumerate(worst_first, 1)},
        errors=errors,
        longest=max(sum(parts.values()) for parts in errors.values()) or 1,
        percent=percent,
        letters=_letters,
        sheets=(mistakes.sheet(name, reports, sources.get(name, "")) for name in worst_first),
    )
    return notes


def _embedded(audio: Mapping[str, Path]) -> Iterator[tuple[str, str]]:
    used = 0.0
    for name, path in audio.items():
        recording = open_recording(path)
        yield name, sound.embed(recording, used=used)
        used += recording.duration


def _letters(table: Table) -> int:
    """About how many letters wide the table is, with its padding, if headings and names wrap."""
    words = [max(heading.split() or [""], key=len) for heading in table.header]
    widths = [max(map(len, column)) for column in zip(words, *table.rows, strict=True)]
    widths[: table.names] = [min(width, 14) for width in widths[: table.names]]
    return sum(widths) + 3 * len(widths) // 2


def _errors(figures: Figures) -> dict[str, float]:
    if ERRORS[0] in figures:
        missed, false, confused = (figures[part] for part in ERRORS)
        return {"missed": missed, "false": false, "confused": confused}
    return {"missed": 1 - figures["recall"], "false": 1 - figures["precision"]}
