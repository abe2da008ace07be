"""Gather a corpus to score: references, UEMs and audio, and each system's hypotheses."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels import Labels, Task
from pyannote_bicseg.io.labels.folders import LabelSet, pair, pair_audio, read_folder
from pyannote_bicseg.io.labels.rows import extent_of
from pyannote_bicseg.io.paths import AUDIO_SUFFIXES, find_files
from pyannote_bicseg.metrics.turns import Turns, scored_regions

PathLike: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = PathLike | Mapping[str, Annotation | Timeline]


@dataclass(frozen=True)
class Case:
    """One recording's reference, hypothesis and scored regions."""

    reference: Annotation
    hypothesis: Annotation
    uem: Timeline

    @cached_property
    def turns(self) -> tuple[Turns, Turns, Turns]:
        return Turns.of(self.reference), Turns.of(self.hypothesis), scored_regions(self.uem)


@dataclass
class Pairing:
    """A system's cases by recording, and all that did not pair up."""

    cases: dict[str, Case] = field(default_factory=dict)
    no_hypothesis: list[str] = field(default_factory=list)
    no_reference: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Corpus:
    """The reference: a label file or folder, a protocol's name, or labels by recording.

    Example:
        corpus = Corpus("corpus", task="phones", tier="segments")
        report = score(corpus, "output", task="phones")
    """

    def __init__(
        self,
        reference: Given,
        *,
        task: str = "diarization",
        tier: str | None = None,
        uem: PathLike | None = None,
        database: PathLike | None = None,
        audio: PathLike | None = None,
    ) -> None:
        self.task: Task = "phones" if task == "phones" else "speakers"
        self.tier = tier
        self._path = None if isinstance(reference, Mapping) else Path(reference)
        self._audio = Path(audio) if audio else None
        self._protocol: dict[str, Any] = {}
        if self._path and not self._path.exists():
            self._protocol = {
                file["uri"]: file for file in protocol_files(str(reference), database)
            }
            self.labels = LabelSet()
            for name, file in self._protocol.items():
                self.labels.add(name, Labels(file["annotation"], file.get("annotated")), [])
        else:
            self.labels = self._read(reference, tier, require_tier=True)
        if not self.labels.recordings:
            cause = f"{self._path or 'the reference'}: found no labels."
            raise LabelError(" ".join([cause, *self.labels.notes[:3]]))
        self.notes = self.labels.notes
        self.uems = {name: labels.uem for name, labels in self.labels.recordings.items()}
        self.scope = (
            "Each recording is scored over its reference's own extent"
            if all(uem is not None for uem in self.uems.values())
            else "With no UEM, a recording is the extent of reference and hypothesis together"
        ) + "."
        if uem is not None:
            self._take_uem(Path(uem))

    def _read(self, given: Given, tier: str | None, *, require_tier: bool) -> LabelSet:
        if not isinstance(given, Mapping):
            return read_folder(given, task=self.task, tier=tier, require_tier=require_tier)
        found = LabelSet()
        for name, segments in given.items():
            labelled = segments if isinstance(segments, Annotation) else _label_each(segments)
            found.add(name, Labels(labelled), [])
        return found

    def _pair(self, others: LabelSet, given: Given) -> dict[str, str]:
        files = [path for path in (self._path, given) if isinstance(path, str | os.PathLike)]
        alone = len(self.labels.recordings) == len(others.recordings) == 1
        if alone and sum(Path(path).is_file() for path in files) == 2:
            return dict(zip(self.labels.recordings, others.recordings, strict=True))
        return pair(self.labels.aliases, others.aliases)

    def _take_uem(self, path: Path) -> None:
        regions = read_folder(path, suffixes=(".uem",))
        if not (pairs := self._pair(regions, path)):
            raise LabelError(f"{path}: the UEM names none of the reference's recordings")
        for name, other in pairs.items():
            self.uems[name] = regions.recordings[other].annotation.get_timeline()
        self.scope = f"Only what lies inside the UEM {path.name} is scored."
        if outside := [name for name in self.uems if name not in pairs]:
            self.notes.append(f"Not in the UEM, so scored whole: {', '.join(outside)}.")

    def paired_with(self, hypothesis: Given, *, tier: str | None = None) -> Pairing:
        """Give each recording its hypothesis, or an empty one if it has none."""
        # A tier that was named for the reference need not be what another tool calls its own.
        paths = (labels.path for labels in self.labels.recordings.values() if labels.path)
        tiered = any(path.suffix.lower() in (".textgrid", ".eaf") for path in paths)
        found = self._read(hypothesis, tier or self.tier, require_tier=bool(tier) or not tiered)
        pairs = self._pair(found, hypothesis)
        pairing = Pairing(notes=found.notes)
        pairing.no_hypothesis = [name for name in self.uems if name not in pairs]
        pairing.no_reference = sorted(found.recordings.keys() - pairs.values())
        for name, ref in self.labels.recordings.items():
            hyp = found.recordings[pairs[name]] if name in pairs else Labels(Annotation(name))
            uem = self.uems[name]
            if uem is None:
                extent = extent_of(ref.annotation) | extent_of(hyp.annotation)
                uem = Timeline([extent | (hyp.uem.extent() if hyp.uem else Segment())])
            pairing.cases[name] = Case(ref.annotation, hyp.annotation, uem)
        return pairing

    @cached_property
    def audio(self) -> dict[str, Path]:
        """The audio of each recording that has any: beside its labels, unless told where."""
        where = self._audio or self._path
        if self._protocol and not self._audio:
            found = {name: _protocol_audio(file) for name, file in self._protocol.items()}
            return {name: path for name, path in found.items() if path}
        if where is None:
            return {}
        if where.is_dir():
            return {name: path for path, name in pair_audio(find_files(where), self.labels).items()}
        if self._audio:
            return {name: path for path, name in pair_audio([where], self.labels).items()}
        siblings = sorted(where.parent.iterdir())
        beside = {path.stem: path for path in siblings if path.suffix.lower() in AUDIO_SUFFIXES}
        stems = pair(self.labels.aliases, {stem: [] for stem in beside})
        return {name: beside[stem] for name, stem in stems.items()}


