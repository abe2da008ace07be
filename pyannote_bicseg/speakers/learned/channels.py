"""Who speaks when people have channels of their own, which shows overlap exactly."""

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.speakers.learned.activity import passing
from pyannote_bicseg.speakers.learned.bleed import OVER_BLEED, Bleed
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.places import Places
from pyannote_bicseg.speakers.turns import NOBODY, bridged, everywhere

OWN_CHANNEL = 0.9  # of a speaker's amplitude, or 6 dB over the other of two channels
# In mel frames of 20 ms. The first bounds memory, and the rest were chosen by trial.
AT_ONCE = 3000
SMOOTHING, SHORTEST = 3, 7  # of a clear voice
BETWEEN_WORDS = 15  # a pause that a voice runs on over while another speaks


def talking_channels(features: SpeakerFeatures, channels: Ints) -> list[Ints]:
    """For each mel frame, the loudest of `channels`. Then for each of them, where it speaks.

    Each labelling holds indices into `channels`, or `NOBODY`.
    """
    speech, bleed = features.speech.ravel(), Bleed(len(channels))
    blocks = [slice(start, start + AT_ONCE) for start in range(0, len(speech), AT_ONCE)]
    excess = np.vstack([bleed.own_voice(features.powers[b, channels], speech[b]) for b in blocks])
    return talking_on(excess, speech)


def talking_on(excess: Floats, speech: Bools) -> list[Ints]:
    """The same, from `Bleed.own_voice`."""
    loudest = np.where(speech, excess.argmax(axis=1), NOBODY).astype(np.int16)
    talking = []
    for number, own in enumerate(excess.T):
        capped = np.where(speech, own.clip(-OVER_BLEED, OVER_BLEED), -1)
        sustained = passing(capped, 0, SMOOTHING, SHORTEST * OVER_BLEED) & speech
        talking.append(np.where(sustained, np.int16(number), np.int16(NOBODY)))
    return [_without_blips(loudest, talking), *(bridged(own, BETWEEN_WORDS, 0) for own in talking)]


def _without_blips(loudest: Ints, talking: list[Ints]) -> Ints:
    """A channel that is loudest only for a moment, as in a click, does not take the floor."""
    anyone = np.maximum.reduce(talking)
    held = np.where(np.take_along_axis(np.array(talking), loudest[None], 0)[0] < 0, anyone, loudest)
    return loudest if (held < 0).all() else np.where(loudest < 0, NOBODY, everywhere(held))


def have_own_channels(places: Places, labels: Ints) -> bool:
    """Whether each speaker keeps to one channel, and not all to the same."""
    means = places.means[np.unique(labels[labels != NOBODY])]
    return bool(means.max(axis=1).min() >= OWN_CHANNEL and np.ptp(means.argmax(axis=1)))


def on_own_channels(
    features: SpeakerFeatures, places: Places, first: Ints, others: list[Ints]
) -> list[Ints]:
    """The speakers of each mel frame, `first` and `others`, as their own channels correct them.

    The voice then tells only who on a channel it is.
    """
    present = np.unique(first[first != NOBODY])
    home = np.full(len(places.means) + 1, NOBODY, np.int16)  # the last is that of `NOBODY`
    channels, home[present] = np.unique(places.means[present].argmax(axis=1), return_inverse=True)
    nearest = [everywhere(np.where(home[first] == n, first, NOBODY)) for n in range(len(channels))]
    who = np.array([*nearest, np.full_like(first, NOBODY)])
    loudest, *talking = (
        np.take_along_axis(who, each[None], 0)[0] for each in talking_channels(features, channels)
    )
    beside = [np.where(home[other] == home[first], other, NOBODY) for other in others]
    return [np.where(features.powers.any(axis=1), loudest, first), *talking, *beside]
