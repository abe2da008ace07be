"""The diarize command."""

from typing import Any

import click

from pyannote_bicseg.cli import corpus, live
from pyannote_bicseg.cli.options import READABLE, refuse
from pyannote_bicseg.errors import SettingError


@click.command("diarize")
@click.option(
    "--transcript",
    type=READABLE,
    help="Put the speakers on this transcript, or a folder of them: Whisper's JSON, SRT or VTT.",
)
@corpus.speaker_options
@corpus.speech_options
@live.live_options
@corpus.corpus_options("rttm, or srt with --transcript", "srt", "vtt", "jsonl")
def command(is_live: bool, **options: Any) -> None:
    """Find who spoke when.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    if is_live:
        return live.run(**options)
    refuse(live.OWN_OPTIONS, "without --live, each recording is read whole")
    if options["format"] == "jsonl":
        raise SettingError("jsonl is for --live: choose json or another format")
    return corpus.run("diarization", **{k: options[k] for k in options.keys() - live.OWN_OPTIONS})
