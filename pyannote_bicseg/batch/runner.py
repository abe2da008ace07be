"""The corpus runner: check the call, plan the jobs, and send their results where they belong."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyannote_bicseg.batch import outputs, planning
from pyannote_bicseg.batch.folder import OutputFolder
from pyannote_bicseg.batch.jobs import Outcome
from pyannote_bicseg.batch.labelling import label, shared_once
from pyannote_bicseg.batch.ledger import Entry, digest
from pyannote_bicseg.batch.planning import AnyPath, Inputs
from pyannote_bicseg.batch.within import Within
from pyannote_bicseg.batch.workers import spread
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.labels import FORMATS
from pyannote_bicseg.io.labels.reading import Tiers
from pyannote_bicseg.pipelines.config import class_path, require_known

if TYPE_CHECKING:  # slow to load, and cutting clips at given labels needs none
    from pyannote_bicseg.pipelines.base import Pipeline

PACKAGE = Path(__file__).parents[1]


def run_corpus(
    pipeline: "Pipeline[Any, Any]",
    inputs: Inputs = (),
    *,
    listing: AnyPath | None = None,
    database: AnyPath | None = None,
    transcript: AnyPath | None = None,
    within: Within | None = None,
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
    report: outputs.Report | None = None,
    **options: Any,
) -> list[Outcome]:
    """Run `pipeline` on files and folders. Write one file each under `into`, or one `output`.

    A recording that fails does not stop the others, and a second call does only what is missing
    or out of date. The input "-" is standard input. `labels` maps "segments" or "speech" to a
    label file or folder, read with `tier` and `columns`. `report` is told each outcome and the
    number of recordings. `options`, such as `num_speakers`, go to the pipeline.

    `listing` takes the place of `inputs`: a list of recordings, or a protocol of `database`. With
    a `transcript`, or a folder of them, the result is that transcript with speakers. `within`
    says in which of the user's intervals to find phones.

    Example:
        outcomes = run_corpus(SpeakerDiarization(), "corpus", into="turns", jobs=2)
        print([outcome.message for outcome in outcomes if outcome.status == "failed"])
    """
    folder = None if into is None else Path(into)
    file = None if output in (None, "-") else Path(output or "")
    suffixes = outputs.TRANSCRIPT_SUFFIXES if transcript else outputs.LABEL_SUFFIXES
    format = named = outputs.checked_format(folder, file, format, overwrite, suffixes)
    format = format or (
        "srt" if transcript else "textgrid" if pipeline.task == "phones" else "rttm"
    )
    if transcript and pipeline.task != "diarization":
        raise SettingError(f"a transcript needs speakers, which {type(pipeline).__name__} lacks")
    if within and pipeline.task != "phones":
        raise SettingError(f"within is for phones, which {type(pipeline).__name__} does not find")
    if jobs < 1:
        raise SettingError(f"jobs must be 1 or more, not {jobs}")
    if jobs > 1 and scheduler:
        raise SettingError("the scheduler's workers set the pace: leave out --jobs")
    taken = inspect.signature(pipeline.apply).parameters
    require_known("labels", labels or (), [key for key in ("segments", "speech") if key in taken])
    options = shared_once(pipeline, options)

    listed = planning.gather(inputs, listing, database)
    if scheduler:  # a cluster's workers have other working directories
        listed = [one if one.fault else one._replace(audio=one.audio.absolute()) for one in listed]
        if transcript and str(transcript) != "-":
            transcript = Path(transcript).absolute()
    names = planning.plan(listed, one_each=folder is not None)
    if folder is None and len(names) > 1 and (transcript or not FORMATS[format].holds_many):
        raise SettingError(f"{format} holds one recording, so {len(names)} need --into DIR")
    keys = {"track": track, "channel": channel}
    if within:
        files = within.plan(
            names, named, folder, file, tier=tier, columns=columns, overwrite=overwrite
        )
        work, options = partial(within.label, pipeline, keys), {"transcribed": within.transcribed}
    else:
        planning.with_labels(names, labels or {}, "times", tier, columns)
        if transcript:
            names = planning.with_transcripts(names, transcript)
        files = {
            replace(job, folder=(folder / name).parent if folder else file and file.parent): name
            + suffixes[format]
            for job, name in names.items()
        }
        work = partial(label, pipeline, keys, options, format)
    run = partial(spread, work, processes=jobs, scheduler=scheduler)
    tally = outputs.Tally(files, report)

    def opened(path: Path) -> OutputFolder:
        chosen = sorted(item for item in options.items() if item[1] is not None)
        recipe = [version("pyannote-bicseg"), _weights(), pipeline.fingerprint(), chosen, format]
        # Labels must not replace a transcript of the same suffix, which may be the only copy.
        maker = class_path(type(pipeline)) + " with a transcript" * bool(transcript)
        maker += " within labels" * bool(within)
        return OutputFolder(path, Entry(maker, track, channel, repr(recipe)), overwrite)

    if folder is not None:
        outputs.into_folder(files, run, opened(folder), tally.tell)
    elif file is not None:
        return outputs.into_file([*files], run, format, opened(file.parent), file.name, tally.tell)
    else:
        for job, (outcome, _) in zip(files, outputs.in_order([*files], run, format), strict=True):
            tally.tell(job, outcome)
    return tally.outcomes


@cache
def _weights() -> list[str]:
    """Digests of the shipped models, which can change while the version stays the same."""
    paths = [*PACKAGE.rglob("*.npz"), *PACKAGE.rglob("*.json")]
    return [digest(path) for path in sorted(paths)]
