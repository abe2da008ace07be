"""Who speaks in the last seconds of a stream: by their voices, or by their channels."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.speakers.learned.bleed import Bleed
from pyannote_bicseg.speakers.learned.channels import talking_on
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, SpeechFrames
from pyannote_bicseg.speakers.learned.live.memory import Memory
from pyannote_bicseg.speakers.learned.live.tracking import Tracker
from pyannote_bicseg.speakers.learned.model import Rows, SpeakerModel
from pyannote_bicseg.speakers.learned.naming import Voices, named
from pyannote_bicseg.speakers.learned.overlap import further_speakers
from pyannote_bicseg.speakers.learned.resegmentation import decode
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings
from pyannote_bicseg.speakers.turns import NOBODY

REVISED = 6  # frames at the end whose vectors, or whose being speech, may still change
LOYALTY = 3.0  # log-odds by which a name's evidence may fall before it is taken away


@dataclass(frozen=True)
class Window:
    """The frames of a stream from `first` on, of which the last few are `new`."""

    features: SpeakerFeatures
    rows: Rows
    first: int
    new: int
    powers: Floats  # (mel frame, channel) of the new ones

    def speech(self) -> SpeechFrames:
        spoken = self.features.spoken
        return replace(self.features.at(spoken), frames=self.first + spoken)

    def store(self, speech: SpeechFrames, labels: Ints, memory: Memory) -> int:
        """Put the latest of its `speech` in memory, and return by how much that has grown."""
        since, held = self.first + len(self.rows) - self.new - REVISED, len(memory)
        if (start := speech.frames.searchsorted(since)) < len(speech):
            rows = self.rows[speech.frames[start:] - self.first]
            memory.rewrite(since, speech[start:], rows, labels[start:])
        return max(len(memory) - held, 0)


class Follower(Protocol):
    between_turns: float  # the seconds of pause that two speakers share

    @property
    def names(self) -> dict[Hashable, str]: ...

    def follow(self, window: Window) -> Ints:
        """Who holds each mel frame of the window, and in further rows who joins in."""

    def given_out(self, first: int, identities: Ints) -> Ints:
        """The final labels for some of those, which begin at the mel frame `first`."""


class Namer:
    """Gives known voices to identities, and keeps to them while the evidence lasts."""

    def __init__(self, voices: Voices | None, threshold: float) -> None:
        self.voices, self.threshold = voices, threshold
        self.names: dict[Hashable, str] = {}

    def update(self, memory: Memory, labels: Ints, identities: list[int]) -> None:
        if self.voices is not None:
            embeddings = memory.embeddings(labels).sums
            sure = named(embeddings, self.voices, self.threshold)
            self.names = {
                identities[row]: name
                for row, name in named(embeddings, self.voices, self.threshold - LOYALTY).items()
                if row in sure or self.names.get(identities[row]) == name
            }


class VoiceFollower:
    def __init__(
        self, model: SpeakerModel, settings: DiarizationSettings, most: float, voices: Voices | None
    ) -> None:
        self.settings, self.between_turns = settings, settings.pause_between_turns
        self.tracker = Tracker(Memory(model), model.calibration, settings.merge_threshold, most)
        self._namer = Namer(voices, settings.name_threshold)
        self._numbers: dict[int, int] = {}  # under which each identity is given out

    @property
    def names(self) -> dict[Hashable, str]:
        names = self._namer.names
        return {number: names[who] for who, number in self._numbers.items() if who in names}

    def follow(self, window: Window) -> Ints:
        features, tracker, memory = window.features, self.tracker, self.tracker.memory
        labellings = np.full((3, len(window.rows)), NOBODY)
        if len(features.spoken):
            clusters = self._decoded(speech := window.speech())
            fresh = window.store(speech, clusters, memory)
            if len(memory) and tracker.update(fresh):
                self._namer.update(memory, memory.labels, tracker.identities)
                clusters = self._decoded(speech)
            memory.forget(len(window.rows))
            labellings[0, features.spoken] = clusters
            if tracker.models is not None:
                centroids, threshold = tracker.models.centroids, self.settings.overlap_threshold
                labellings[1:] = further_speakers(
                    features, labellings[0], centroids, tracker.calibration, threshold
                )
        identities = np.array([*tracker.identities, NOBODY], np.int32)[labellings]
        return np.array([*map(features.in_mel_frames, identities)])

    def _decoded(self, speech: SpeechFrames) -> Ints:
        if (models := self.tracker.models) is None:
            return np.zeros(len(speech), np.int64)
        return decode(speech, models, acoustic_scale=models.calibration.final_acoustic_scale)

    def given_out(self, first: int, identities: Ints) -> Ints:
        """Speakers are numbered as they appear."""
        self.tracker.memory.note_given(first, identities[0])
        numbers = np.full_like(identities, NOBODY)
        for who in dict.fromkeys(identities.T[identities.T != NOBODY].tolist()):
            numbers[identities == who] = self._numbers.setdefault(who, len(self._numbers))
        return numbers


class ChannelFollower:
    """Speaker n is whoever talks on channel n."""

    between_turns = 0.0  # the channels show how long an answer took

    def __init__(
        self, model: SpeakerModel, settings: DiarizationSettings, voices: Voices | None
    ) -> None:
        self._memory, self._namer = Memory(model), Namer(voices, settings.name_threshold)
        self._bleed: Bleed | None = None
        self._excess: Floats = np.empty(0)

    @property
    def names(self) -> dict[Hashable, str]:
        return self._namer.names

    def follow(self, window: Window) -> Ints:
        speech, powers = window.features.speech.ravel(), window.powers
        if self._bleed is None:
            self._bleed, self._excess = Bleed(powers.shape[1]), powers[:0]
        excess = self._bleed.own_voice(powers, speech[-len(powers) :])
        self._excess = np.vstack([self._excess, excess])[-len(speech) :]
        labellings = np.array(talking_on(self._excess, speech))
        if self._namer.voices is not None and speech.any():
            self._name(window, window.features.in_frames(labellings[0])[window.features.spoken])
        return labellings

    def _name(self, window: Window, channels: Ints) -> None:
        if window.store(window.speech(), channels.astype(np.int64), self._memory):
            present, labels = np.unique(self._memory.labels, return_inverse=True)
            self._namer.update(self._memory, labels, present.tolist())
            self._memory.forget(len(window.rows))

    def given_out(self, first: int, identities: Ints) -> Ints:
        return identities
