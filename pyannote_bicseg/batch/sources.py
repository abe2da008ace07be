"""How a recording is known again: by its path, or by its content if it has moved."""

import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pyannote_bicseg.io.paths import read_stdin

PIPED = Path("/dev/stdin")  # what the input "-" goes by, on any system


class Source(NamedTuple):
    """A recording. A pipe has no `path`, and a file that cannot be read has no `content`."""

    path: str
    content: str  # its size and checksum
    stamp: str = ""  # while its size and time stay these, so does its content


def identify(audio: Path, piped: bytes | None, known: Mapping[str, Source]) -> Source:
    """The source of a file, which is read unless its path is `known`, or of what a pipe gave."""
    if piped is not None:
        return Source("", _checksum([piped]))
    path = os.path.realpath(audio)
    try:
        status = audio.stat()
        stamp = f"{status.st_size}@{status.st_mtime_ns}"
        if path in known and known[path].stamp == stamp:
            return known[path]
        if not audio.is_file():
            return Source(path, "")
        with audio.open("rb") as file:
            return Source(path, _checksum(iter(lambda: file.read(1 << 20), b"")), stamp)
    except OSError:  # the job itself will say what is wrong
        return Source(path, "")


def read_pipe(audio: Path) -> bytes | None:
    """All that a pipe gives, since it can be read only once and only here. None for a file."""
    if audio == PIPED:
        return read_stdin()
    try:
        return audio.read_bytes() if audio.is_fifo() else None
    except OSError:
        return None


def _checksum(pieces: Iterable[bytes]) -> str:
    # It only ever tells apart recordings that want one output, and is thrice as quick as SHA-256.
    size = checksum = 0
    for piece in pieces:
        size, checksum = size + len(piece), zlib.crc32(piece, checksum)
    return f"{size}:{checksum:08x}"
