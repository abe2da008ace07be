"""The speaker paper's methods and baselines, from `speakers/sequential`."""

from typing import ClassVar

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.io.audio import Recording
from pyannote_bicseg.pipelines.base import Method, Presets
from pyannote_bicseg.pipelines.speakers import (
    ChangeMethod,
    ClusteringMethod,
    DiarizationMethod,
    ScoredChanges,
    Speakers,
)
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.sequential import bic, glr
from pyannote_bicseg.speakers.sequential import presets as paper
from pyannote_bicseg.speakers.sequential.changes import run_search, template_changes
from pyannote_bicseg.speakers.sequential.clustering import GmmSettings, cluster
from pyannote_bicseg.speakers.sequential.diarize import TemplateAndGmmSettings, diarize
from pyannote_bicseg.speakers.sequential.features import CepstralFeatures, analyse
from pyannote_bicseg.speakers.sequential.live import SequentialLiveDiarizer, least_latency
from pyannote_bicseg.speakers.sequential.templates import TemplateSettings


def _cepstral_features(method: Method, recording: Recording) -> CepstralFeatures:
    return analyse(recording, method.settings)


class SequentialChanges(ChangeMethod):
    settings_class = TemplateSettings
    presets: ClassVar[Presets] = {"paper": paper.TEMPLATES}
    analyse = _cepstral_features

    def detect(self, features: CepstralFeatures, speech: Floats | None) -> ScoredChanges:
        return ScoredChanges(*template_changes(features, self.settings, speech))


class GlrChanges(ChangeMethod):
    settings_class = glr.GlrSettings
    presets: ClassVar[Presets] = {"paper": paper.GLR}
    analyse = _cepstral_features

    def detect(self, features: CepstralFeatures, speech: Floats | None) -> ScoredChanges:
        return ScoredChanges(*run_search(glr.find_changes, features, self.settings, speech))


class BicChanges(ChangeMethod):
    settings_class = bic.BicSettings
    presets: ClassVar[Presets] = {"paper": paper.BIC}
    analyse = _cepstral_features

    def detect(self, features: CepstralFeatures, speech: Floats | None) -> ScoredChanges:
        return ScoredChanges(*run_search(bic.find_changes, features, self.settings, speech))


class SequentialClustering(ClusteringMethod):
    settings_class = GmmSettings
    presets: ClassVar[Presets] = {"paper": paper.CLUSTERING}
    analyse = _cepstral_features

    def cluster(self, features: CepstralFeatures, segments: Floats, count: SpeakerCount) -> Ints:
        frames, step = features.of_segments(segments), features.grid.step
        return cluster(frames, step, self.settings, fewest=count.fewest, most=count.most)


class SequentialDiarization(DiarizationMethod):
    settings_class = TemplateAndGmmSettings
    presets: ClassVar[Presets] = {"paper": paper.DIARIZATION}
    analyse = _cepstral_features

    def diarize(
        self, features: CepstralFeatures, speech: Floats | None, count: SpeakerCount
    ) -> Speakers:
        return Speakers.of(diarize(features, self.settings, count, speech))

    @property
    def latencies(self) -> tuple[float, float]:
        return least_latency(self.settings), 60

    def live(self, latency: float, most: float) -> SequentialLiveDiarizer:
        return SequentialLiveDiarizer(self.settings, most, latency)
