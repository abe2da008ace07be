"""The options of every command that reads labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyannote_bicseg.cli.options import together
from pyannote_bicseg.errors import LabelError

if TYPE_CHECKING:
    from pyannote_bicseg.io.labels import Task
    from pyannote_bicseg.io.labels.folders import LabelSet


def _by_role(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for role, equals, heading in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"it takes ROLE=NAME, as in speaker={role}")
        if columns.setdefault(role.strip(), heading.strip()) != heading.strip():
            raise click.BadParameter(f"name one column for {role}")
    return columns


label_options = together(
    click.option(
        "--tier",
        metavar="NAME",
        multiple=True,
        help="The TextGrid or ELAN tier whose texts are the labels. Given several times, each "
        "tier is a speaker.",
    ),
    click.option(
        "--column",
        "columns",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_by_role,
        help="The column or JSON key that holds the start, end, duration, speaker, phone or "
        "recording.",
    ),
)


def say(note: str) -> None:
    click.echo(note, err=True)


def labels_by_audio(
    paths: list[Path], source: Path, found: "LabelSet", task: "Task"
) -> dict[Path, Any]:
    """The Annotation in `source` of each audio file. A file that has none is named."""
    from pyannote_bicseg.io.labels.folders import pair_audio

    names = pair_audio(paths, found)
    if not names:
        raise LabelError(f"{source} has no labels for this audio")
    for note in found.notes:
        say(note)
    for path in paths:
        if path not in names:
            say(f"Left out {path}: {source} has no labels for it")
    return {path: found.labels_of(name, path, task).annotation for path, name in names.items()}
