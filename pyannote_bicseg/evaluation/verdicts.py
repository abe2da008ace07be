"""One sentence on which system is best, and whether that is real."""

from pyannote_bicseg.evaluation.columns import LOWER
from pyannote_bicseg.evaluation.comparison import FEWEST_RECORDINGS, Comparison
from pyannote_bicseg.evaluation.tables import percent


def spell_p(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def verdict(comparison: Comparison) -> str:
    column, size = comparison.first.headline_column, len(comparison.first.files)
    recordings = f"{size} recording{'s' * (size != 1)}"
    best, *others = comparison.ranked
    shown = {
        name: f"{percent(one.total[column.figure])}%" for name, one in comparison.reports.items()
    }
    if not others:
        return f"{best} has {column.heading} {shown[best]} on {recordings}."

    top = f"the {'lowest' if column.better == LOWER else 'highest'} {column.heading}"
    tests = {test.second: test for test in comparison.differences if test.first == best}
    unsure = [name for name in others if name not in tests or not tests[name].real]
    if tied := [name for name in unsure if shown[name] == shown[best]]:
        return f"{_listed([best, *tied])} tie for {top}, {shown[best]}."
    lead = f"{best} has {top}, {shown[best]} against {shown[others[0]]} for {others[0]}"
    if size < FEWEST_RECORDINGS:
        return f"{lead}, but that may be chance: {recordings} cannot show a real difference."
    if unsure:
        p = spell_p(min(tests[name].p for name in unsure))
        whose = f"its lead over {_listed(unsure)}" if len(others) > 1 else "its lead"
        return f"{lead}, but {whose} may be chance (p {'≥' if len(unsure) > 1 else '='} {p})."
    p = spell_p(max(test.p for test in tests.values()))
    bound = p.replace("<", "< ") if "<" in p else f"{'≤' if len(others) > 1 else '='} {p}"
    return f"{lead}, and its lead{' over every other' * (len(others) > 1)} is real (p {bound})."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
