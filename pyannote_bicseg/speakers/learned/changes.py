"""Speaker changes: the times at which the diarizer's floor passes, and a curve to show them by."""

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.calibration import HmmCalibration
from pyannote_bicseg.speakers.learned.diarize import find_speakers
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, evenly
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.resegmentation import ClusterModels
from pyannote_bicseg.speakers.learned.segmentation import change_scores
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings
from pyannote_bicseg.speakers.turns import NOBODY, everywhere

# In frames of 80 ms. The first four were chosen by trial, and the last bounds the time.
CURVE_WINDOW = 12  # what the curve compares either side
LONG_PAUSE = 8  # in a shorter one, the change is in the middle
REACH = 50  # the furthest that a change may lie from mid-pause
DEVIATION = 6.0  # of the Gaussian prior on that distance
MOST_QUIET = 10_000  # that the backgrounds are modelled on


def detect_changes(
    features: SpeakerFeatures, model: SpeakerModel, settings: SpeakerSettings
) -> Floats:
    """The times of the changes, in seconds."""
    if not len(features.spoken):
        return np.empty(0)
    labels, _ = find_speakers(features, model, settings, SpeakerCount())
    return features.grid.seconds(_placed(features, labels, model.calibration.hmm) * SUBFRAMES)


def change_curve(features: SpeakerFeatures) -> tuple[Floats, float]:
    """A score for every frame, and a frame's seconds.

    A pause has the score of the first frame after it, which spans it.
    """
    blocks = features.blocks() if len(features.spoken) else []
    scores = np.concatenate([*(change_scores(block, CURVE_WINDOW) for block in blocks), [0.0]])
    following = features.spoken.searchsorted(np.arange(len(features.speech)))
    return scores[following], SUBFRAMES * features.grid.step


def _placed(features: SpeakerFeatures, labels: Ints, calibration: HmmCalibration) -> Floats:
    """The frame boundaries at which the floor passes, given the speaker of each frame.

    In a long pause, that is where one speaker's background gives way to the next one's, as at a
    cut between studios. Where they sound alike, the change stays mid-pause.
    """
    quiet = np.flatnonzero(labels == NOBODY)
    quiet = quiet[evenly(np.arange(len(quiet)), MOST_QUIET / (len(quiet) + 1))]
    quiet = np.r_[quiet, labels.argmax()]  # so that there is a model for every speaker
    backgrounds = ClusterModels.fit(features.at(quiet), everywhere(labels)[quiet], calibration)

    passes = np.flatnonzero(np.diff(labels[features.spoken]))
    starts, stops = features.spoken[passes] + 1, features.spoken[passes + 1]
    changes = (starts + stops) / 2
    for i in np.flatnonzero(stops - starts >= LONG_PAUSE):
        middle, before, after = int(changes[i]), labels[starts[i] - 1], labels[stops[i]]
        edges = np.arange(max(starts[i], middle - REACH), min(stops[i], middle + REACH) + 1)
        scores = backgrounds.scores(features.at(edges[:-1]))
        earlier = np.cumsum(np.r_[0, scores[:, before] - scores[:, after]])
        changes[i] = edges[np.argmax(earlier - ((edges - changes[i]) / DEVIATION) ** 2 / 2)]
    return changes
