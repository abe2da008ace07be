"""A fitted rule from named evidence to log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from pyannote_bicseg.arrays import Floats


class Term(NamedTuple):
    """A weight, and the range that it was fitted on, in which the evidence is held."""

    weight: float
    lowest: float = -np.inf
    highest: float = np.inf


@dataclass(frozen=True, eq=False)
class Rule:
    """Logistic regression on the fields of a named tuple of arrays."""

    constant: float
    terms: Mapping[str, Term]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["constant"], {n: Term(**term) for n, term in stored["terms"].items()})

    def to_json(self) -> dict[str, Any]:
        return {"constant": self.constant, "terms": {n: t._asdict() for n, t in self.terms.items()}}

    def log_odds(self, evidence: NamedTuple) -> Floats:
        weights, lowest, highest = np.array(list(self.terms.values())).T
        values = np.array([getattr(evidence, name) for name in self.terms]).T
        return np.asarray(values.clip(lowest, highest) @ weights + self.constant)
