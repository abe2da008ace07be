"""A pyannote.database protocol as the reference."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from pyannote.core import Annotation

from pyannote_bicseg.errors import LabelError, SettingError


def protocol_files(
    name: str, database: str | os.PathLike[str] | None = None, *, labelled: bool = True
) -> list[Any]:
    """The files of `Database.Task.Protocol[.subset]`; the subset is `test` unless named."""
    parts = name.split(".")
    if len(parts) not in (3, 4) or "/" in name:
        raise SettingError(f"{name}: no such file or folder")
    try:
        with redirect_stdout(sys.stderr):  # it prints its warnings, among our results
            from pyannote.database import FileFinder, registry  # this loads ./database.yml

            if database is not None:
                registry = type(registry)()  # the shared one may have loaded this file already
                registry.load_database(Path(database))
            protocol = registry.get_protocol(".".join(parts[:3]))
        files = list(getattr(protocol, parts[3] if len(parts) == 4 else "test")())
        if labelled and not all(isinstance(file["annotation"], Annotation) for file in files):
            raise ValueError("a recording has no annotation")
        if labelled and any(isinstance(file.get("annotated"), Annotation) for file in files):
            raise ValueError("`annotated` must name a .uem file")
    except LabelError:
        raise
    except Exception as error:  # pyannote.database has no error class of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        if isinstance(error, KeyError):
            cause = f"found no {cause}"
        raise SettingError(
            f"{name} is no file or folder, nor a usable protocol: {cause}"
        ) from error
    for file in files:
        file.lazy.setdefault("audio", FileFinder(registry))
    return files


def protocol_audio(file: Any) -> Path | None:
    try:
        return Path(file["audio"])
    except (OSError, KeyError, ValueError):
        return None
