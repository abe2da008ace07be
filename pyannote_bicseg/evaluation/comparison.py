"""Compare systems on one corpus, with intervals and paired tests over its recordings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from pyannote_bicseg.arrays import Ints
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Corpus, Given, PathLike
from pyannote_bicseg.evaluation.names import named
from pyannote_bicseg.evaluation.scoring import Report, score
from pyannote_bicseg.evaluation.systems import Progress, Run, find_pipeline, run
from pyannote_bicseg.io.labels.reading import Tiers

RESAMPLES = 5000
LEVEL = 0.05
FEWEST_RECORDINGS = 6  # with fewer, no p is under `LEVEL`


class Difference(NamedTuple):
    """The first system's headline figure minus the second's. `p` is Holm-adjusted."""

    first: str
    second: str
    difference: float
    interval: tuple[float, float]
    p: float

    @property
    def real(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Comparison:
    """Each system's report, and the timing of those that were run on the spot."""

    reports: dict[str, Report]
    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def first(self) -> Report:
        """A report to ask for what all share: the conventions, the corpus and the headline."""
        return next(iter(self.reports.values()))

    @property
    def ranked(self) -> list[str]:
        """The systems, the best first."""
        return sorted(self.reports, key=lambda name: self.first.badness(self.reports[name].total))

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% bootstrap interval of each headline figure. One recording gives none."""
        if len(self.first.files) < 2:
            return {}
        return {name: self._interval(self._figure(name)) for name in self.reports}

    @cached_property
    def differences(self) -> list[Difference]:
        """A paired test of each two systems: they are swapped at random on each recording."""
        if len(self.first.files) < 2:
            return []
        tests = [self._test(*two) for two in combinations(self.ranked, 2)]
        floor = 0.0
        for rank, index in enumerate(np.argsort([test.p for test in tests]).tolist()):
            floor = max(floor, min(1.0, tests[index].p * (len(tests) - rank)))
            tests[index] = tests[index]._replace(p=floor)
        return tests

    def _figure(self, *systems: str) -> Any:
        """The headline figure of chosen recordings, numbered through the systems in turn."""
        rows = np.concatenate([self.reports[name].headline_terms()[0] for name in systems])
        figure = self.first.headline_terms()[1]
        return lambda chosen: figure((np.bincount(chosen, minlength=len(rows)) @ rows).tolist())

    def _interval(self, statistic: Any) -> tuple[float, float]:
        size, rng = len(self.first.files), np.random.default_rng(0)
        values = [statistic(rng.integers(size, size=size)) for _ in range(RESAMPLES)]
        low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
        return low, high

    def _test(self, first: str, second: str) -> Difference:
        figure, size = self._figure(first, second), len(self.first.files)

        def gap(ours: Ints, theirs: Ints) -> float:
            return round(float(figure(ours) - figure(theirs)), 12)

        test = stats.permutation_test(
            (np.arange(size), np.arange(size) + size),
            lambda ours, theirs: abs(gap(ours, theirs)),
            permutation_type="samples",
            alternative="greater",
            n_resamples=RESAMPLES,
            batch=100,
            rng=0,
        )
        difference = gap(np.arange(size), np.arange(size) + size)
        interval = self._interval(lambda chosen: gap(chosen, chosen + size))
        return Difference(first, second, difference, interval, float(test.pvalue))

    @property
    def statement(self) -> list[str]:
        """The conventions, in sentences."""
        size = len(self.first.files)
        sentences = self.first.statement
        if size < 2:
            sentences.append("One recording gives no interval and no test.")
        else:
            sentences.append(f"Intervals are 95% bootstrap intervals over the {size} recordings.")
        if self.differences:
            sentences.append("p is from a paired permutation test, Holm-adjusted for all pairs.")
        if self.runs:
            sentences.append("Speed is audio time over CPU time, with decoding, without start-up.")
        return sentences

    @property
    def notes(self) -> list[str]:
        """A sentence on everything that was not scored in the plain way."""
        notes = [(name, note) for name, one in self.reports.items() for note in one.notes]
        for name, done in self.runs.items():
            given = ["Given the reference's segments."] * done.given_segments
            notes += [(name, note) for note in given + done.failures]
        named = len(self.reports) > 1
        return self.first.corpus_notes + [f"{name}: " * named + note for name, note in notes]

    def as_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        systems = {name: report.as_dict() for name, report in self.reports.items()}
        for name, system in systems.items():
            del system["settings"]
            system["interval"] = self.intervals.get(name)
            if done := self.runs.get(name):
                system |= {"cpu seconds": done.cpu_seconds, "times real time": done.speed}
        return {
            "settings": self.first.conventions.as_dict() | {"statement": " ".join(self.statement)},
            "headline": self.first.headline,
            "systems": systems,
            "differences": [test._asdict() | {"real": test.real} for test in self.differences],
            "notes": self.notes,
        }


def compare(
    reference: Given | Corpus,
    systems: Sequence[PathLike] | Mapping[str, Any],
    *,
    hypothesis_tier: Tiers = None,
    progress: Progress = iter,
    **conventions: Any,
) -> Comparison:
    """Score several systems: paths to their labels, or methods and pipelines to run, by name.

    `Name=path` names one. So does a mapping, which may hold pipeline objects too. The keywords are
    those of `score`.

    Example:
        comparison = compare("talk.rttm", ["sequential", "sequential:paper"], collar=0.5)
        comparison.reports["sequential"].total
    """
    task = Conventions(**conventions).task
    if not systems:
        raise SettingError("give at least one system")
    corpus = reference if isinstance(reference, Corpus) else Corpus(reference, task=task)
    if not isinstance(systems, Mapping):
        systems = named([os.fspath(system) for system in systems], corpus.path)
    # Every name is looked up before anything is run, so that a typing error costs no time.
    found = {
        name: (isinstance(one, str | os.PathLike) and find_pipeline(os.fspath(one), task)) or one
        for name, one in systems.items()
    }
    comparison = Comparison({})
    for name, system in found.items():
        if callable(system):
            comparison.runs[name] = run(system, corpus, progress=progress)
            system = comparison.runs[name].results
        comparison.reports[name] = score(
            corpus, system, hypothesis_tier=hypothesis_tier, **conventions
        )
    return comparison
