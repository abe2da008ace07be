"""From a sample of one person's speech to its embedding, unless it cannot be trusted."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import AudioError
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.diarize import find_speakers
from pyannote_bicseg.speakers.learned.embeddings import MOST_HEARD, PIECE
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, evenly
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.naming import Voices, unrivalled
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings

CLIPS = 2  # the most that are embedded of one sample
# A sample is of two people if the odds are 7 to 1, and the second has this much of it.
DOUBTING = SpeakerSettings(merge_threshold=-2.0)
SECOND_SHARE, SECOND_SECONDS = 0.2, 2.0
ODD, TELLING_SECONDS = -1.0, 3.0  # the log-odds that a sample is doubted at, if it is this long


@dataclass(frozen=True)
class Sample:
    """The embeddings of its clips, summed by their seconds."""

    file: str
    total: Floats
    seconds: float


def embedded_sample(features: SpeakerFeatures, model: SpeakerModel, name: str) -> Sample:
    """Of its main speaker alone, so that a listener's "yes" does no harm. It must hold speech."""
    frames, step = features.spoken, SUBFRAMES * features.grid.step
    if len(frames) * step >= 2 * SECOND_SECONDS:
        labels = find_speakers(features, model, DOUBTING, SpeakerCount())[0][frames]
        second, first = np.sort(np.bincount(labels, minlength=2))[-2:] * step
        if second >= max(SECOND_SECONDS, SECOND_SHARE * (first + second)):
            raise AudioError(
                f"{name}: it seems to hold two people or more, who speak for {first:.0f} s and "
                f"{second:.0f} s: cut it down to one"
            )
        frames = frames[labels == np.bincount(labels).argmax()]
    frames = frames[evenly(np.arange(len(frames)) // PIECE, CLIPS * MOST_HEARD / len(frames))]
    clips = np.array_split(frames, min(-(-len(frames) // MOST_HEARD), CLIPS))
    seconds = len(frames) * step
    return Sample(name, features.embedder(model)(clips).mean(axis=0) * seconds, seconds)


def odd_samples(samples: list[Sample], strangers: Floats) -> list[Sample]:
    """Those that seem not to be of the same person as the first."""
    first, *others = samples
    if not (others := [sample for sample in others if sample.seconds >= TELLING_SECONDS]):
        return []
    voice = Voices((first.file,), unit(first.total[None]), strangers)
    _, log_odds = unrivalled(np.array([sample.total for sample in others]), voice)
    return [*compress(others, log_odds < ODD)]
