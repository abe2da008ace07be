"""pyannote's segmentation purity and coverage, without its matrix of all pairs of segments."""

import numpy as np
from pyannote.metrics.segmentation import PTY_CVG_INTER, PTY_CVG_TOTAL, SegmentationCoverage

from pyannote_bicseg.intervals import edges
from pyannote_bicseg.metrics.turns import Turns


def purity_and_coverage(
    reference: Turns, hypothesis: Turns, regions: Turns
) -> tuple[dict[str, float], dict[str, float]]:
    """The components of `SegmentationPurity` and of `SegmentationCoverage`."""
    filled = reference.merged(SegmentationCoverage().tolerance).cropped(regions)
    speech = filled.support()
    # A hypothesis with no segments has found no changes. pyannote would give it no weight.
    detected = _partition(hypothesis if len(hypothesis) else regions, speech)
    here, there, starts, ends = detected.overlaps(_partition(filled, speech))

    def components(segments: np.ndarray) -> dict[str, float]:
        longest = np.zeros(segments.max(initial=0) + 1)
        np.maximum.at(longest, segments, ends - starts)
        return {PTY_CVG_TOTAL: float(np.sum(ends - starts)), PTY_CVG_INTER: float(longest.sum())}

    return components(here), components(there)


def _partition(turns: Turns, speech: Turns) -> Turns:
    times = edges(turns.spans)
    return Turns(times[:-1], times[1:], np.zeros(len(times[1:]), int), [None]).cropped(speech)
