"""The phones command."""

from pathlib import Path
from typing import Any

import click

from pyannote_bicseg.cli import corpus
from pyannote_bicseg.cli.labels import label_options
from pyannote_bicseg.cli.options import READABLE, no_garbage_collection, refuse


@click.command("phones")
@click.option(
    "--within",
    type=READABLE,
    metavar="LABELS",
    help="A label file or folder: segment only inside its intervals. A TextGrid or an ELAN file "
    "comes back whole, with a tier added.",
)
@label_options
@click.option("--transcribed", is_flag=True, help="Place the phones of each interval's text.")
@click.option("--add-tier", metavar="NAME", help="The new tier's name.  [default: phones]")
@corpus.corpus_options("textgrid")
def command(within: Path | None, transcribed: bool, add_tier: str | None, **options: Any) -> None:
    """Find phone boundaries, with no transcript or inside your own words.

    AUDIO is any number of audio or video files and folders, or - for standard input.
    """
    if within is None:
        refuse(("tier", "columns", "transcribed", "add_tier"), "there is no --within LABELS")
    else:
        with no_garbage_collection():
            from pyannote_bicseg.batch.within import Within

        options["within"] = Within(within, transcribed, add_tier)
    corpus.run("phones", **options)
