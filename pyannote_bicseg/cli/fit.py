"""`fit`: teach the phone segmenter the conventions of the user's own labels."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli.config import refuse_to_replace
from pyannote_bicseg.cli.labels import label_options, say
from pyannote_bicseg.cli.options import FOLDER, build_pipeline


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--into", type=FOLDER, required=True, help="The folder for the fitted model.")
@label_options
@click.option("--overwrite", is_flag=True, help="Replace a config.yaml that is there.")
def command(folder: Path, into: Path, overwrite: bool, **reading: Any) -> None:
    """Learn where you put phone boundaries, for `phones --config`.

    FOLDER holds a few minutes of audio, each file with a TextGrid or .phn of the same name.
    """
    from pyannote_bicseg.io.labels.folders import labelled_files

    refuse_to_replace(into, overwrite)
    pipeline = build_pipeline("phones").fit(
        labelled_files(folder, task="phones", on_note=say, **reading)
    )
    path = pipeline.save_pretrained(into)
    before, after, boundaries = pipeline.held_back
    click.echo(
        f"F at 20 ms on {boundaries} boundaries held back: "
        f"{100 * before:.1f} before, {100 * after:.1f} after"
    )
    click.echo(f"Wrote {path}", err=True)
    if after <= before:
        click.echo("The fit did not help there. Label more, or keep to the default.", err=True)
