"""The cluster command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus
from pyannote_bicseg.cli.labels import label_options
from pyannote_bicseg.cli.options import READABLE


@click.command("cluster")
@click.option("--segments", type=READABLE, required=True, help="A label file, or a folder of them.")
@label_options
@corpus.count_options
@corpus.corpus_options("rttm")
def command(**options: Any) -> None:
    """Label given segments by speaker.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.run("clustering", **options)
