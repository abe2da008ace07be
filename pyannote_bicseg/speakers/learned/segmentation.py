"""Propose changes: cut the speech into pieces of a second or two. Most of the cuts are false."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import halved
from pyannote_bicseg.models.vectors import lengths, window_sums
from pyannote_bicseg.speakers.learned.features import SpeechFrames

# In frames of 80 ms, and chosen by trial.
WINDOW = 6  # what is compared either side of a cut
SPACING = 8  # a cut has the highest score this far either side
SHORTEST_PIECE = 3  # no piece is cut finer than this to reach `min_speakers`


def change_scores(speech: SpeechFrames, window: int) -> Floats:
    """At the start of each frame, the log-likelihood gained by a voice for each side of it.

    A von Mises-Fisher model of unit concentration gives a stretch the length of its summed
    vectors. ΔBIC would take a constant from this, which moves no peak.
    """
    sums = window_sums(np.pad(speech.vectors, ((window, window - 1), (0, 0))), window)
    one = lengths(sums)
    return np.asarray(one[:-window] + one[window:] - lengths(sums[:-window] + sums[window:]))


def propose_changes(speech: SpeechFrames, fewest: int) -> Ints:
    """The edges of at least `fewest` pieces, if there is room. A score after a pause is doubled."""
    scores = change_scores(speech, WINDOW) * (1 + speech.after_pause)
    peaks = (scores == maximum_filter1d(scores, 2 * SPACING + 1)) & (scores > 1e-3)
    return halved(np.unique(np.r_[0, np.flatnonzero(peaks), len(speech)]), fewest, SHORTEST_PIECE)
