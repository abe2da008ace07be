"""`plot`: draw a result, or how it was reached."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from pyannote_bicseg.cli.labels import label_options, labels_by_audio
from pyannote_bicseg.cli.options import (
    PIPELINE_OPTIONS,
    READABLE,
    build_pipeline,
    pipeline_options,
    refuse,
)
from pyannote_bicseg.errors import BicsegError, SettingError
from pyannote_bicseg.io.paths import STDIN, find_files, open_stdin, write_atomically

if TYPE_CHECKING:
    from pyannote_bicseg.io.labels import Task

PIPELINES = {
    "turns": "diarization",
    "phones": "phones",
    "search": "changes",
    "timing": "changes",
    "thresholds": "clustering",
}
FORMATS = "png", "svg", "pdf"


@click.command()
@click.argument("audio", type=READABLE)
@click.option("--kind", type=click.Choice(list(PIPELINES)), default="turns", show_default=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .png, .svg or .pdf file.  [default: AUDIO's stem, the kind and .png]",
)
@click.option("--labels", type=READABLE, help="Draw these labels instead of running a pipeline.")
@click.option("--reference", type=READABLE, help="The true labels.")
@label_options
@click.option("--start", type=float, default=0.0, help="Seconds; for search, near the change.")
@click.option("--end", type=float, help="Seconds.  [default: the end; for phones, 5 s on]")
@click.option("--overwrite", is_flag=True, help="Replace an output that is there.")
@pipeline_options
def command(
    audio: Path,
    kind: str,
    output: Path | None,
    labels: Path | None,
    reference: Path | None,
    tier: tuple[str, ...],
    columns: dict[str, str],
    start: float,
    end: float | None,
    overwrite: bool,
    **choice: Any,
) -> None:
    """Draw a result, or how it was reached.

    \b
    turns       speaker turns over the waveform
    phones      phone boundaries over a spectrogram
    search      the ΔBIC curves of one change, with their crossing and verification
    timing      a histogram of the changes' timing errors
    thresholds  false merges and false splits against the clustering threshold

    The last two need --reference, or as AUDIO a folder of audio and labels.
    """
    audio = _saved_stdin() if audio == STDIN else audio
    output = output or Path(f"{audio.resolve().stem}.{kind}.png")
    if (suffix := output.suffix[1:].lower()) not in FORMATS:
        raise SettingError(f"--output must end in .png, .svg or .pdf, not {output.name}")
    if output.exists() and not overwrite:
        raise BicsegError(f"{output} exists: add --overwrite to replace it")
    pooled = kind in ("timing", "thresholds")
    if audio.is_dir():
        if not pooled:
            raise SettingError(f"--kind {kind} draws one recording, and {audio} is a folder")
        reference = reference or audio
    if pooled and not reference:
        raise SettingError(f"--kind {kind} needs --reference")
    if pooled:
        refuse(["start", "end"], f"--kind {kind} pools whole recordings")
    if kind in ("search", "thresholds"):
        refuse(["labels", "end"], f"--kind {kind} shows our own method at work")
        choice["method"] = choice["method"] or (None if choice["config"] else "sequential")
    elif labels:
        refuse(PIPELINE_OPTIONS, "--labels are drawn in place of a pipeline's")

    from pyannote_bicseg import plots
    from pyannote_bicseg.io.labels.folders import read_folder
    from pyannote_bicseg.io.labels.reading import refuse_unused

    paths = find_files(audio) if audio.is_dir() else [audio]
    pipeline = build_pipeline(PIPELINES[kind], **choice)
    task: Task = "phones" if kind == "phones" else "speakers" if kind == "thresholds" else "changes"
    read = {
        source: read_folder(source, task=task, tier=tier, columns=columns)
        for source in (reference, labels)
        if source
    }
    everything = [one for found in read.values() for one in found.recordings.values()]
    refuse_unused(everything, tier=tier, columns=columns)
    true = labels_by_audio(paths, reference, read[reference], task) if reference else {}
    given = labels_by_audio(list(true) or paths, labels, read[labels], task) if labels else None

    if kind == "search":
        figure = plots.plot_search(pipeline.trials(audio), near=start, reference=true.get(audio))
    elif kind == "thresholds":
        files = [{"audio": path, "annotation": true[path]} for path in true]
        figure = plots.plot_thresholds(pipeline.threshold_curves(files))
    elif kind == "timing":
        found = given or {path: pipeline(path) for path in true}
        errors = [error for path in found for error in plots.timing_errors(true[path], found[path])]
        figure = plots.plot_timing({labels.name if labels else pipeline.method_name: errors})
    else:
        result = given[audio] if given else pipeline(audio)
        shown: dict[str, Any] = {"reference": true.get(audio), "start": start}
        draw = plots.plot_turns if kind == "turns" else plots.plot_phones
        figure = draw(audio, result, **shown, **({} if end is None else {"end": end}))

    image = io.BytesIO()
    figure.savefig(image, format=suffix)
    write_atomically(output, image.getvalue())
    click.echo(f"Wrote {output}", err=True)


def _saved_stdin() -> Path:
    """Standard input as a file that lasts as long as the command, which reads it twice."""
    path = Path(click.get_current_context().with_resource(TemporaryDirectory()), "stdin")
    with open_stdin() as source, path.open("wb") as file:
        shutil.copyfileobj(source, file)
    return path
