"""One recording's job: what it is given, the work itself, and how it ended."""

import os
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pyannote.core import Annotation

from pyannote_bicseg.batch.sources import Source, identify
from pyannote_bicseg.errors import AudioError, BicsegError, LabelError, SettingError
from pyannote_bicseg.io.audio import in_memory
from pyannote_bicseg.io.labels import format_labels
from pyannote_bicseg.io.labels.scale import require_seconds_by_audio
from pyannote_bicseg.io.notes import collected_notes


@dataclass(frozen=True)
class Outcome:
    """What became of one recording: "skipped" means that its output was already there.

    The labels are in the file `output`, or else in `text`. `message` has lines for the user.
    `replaced` says that `output` took the place of an earlier file, and `copy` is where that
    is kept if the audio that it came from has changed.
    """

    audio: Path
    status: Literal["done", "skipped", "failed"]
    output: Path | None = None
    text: str = ""
    message: str = ""
    replaced: bool = False
    copy: Path | None = None


class Result(NamedTuple):
    """What a worker sends back. It looks for the `source` only of what goes to a file."""

    text: str
    notes: list[str]
    source: Source


@dataclass(frozen=True)
class Job:
    """A recording, with its `labels`, such as "segments". None stands for labels not found.

    `folder` is where its result will lie, and `piped` is the audio itself if a pipe gave it.
    `notes` are on the reading of the labels.
    """

    audio: Path
    uri: str
    labels: dict[str, Annotation | None] = field(default_factory=dict, compare=False)
    folder: Path | None = None
    piped: bytes | None = field(default=None, compare=False, repr=False)
    notes: list[str] = field(default_factory=list, compare=False)

    def outcome(self, result: Result | BaseException) -> Outcome:
        """Wrap what `label` returned or raised. A wrong setting would fail all, so it raises."""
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
        return Outcome(
            self.audio, "failed", message=f"{self.audio}: {' '.join(cause.splitlines())}"
        )


def label(
    pipeline: Any,
    keys: Mapping[str, Any],
    options: Mapping[str, Any],
    format: str,
    header: bool,
    job: Job,
) -> Result:
    """All that a worker does: run the pipeline, with `keys` in its file, and spell the result."""
    if os.path.isdir(job.audio):  # noqa: PTH112
        raise AudioError("found no audio or video file that can be read in this folder")
    for key, labels in job.labels.items():
        if labels is None:
            raise LabelError(f"the labels given as {key} hold no recording of this name")
    source = identify(job.audio, job.piped, {}) if job.folder else Source("", "")
    audio = job.audio if job.piped is None else in_memory(job.piped, str(job.audio))
    file = pipeline.prepare({"audio": audio, "uri": job.uri, **keys, **job.labels})
    tier = "phones" if pipeline.task == "phones" else None
    with collected_notes() as notes:
        result = (pipeline.annotate if tier else pipeline)(file, **options)
    duration = file.get("duration", 0.0)
    for key, labels in job.labels.items():
        if labels:
            require_seconds_by_audio(labels, duration, f"the labels given as {key}")
    text = format_labels(
        result,
        format,
        uri=job.uri,
        duration=duration,
        tier=tier,
        header=header,
        audio=job.audio if job.piped is None else None,
        folder=job.folder,
    )
    return Result(text, notes, source)
