"""Where results go: to a file each, to one file, or to one stream."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from pyannote_bicseg.batch.folder import OutputFolder, UnwrittenError
from pyannote_bicseg.batch.jobs import Job, Outcome, Result
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.labels import FORMATS
from pyannote_bicseg.pipelines.config import require_known
from pyannote_bicseg.transcripts.writing import WRITERS

Run: TypeAlias = Callable[[list[Job]], Iterable[tuple[Job, Result | BaseException]]]
Tell: TypeAlias = Callable[[Job, Outcome], None]
Report: TypeAlias = Callable[[Outcome, int], object]

LABEL_SUFFIXES = {name: known.suffix for name, known in FORMATS.items()}
TRANSCRIPT_SUFFIXES = {name: f".{name}" for name in WRITERS}


class Tally:
    """Collects the outcomes in the order of the jobs, and reports each as it comes."""

    def __init__(self, jobs: Iterable[Job], report: Report | None) -> None:
        self._outcomes: dict[Job, Outcome | None] = dict.fromkeys(jobs)
        self._report = report

    def tell(self, job: Job, outcome: Outcome) -> None:
        self._outcomes[job] = outcome
        if self._report is not None:
            self._report(outcome, len(self._outcomes))

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for outcome in self._outcomes.values() if outcome]


def checked_format(
    folder: Path | None,
    file: Path | None,
    format: str | None,
    overwrite: bool,
    suffixes: Mapping[str, str],
) -> str | None:
    """The format that was named or that `file`'s suffix names, unless the call is at odds."""
    by_suffix = {suffix.lower(): name for name, suffix in suffixes.items()}
    if suffixes is LABEL_SUFFIXES:
        format = "audacity" if format == "txt" else format
        if (asked := format or (file and file.suffix[1:].lower())) in ("srt", "vtt"):
            raise SettingError(f"{asked} holds words: add --transcript FILE, with Whisper's result")
    elif format in FORMATS and format not in suffixes:
        raise SettingError(f"{format} holds no words: --transcript writes {', '.join(suffixes)}")
    require_known("format", [] if format is None else [format], suffixes)
    if folder and file:
        raise SettingError("give -o FILE for one file or --into DIR for a file each, not both")
    if overwrite and not (folder or file):
        raise SettingError("--overwrite needs -o FILE or --into DIR")
    # In this order, since another run may make the folder meanwhile.
    if folder and (folder.exists() or folder.suffix.lower() in by_suffix) and not folder.is_dir():
        raise SettingError(f"--into takes a folder: for one file, type -o {folder}")
    if file is None:
        return format
    if file.is_dir():
        raise SettingError(f"-o takes a file: for a folder, type --into {file}")
    if file.exists() and not file.is_file():
        raise SettingError(f"{file} is not a plain file: leave out -o to print the result")
    named = by_suffix.get(file.suffix.lower())
    if format and named and format != named:
        raise SettingError(f"{file} is named as {named}, not {format}: leave out --format")
    if not (format or named):
        raise SettingError(
            f"-o {file}: end it in one of {', '.join(by_suffix)}, add --format, or type "
            f"--into {file} for a folder"
        )
    return format or named


def into_folder(names: dict[Job, str], run: Run, folder: OutputFolder, tell: Tell) -> None:
    """Give each job that needs it the file of its name."""

    def stored(job: Job, result: Result | BaseException) -> Outcome:
        outcome, path = job.outcome(result), folder.path / names[job]
        if not isinstance(result, Result):
            kept = f"; {path} is left as it was" if path.exists() else ""
            return replace(outcome, message=outcome.message + kept)
        try:
            written = folder.write(names[job], [job], [result.source], result.text)
        except UnwrittenError as error:
            return job.failure(error)
        return replace(outcome, output=path, text="", **written._asdict())

    needed = []
    for job, name in names.items():
        try:
            is_done, note = folder.is_done(name, [job])
        except UnwrittenError as error:
            tell(job, job.failure(error))
            continue
        if is_done:
            tell(job, Outcome(job.audio, "skipped", folder.path / name, message=note))
        else:
            needed.append(job)
    for job, result in run(needed):
        tell(job, stored(job, result))


def into_file(
    jobs: list[Job], run: Run, format: str, folder: OutputFolder, name: str, tell: Tell
) -> list[Outcome]:
    """Put the results of all jobs that succeed in one file. Raises if that would lose any."""
    path, outcomes = folder.path / name, list[Outcome]()
    is_done, note = folder.is_done(name, jobs)
    if is_done:
        for job in jobs:
            outcomes.append(Outcome(job.audio, "skipped", path, message="" if outcomes else note))
            tell(job, outcomes[-1])
        return outcomes

    done, text = {}, []
    for job, (outcome, result) in zip(jobs, in_order(jobs, run, format), strict=True):
        if isinstance(result, Result):
            done[job] = result.source
            text.append(outcome.text)
            outcome = replace(outcome, output=path, text="")
        outcomes.append(outcome)
        tell(job, outcome)
    if not done:
        return outcomes
    written = folder.write(name, list(done), list(done.values()), "".join(text))
    return [replace(o, **written._asdict()) if o.output else o for o in outcomes]


def in_order(
    jobs: list[Job], run: Run, format: str
) -> Iterator[tuple[Outcome, Result | BaseException]]:
    """The outcomes in the order of the jobs, with texts that join into one file."""
    ended, unsent, has_header = {}, jobs[::-1], False
    for job, result in run(jobs):
        ended[job] = job.outcome(result), result
        while unsent and unsent[-1] in ended:
            outcome, result = ended.pop(unsent.pop())
            if outcome.status == "done" and format == "csv":
                if has_header:
                    outcome = replace(outcome, text=outcome.text.partition("\n")[2])
                has_header = True
            yield outcome, result
