"""One recording's job: what it is given, and how it ended."""

import os
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pyannote.core import Annotation

from pyannote_bicseg.batch.sources import Source, identify
from pyannote_bicseg.errors import AudioError, BicsegError, LabelError, SettingError
from pyannote_bicseg.io.audio import in_memory
from pyannote_bicseg.io.labels import format_labels
from pyannote_bicseg.io.listings import Listed


@dataclass(frozen=True)
class Outcome:
    """What became of one recording: "skipped" means that its output was already there.

    The labels are in the file `output`, or else in `text`. `message` has lines for the user.
    `replaced` says that `output` took the place of an earlier file, and `copy` is where that
    is kept if the audio that it came from has changed, or if it held someone's `lost_tiers`.
    """

    audio: Path
    status: Literal["done", "skipped", "failed"]
    output: Path | None = None
    text: str = ""
    message: str = ""
    replaced: bool = False
    copy: Path | None = None
    lost_tiers: str = ""


class Result(NamedTuple):
    """What a worker sends back.

    `clips` are the names of audio outputs, each with its draft.
    """

    text: str
    notes: list[str]
    source: Source
    clips: tuple[tuple[str, Path], ...] = ()


@dataclass(frozen=True)
class Job:
    """A recording, with its `labels`, such as "segments". None stands for labels not found.

    `folder` is where its result will lie, and `piped` is the audio itself if a pipe gave it.
    `transcript` is a path with what its pipe gave. `notes` are on the reading of the labels.
    """

    listed: Listed
    uri: str
    labels: dict[str, Annotation | None] = field(default_factory=dict, compare=False)
    folder: Path | None = None
    piped: bytes | None = field(default=None, compare=False, repr=False)
    transcript: tuple[Path, bytes | None] | None = field(default=None, compare=False, repr=False)
    notes: list[str] = field(default_factory=list, compare=False)
    is_in_place: bool = False  # whether its result goes into the user's own label file

    @property
    def audio(self) -> Path:
        return self.listed.audio

    @cached_property
    def recipe(self) -> list[object]:
        """All that decides its result, but for the audio and what the whole run shares."""
        recipe: list[object] = [self.uri]
        for key, labels in self.labels.items():
            recipe += [key, None if labels is None else format_labels(labels, "csv")]
        if (listed := self.listed._replace(audio=Path(), uri=None)) != Listed(Path()):
            recipe.append(listed[2:])
        if self.transcript:
            recipe.append(identify(*self.transcript, {}).content)
        return recipe

    def source(self) -> Source:
        """Its audio as the ledger knows it, which is worked out only for a result in a folder."""
        return identify(self.audio, self.piped, {}) if self.folder else Source("", "")

    def keeps_all_of(self, path: Path) -> bool:
        """Whether its result will hold all that this file holds now."""
        return False

    def file(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The recording as a pipeline's input, with `keys`. Raises if the job cannot be done."""
        if self.listed.fault:
            raise AudioError(self.listed.fault)
        if os.path.isdir(self.audio):  # noqa: PTH112
            raise AudioError("found no audio or video file that can be read in this folder")
        for key, labels in self.labels.items():
            if labels is None:
                raise LabelError(f"the labels given as {key} hold no recording of this name")
        audio = self.audio if self.piped is None else in_memory(self.piped, str(self.audio))
        own = {} if self.listed.channel is None else {"channel": self.listed.channel}
        return {"audio": audio, "uri": self.uri, "excerpt": self.listed.excerpt, **keys, **own}

    def outcome(self, result: Result | BaseException) -> Outcome:
        """Wrap what the work returned or raised. A wrong setting would fail all, so it raises."""
        if isinstance(result, SettingError):
            raise result
        if isinstance(result, Result):
            message = "\n".join([*self.notes, *result.notes])
            return Outcome(self.audio, "done", text=result.text, message=message)
        cause = str(result).removeprefix(f"{self.audio}: ")
        if isinstance(result, BrokenExecutor):
            cause = "its process died, perhaps for lack of memory"
        elif not isinstance(result, BicsegError):
            cause = f"{type(result).__name__}: {cause}"
        return self.failure(cause)

    def failure(self, cause: object) -> Outcome:
        """Its outcome if it fails. An id is shown where the path does not tell it."""
        is_other = self.listed.uri not in (None, self.audio.stem, str(self.audio))
        name = f"{self.uri} ({self.audio})" if is_other else self.audio
        return Outcome(self.audio, "failed", message=f"{name}: {' '.join(str(cause).splitlines())}")
