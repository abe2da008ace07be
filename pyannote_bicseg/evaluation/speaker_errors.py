"""DER's view of one recording, which the figures and the HTML page share."""

from typing import Any, NamedTuple

from pyannote_bicseg.evaluation import programs
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case
from pyannote_bicseg.metrics import combinations
from pyannote_bicseg.metrics.combinations import Durations, Piece


class Matching(NamedTuple):
    """Pieces, how long each combination lasts without and with the forgiven ones, and a mapping."""

    pieces: list[Piece]
    scored: Durations
    everything: Durations
    mapping: dict[Any, Any]


def match(sides: programs.Sides, rules: Conventions) -> Matching:
    """Cut the speech into pieces, and map the hypothesis speakers to the reference's."""
    cut = list(combinations.pieces(*sides, collar=rules.collar, skip_overlap=rules.skip_overlap))
    if rules.like:  # a speaker who overlaps themself counts once
        cut = [
            Piece(start, end, tuple(dict.fromkeys(ref)), tuple(dict.fromkeys(hyp)), forgiven)
            for start, end, ref, hyp, forgiven in cut
        ]
    scored, everything = combinations.add_up(cut)
    durations = everything if rules.maps_first else scored
    mapping = combinations.match_speakers(*combinations.condense(durations)[:2])
    return Matching(cut, scored, everything, mapping)


def matchings(case: Case, rules: Conventions) -> list[Matching]:
    """What DER adds up: one matching, or under md-eval's rules one for each channel."""
    if rules.like == "md-eval":
        parts = programs.md_eval_sides(case.reference, case.hypothesis, case.channel_uems)
    else:
        parts = programs.dscore_sides(case.turns) if rules.like else [case.turns]
    return [match(sides, rules) for sides in parts]
