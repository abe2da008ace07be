"""The command line. Command `x` is `command` in `cli/x.py`, and imports what is slow as it runs."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from pyannote_bicseg.allocator import keep_freed_memory
from pyannote_bicseg.errors import BicsegError, SettingError

COMMANDS = (
    *("diarize", "changes", "cluster", "phones"),
    *("score", "compare", "plot"),
    *("fit", "tune", "config", "list", "demo"),
)


class Commands(click.Group):
    """Loads each command when it is asked for, and shows our errors as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as after `| head`, which click ends quietly
        except (BicsegError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, SettingError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pyannote-bicseg")
def main() -> None:
    """Find who spoke when, and where the phones are, on a CPU."""
    # Our matrices are too small for BLAS threads, which would only take time to start.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    keep_freed_memory()
    atexit.register(gc.freeze)  # Python's last collections would take a quarter of a second
