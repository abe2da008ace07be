"""The phones command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus


@click.command("phones")
@corpus.corpus_options("textgrid")
def command(**options: Any) -> None:
    """Find phone boundaries, with no transcript.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.run("phones", **options)
