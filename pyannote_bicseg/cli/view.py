"""`view`: one offline page on which to look at a recording and listen to it."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli import corpus
from pyannote_bicseg.cli.labels import label_options, labels_by_audio
from pyannote_bicseg.cli.options import (
    PIPELINE_OPTIONS,
    READABLE,
    build_pipeline,
    no_garbage_collection,
    pipeline_options,
    refuse,
)
from pyannote_bicseg.errors import BicsegError, SettingError
from pyannote_bicseg.io.paths import STDIN, read_stdin

ONE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


@click.command("view")
@click.argument("audio", type=ONE_FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page.  [default: AUDIO's stem and .html]",
)
@click.option("--labels", type=READABLE, help="The turns to show.  [default: diarize]")
@label_options
@click.option(
    "--transcript",
    type=ONE_FILE,
    help="Whisper's JSON, SRT or VTT, to show with the speakers.",
)
@click.option(
    "--embed-audio/--link-audio",
    default=True,
    help="Put a small copy of the sound in the page, or play the file.  [default: embed]",
)
@click.option("--overwrite", is_flag=True, help="Replace a file that is not a page of ours.")
@corpus.channel_options
@corpus.speaker_options
@pipeline_options
@no_garbage_collection()
def command(
    audio: Path,
    output: Path | None,
    labels: Path | None,
    transcript: Path | None,
    embed_audio: bool,
    overwrite: bool,
    **options: Any,
) -> None:
    """Write a page on which to see who speaks, and listen.

    It has a lane for each speaker, talk time, playback and any transcript, and needs no network.
    """
    from pyannote_bicseg.io.audio import in_memory, open_recording
    from pyannote_bicseg.pages import document, sound
    from pyannote_bicseg.pages.view import write_view
    from pyannote_bicseg.transcripts import assign_speakers, read_transcript

    name = "stdin" if audio == STDIN else audio.stem
    output = output or Path(f"{name}.html")
    if output.suffix.lower() not in document.SUFFIXES:
        raise SettingError(f"--output takes a name that ends in .html, not {output}")
    if not overwrite and not document.is_free(output):
        raise BicsegError(f"{output} is not a page that we wrote: add --overwrite to replace it")
    if audio == STDIN and not embed_audio:
        raise SettingError("a page cannot link to standard input: leave out --link-audio")
    if labels:
        refuse([*PIPELINE_OPTIONS, *corpus.SPEAKER_OPTIONS], "--labels already says who speaks")
    else:
        refuse(["tier", "columns"], "there are no --labels to read")
        corpus.check_counts(options)

    words = read_transcript(transcript) if transcript else None
    source = in_memory(read_stdin(), name) if audio == STDIN else audio
    file: dict[str, Any] = {
        "audio": source,
        "track": options["track"],
        "channel": options["channel"],
    }
    if labels:
        turns = _read(labels, audio, file, tier=options["tier"], columns=options["columns"])
    else:
        pipeline = build_pipeline("diarization", **{key: options[key] for key in PIPELINE_OPTIONS})
        turns = pipeline(file, **{key: options[key] for key in corpus.SPEAKER_OPTIONS})
    duration = file["duration"]
    if words is not None:
        words = assign_speakers(words, turns, duration=duration)
    if embed_audio:
        sound.require_room(duration)
    address = sound.embed(open_recording(file)) if embed_audio else sound.link(audio, output)
    write_view(output, turns, name=name, duration=duration, audio=address, transcript=words)
    size = f"{output.stat().st_size / 1e6:.1f} MB, with the sound"
    click.echo(f"Wrote {output} ({size if embed_audio else f'it plays {audio}'})", err=True)


def _read(source: Path, audio: Path, file: dict[str, Any], **reading: Any) -> Any:
    """The turns of `audio` in `source`. As a pipeline does, this notes the file's `duration`."""
    from pyannote_bicseg.io.audio import open_recording
    from pyannote_bicseg.io.labels.folders import read_folder
    from pyannote_bicseg.io.labels.reading import refuse_unused, shown
    from pyannote_bicseg.io.labels.scale import require_seconds_by_audio

    found = read_folder(source, **reading)
    refuse_unused(found.recordings.values(), **reading)
    turns = labels_by_audio([audio], source, found, "speakers")[audio]
    file["duration"] = open_recording(file).measured()
    require_seconds_by_audio(turns, file["duration"], shown(source))
    return turns
