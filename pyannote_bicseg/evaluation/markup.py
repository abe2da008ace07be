"""Spell a summary for a terminal, JSON, CSV, Markdown or LaTeX. Names stay text in each."""

import csv
import io
import json
import re
from collections.abc import Iterator

from pyannote_bicseg.evaluation import latex
from pyannote_bicseg.evaluation.tables import Summary
from pyannote_bicseg.io.labels.rows import as_text_cell, printable


def one_line(text: str) -> str:
    return re.sub(r"[\t\n]", " ", printable(text))


def _aligned(rows: list[list[str]], names: int) -> list[list[str]]:
    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [*map(str.ljust, row[:names], widths), *map(str.rjust, row[names:], widths[names:])]
        for row in rows
    ]


def _terminal(summary: Summary) -> Iterator[str]:
    if summary.verdict:
        yield from (one_line(summary.verdict), "")
    for table in summary.tables:
        header, *rows = map("  ".join, _aligned([table.header, *table.rows], table.names))
        rule = "-" * len(header)
        if table.has_total:
            rows.insert(-1, rule)
        yield from (table.title, header, rule, *rows, "")
    yield from map(one_line, summary.statement + summary.notes)


def _markdown(summary: Summary) -> Iterator[str]:
    def escape(text: str) -> str:
        return (
            re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;")
        )

    if summary.verdict:
        yield from (escape(one_line(summary.verdict)), "")
    for table in summary.tables:
        cells = [[escape(one_line(cell)) for cell in row] for row in (table.headings, *table.rows)]
        for number, place in table.best:
            cells[number + 1][place] = f"**{cells[number + 1][place]}**"
        header, *rows = _aligned(cells, table.names)
        rule = ["---"] * table.names + ["---:"] * (len(header) - table.names)
        yield from (f"**{table.title}**", "")
        yield from (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        yield ""
    yield " ".join(escape(one_line(line)) for line in summary.statement + summary.notes)


def _csv(summary: Summary) -> Iterator[str]:
    settings = dict(summary.content["settings"])
    records = [record | settings for record in summary.records]
    columns = dict.fromkeys(key for record in summary.records for key in record) | settings
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in columns, *([record.get(key, "") for key in columns] for record in records):
        writer.writerow(as_text_cell(printable(c)) if isinstance(c, str) else c for c in row)
    yield text.getvalue().removesuffix("\n")


def _json(summary: Summary) -> Iterator[str]:
    yield json.dumps(summary.content, indent=2)


STYLES = {
    "table": _terminal,
    "json": _json,
    "csv": _csv,
    "markdown": _markdown,
    "latex": latex.lines,
}


def render(summary: Summary, style: str = "table") -> str:
    """Spell a summary in one of `STYLES`.

    Example:
        print(render(summaries.summarize_report(score("reference", "ours")), "markdown"))
    """
    return "\n".join(STYLES[style](summary)) + "\n"
