"""The diarize command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus


@click.command("diarize")
@corpus.count_options
@corpus.speech_options
@corpus.corpus_options
def command(**options: Any) -> None:
    """Find who spoke when.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.run("diarization", **options)
