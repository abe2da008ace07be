"""A record of what we wrote in a folder, which tells our files from everyone else's."""

import hashlib
import json
import os
from collections import defaultdict
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from pyannote_bicseg.batch.sources import Source

LEDGER = ".bicseg-ledger-2.jsonl"  # the number is the format's version
FIRST_LEDGER = ".bicseg-ledger-1.jsonl"  # its lines are [output, audio, recipe, digest]
LOCK = ".bicseg-ledger.lock"


class Entry(NamedTuple):
    """How one output came about."""

    pipeline: str | None  # None if version 1 recorded it, which says no more than that it is ours
    track: int | None = None
    channel: int | None = None
    recipe: str = ""  # a digest of all else that decides the content, but for the audio
    sources: tuple[Source, ...] = ()


class Ledger:
    """An entry is appended before its file is written, so a kill leaves no file unaccounted for.

    Runs may share a folder. Each holds `lock` from checking an output until it has written it.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder.resolve()
        self.lock = FileLock(self._folder / LOCK)
        self._written: dict[str, dict[str, Entry]] = defaultdict(dict)  # by output, then digest
        self._read_up_to = 0
        for line in self._unread(FIRST_LEDGER).splitlines():
            with suppress(ValueError, TypeError):
                output, _, _, written = json.loads(line)
                self._written[output][written] = Entry(None)

    def history(self, output: str) -> dict[str, Entry]:
        """The digests of all that was written to `output`, the latest last, with their entries."""
        unread = self._unread(LEDGER)
        for line in unread.splitlines():
            # A line that a kill or a full disk cut short stands for a file that was never written.
            with suppress(ValueError, TypeError, KeyError):
                fields = json.loads(line)
                history, written = self._written[fields.pop("output")], fields.pop("written")
                sources = tuple(self._absolute(Source(*row)) for row in fields.pop("sources"))
                entry = Entry(**fields, sources=sources)
                history.pop(written, None)
                history[written] = entry
        self._read_up_to += unread.rfind(b"\n") + 1  # another run may be amid the last line
        return self._written[output]

    def record(self, output: str, entry: Entry, written: str) -> None:
        """Note that `output` is about to hold the content whose digest is `written`."""
        fields = {"output": output, "written": written, **entry._asdict()}
        fields["sources"] = [self._relative(source) for source in entry.sources]
        with (self._folder / LEDGER).open("a") as ledger:
            ledger.write(f"\n{json.dumps(fields)}\n")

    def _unread(self, name: str) -> bytes:
        with suppress(FileNotFoundError), (self._folder / name).open("rb") as file:
            file.seek(self._read_up_to)
            return file.read()
        return b""

    def _relative(self, source: Source) -> Source:
        """Paths are stored from the folder, so that the two can move together."""
        if Path(source.path).anchor != self._folder.anchor:
            return source
        return source._replace(path=os.path.relpath(source.path, self._folder))

    def _absolute(self, source: Source) -> Source:
        return source._replace(path=source.path and os.path.normpath(self._folder / source.path))


def digest(content: bytes | Path) -> str:
    """A short name for `content`, or for a file's, which no other content has."""
    with content.open("rb") if isinstance(content, Path) else BytesIO(content) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
