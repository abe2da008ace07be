"""The default methods of the three speaker pipelines: `speakers/learned`, given its model."""

from dataclasses import replace

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.io.audio import Recording
from pyannote_bicseg.pipelines.base import Method
from pyannote_bicseg.pipelines.speakers import (
    ChangeMethod,
    ClusteringMethod,
    DiarizationMethod,
    ScoredChanges,
    Speakers,
)
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.changes import change_curve, detect_changes
from pyannote_bicseg.speakers.learned.diarize import analyse, diarize, diarize_per_channel
from pyannote_bicseg.speakers.learned.enrolment import Sample, embedded_sample
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.live.diarize import LearnedLiveDiarizer
from pyannote_bicseg.speakers.learned.live.followers import ChannelFollower, Follower, VoiceFollower
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.naming import Voices
from pyannote_bicseg.speakers.learned.segments import cluster_segments
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings, SpeakerSettings


def _speaker_features(method: Method, recording: Recording) -> SpeakerFeatures:
    embedding = None if method.embedding is None else method.embedding.loaded()
    return analyse(recording, shipped_model(), method.settings, embedding)


class LearnedDiarization(DiarizationMethod):
    settings_class = DiarizationSettings
    takes_embedding = True
    analyse = _speaker_features

    def diarize(
        self,
        features: SpeakerFeatures,
        speech: Floats | None,
        count: SpeakerCount,
        voices: Voices | None = None,
    ) -> Speakers:
        return Speakers.of(diarize(features, shipped_model(), self.settings, count, speech, voices))

    def per_channel(
        self, features: SpeakerFeatures, speech: Floats | None, voices: Voices | None
    ) -> Speakers:
        return Speakers.of(
            diarize_per_channel(features, shipped_model(), self.settings, speech, voices)
        )

    def sample(self, recording: Recording) -> Sample | None:
        """A person's voice, or None if nobody speaks."""
        features = _speaker_features(replace(self, settings=SpeakerSettings()), recording)
        if not len(features.spoken):
            return None
        return embedded_sample(features, shipped_model(), recording.name)

    @property
    def latencies(self) -> tuple[float, float]:
        return 0.5, 10

    def live(
        self, latency: float, most: float, voices: Voices | None = None, per_channel: bool = False
    ) -> LearnedLiveDiarizer:
        model, settings = shipped_model(), self.settings
        follower: Follower = (
            ChannelFollower(model, settings, voices)
            if per_channel
            else VoiceFollower(model, settings, most, voices)
        )
        return LearnedLiveDiarizer(model, settings, follower, latency)


class LearnedChanges(ChangeMethod):
    settings_class = SpeakerSettings
    takes_embedding = True
    analyse = _speaker_features

    def detect(self, features: SpeakerFeatures, speech: Floats | None) -> ScoredChanges:
        features = features.within(speech)
        times = detect_changes(features, shipped_model(), self.settings)
        return ScoredChanges(times, *change_curve(features))


class LearnedClustering(ClusteringMethod):
    settings_class = SpeakerSettings
    takes_embedding = True
    analyse = _speaker_features

    def cluster(self, features: SpeakerFeatures, segments: Floats, count: SpeakerCount) -> Ints:
        return cluster_segments(features, shipped_model(), self.settings, count, segments)
