"""Options that several commands share, and the pipeline that they choose."""

import gc
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from pyannote_bicseg.allocator import collector_paused
from pyannote_bicseg.errors import SettingError, brief

F = TypeVar("F", bound=Callable[..., Any])

EXISTING = click.Path(exists=True, path_type=Path)
READABLE = click.Path(exists=True, allow_dash=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator that adds several options, in the order given."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


pipeline_options = together(
    click.option("--method", metavar="NAME", help="The method.  [default: the most accurate]"),
    click.option("--preset", metavar="NAME", help="Named settings of the method, such as paper."),
    click.option(
        "--embedding",
        metavar="MODEL",
        help="Let a large speaker model judge who is who: campplus, or an ONNX file.",
    ),
    click.option(
        "--config", type=READABLE, help="A config.yaml or its folder, from config, tune or fit."
    ),
    click.option(
        "--set", "settings", metavar="NAME=VALUE", multiple=True, help="Change one setting."
    ),
)


PIPELINE_OPTIONS = "method", "preset", "embedding", "config", "settings"


def refuse(names: Collection[str], reason: str) -> None:
    """Stop if the user gave any of these parameters, which for `reason` would have no effect."""
    ctx = click.get_current_context()
    for option in ctx.command.params:
        source = ctx.get_parameter_source(option.name or "")
        if option.name in names and source is click.core.ParameterSource.COMMANDLINE:
            raise SettingError(f"{reason}: leave out {max(option.opts, key=len)}")


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Keep the collector off imports and labels, which all stay. That saves a fifth of a run."""
    with collector_paused():
        yield
        gc.freeze()


def build_pipeline(
    name: str,
    *,
    method: str | None = None,
    preset: str | None = None,
    embedding: str | None = None,
    config: Path | None = None,
    settings: tuple[str, ...] = (),
) -> Any:
    """The registered pipeline `name`, as the values of `pipeline_options` ask for it."""
    from pyannote_bicseg import Pipeline, registry
    from pyannote_bicseg.pipelines.config import parse

    if config and (method or preset):
        raise SettingError("--config already names a method: leave out --method and --preset")
    changes = {}
    for setting in settings:
        try:
            key, value = setting.split("=")
            changes[key.strip().replace("-", "_")] = parse(value)
        except ValueError:
            raise SettingError(f"--set takes NAME=VALUE, not {brief(setting)}") from None
    if len(changes) < len(settings):
        raise SettingError("--set names one setting twice: give each once")
    kind = registry.load("pipelines", name)
    if not issubclass(kind, Pipeline):
        raise SettingError(f"{name} has no settings to change or save: it is not our Pipeline")
    pipeline = kind.from_pretrained(config) if config else kind(method=method, preset=preset)
    if embedding is not None:
        pipeline.use_embedding(embedding)
    return pipeline.instantiate(changes)
