"""What diarize, changes, cluster and phones share: options, progress and the exit status."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyannote_bicseg.cli.labels import label_options
from pyannote_bicseg.cli.options import (
    EXISTING,
    PIPELINE_OPTIONS,
    READABLE,
    build_pipeline,
    no_garbage_collection,
    pipeline_options,
    refuse,
    together,
)
from pyannote_bicseg.errors import SettingError

if TYPE_CHECKING:
    from pyannote_bicseg.batch import Outcome
    from pyannote_bicseg.batch.outputs import Report

FORMAT_NAMES = "rttm", "textgrid", "eaf", "audacity", "json", "csv"
COUNT = click.IntRange(min=1)
COUNT_OPTIONS = "num_speakers", "min_speakers", "max_speakers"
SPEAKER_OPTIONS = *COUNT_OPTIONS, "voices", "names", "per_channel"

channel_options = together(
    click.option(
        "--track",
        type=click.IntRange(min=0),
        metavar="N",
        help="Read only this audio track, from 0.",
    ),
    click.option(
        "--channel", type=click.IntRange(min=0), metavar="N", help="Read only this channel, from 0."
    ),
)
input_options = together(
    # An input that cannot be read is one failure among the results, not a wrong call.
    click.argument("audio", nargs=-1, type=click.Path(readable=False)),
    click.option(
        "--from",
        "listing",
        metavar="LIST",
        help="In place of AUDIO: a list of paths, a Kaldi wav.scp, a NeMo manifest, Lhotse "
        "recordings or a pyannote.database protocol.",
    ),
    click.option("--database", type=EXISTING, help="The database.yml of that protocol."),
    click.option("--overwrite", is_flag=True, help="Replace files that are not this run's own."),
    channel_options,
    click.option(
        "--jobs", type=COUNT, metavar="N", default=1, help="Work on N recordings at once."
    ),
)
count_options = together(
    click.option("--num-speakers", type=COUNT, metavar="N", help="Exactly N speakers."),
    click.option("--min-speakers", type=COUNT, metavar="N", help="At least N speakers."),
    click.option("--max-speakers", type=COUNT, metavar="N", help="At most N speakers."),
)
speaker_options = together(
    count_options,
    click.option(
        "--voices",
        type=EXISTING,
        metavar="DIR",
        help="Name the people of whom this folder has a sample: Ana.wav or Ana/*.wav.",
    ),
    click.option(
        "--names", metavar="A,B", help="Names for the others, in order of appearance or of channel."
    ),
    click.option("--per-channel", is_flag=True, default=None, help="Each channel is one person."),
)
speech_options = together(
    click.option("--speech", type=READABLE, help="Labels of speech regions, to replace ours."),
    label_options,
)


def corpus_options(default: str, *more_formats: str) -> Callable[[Any], Any]:
    """The options of a command that runs a pipeline. `default` says which format it writes."""
    return together(
        pipeline_options,
        click.option(
            "--format",
            type=click.Choice([*FORMAT_NAMES, "txt", *more_formats], case_sensitive=False),
            help=f"The result's format. As labels, txt is audacity.  [default: {default}]",
        ),
        click.option(
            "-o", "--output", metavar="FILE", help="Write one file, in the format of its suffix."
        ),
        click.option(
            "--into", metavar="DIR", help="Write a file for each recording in this folder."
        ),
        input_options,
        click.option(
            "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."
        ),
    )


def run(name: str, audio: tuple[str, ...], **options: Any) -> None:
    """Run the registered pipeline `name` on the inputs."""
    choice = {key: options.pop(key) for key in PIPELINE_OPTIONS}
    labels: dict[str, Path] = {
        key: path for key in ("segments", "speech") if (path := options.pop(key, None))
    }
    check_call(audio, options)
    with no_garbage_collection():
        from pyannote_bicseg.batch import run_corpus

        pipeline = build_pipeline(name, **choice)
    follow(lambda report: run_corpus(pipeline, audio, labels=labels, report=report, **options))


def follow(work: Callable[["Report"], list["Outcome"]]) -> None:
    """Show the progress and the results of a run, and exit with 1 if any recording failed."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread may be running when the workers are forked

    width, height = shutil.get_terminal_size()  # tqdm draws nothing if a terminal reports no size
    with tqdm(unit="file", disable=None, leave=False, ncols=width - 1, nrows=height) as bar:

        def report(outcome: "Outcome", total: int) -> None:
            if outcome.message or outcome.text:
                bar.clear()
                click.echo(outcome.text.encode(), nl=False)  # UTF-8, whatever the locale
            if outcome.message:
                click.echo(outcome.message, err=True)
            is_first, bar.total = bar.total is None, total
            bar.update()
            if is_first or outcome.message or outcome.text:
                bar.refresh()

        outcomes = work(report)

    for line in _summary(outcomes):
        click.echo(line, err=True)
    if any(outcome.status == "failed" for outcome in outcomes):
        sys.exit(1)


def check_call(audio: tuple[str, ...], options: dict[str, Any]) -> None:
    """Refuse a call with no recordings or with clashing counts, before anything slow is loaded."""
    if not audio and options["listing"] is None:
        raise click.UsageError("Missing argument 'AUDIO...', or --from LIST.")
    check_counts(options)


def check_counts(options: dict[str, Any]) -> None:
    exactly, fewest, most = map(options.get, COUNT_OPTIONS)
    if options.get("per_channel"):
        refuse([*COUNT_OPTIONS, "channel"], "--per-channel makes each channel a speaker")
    if exactly and not (fewest or 1) <= exactly <= (most or exactly):
        raise SettingError(
            f"--num-speakers {exactly} is outside the limits given: leave one of them out"
        )


def _summary(outcomes: list["Outcome"]) -> Iterator[str]:
    for copy, lost in {one.copy: one.lost_tiers for one in outcomes if one.copy}.items():
        if lost:
            yield f"{copy}: keeps the file that was replaced, with its tiers {lost}"
        else:
            yield f"{copy}: keeps the earlier result, since the audio has changed"
    counts: Counter[str] = Counter(outcome.status for outcome in outcomes)
    replaced = len({outcome.output for outcome in outcomes if outcome.replaced})
    if len(outcomes) > 1 or counts["skipped"] or replaced:
        summary = "{done} done, {skipped} already done, {failed} failed".format_map(counts)
        yield summary + f"; replaced {replaced} earlier file{'s' * (replaced > 1)}" * bool(replaced)
