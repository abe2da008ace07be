"""The corpus runner: check the call, plan the jobs, and send their results where they belong."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

from pyannote_bicseg.batch import outputs
from pyannote_bicseg.batch.folder import OutputFolder
from pyannote_bicseg.batch.jobs import Job, Outcome, label
from pyannote_bicseg.batch.ledger import Entry, digest
from pyannote_bicseg.batch.names import name_recordings, stream_uris
from pyannote_bicseg.batch.sources import PIPED, read_pipe
from pyannote_bicseg.batch.workers import spread
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.labels import FORMATS, Labels
from pyannote_bicseg.io.labels.folders import pair_audio, read_folder
from pyannote_bicseg.io.labels.reading import Tiers, refuse_unused, shown
from pyannote_bicseg.pipelines.base import Pipeline
from pyannote_bicseg.pipelines.config import class_path, require_known

AnyPath: TypeAlias = str | os.PathLike[str]

PACKAGE = Path(__file__).parents[1]


def run_corpus(
    pipeline: Pipeline[Any, Any],
    inputs: AnyPath | Iterable[AnyPath],
    *,
    into: AnyPath | None = None,
    output: AnyPath | None = None,
    format: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    track: int | None = None,
    channel: int | None = None,
    labels: Mapping[str, AnyPath] | None = None,
    tier: Tiers = None,
    columns: Mapping[str, str] | None = None,
    report: Callable[[Outcome, int], object] | None = None,
    **options: Any,
) -> list[Outcome]:
    """Run `pipeline` on files and folders. Write one file each under `into`, or one `output`.

    A recording that fails does not stop the others, and a second call does only what is missing
    or out of date. The input "-" is standard input. `labels` maps "segments" or "speech" to a
    label file or folder, read with `tier` and `columns`. `report` is told each outcome and the
    number of recordings. `options`, such as `num_speakers`, go to the pipeline.

    Example:
        outcomes = run_corpus(SpeakerDiarization(), "corpus", into="turns", jobs=2)
        print([outcome.message for outcome in outcomes if outcome.status == "failed"])
    """
    folder = None if into is None else Path(into)
    file = None if output in (None, "-") else Path(output or "")
    format = outputs.checked_format(folder, file, format, overwrite)
    format = format or ("textgrid" if pipeline.task == "phones" else "rttm")
    if jobs < 1:
        raise SettingError(f"jobs must be 1 or more, not {jobs}")
    if jobs > 1 and scheduler:
        raise SettingError("the scheduler's workers set the pace: leave out --jobs")
    taken = inspect.signature(pipeline.apply).parameters
    require_known("labels", labels or (), [key for key in ("segments", "speech") if key in taken])

    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    # A cluster's workers have other working directories.
    place = (lambda path: Path(path).absolute()) if scheduler else Path
    names = name_recordings(PIPED if path == "-" else place(path) for path in given)
    if folder is None and len(names) > 1 and not FORMATS[format].holds_many:
        raise SettingError(f"{format} holds one recording, so {len(names)} need --into DIR")
    planned = _plan(names, folder, file)
    _attach(planned, labels or {}, tier, columns)

    keys = {"track": track, "channel": channel}
    work = partial(label, pipeline, keys, options, format, folder is not None)
    run = partial(spread, work, processes=jobs, scheduler=scheduler)
    outcomes: dict[Path, Outcome] = {}

    def tell(outcome: Outcome) -> None:
        outcomes[outcome.audio] = outcome
        if report is not None:
            report(outcome, len(planned))

    def opened(path: Path) -> OutputFolder:
        chosen = sorted(item for item in options.items() if item[1] is not None)
        recipe = [version("pyannote-bicseg"), _weights(), pipeline.fingerprint(), chosen, format]
        shared = Entry(class_path(type(pipeline)), track, channel, repr(recipe))
        return OutputFolder(path, shared, overwrite)

    if folder is not None:
        files = {job: names[job.audio] + FORMATS[format].suffix for job in planned}
        outputs.into_folder(files, run, opened(folder), tell)
    elif file is not None:
        return outputs.into_file(planned, run, format, opened(file.parent), file.name, tell)
    else:
        for outcome, _ in outputs.in_order(planned, run, format):
            tell(outcome)
    return [outcomes[path] for path in names]


def _plan(names: dict[Path, str], folder: Path | None, file: Path | None) -> list[Job]:
    if folder is None:
        beside = file.parent if file else None
        places = [(path, uri, beside) for path, uri in stream_uris(names).items()]
    else:
        places = [
            (path, name.rpartition("/")[2], (folder / name).parent) for path, name in names.items()
        ]
    return [Job(path, uri, folder=to, piped=read_pipe(path)) for path, uri, to in places]


def _attach(
    jobs: list[Job], sources: Mapping[str, AnyPath], tier: Tiers, columns: Mapping[str, str] | None
) -> None:
    read: list[Labels] = []
    for key, source in sources.items():
        found = read_folder(source, task="times", tier=tier, columns=columns)
        read += found.recordings.values()
        names = pair_audio([job.audio for job in jobs if job.audio.name], found)  # "." has no name
        for job in jobs:
            labels = found.recordings[names[job.audio]] if job.audio in names else None
            job.labels[key] = None if labels is None else labels.annotation
            if labels is not None:
                job.notes.extend(f"In {shown(labels.path)}: {note}." for note in labels.notes)
    refuse_unused(read, tier=tier, columns=columns)


@cache
def _weights() -> list[str]:
    """Digests of the shipped networks, which can change while the version stays the same."""
    return [digest(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.npz"))]
