"""`list`: the registered pipelines and metrics, or one pipeline's settings."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import click

from pyannote_bicseg.cli.options import PIPELINE_OPTIONS, build_pipeline, pipeline_options, refuse
from pyannote_bicseg.errors import BicsegError


@click.command()
@click.argument("pipeline", required=False)
@pipeline_options
def command(pipeline: str | None, **choice: Any) -> None:
    """List the pipelines and metrics, or the settings of PIPELINE."""
    formatter = click.HelpFormatter(width=100)
    if pipeline is None:
        refuse(PIPELINE_OPTIONS, "no PIPELINE is named")
        for group in "pipelines", "metrics":
            with formatter.section(group.title()):
                formatter.write_dl(list(_registered(group)))
    else:
        built = build_pipeline(pipeline, **choice)
        with formatter.section(f"Settings of {pipeline}, method {built.method_name}"):
            formatter.write_dl(list(_settings(built.settings)), col_max=50)
    click.echo(formatter.getvalue(), nl=False)


def _registered(group: Any) -> Iterator[tuple[str, str]]:
    from pyannote_bicseg import registry

    for name, entry in registry.entries(group).items():
        try:
            kind = registry.load(group, name)
        except BicsegError as error:  # one broken plugin must not hide the rest
            yield name, str(error)
            continue
        methods = [
            f"{key} (preset {', '.join(method.presets)})" if method.presets else key
            for key, method in getattr(kind, "methods", {}).items()
        ]
        source = entry.attr if registry.is_ours(entry) else entry.value
        yield name, f"{source}: {', '.join(methods)}" if methods else source


def _settings(settings: Any) -> Iterator[tuple[str, str]]:
    for declared in fields(settings):
        domain = declared.metadata["domain"]
        values = ", ".join(map(str, domain.choices or ()))
        if domain.allowed:
            values = "{:g} to {:g}".format(*domain.allowed)
        if domain.search:
            values += "; tuned from {:g} to {:g}".format(*domain.search)
        yield f"{declared.name} = {getattr(settings, declared.name)}", values
