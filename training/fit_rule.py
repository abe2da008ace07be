"""Fit a `Rule` by maximum likelihood."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from pyannote_bicseg.arrays import Bools, Floats
from pyannote_bicseg.models.rule import Rule, Term


@dataclass(frozen=True)
class Cases:
    evidence: Any  # a named tuple of arrays
    truth: Bools
    shares: Floats  # how much each case weighs

    def __getitem__(self, index: Any) -> "Cases":
        evidence = self.evidence._make(term[index] for term in self.evidence)
        return Cases(evidence, self.truth[index], self.shares[index])

    @staticmethod
    def joined(parts: Sequence["Cases"]) -> "Cases":
        columns = zip(*((*part.evidence, part.truth, part.shares) for part in parts), strict=True)
        *terms, truth, shares = map(np.concatenate, columns)
        return Cases(parts[0].evidence._make(terms), truth, shares)


def fit_rule(cases: Cases) -> Rule:
    lowest, highest = np.percentile(cases.evidence, [0.1, 99.9], axis=1)
    values = np.transpose(cases.evidence).clip(lowest, highest)
    fit = LogisticRegression(C=10, max_iter=2000).fit(
        values, cases.truth, cases.shares / cases.shares.mean()
    )
    rows = np.column_stack([fit.coef_[0], lowest, highest]).round(3).tolist()
    terms = {name: Term(*row) for name, row in zip(cases.evidence._fields, rows, strict=True)}
    return Rule(round(float(fit.intercept_[0]), 3), terms)


def store_rules(rules: Mapping[str, Rule], path: Path) -> None:
    """Replace these rules in a JSON file, and keep its others."""
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    stored |= {name: rule.to_json() for name, rule in rules.items()}
    path.write_text(json.dumps(stored, indent=2) + "\n")
