"""`compare`: several systems in one table."""

from functools import partial
from typing import Any

import click

from pyannote_bicseg.cli.scoring import Scoring, scoring_options


@click.command("compare")
@click.argument("reference")
@click.argument("systems", metavar="[NAME=]SYSTEM...", nargs=-1, required=True)
@scoring_options
def command(reference: str, systems: tuple[str, ...], **options: Any) -> None:
    """Compare systems, with intervals and paired tests.

    REFERENCE is as for score. A SYSTEM is a label file or folder, or else something to run on the
    reference's audio and time: a method (sequential, or sequential:paper with a preset), a
    registered pipeline, or a folder with a config.yaml. Ours=runs/3 names it in the tables.
    """
    from tqdm import tqdm

    from pyannote_bicseg.evaluation import compare, groups, summaries

    scoring = Scoring(reference, options, summaries.comparison_columns)
    if scoring.group_by:  # a typing error should cost no run
        groups.group(scoring.corpus.labels.recordings, scoring.group_by)
    progress = partial(tqdm, unit="file", leave=False, disable=None)
    comparison = compare(scoring.corpus, systems, progress=progress, **scoring.options)
    grouped = groups.group(comparison.first.files, scoring.group_by) if scoring.group_by else None
    summary = summaries.summarize_comparison(comparison, groups=grouped, chosen=scoring.chosen)
    scoring.show(summary, comparison.reports)
    if any(run.failures for run in comparison.runs.values()):
        raise SystemExit(1)
