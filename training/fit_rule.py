"""Fit a `Rule` by maximum likelihood."""

import json
from collections.abc import Collection, Mapping, Sequence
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


def fit_rule(cases: Cases, doubted: Collection[str] = (), unused: Collection[str] = ()) -> Rule:
    """The mean of a fit with all the terms in use, and of one without any that are `doubted`."""
    lowest, highest = np.percentile(cases.evidence, [0.1, 99.9], axis=1)
    values, names = np.transpose(cases.evidence).clip(lowest, highest), cases.evidence._fields
    fits = [
        LogisticRegression(C=10, max_iter=2000).fit(
            values * ~np.isin(names, left_out), cases.truth, cases.shares / cases.shares.mean()
        )
        for left_out in dict.fromkeys([(*unused,), (*unused, *doubted)])
    ]
    weights = np.mean([fit.coef_[0] for fit in fits], axis=0)
    rows = np.column_stack([weights, lowest, highest]).round(3).tolist()
    terms = {name: Term(*row) for name, row in zip(names, rows, strict=True) if name not in unused}
    return Rule(round(float(np.mean([fit.intercept_ for fit in fits])), 3), terms)


def store_rules(rules: Mapping[str, Rule], path: Path) -> None:
    """Replace these rules in a JSON file, and keep its others."""
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    stored |= {name: rule.to_json() for name, rule in rules.items()}
    path.write_text(json.dumps(stored, indent=2) + "\n")
