import pytest
from turns import annotation

from pyannote_bicseg.evaluation import compare
from pyannote_bicseg.evaluation.verdicts import verdict

RIGHT, WRONG = [0] * 8, [2] * 8


@pytest.mark.parametrize(
    ("missed", "sentence"),
    [
        ({"A": WRONG}, "A has DER 20.0% on 8 recordings."),
        (
            {"A": WRONG, "B": RIGHT},  # 2 of the 256 swaps give so large a difference
            "B has the lowest DER, 0.0% against 20.0% for A, and its lead is real (p = 0.008).",
        ),
        (
            {"A": RIGHT, "B": [4] + [0] * 7, "C": WRONG},
            "A has the lowest DER, 0.0% against 5.0% for B, but its lead over B may be chance "
            "(p = 1.000).",
        ),
        (
            {"A": [0], "B": [2]},
            "A has the lowest DER, 0.0% against 20.0% for B, but that may be chance: "
            "1 recording cannot show a real difference.",
        ),
        ({"A": RIGHT, "B": WRONG, "C": RIGHT}, "A and C tie for the lowest DER, 0.0%."),
    ],
)
def test_the_verdict_says_who_is_best_and_whether_that_is_real(missed, sentence):
    def labels(seconds):
        return {str(n): annotation((start, 10, "Ana")) for n, start in enumerate(seconds)}

    reference = labels([0] * len(missed["A"]))
    assert verdict(compare(reference, {name: labels(missed[name]) for name in missed})) == sentence
