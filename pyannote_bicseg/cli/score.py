"""`score`: one system's labels against the reference."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli.options import EXISTING, READABLE, no_garbage_collection
from pyannote_bicseg.cli.scoring import Scoring, scoring_options


@click.command("score")
@click.argument("reference")
@click.argument("hypothesis", type=READABLE)
@scoring_options
@click.option(
    "--classes", type=EXISTING, help="A file of two columns, phone and class.  [default: TIMIT's]"
)
@no_garbage_collection()
def command(reference: str, hypothesis: Path, classes: Path | None, **options: Any) -> None:
    """Score any system's labels against a reference.

    Each is a label file, a folder of them, or - for standard input. REFERENCE may also be a
    pyannote.database protocol: Database.Task.Protocol, with .train or .development for a subset
    other than test.
    """
    from pyannote_bicseg.evaluation import columns, names, score, summaries

    scoring = Scoring(reference, options, columns.columns_of)
    report = score(scoring.corpus, hypothesis, **scoring.options)
    summary = summaries.summarize_report(
        report,
        groups=report.groups(scoring.group_by) if scoring.group_by else None,
        chosen=scoring.chosen,
        pairs=report.class_pairs(classes) if options["task"] == "phones" else None,
    )
    scoring.show(summary, {names.short_names([str(hypothesis)], scoring.corpus.path)[0]: report})
