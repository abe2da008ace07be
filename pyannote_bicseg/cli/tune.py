"""`tune`: search a pipeline's settings on the user's labelled recordings, and write a config."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli.config import pipeline_to_save, refuse_to_replace
from pyannote_bicseg.cli.corpus import COUNT
from pyannote_bicseg.cli.labels import label_options, say
from pyannote_bicseg.cli.options import EXISTING, PIPELINE_OPTIONS, build_pipeline, refuse
from pyannote_bicseg.cli.scoring import convention_options
from pyannote_bicseg.errors import LabelError


@click.command()
@click.argument("corpus")
@click.option(
    "--test", metavar="TEST", help="A folder or a protocol on which to report the result."
)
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
    type=click.FloatRange(0, 1, max_open=True),
    metavar="SHARE",
    help="The share of recordings kept back to check the result.  [default: 0.25, with --test 0]",
)
@click.option("--seed", type=int, metavar="N", default=0, help="Seeds the split and the search.")
@convention_options
@label_options
@click.option("--database", type=EXISTING, help="The database.yml that declares the protocol.")
def command(corpus: str, name: str, into: Path, overwrite: bool, **options: Any) -> None:
    """Tune a pipeline on labelled recordings, and write a config.

    CORPUS is a folder of audio and labels, or a pyannote.database protocol:
    Database.Task.Protocol for its development subset, or with .train after it. As TEST, the same
    name is its test subset.
    """
    from tqdm import tqdm

    from pyannote_bicseg.evaluation.tuning import tune

    refuse_to_replace(into, overwrite)
    if options["crossing"]:
        refuse(["trials"], "--crossing runs no trials")
    choice = {key: options.pop(key) for key in PIPELINE_OPTIONS}
    pipeline = build_pipeline(name, **choice)
    reading = {key: options.pop(key) for key in ("tier", "columns")}
    test, database, uem = (options.pop(key) for key in ("test", "database", "uem"))
    if all(Path(given).exists() for given in (corpus, test or corpus)):
        refuse(["database"], f"{corpus} is a folder and no protocol")
    files = _files(corpus, "development", pipeline.task, database, reading)
    tests = _files(test, "test", pipeline.task, database, reading) if test else []
    if uem:
        _restrict([*files, *tests], uem)
    hidden = options["crossing"] or None  # None: shown on a terminal only
    with tqdm(total=options["trials"], unit="trial", disable=hidden, leave=False) as bar:
        tuning = tune(pipeline, files, test=tests, on_trial=bar.update, **options)
    path = tuning.pipeline.save_pretrained(into)

    click.echo(f"{tuning.metric + ', %':<32}{'before':>8}{'after':>8}")
    for title, scores in (
        (f"tuned on ({len(tuning.tuned_on.uris)} of {len(files)})", tuning.tuned_on),
        (f"left out ({len(tuning.left_out.uris)} of {len(files)})", tuning.left_out),
        (f"test ({len(tests)})", tuning.test),
    ):
        if scores.uris:
            click.echo(f"{title:<32}{100 * scores.before:8.1f}{100 * scores.after:8.1f}")
    click.echo()
    for setting, value in tuning.found.items():
        click.echo(f"{setting:<32}{getattr(pipeline, setting):8.3g}{value:8.3g}")
    heard = {Path(file["audio"]).resolve() for file in files if file["uri"] in tuning.tuned_on.uris}
    if both := sum(Path(file["audio"]).resolve() in heard for file in tests):
        say(f"{both} of the test's recordings were also tuned on, so its figure flatters.")
    if not tuning.kept:
        say(f"Worse on the recordings left out, so {path} keeps the old values. To use the new:")
        say(" ".join(f"--set {setting}={value:.6g}" for setting, value in tuning.found.items()))
    elif tests or tuning.left_out.uris:
        say(f"Wrote {path}")
    else:
        say(f"Wrote {path}, unchecked, since no recording was left out.")


def _files(
    corpus: str, subset: str, task: str, database: Path | None, reading: dict[str, Any]
) -> list[Any]:
    from pyannote_bicseg.evaluation.protocols import protocol_files
    from pyannote_bicseg.io.labels.folders import labelled_files
    from pyannote_bicseg.io.labels.reading import refuse_unused

    if Path(corpus).exists():
        return labelled_files(
            corpus, task="phones" if task == "phones" else "speakers", on_note=say, **reading
        )
    refuse_unused([], **reading)
    return protocol_files(f"{corpus}.{subset}" if corpus.count(".") == 2 else corpus, database)


def _restrict(files: list[Any], uem: Path) -> None:
    """Score each file only inside the UEM, less what its own labels mark as not to be scored."""
    from pyannote_bicseg.io.labels.folders import pair, path_aliases, read_folder

    regions = read_folder(uem, suffixes=(".uem",))
    aliases = {
        str(file["audio"]): [file["uri"], *path_aliases(Path(file["audio"]))] for file in files
    }
    if not (pairs := pair(aliases, regions.aliases)):
        raise LabelError(f"{uem}: the UEM names none of the recordings")
    for file in files:
        if name := pairs.get(str(file["audio"])):
            timeline = regions.recordings[name].annotation.get_timeline()
            file["annotated"] = (
                timeline.extrude(file["unscored"]) if "unscored" in file else timeline
            )
    if outside := [file["uri"] for file in files if str(file["audio"]) not in pairs]:
        say(f"Not in the UEM, so scored whole: {', '.join(outside)}.")
