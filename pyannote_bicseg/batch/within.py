"""Phones inside the user's own intervals, for a corpus: `phones --within`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from pyannote.core import Annotation, Segment

from pyannote_bicseg.batch import planning
from pyannote_bicseg.batch.jobs import Job, Result
from pyannote_bicseg.batch.ledger import digest
from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels import FORMATS, Labels, documents, format_labels
from pyannote_bicseg.io.labels.folders import read_folder
from pyannote_bicseg.io.labels.reading import Tiers, refuse_unused
from pyannote_bicseg.io.labels.rows import Row, listed, printable
from pyannote_bicseg.io.labels.tables import as_csv
from pyannote_bicseg.io.labels.text import decoded, read_bytes
from pyannote_bicseg.io.labels.times import spell
from pyannote_bicseg.io.labels.writing import as_read
from pyannote_bicseg.io.notes import collected_notes
from pyannote_bicseg.io.track import WHOLE

TIER = "phones"
COLUMNS = "uri", "start", "end", "word", "phone", "duration", "confidence"


@dataclass(frozen=True)
class WithinJob(Job):
    """A recording with its `words`. They come back whole if `format` is their file's own."""

    words: Labels | None = field(default=None, compare=False, repr=False)
    format: str = ""
    tier: str | None = None  # the name that was asked for
    may_replace_tier: bool = False

    @property
    def document(self) -> str:
        text = self.words.text if self.words else ""
        return text if documents.format_of(text) == self.format else ""

    @cached_property
    def recipe(self) -> list[object]:
        # In place, the file is also the result, so only its words may count.
        rest = "" if self.is_in_place else digest(self.document.encode())
        return [*Job.recipe.func(self), self.format, self.tier, rest]  # type: ignore[attr-defined]

    def keeps_all_of(self, path: Path) -> bool:
        with suppress(LabelError):
            if self.is_in_place and decoded(read_bytes(path)) == self.document:
                return not self.may_replace_tier or self.tier not in self._taken
        return False

    @cached_property
    def _taken(self) -> list[str]:
        return documents.tier_names(self.document)

    def new_tier(self) -> str:
        if self.tier in self._taken and not self.may_replace_tier:
            raise LabelError(
                f"the labels already have a tier {listed([self.tier or ''])}, which would be lost: "
                "give --add-tier another name, or --overwrite replaces it"
            )
        return self.tier or documents.free_name(TIER, self._taken)


@dataclass(frozen=True)
class Within:
    """Where the words are, and what to do with them.

    Example:
        run_corpus(PhoneSegmentation(), "words", within=Within("words"), into="grids")
    """

    labels: planning.AnyPath
    transcribed: bool = False
    add_tier: str | None = None

    def plan(
        self,
        names: dict[Job, str],
        format: str | None,
        folder: Path | None,
        file: Path | None,
        *,
        tier: Tiers,
        columns: Mapping[str, str] | None,
        overwrite: bool,
    ) -> dict[Job, str]:
        """The jobs, and their files' names. With no `format`, each is like its labels."""
        name = None if self.add_tier is None else as_read(self.add_tier)
        if name == "" or (name and format not in (None, "textgrid", "eaf")):
            raise SettingError("--add-tier takes a name for a tier of a TextGrid or an ELAN file")
        found = read_folder(self.labels, task="words", tier=tier, columns=columns)
        refuse_unused(found.recordings.values(), tier=tier, columns=columns)
        planned: dict[Job, str] = {}
        for job, words in planning.paired(names, found).items():
            own = words and documents.format_of(words.text)
            chosen = format or own or "textgrid"
            suffix = FORMATS[chosen].suffix
            source = words.path if words and chosen == own else None
            if source and source.suffix.lower() == suffix.lower():
                suffix = source.suffix
            target = folder / (names[job] + suffix) if folder else file
            parts = {part.name: getattr(job, part.name) for part in fields(job)}
            parts |= {
                "labels": {"within": words.annotation if words else None},
                "notes": planning.notes_on(words),
                "folder": target and target.parent,
                "is_in_place": bool(source and target and _is_same(source, target)),
            }
            own_job = WithinJob(
                **parts, words=words, format=chosen, tier=name, may_replace_tier=overwrite
            )
            planned[own_job] = names[job] + suffix
        return planned

    def label(self, pipeline: Any, keys: dict[str, Any], job: Job) -> Result:
        """All that a worker does for one recording."""
        assert isinstance(job, WithinJob)
        file, tier = pipeline.prepare(job.file(keys) | {"excerpt": WHOLE}), job.new_tier()
        source = job.source()
        words = job.labels["within"]
        if words and job.listed.excerpt != WHOLE:  # it only chooses among them, so times hold
            words = words.crop(Segment(*job.listed.excerpt), mode="strict")
        with collected_notes() as notes:
            phones = pipeline.table(file, within=words, transcribed=self.transcribed)
        if job.format == "csv":
            text = as_csv([COLUMNS, *(_cells(job.uri, phone) for phone in phones)])
        elif job.document:
            rows = [Row(phone.start, phone.end, phone.label) for phone in phones]
            text = documents.with_tier(job.document, tier, rows, job.audio.stem)
        else:
            records = ((Segment(*phone[:2]), n, phone.label) for n, phone in enumerate(phones))
            text = format_labels(
                Annotation.from_records(records),
                job.format,
                uri=job.uri,
                duration=file["duration"],
                tier=tier,
                audio=job.audio if job.piped is None else None,
                folder=job.folder,
            )
        return Result(text, notes, source)


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return False


def _cells(uri: str, phone: Any) -> list[str]:
    start, end, label, word, confidence = phone
    times = spell(start), spell(end)
    return [printable(uri), *times, printable(word), label, spell(end - start), f"{confidence:.3f}"]
