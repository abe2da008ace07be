import json
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.models.rule import Rule, Term


class Evidence(NamedTuple):
    near: list
    long: list


RULE = Rule(0.5, {"long": Term(0.2, 0, 10), "near": Term(-1, -1, 1)})
CASES = Evidence(near=[0, 0.5, -7], long=[5, 10, 1000])


def test_terms_go_by_name_and_are_held_in_their_range():
    expected = [0.5 + 1, 0.5 + 2 - 0.5, 0.5 + 2 + 1]
    np.testing.assert_allclose(RULE.log_odds(CASES), expected)


def test_a_stored_rule_is_the_same_rule():
    stored = Rule.from_json(json.loads(json.dumps(RULE.to_json())))
    np.testing.assert_array_equal(stored.log_odds(CASES), RULE.log_odds(CASES))
