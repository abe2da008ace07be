"""Score one system on a corpus."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.evaluation import groups
from pyannote_bicseg.evaluation.columns import LOWER, Column, headline_of
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Corpus, Given, Pairing, PathLike
from pyannote_bicseg.evaluation.measures import Figures, Measure, load_plugins, measure, pooled
from pyannote_bicseg.io.labels.reading import Tiers
from pyannote_bicseg.metrics.matching import Counts

# These are added up even where the total is a mean over recordings.
AMOUNTS = {
    "scored speech",
    *("reference speakers", "detected speakers"),
    *("reference boundaries", "detected boundaries"),
}


@dataclass(frozen=True)
class Report:
    """A system's figures, as fractions under pyannote's metric names."""

    conventions: Conventions
    corpus: Corpus
    pairing: Pairing
    measures: dict[str, list[Measure]]
    plugins: list[str]  # the names of the figures that other packages' metrics added

    @cached_property
    def files(self) -> dict[str, Figures]:
        """Each recording's figures."""
        return {name: self._pooled([name]) for name in self.measures}

    @cached_property
    def total(self) -> Figures:
        """The figures of the whole corpus."""
        return self.total_of(list(self.measures))

    def total_of(self, names: list[str]) -> Figures:
        """The figures of some recordings together."""
        total = self._pooled(names)
        if self.conventions.average:
            for key in total.keys() - AMOUNTS:
                total[key] = float(np.mean([self.files[name][key] for name in names]))
        return total

    def _pooled(self, names: Iterable[str]) -> Figures:
        return pooled(self.measures[name] for name in names)

    @property
    def headline_column(self) -> Column:
        return headline_of(self.conventions.task)

    @property
    def headline(self) -> str:
        """The figure by which recordings and systems are ranked."""
        return self.headline_column.figure

    def badness(self, figures: Figures) -> float:
        """The headline figure, signed so that more is worse."""
        return figures[self.headline] * (1 if self.headline_column.better == LOWER else -1)

    def headline_terms(self) -> tuple[Floats, Callable[[Floats], float]]:
        """A row for each recording, and the headline figure as a function of a sum of rows."""
        if self.conventions.average:
            rows = [(figures[self.headline], 1) for figures in self.files.values()]
            return np.array(rows), lambda sums: float(sums[0] / sums[1])
        firsts = [measures[0] for measures in self.measures.values()]
        keys = sorted(firsts[0].components)
        return (
            np.array([[first.components[key] for key in keys] for first in firsts], float),
            lambda sums: firsts[0].figures(dict(zip(keys, sums, strict=True)))[self.headline],
        )

    def groups(self, by: PathLike | Mapping[str, str]) -> dict[str, Figures]:
        """Totals by "folder", by "sex" (TIMIT's names), by a regular expression or by a map."""
        return {key: self.total_of(names) for key, names in groups.group(self.files, by).items()}

    def spread(self) -> Figures:
        """How the headline figure varies over the recordings."""
        values = np.array([figures[self.headline] for figures in self.files.values()])
        names = "minimum", "lower quartile", "median", "upper quartile", "maximum"
        quartiles = zip(names, np.quantile(values, np.linspace(0, 1, 5)).tolist(), strict=True)
        return {"mean": float(values.mean()), "deviation": float(values.std()), **dict(quartiles)}

    def class_pairs(
        self, classes: PathLike | Mapping[str, str] | None = None
    ) -> dict[tuple[str, str], Counts]:
        """The boundaries between each two classes of phone; `.recall` is a pair's hit rate.

        `classes` maps phones to classes, or is a file of those two columns. The default is TIMIT's.
        """
        if classes is not None and not isinstance(classes, Mapping):
            classes = groups.read_map(classes)
        return groups.class_pairs(self.pairing.cases.values(), self.conventions, classes)

    @property
    def corpus_notes(self) -> list[str]:
        """A sentence on everything of the reference's that was not scored in the plain way."""
        return self.corpus.notes_like(self.conventions.like)

    @property
    def notes(self) -> list[str]:
        """A sentence on everything of this system's that was not scored in the plain way."""
        lists = {
            "No hypothesis, so counted as all missed": self.pairing.no_hypothesis,
            "No reference, so not scored": self.pairing.no_reference,
        }
        unpaired = [f"{cause}: {', '.join(names)}." for cause, names in lists.items() if names]
        return unpaired + self.pairing.notes

    @property
    def statement(self) -> list[str]:
        """The conventions, in sentences."""
        return [*self.conventions.sentences(), self.corpus.scope(self.conventions.like)]

    def as_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        return {
            "settings": self.conventions.as_dict() | {"statement": " ".join(self.statement)},
            "files": self.files,
            "total": self.total,
            "spread": self.spread(),
            "no hypothesis": self.pairing.no_hypothesis,
            "no reference": self.pairing.no_reference,
            "notes": self.corpus_notes + self.notes,
        }


def score(
    reference: Given | Corpus,
    hypothesis: Given,
    *,
    hypothesis_tier: Tiers = None,
    **conventions: Any,
) -> Report:
    """Score label files, folders, or Annotations or Timelines by recording.

    The keywords are the fields of `Conventions`. A `Corpus` takes a UEM, a tier or a protocol.

    Example:
        report = score("talk.rttm", {"talk": turns}, collar=0.5)
        report.total["diarization error rate"]
    """
    rules = Conventions(**conventions)
    corpus = reference if isinstance(reference, Corpus) else Corpus(reference, task=rules.task)
    pairing = corpus.paired_with(hypothesis, tier=hypothesis_tier, like=rules.like)
    plugins = load_plugins(rules)
    measures = {name: measure(case, rules, plugins) for name, case in pairing.cases.items()}
    return Report(rules, corpus, pairing, measures, list(plugins))
