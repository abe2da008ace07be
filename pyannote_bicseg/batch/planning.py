"""From what the user names to jobs: each recording's names, labels and transcript."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from pyannote_bicseg.batch.jobs import Job
from pyannote_bicseg.batch.names import as_file_name, name_recordings, numbered, stream_uris
from pyannote_bicseg.batch.sources import PIPED, read_pipe
from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels import Labels, Task
from pyannote_bicseg.io.labels.folders import LabelSet, pair, pair_audio, read_folder
from pyannote_bicseg.io.labels.reading import Tiers, refuse_unused, shown
from pyannote_bicseg.io.listings import Listed, read_listing
from pyannote_bicseg.io.paths import STDIN
from pyannote_bicseg.transcripts.folders import find_transcripts

AnyPath: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = AnyPath | Iterable[AnyPath]


def gather(inputs: Inputs, listing: AnyPath | None, database: AnyPath | None) -> list[Listed]:
    """The files and folders that were given, or those of a list or a protocol."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    is_protocol = listing is not None and str(listing) != "-" and not Path(listing).exists()
    if database and not is_protocol:
        raise SettingError("--database is for --from with a protocol's name: leave it out")
    if listing is None:
        return [Listed(PIPED if path == "-" else Path(path)) for path in given]
    if given:
        raise SettingError("give AUDIO or --from LIST, not both")
    return _of_protocol(str(listing), database) if is_protocol else read_listing(Path(listing))


def _of_protocol(name: str, database: AnyPath | None) -> list[Listed]:
    from pyannote_bicseg.evaluation.protocols import protocol_audio, protocol_files

    listed = []
    for file in protocol_files(name, database, labelled=False):
        audio, options = protocol_audio(file), file.get("pipeline_kwargs") or {}
        listed.append(
            Listed(
                audio or Path(file["uri"]),
                file["uri"],
                num_speakers=options.get("num_speakers", file.get("num_speakers")),
                channel=file.get("channel"),
                fault="" if audio else "the Databases section of database.yml leads to no audio",
            )
        )
    return listed


def plan(listed: Sequence[Listed], *, one_each: bool) -> dict[Job, str]:
    """A job for each recording, with the name of its output if it gets `one_each`."""
    by_path = name_recordings(one.audio for one in listed if not one.uri)
    spelt = {os.path.abspath(path): path for path in by_path}  # noqa: PTH100
    parts: dict[Path, dict[Listed, None]] = {path: {} for path in by_path}
    for one in listed:
        if not one.uri and (path := spelt.get(os.path.abspath(one.audio))):  # noqa: PTH100
            parts[path][one._replace(audio=path)] = None
    uris = stream_uris(by_path)
    if one_each:
        uris = {path: name.rpartition("/")[2] for path, name in by_path.items()}

    names = {one: as_file_name(one.uri) for one in listed if one.uri}
    ids = {one: one.uri or "" for one in names}
    for uri, uses in Counter(ids.values()).most_common(1):
        if uses > 1:
            raise LabelError(f"the list gives the id {uri} to {uses} recordings")
    for path, excerpts in parts.items():
        for one in excerpts or [Listed(path)]:  # a file that was found in a folder has none
            tail = f"_{one.excerpt.start:.10g}" if len(excerpts) > 1 else ""
            names[one], ids[one] = by_path[path] + tail, uris[path] + tail
    if not one_each:
        ids |= {one: uri for one, uri in numbered(ids).items() if not one.uri}
    return {
        Job(one, ids[one], piped=None if one.fault else read_pipe(one.audio)): name
        for one, name in numbered(names).items()
    }


def with_labels(
    jobs: dict[Job, str],
    sources: Mapping[str, AnyPath],
    task: Task,
    tier: Tiers,
    columns: Mapping[str, str] | None,
) -> None:
    """Give each job its labels from each of `sources`, or None."""
    read: list[Labels] = []
    for key, source in sources.items():
        found = read_folder(source, task=task, tier=tier, columns=columns)
        read += found.recordings.values()
        for job, labels in paired(jobs, found).items():
            job.labels[key] = None if labels is None else labels.annotation
            job.notes.extend(notes_on(labels))
    refuse_unused(read, tier=tier, columns=columns)


def notes_on(labels: Labels | None) -> list[str]:
    """What the user should know of how a job's labels were read."""
    return [f"In {shown(labels.path)}: {note}." for note in labels.notes] if labels else []


def with_transcripts(jobs: dict[Job, str], source: AnyPath) -> dict[Job, str]:
    """The jobs, each with its transcript from a file or a folder, or else with a fault."""
    planned = {}
    for job, found in paired(jobs, find_transcripts(Path(source))).items():
        if found is None or found.path is None:
            fault = job.listed.fault or f"{source} holds no transcript of this name"
            planned[replace(job, listed=job.listed._replace(fault=fault))] = jobs[job]
        else:
            piped = read_pipe(PIPED if found.path == STDIN else found.path)
            planned[replace(job, transcript=(found.path, piped))] = jobs[job]
    return planned


def paired(jobs: Iterable[Job], found: LabelSet) -> dict[Job, Labels | None]:
    """Pair by a list's ids, or else by path."""
    by_id = pair({job.uri: [] for job in jobs if job.listed.uri}, found.aliases)
    audio = dict.fromkeys(job.audio for job in jobs if job.audio.name)  # "." has no name
    by_path = pair_audio(list(audio), found)
    taken = set(by_id.values())
    by_path = {path: name for path, name in by_path.items() if name not in taken}
    names = {job: by_id.get(job.uri) or by_path.get(job.audio) for job in jobs}
    return {job: None if name is None else found.recordings[name] for job, name in names.items()}
