"""`tune`: search a pipeline's settings on the user's labelled recordings, and write a config."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli.config import pipeline_to_save, refuse_to_replace
from pyannote_bicseg.cli.corpus import COUNT
from pyannote_bicseg.cli.labels import label_options, say
from pyannote_bicseg.cli.options import EXISTING, PIPELINE_OPTIONS, build_pipeline, refuse


@click.command()
@click.argument("corpus")
@pipeline_to_save
@click.option(
    "--trials", type=COUNT, metavar="N", default=50, show_default=True, help="How many to try."
)
@click.option(
    "--crossing",
    is_flag=True,
    help="Only set the sequential method's threshold, where false merges equal false splits.",
)
@click.option(
    "--leave-out",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    default=0.25,
    show_default=True,
    help="The share of recordings kept back to check the result.",
)
@click.option("--seed", type=int, metavar="N", default=0, help="Seeds the split and the search.")
@label_options
@click.option("--database", type=EXISTING, help="The database.yml that declares the protocol.")
def command(corpus: str, name: str, into: Path, overwrite: bool, **options: Any) -> None:
    """Tune a pipeline on labelled recordings, and write a config.

    CORPUS is a folder of audio and labels, or a pyannote.database protocol:
    Database.Task.Protocol for its development subset, or with .train after it.
    """
    from tqdm import tqdm

    from pyannote_bicseg.evaluation.tuning import tune

    refuse_to_replace(into, overwrite)
    if options["crossing"]:
        refuse(["trials"], "--crossing runs no trials")
    choice = {key: options.pop(key) for key in PIPELINE_OPTIONS}
    pipeline = build_pipeline(name, **choice)
    reading = {key: options.pop(key) for key in ("tier", "columns")}
    files = _files(corpus, pipeline.task, options.pop("database"), reading)
    hidden = options["crossing"] or None  # None: shown on a terminal only
    with tqdm(total=options["trials"], unit="trial", disable=hidden, leave=False) as bar:
        tuning = tune(pipeline, files, on_trial=bar.update, **options)
    path = tuning.pipeline.save_pretrained(into)

    click.echo(f"{tuning.metric + ', %':<32}{'before':>8}{'after':>8}")
    for part, scores in ("tuned on", tuning.tuned_on), ("left out", tuning.left_out):
        title = f"{part} ({len(scores.uris)} of {len(files)})"
        click.echo(f"{title:<32}{100 * scores.before:8.1f}{100 * scores.after:8.1f}")
    click.echo()
    for setting, value in tuning.found.items():
        click.echo(f"{setting:<32}{getattr(pipeline, setting):8.3g}{value:8.3g}")
    if tuning.kept:
        click.echo(f"Wrote {path}", err=True)
    else:
        click.echo(f"Worse on the recordings left out, so {path} keeps the old values.", err=True)


def _files(corpus: str, task: str, database: Path | None, reading: dict[str, Any]) -> list[Any]:
    from pyannote_bicseg.evaluation.protocols import protocol_files
    from pyannote_bicseg.io.labels.folders import labelled_files
    from pyannote_bicseg.io.labels.reading import refuse_unused

    if Path(corpus).exists():
        refuse(["database"], f"{corpus} is a folder and no protocol")
        return labelled_files(
            corpus, task="phones" if task == "phones" else "speakers", on_note=say, **reading
        )
    refuse_unused([], **reading)
    return protocol_files(f"{corpus}.development" if corpus.count(".") == 2 else corpus, database)