def protocol_files(name: str, database: PathLike | None = None) -> list[Any]:
    """The files of `Database.Task.Protocol[.subset]`; the subset is `test` unless named."""
    from pyannote.database import FileFinder, registry

    parts = name.split(".")
    if len(parts) not in (3, 4) or "/" in name:
        raise SettingError(f"{name}: no such file or folder")
    try:
        with redirect_stdout(sys.stderr):  # it prints its warnings, among our results
            if database is not None:
                registry = type(registry)()  # the shared one may have loaded this file already
                registry.load_database(Path(database))
            protocol = registry.get_protocol(".".join(parts[:3]))
        files = list(getattr(protocol, parts[3] if len(parts) == 4 else "test")())
        if not all(isinstance(file["annotation"], Annotation) for file in files):
            raise ValueError("a recording has no annotation")
        if any(isinstance(file.get("annotated"), Annotation) for file in files):
            raise ValueError("`annotated` must name a .uem file")
    except LabelError:
        raise
    except Exception as error:  # pyannote.database has no error class of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        if isinstance(error, KeyError):
            cause = f"found no {cause}"
        raise SettingError(
            f"{name} is no file or folder, nor a usable protocol: {cause}"
        ) from error
    for file in files:
        file.lazy.setdefault("audio", FileFinder(registry))
    return files


def _protocol_audio(file: Any) -> Path | None:
    try:
        return Path(file["audio"])
    except (OSError, KeyError, ValueError):
        return None


def _label_each(segments: Timeline) -> Annotation:
    records = ((segment, "_", str(number)) for number, segment in enumerate(segments))
    return Annotation.from_records(records, uri=segments.uri)
