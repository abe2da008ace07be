"""The diarize command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus
from pyannote_bicseg.cli.options import READABLE


@click.command("diarize")
@click.option(
    "--transcript",
    type=READABLE,
    help="Put the speakers on this transcript, or a folder of them: Whisper's JSON, SRT or VTT.",
)
@corpus.speaker_options
@corpus.speech_options
@corpus.corpus_options("rttm, or srt with --transcript", "srt", "vtt")
def command(**options: Any) -> None:
    """Find who spoke when.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    corpus.run("diarization", **options)
