"""The one rule for outputs.

Without `overwrite`, a run replaces only its own unedited result for the same recordings, pipeline,
track and channel. It never deletes one. It may add a tier to anyone's file, and it names the tiers
of any that it would replace.
"""

import errno
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pyannote_bicseg.batch.jobs import Job
from pyannote_bicseg.batch.ledger import Entry, Ledger, digest
from pyannote_bicseg.batch.sources import Source, identify
from pyannote_bicseg.errors import BicsegError
from pyannote_bicseg.io.labels.documents import tiers_in
from pyannote_bicseg.io.labels.rows import listed
from pyannote_bicseg.io.paths import find_files, write_atomically

IN_PLACE = " in place"  # ends an entry's pipeline if the rest of the file is the user's


class UnwrittenError(BicsegError):
    """An output's place is taken by a file that is not ours to replace, or cannot be written."""


class Found(NamedTuple):
    """A file in an output's place, and the entry that made it or that it was edited from."""

    digest: str
    entry: Entry | None
    is_edited: bool


class Written(NamedTuple):
    """What writing did to an earlier file, under the names of `Outcome`."""

    replaced: bool
    copy: Path | None
    lost_tiers: str


class OutputFolder:
    """Outputs are named from `path`. `run` says what the entries of all of them share."""

    def __init__(self, path: Path, run: Entry, overwrite: bool) -> None:
        self.path, self._run, self._overwrite = path, run, overwrite
        self._ledger = Ledger(path)

    def is_done(self, name: str, jobs: Sequence[Job]) -> tuple[bool, str]:
        """Whether an output is up to date, and a note. Raises if it is not, and may not be made."""
        with self._writing(name):
            if (found := self._find(name)) is None:
                return False, ""
            known = {s.path: s for s in found.entry.sources} if found.entry else {}
            sources = [identify(job.audio, job.piped, known) for job in jobs]
            wanted = self._entry(jobs, sources)
            if not _is_current(found.entry, wanted) or (found.is_edited and self._overwrite):
                self._require_replaceable(name, found, wanted, jobs)
                return False, ""
        if found.is_edited:
            return True, f"{self.path / name}: kept, with your changes"
        if found.entry != wanted:  # the audio has moved, or was touched
            with suppress(OSError), self._ledger.lock:
                self._ledger.record(name, wanted, found.digest)
        return True, ""

    def write(
        self, name: str, jobs: Sequence[Job], sources: Sequence[Source], made: str | Path
    ) -> Written:
        """Put a text or a draft in place, whole."""
        entry, copy, lost = self._entry(jobs, sources), None, ""
        with self._writing(name), self._ledger.lock:
            written = digest(made.encode() if isinstance(made, str) else made)
            if (found := self._find(name)) is not None:  # perhaps only since the job began
                lost = self._require_replaceable(name, found, entry, jobs)
                is_last = not self._overwrite and _audio_is_gone(found, entry)
                if found.digest != written and (lost or is_last):
                    copy = self._keep_copy(name)
            self._ledger.record(name, entry, written)
            if isinstance(made, str):
                write_atomically(self.path / name, made)
            else:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                made.replace(self.path / name)
        is_update = any(job.is_in_place for job in jobs)
        return Written(found is not None and not is_update, copy, lost)

    def ours_under(self, place: str) -> set[str]:
        """The names of the clips in a subfolder that any run wrote."""
        files = find_files(self.path / place, [".wav"]) if (self.path / place).is_dir() else []
        names = (file.relative_to(self.path).as_posix() for file in files)
        return set(filter(self._ledger.history, names))

    def _entry(self, jobs: Sequence[Job], sources: Sequence[Source]) -> Entry:
        recipe = [self._run.recipe, *(part for job in jobs for part in job.recipe)]
        entry = self._run._replace(recipe=digest(repr(recipe).encode()), sources=tuple(sources))
        is_in_place = any(job.is_in_place for job in jobs)
        return entry._replace(pipeline=f"{entry.pipeline}{IN_PLACE}") if is_in_place else entry

    def _find(self, name: str) -> Found | None:
        try:
            held = digest(self.path / name)
        except FileNotFoundError:
            return None
        history = self._ledger.history(name)  # read second, since another run writes it first
        if entry := history.get(held):
            return Found(held, entry, False)
        return Found(held, next(reversed(history.values()), None), True)

    def _require_replaceable(
        self, name: str, found: Found, wanted: Entry, jobs: Sequence[Job]
    ) -> str:
        """Raise if a file has to stay. Otherwise list the tiers of the user's that go with it."""
        path = self.path / name
        if any(job.keeps_all_of(path) for job in jobs):
            return ""
        lost = listed(tiers_in(path)) if found.is_edited or _is_in_place(found.entry) else ""
        if not self._overwrite and (reason := _reason_to_keep(found, wanted)):
            loss = f", and its tiers {lost} would be lost" * bool(lost)
            raise UnwrittenError(f"kept {path}, since {reason}; --overwrite replaces it{loss}")
        return lost

    def _keep_copy(self, name: str) -> Path:
        copies = (self.path / f"{name}.~{number}~" for number in count(1))
        copy = next(path for path in copies if not path.exists())
        shutil.copyfile(self.path / name, copy)
        return copy

    @contextmanager
    def _writing(self, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"cannot write {self.path / name}: {error.strerror}"
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # which would fail every other too
                advice = "Make room, and the same command will do the rest"
                raise BicsegError(f"{message}. {advice}") from error
            raise UnwrittenError(message) from error


def _is_current(entry: Entry | None, wanted: Entry) -> bool:
    return (
        entry is not None
        and entry._replace(sources=()) == wanted._replace(sources=())
        and all(source.content for source in wanted.sources)
        and [source.content for source in entry.sources] == [s.content for s in wanted.sources]
    )


def _is_in_place(entry: Entry | None) -> bool:
    return entry is not None and (entry.pipeline or "").endswith(IN_PLACE)


def _reason_to_keep(found: Found, wanted: Entry) -> str | None:
    if (entry := found.entry) is None:
        return "we did not write it"
    if found.is_edited:
        return "it has been changed since we wrote it"
    if _is_in_place(entry):
        return "we only added a tier to it"
    if entry.pipeline is None:
        return "it is from an earlier release, which did not record the pipeline that made it"
    if entry.pipeline != wanted.pipeline:
        return f"it holds the result of {entry.pipeline.rpartition('.')[2]}"
    paths, contents = ({source[i] for source in wanted.sources} - {""} for i in (0, 1))
    for source in entry.sources:
        if source.path not in paths and source.content not in contents:
            return f"it holds the result for {source.path or 'other audio from a pipe'}"
    for part, held, asked in (
        ("track", entry.track, wanted.track),
        ("channel", entry.channel, wanted.channel),
    ):
        if held != asked:
            return f"it holds the result for {f'all {part}s' if held is None else f'{part} {held}'}"
    return None


def _audio_is_gone(found: Found, wanted: Entry) -> bool:
    """Whether a result can never be made again, as when a recorder uses one name every day."""
    held = {source.content for source in found.entry.sources} if found.entry else set()
    return bool(held - {source.content for source in wanted.sources})
