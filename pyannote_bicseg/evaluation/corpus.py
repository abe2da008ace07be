"""Gather a corpus to score: references, UEMs and audio, and each system's hypotheses."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from pyannote.core import Annotation, Segment, Timeline

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.evaluation import programs
from pyannote_bicseg.evaluation.protocols import protocol_audio, protocol_files
from pyannote_bicseg.io.labels import Labels, Task, scale
from pyannote_bicseg.io.labels.folders import LabelSet, audio_under, pair, pair_audio, read_folder
from pyannote_bicseg.io.labels.reading import Tiers, shown
from pyannote_bicseg.io.labels.rows import extent_of
from pyannote_bicseg.io.paths import AUDIO_SUFFIXES, STDIN
from pyannote_bicseg.metrics.turns import Turns, scored_regions

PathLike: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = PathLike | Mapping[str, Annotation | Timeline]

_LABELS: dict[str, Task] = {"phones": "phones", "changes": "changes"}


@dataclass(frozen=True)
class Case:
    """One recording's reference, hypothesis and scored regions."""

    reference: Annotation
    hypothesis: Annotation
    uem: Timeline
    channel_uems: dict[str, Timeline] = field(default_factory=dict)  # under md-eval's rules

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
    hypotheses: list[Labels] = field(default_factory=list)  # as they were read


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
        tier: Tiers = None,
        columns: Mapping[str, str] | None = None,
        uem: PathLike | None = None,
        database: PathLike | None = None,
        audio: PathLike | None = None,
    ) -> None:
        self.task: Task = _LABELS.get(task, "speakers")
        self.tier, self.columns = tier, columns
        self.path = None if isinstance(reference, Mapping) else Path(reference)
        self._audio = Path(audio) if audio else None
        self._protocol: dict[str, Any] = {}
        if self.path and self.path != STDIN and not self.path.exists():
            self._protocol = {
                file["uri"]: file for file in protocol_files(str(reference), database)
            }
            self.labels = LabelSet()
            for name, file in self._protocol.items():
                self.labels.add(name, Labels(file["annotation"], file.get("annotated")), [])
        else:
            self.labels = self._read(reference, tier, require_tier=True)
        if not self.labels.recordings:
            cause = f"{self.path or 'the reference'}: found no labels."
            raise LabelError(" ".join([cause, *self.labels.notes[:3]]))
        self.uems = {name: labels.uem for name, labels in self.labels.recordings.items()}
        self._uem_path = None if uem is None else Path(uem)
        self._uem_rows = self._read_uem(self._uem_path) if self._uem_path else {}
        self.uems |= {name: rows.get_timeline() for name, rows in self._uem_rows.items()}

    def notes_like(self, program: str | None) -> list[str]:
        """What was passed over or left out, under the rules of pyannote.metrics or of `program`."""
        outside = [name for name in self.uems if self._uem_rows and name not in self._uem_rows]
        marked = [name for name, labels in self.labels.recordings.items() if labels.unscored]
        fate = "not scored" if program == "dscore" else "scored whole"
        lists = {
            f"Not in the UEM, so {fate}": outside,
            "Regions that the reference marks as not to be scored are left out of": marked,
        }
        found = [f"{cause}: {', '.join(names)}." for cause, names in lists.items() if names]
        return self.labels.notes + found

    def scope(self, program: str | None) -> str:
        """A sentence on which part of each recording is scored."""
        if self._uem_path:
            return f"Only what lies inside the UEM {self._uem_path.name} is scored."
        if program == "md-eval" or all(uem is not None for uem in self.uems.values()):
            return "Each recording is scored over its reference's own extent."
        return "With no UEM, a recording is the extent of reference and hypothesis together."

    def _read(self, given: Given, tier: Tiers, *, require_tier: bool) -> LabelSet:
        if not isinstance(given, Mapping):
            return read_folder(
                given, task=self.task, tier=tier, require_tier=require_tier, columns=self.columns
            )
        found = LabelSet()
        for name, segments in given.items():
            labelled = segments if isinstance(segments, Annotation) else label_each(segments)
            found.add(name, Labels(labelled), [])
        return found

    def _pair(self, others: LabelSet, given: Given) -> dict[str, str]:
        files = [path for path in (self.path, given) if isinstance(path, str | os.PathLike)]
        alone = len(self.labels.recordings) == len(others.recordings) == 1
        if alone and sum(_is_one_file(Path(path)) for path in files) == 2:
            return dict(zip(self.labels.recordings, others.recordings, strict=True))
        return pair(self.labels.aliases, others.aliases)

    def _read_uem(self, path: Path) -> dict[str, Annotation]:
        regions = read_folder(path, suffixes=(".uem",))
        if not (pairs := self._pair(regions, path)):
            raise LabelError(f"{shown(path)}: the UEM names none of the reference's recordings")
        rows = {name: regions.recordings[other].annotation for name, other in pairs.items()}
        for name, own in rows.items():
            reference = self.labels.recordings[name].annotation
            if extent_of(own).start > extent_of(reference).end:  # a late end alone does no harm
                scale.require_seconds_by_other(
                    own, shown(path), reference, "the reference", self.task
                )
        return rows

    def paired_with(
        self, hypothesis: Given, *, tier: Tiers = None, like: str | None = None
    ) -> Pairing:
        """Give each recording its hypothesis, or an empty one if it has none."""
        # A tier that was named for the reference need not be what another tool calls its own.
        tiered = any(labels.tiers is not None for labels in self.labels.recordings.values())
        found = self._read(hypothesis, tier or self.tier, require_tier=bool(tier) or not tiered)
        if found.skipped and not found.recordings:
            raise LabelError(" ".join([f"{hypothesis}: found no labels.", *found.notes[:3]]))
        pairs = self._pair(found, hypothesis)
        known = self._uem_rows if like == "dscore" and self._uem_rows else self.uems
        names = [name for name in self.uems if name in known]
        pairing = Pairing(notes=found.notes, hypotheses=list(found.recordings.values()))
        pairing.no_hypothesis = [name for name in names if name not in pairs]
        pairing.no_reference = sorted(found.recordings.keys() - pairs.values())
        for name in names:
            ref = self.labels.recordings[name]
            hyp = found.recordings[pairs[name]] if name in pairs else Labels(Annotation(name))
            self._require_seconds(name, ref, hyp)
            uem = self.uems[name]
            if like == "md-eval":
                uems, notes = programs.md_eval_regions(ref, hyp, self._uem_rows.get(name, uem))
                pairing.notes += [f"In {name}: {note}." for note in notes]
                if uems:
                    whole = Timeline([region for own in uems.values() for region in own])
                    pairing.cases[name] = Case(ref.annotation, hyp.annotation, whole, uems)
                    continue
            if uem is None:
                extent = extent_of(ref.annotation) | extent_of(hyp.annotation)
                uem = Timeline([extent | (hyp.uem.extent() if hyp.uem and not like else Segment())])
            pairing.cases[name] = Case(ref.annotation, hyp.annotation, ref.within(uem))
        return pairing

    def _require_seconds(self, name: str, reference: Labels, hypothesis: Labels) -> None:
        sides = [
            (labels.annotation, shown(labels.path) if labels.path else f"the {role} of {name}")
            for labels, role in ((reference, "reference"), (hypothesis, "hypothesis"))
        ]
        for (labels, what), other in zip(sides, sides[::-1], strict=True):
            scale.require_seconds_by_other(labels, what, *other, self.task)
            scale.require_seconds_by_file(labels, lambda: self.audio.get(name), what, self.task)

    @cached_property
    def audio(self) -> dict[str, Path]:
        """The audio of each recording that has any: beside its labels, unless told where."""
        where = self._audio or self.path
        if self._protocol and not self._audio:
            found = {name: protocol_audio(file) for name, file in self._protocol.items()}
            return {name: path for name, path in found.items() if path}
        if where is None:
            return {}
        if where.is_dir():
            return audio_under(where, self.labels)
        if self._audio:
            return {name: path for path, name in pair_audio([where], self.labels).items()}
        siblings = sorted(where.parent.iterdir())
        beside = {path.stem: path for path in siblings if path.suffix.lower() in AUDIO_SUFFIXES}
        stems = pair(self.labels.aliases, {stem: [] for stem in beside})
        return {name: beside[stem] for name, stem in stems.items()}


def _is_one_file(path: Path) -> bool:
    """A pipe counts, too."""
    return path == STDIN or (path.exists() and not path.is_dir())


def label_each(segments: Timeline) -> Annotation:
    """Give each segment a label of its own."""
    records = ((segment, "_", str(number)) for number, segment in enumerate(segments))
    return Annotation.from_records(records, uri=segments.uri)
