"""Cut recordings into a clip for each speaker or each turn."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
from pyannote.core import Annotation

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.batch import planning
from pyannote_bicseg.batch.folder import OutputFolder, UnwrittenError
from pyannote_bicseg.batch.jobs import Job, Outcome, Result
from pyannote_bicseg.batch.labelling import apply, shared_once
from pyannote_bicseg.batch.ledger import Entry
from pyannote_bicseg.batch.names import as_file_name, numbered
from pyannote_bicseg.batch.outputs import Report, Tally
from pyannote_bicseg.batch.planning import AnyPath, Inputs
from pyannote_bicseg.batch.sources import identify
from pyannote_bicseg.batch.workers import spread
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.intervals import crop, union, without_overlap
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.clips import write_clips
from pyannote_bicseg.io.labels.reading import Tiers
from pyannote_bicseg.io.labels.rows import as_spans, extent_of
from pyannote_bicseg.io.labels.scale import require_seconds_by_audio
from pyannote_bicseg.io.notes import collected_notes
from pyannote_bicseg.io.track import SLACK


def split_corpus(
    turns: Any,
    inputs: Inputs = (),
    *,
    into: AnyPath,
    by: str = "speaker",
    skip_overlap: bool = False,
    listing: AnyPath | None = None,
    database: AnyPath | None = None,
    jobs: int = 1,
    overwrite: bool = False,
    track: int | None = None,
    channel: int | None = None,
    tier: Tiers = None,
    columns: Mapping[str, str] | None = None,
    report: Report | None = None,
    **options: Any,
) -> list[Outcome]:
    """Cut recordings `by` "speaker" or "turn". `turns` is a diarizer, or a label file or folder.

    The clips of a lone file go straight `into` the folder, and other recordings get a subfolder
    each, which is their outcome's `output`. The other arguments are those of `run_corpus`.

    Example:
        split_corpus("talk.rttm", "talk.flac", by="speaker", into="voices")
    """
    if by not in ("speaker", "turn"):
        raise SettingError(f"by must be speaker or turn, not {by!r}")
    listed = planning.gather(inputs, listing, database)
    planned = planning.plan(listed, one_each=True)
    is_labelled = isinstance(turns, str | os.PathLike)
    options = options if is_labelled else shared_once(turns, options)
    planning.with_labels(
        planned, {"turns": turns} if is_labelled else {}, "speakers", tier, columns
    )
    is_alone = listing is None and len(listed) == 1 and not listed[0].audio.is_dir()
    folder = OutputFolder(Path(into), Entry(f"split by {by}", track, channel), overwrite)
    tally = Tally(planned, report)
    with TemporaryDirectory(prefix=".bicseg-", dir=into) as drafts:
        keys, pipeline = {"track": track, "channel": channel}, None if is_labelled else turns
        work = partial(_cut, pipeline, keys, options, by, skip_overlap, Path(drafts))
        for job, result in spread(work, list(planned), processes=jobs, scheduler=None):
            tally.tell(job, _stored(job, result, folder, "" if is_alone else planned[job] + "/"))
    return tally.outcomes


def _cut(
    pipeline: Any,
    keys: dict[str, Any],
    options: Mapping[str, Any],
    by: str,
    skip_overlap: bool,
    drafts: Path,
    job: Job,
) -> Result:
    file, source = job.file(keys), identify(job.audio, job.piped, {})
    recording, excerpt = open_recording(file), job.listed.excerpt
    with collected_notes() as notes:
        labels = job.labels["turns"] if pipeline is None else apply(pipeline, file, options, job)[0]
        clips = _clips(labels, job.uri if by == "turn" else None, skip_overlap)
        folder = Path(mkdtemp(dir=drafts))
        names = {folder / f"{number}.wav": name for number, name in enumerate(clips)}
        cut = write_clips(
            recording, {at: clips[name] - excerpt.start for at, name in names.items()}
        )
    end = excerpt.start + recording.duration
    if end < excerpt.end - SLACK and labels:  # the audio has ended, and not just the excerpt
        require_seconds_by_audio(labels, end, "the labels")
        if (last := extent_of(labels).end) > end + SLACK:
            notes.append(f"{job.audio}: it ends at {end:.1f} s, but its labels run to {last:.1f} s")
    if not cut:
        notes.append(f"{job.audio}: nobody speaks, so there are no clips")
    return Result("", list(dict.fromkeys(notes)), source, tuple((names[at], at) for at in cut))


def _clips(labels: Annotation, uri: str | None, skip_overlap: bool) -> dict[str, Floats]:
    """The spans of each clip by its name: of each speaker, or with a `uri` of each turn."""
    spans, owners, speakers = as_spans(labels)
    names = numbered({n: as_file_name(name.replace("/", "_")) for n, name in enumerate(speakers)})
    turns = {name: spans[owners == n] for n, name in names.items()}
    if skip_overlap and turns:
        alone = without_overlap(np.vstack([union(spans) for spans in turns.values()]))
        turns = {name: crop(spans, alone)[0] for name, spans in turns.items()}
    if uri is None:
        return {f"{name}.wav": union(spans) for name, spans in turns.items() if len(spans)}
    stem = as_file_name(uri.replace("/", "_"))
    return {
        f"{name}/{stem}_{span[0] * 1000:08.0f}-{span[1] * 1000:08.0f}.wav": span[None]
        for name, spans in turns.items()
        for span in spans
    }


def _stored(job: Job, result: Result | BaseException, folder: OutputFolder, place: str) -> Outcome:
    outcome = job.outcome(result)
    if not isinstance(result, Result):
        return outcome
    outcome, errors = replace(outcome, output=folder.path / place), []
    for name, draft in result.clips:
        try:
            replaced, copy, _ = folder.write(place + name, [job], [result.source], draft)
            outcome = replace(
                outcome, replaced=outcome.replaced or replaced, copy=outcome.copy or copy
            )
        except UnwrittenError as error:
            errors.append(error)
    if errors:
        return job.failure(f"{errors[0]}" + f" (and {len(errors) - 1} more)" * (len(errors) > 1))
    if stale := sorted(folder.ours_under(place) - {place + name for name, _ in result.clips}):
        more = f" and {len(stale) - 1} more" * (len(stale) > 1)
        note = f"{folder.path / stale[0]}{more}: left from an earlier run"
        return replace(outcome, message="\n".join(filter(None, [outcome.message, note])))
    return outcome
