"""The command line. Command `x` is `command` in `cli/x.py`, and imports what is slow as it runs."""

import atexit
import gc
import os
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from pyannote_bicseg import threads
from pyannote_bicseg.allocator import keep_freed_memory
from pyannote_bicseg.errors import AudioWarning, BicsegError, SettingError

COMMANDS = (
    *("diarize", "changes", "cluster", "phones"),
    *("view", "stats", "split"),
    *("score", "compare", "plot"),
    *("fit", "tune", "config", "list", "demo"),
)


class Commands(click.Group):
    """Loads each command when it is asked for, and shows our errors as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]  # here `list` may be the command's module

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _notes_as_lines():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as after `| head`, which click ends quietly
        except (BicsegError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, SettingError) else 1)


@contextmanager
def _notes_as_lines() -> Iterator[None]:
    """Show our warnings as the sentences that they are, with no line of source."""

    def show(message: Warning | str, category: type[Warning], *rest: Any, **keys: Any) -> None:
        if issubclass(category, AudioWarning):
            click.echo(str(message), err=True)
        else:
            usual(message, category, *rest, **keys)

    usual, warnings.showwarning = warnings.showwarning, show
    try:
        yield
    finally:
        warnings.showwarning = usual


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """Of an option that is given twice, click would take the last value and drop the other."""
    *_, given = command.make_parser(ctx).parse_args([*args])
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            name = max(option.opts, key=len)
            raise SettingError(
                f"{name} is given {times} times: give it once, and run again for each other value"
            )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pyannote-bicseg")
def main() -> None:
    """Find who spoke when, and where the phones are, on a CPU."""
    # Our matrices are too small for BLAS threads, which would only take time to start.
    if not any(name.endswith("_NUM_THREADS") for name in os.environ):
        os.environ["OMP_NUM_THREADS"] = "1"
        threads.grant(threads.MOST_THREADS)
    keep_freed_memory()
    atexit.register(gc.freeze)  # Python's last collections would take a quarter of a second
