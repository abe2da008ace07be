"""The options of every command that reads labels."""

import click

from pyannote_bicseg.cli.options import together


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
