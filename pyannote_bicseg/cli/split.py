"""The split command."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli import corpus
from pyannote_bicseg.cli.labels import label_options
from pyannote_bicseg.cli.options import (
    PIPELINE_OPTIONS,
    READABLE,
    build_pipeline,
    no_garbage_collection,
    pipeline_options,
    refuse,
)


@click.command("split")
@click.option("--labels", type=READABLE, help="The turns to cut at.  [default: diarize]")
@label_options
@click.option(
    "--by",
    type=click.Choice(["speaker", "turn"], case_sensitive=False),
    default="speaker",
    show_default=True,
    help="Write Ana.wav with all that Ana says, or a file for each turn under Ana/.",
)
@click.option("--into", metavar="DIR", required=True, help="The folder for the clips.")
@click.option("--skip-overlap", is_flag=True, help="Leave out where people talk at once.")
@corpus.speaker_options
@pipeline_options
@corpus.input_options
def command(audio: tuple[str, ...], labels: Path | None, **options: Any) -> None:
    """Cut the audio into clips, by speaker or by turn.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.check_call(audio, options)
    choice = {key: options.pop(key) for key in PIPELINE_OPTIONS}
    if labels:
        refuse([*choice, *corpus.SPEAKER_OPTIONS], "--labels already says who speaks")
    with no_garbage_collection():
        from pyannote_bicseg.batch import split_corpus

        turns = labels or build_pipeline("diarization", **choice)
    corpus.follow(lambda report: split_corpus(turns, audio, report=report, **options))
