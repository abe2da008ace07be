"""Score and compare any system's labels on a corpus, and show the result."""

from typing import TYPE_CHECKING

from pyannote_bicseg import lazy

if TYPE_CHECKING:
    from pyannote_bicseg.evaluation.comparison import Comparison, compare
    from pyannote_bicseg.evaluation.conventions import Conventions
    from pyannote_bicseg.evaluation.corpus import Corpus
    from pyannote_bicseg.evaluation.scoring import Report, score

_MODULES = {
    "Comparison": "comparison",
    "compare": "comparison",
    "Conventions": "conventions",
    "Corpus": "corpus",
    "Report": "scoring",
    "score": "scoring",
}

__all__ = ["Comparison", "Conventions", "Corpus", "Report", "compare", "score"]


def __getattr__(name: str) -> object:
    return lazy.load(__name__, _MODULES, name)
