"""The changes command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus


@click.command("changes")
@corpus.speech_options
@corpus.corpus_options("rttm")
def command(**options: Any) -> None:
    """Cut recordings where the speaker changes.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.run("changes", **options)
