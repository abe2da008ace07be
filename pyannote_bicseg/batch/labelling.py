"""All that a worker does for one recording: run the pipeline, and spell the result."""

import inspect
from collections.abc import Mapping
from typing import Any

from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg.batch.jobs import Job, Result
from pyannote_bicseg.io.labels import format_labels
from pyannote_bicseg.io.labels.scale import require_seconds_by_audio
from pyannote_bicseg.io.notes import collected_notes
from pyannote_bicseg.io.track import WHOLE
from pyannote_bicseg.transcripts import assign_speakers, format_transcript
from pyannote_bicseg.transcripts.reading import read_file


def label(
    pipeline: Any,
    keys: dict[str, Any],
    options: Mapping[str, Any],
    format: str,
    job: Job,
) -> Result:
    """Run the pipeline, with `keys` in its file, and give the labels or the transcript."""
    file = job.file(keys)
    transcript = job.transcript and read_file(*job.transcript)
    source = job.source()
    with collected_notes() as notes:
        result, duration = apply(pipeline, file, options, job)
    if transcript:
        text = format_transcript(assign_speakers(transcript, result, duration=duration), format)
    else:
        text = format_labels(
            result,
            format,
            uri=job.uri,
            duration=duration,
            tier="phones" if pipeline.task == "phones" else None,
            audio=job.audio if job.piped is None else None,
            folder=job.folder,
        )
    return Result(text, notes, source)


def shared_once(pipeline: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Load any model and embed any voices here, so that no worker does so, or fails to."""
    if pipeline.embedding is not None:
        pipeline.embedding.loaded()
    if options.get("voices") is None:
        return dict(options)
    return {**options, "voices": pipeline.enrol(options["voices"])}


def apply(
    pipeline: Any, file: dict[str, Any], options: Mapping[str, Any], job: Job
) -> tuple[Any, float]:
    """The pipeline's result and the audio's end, both in the whole recording's time."""
    excerpt, count = job.listed.excerpt, job.listed.num_speakers
    given = {key: labels for key, labels in job.labels.items() if labels is not None}
    if excerpt != WHOLE:
        given = {
            key: _shifted(labels.crop(Segment(*excerpt)), -excerpt.start)
            for key, labels in given.items()
        }
    takes_count = "num_speakers" in inspect.signature(pipeline.apply).parameters
    if count and takes_count and not options.get("per_channel"):
        options = {**options, "num_speakers": count, "min_speakers": None, "max_speakers": None}
    prepared = pipeline.prepare(file | given)
    result = (pipeline.annotate if pipeline.task == "phones" else pipeline)(prepared, **options)
    duration = prepared.get("duration", 0.0)
    for key, labels in given.items():
        require_seconds_by_audio(labels, duration, f"the labels given as {key}")
    return _shifted(result, excerpt.start), excerpt.start + duration


def _shifted(labels: Any, seconds: float) -> Any:
    def moved(segment: Segment) -> Segment:
        return Segment(segment.start + seconds, segment.end + seconds)

    if not seconds:
        return labels
    if isinstance(labels, Timeline):
        return Timeline(map(moved, labels), uri=labels.uri)
    tracks = labels.itertracks(yield_label=True)
    return Annotation.from_records(((moved(at), *rest) for at, *rest in tracks), uri=labels.uri)
