"""Finding files in folders, and writing them so that no reader ever sees half of one."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from pyannote_bicseg.errors import SettingError

STDIN = Path("-")

_SUFFIXES = """
    .3g2 .3ga .3gp .3gpp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .awb .bwf .caf .dss
    .eac3 .flac .flv .m2ts .m4a .m4b .m4r .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg
    .mpga .mts .mxf .nist .oga .ogg .ogv .opus .qta .ra .rf64 .rm .shn .snd .sph .spx .ts .tta
    .vob .voc .w64 .wav .wave .weba .webm .wma .wmv .wv
"""
# These files have no header, so the suffix gives FFmpeg's name for the coding, and the rate.
TELEPHONE_FORMATS = {
    **dict.fromkeys((".ul", ".ulaw", ".mulaw", ".pcmu"), ("mulaw", 8_000)),
    **dict.fromkeys((".al", ".alaw", ".pcma"), ("alaw", 8_000)),
    ".gsm": ("gsm", 8_000),
    ".g722": ("g722", 16_000),
    ".sln": ("s16le", 8_000),
    **{f".sln{khz}": ("s16le", 1_000 * khz) for khz in (12, 16, 24, 32, 48)},
}
AUDIO_SUFFIXES = frozenset([*_SUFFIXES.split(), *TELEPHONE_FORMATS])


def find_files(folder: Path, suffixes: Collection[str] = AUDIO_SUFFIXES) -> list[Path]:
    """The files under `folder`, sorted, whose suffix in lower case is one of `suffixes`.

    Hidden files and folders are left out. Links are followed, except back to a folder above. A
    folder that may not be read, or a broken link that may have been one, is listed itself, so that
    it fails like any unreadable file.

    Example:
        recordings = find_files(Path("corpus"))
    """

    def walk(parent: Path, above: frozenset[Path]) -> Iterator[Path]:
        if (real := parent.resolve()) in above:
            return
        try:
            with os.scandir(parent) as scan:
                entries = {entry.name: entry for entry in scan if not entry.name.startswith(".")}
        except PermissionError:
            yield parent
            return
        for name, entry in sorted(entries.items()):
            path = parent / name
            is_broken = entry.is_symlink() and not os.path.exists(path)  # noqa: PTH110
            if not is_broken and entry.is_dir():
                yield from walk(path, above | {real})
            elif path.suffix.lower() in suffixes or (is_broken and not path.suffix):
                yield path

    return list(walk(folder, frozenset()))


def open_stdin() -> BinaryIO:
    """Standard input. Whoever reads it closes it, so that a second reader is refused."""
    if sys.stdin is None or sys.stdin.closed:
        raise SettingError("standard input can be read only once: give - for one file at most")
    return sys.stdin.buffer


def read_stdin() -> bytes:
    """All of standard input, which is then closed."""
    with open_stdin() as file:
        return file.read()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Give `path` all of `content` (text as UTF-8), or leave it as it was. Makes its folders.

    Example:
        write_atomically(Path("out/talk.rttm"), text)
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content.encode() if isinstance(content, str) else content
    # Not a random name, so that a second try uses up the draft that a kill left behind.
    name = hashlib.sha256(os.fsencode(path.name) + content).hexdigest()[:16]
    draft = path.with_name(f".bicseg-{name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
