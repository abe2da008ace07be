"""The two ways to find phones, as `PhoneSegmentation` calls them."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pyannote.core import SlidingWindow

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.audio import Recording
from pyannote_bicseg.phones import sequential
from pyannote_bicseg.phones.learned import decoding, model
from pyannote_bicseg.phones.learned.acoustics import Acoustics, boundary_ratios, listen
from pyannote_bicseg.phones.learned.decoding import DecodingSettings, PhoneFeatures
from pyannote_bicseg.phones.pauses import Phones
from pyannote_bicseg.phones.sequential import Evidence, VerificationSettings
from pyannote_bicseg.pipelines.base import Method, Presets


class PhoneMethod(Method):
    def segment(self, features: Any, duration: float) -> Phones:
        raise NotImplementedError

    def curve(self, features: Any) -> tuple[Floats, SlidingWindow]:
        """The boundary score, and the window that each of its values stands for."""
        raise NotImplementedError

    def confidences(self, features: Any, times: Floats) -> Floats:
        """From 0 to 1 for each boundary, or NaN from a method that cannot say."""
        return np.full(len(times), np.nan)

    def listen(self, recording: Recording) -> Acoustics:
        """The features for a transcription. A method may put in boundaries of its own."""
        return listen(recording.channel_blocks(model.MEL.sample_rate), model.shipped_weights())


class LearnedPhones(PhoneMethod):
    settings_class = DecodingSettings

    def analyse(self, recording: Recording) -> PhoneFeatures:
        weights = self.arrays or model.shipped_weights()
        return decoding.analyse(recording.channel_blocks(model.MEL.sample_rate), weights)

    def segment(self, features: PhoneFeatures, duration: float) -> Phones:
        return decoding.segment(features, duration, self.settings)

    def curve(self, features: PhoneFeatures) -> tuple[Floats, SlidingWindow]:
        return features.curve, SlidingWindow(model.STEP, model.STEP)

    def confidences(self, features: PhoneFeatures, times: Floats) -> Floats:
        return decoding.confidences(features, times)

    def listen(self, recording: Recording) -> Acoustics:
        weights = self.arrays or model.shipped_weights()
        own = listen(recording.channel_blocks(model.MEL.sample_rate), weights)
        # A fit from 0.1.0 tells no sounds.
        return own if "sounds" in weights else replace(own, sounds=super().listen(recording).sounds)


class SequentialPhones(PhoneMethod):
    settings_class = VerificationSettings
    presets: ClassVar[Presets] = {"paper": sequential.PAPER}

    def analyse(self, recording: Recording) -> Evidence:
        return sequential.gather_evidence(recording.blocks(sequential.RATE), self.settings)

    def segment(self, features: Evidence, duration: float) -> Phones:
        return sequential.segment(features, duration, self.settings)

    def curve(self, features: Evidence) -> tuple[Floats, SlidingWindow]:
        step = sequential.STEP
        return features.gain.astype(np.float32), SlidingWindow(step, step, start=-step / 2)

    def confidences(self, features: Evidence, times: Floats) -> Floats:
        return sequential.confidences(features, times)

    def listen(self, recording: Recording) -> Acoustics:
        heard = super().listen(recording)
        times = sequential.find_boundaries(self.analyse(recording), self.settings)
        curve = model.bumps(times, len(heard.speech), width=2) / 2  # as onsets and as releases
        return replace(heard, boundaries=boundary_ratios(np.hstack([curve, curve])))
