"""Phone segmentation."""

from collections.abc import Iterable, Mapping
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pyannote.core import Annotation, Segment, SlidingWindow, SlidingWindowFeature, Timeline

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.audio import Recording
from pyannote_bicseg.phones import sequential
from pyannote_bicseg.phones.learned import decoding, model
from pyannote_bicseg.phones.learned.decoding import DecodingSettings, PhoneFeatures
from pyannote_bicseg.phones.pauses import Phones
from pyannote_bicseg.phones.sequential import Evidence, VerificationSettings
from pyannote_bicseg.pipelines.base import File, Hook, Input, Method, Pipeline, Presets

if TYPE_CHECKING:
    from pyannote_bicseg.pipelines.fitting import HeldBack


class PhoneMethod(Method):
    def segment(self, features: Any, duration: float) -> Phones:
        raise NotImplementedError

    def curve(self, features: Any) -> tuple[Floats, SlidingWindow]:
        """The boundary score, and the window that each of its values stands for."""
        raise NotImplementedError


class LearnedPhones(PhoneMethod):
    settings_class = DecodingSettings

    def analyse(self, recording: Recording) -> PhoneFeatures:
        weights = self.arrays or model.shipped_weights()
        return decoding.analyse(recording.channel_blocks(model.MEL.sample_rate), weights)

    def segment(self, features: PhoneFeatures, duration: float) -> Phones:
        return decoding.segment(features, duration, self.settings)

    def curve(self, features: PhoneFeatures) -> tuple[Floats, SlidingWindow]:
        return features.curve, SlidingWindow(model.STEP, model.STEP)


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


class PhoneSegmentation(Pipeline[PhoneMethod, Timeline]):
    """Cut a recording into phones and pauses, with no transcript, as a Timeline that tiles it.

    Example:
        for segment in PhoneSegmentation()("sentence.flac"):
            print(segment.start, segment.end)
    """

    task = "phones"
    takes_speech = False
    methods: ClassVar[Mapping[str, type[PhoneMethod]]] = {
        "learned": LearnedPhones,
        "sequential": SequentialPhones,
    }
    held_back: "HeldBack | None" = None  # how the last `fit` did

    def initialize(self) -> None:
        """Refuse fitted arrays that the network cannot run, as soon as they are loaded."""
        if self.method_name != "learned":
            super().initialize()
        elif self.arrays and (fault := model.first_fault(self.arrays)):
            raise SettingError(f"the fitted arrays are not those of the learned method: {fault}")

    def apply(self, file: File, *, hook: Hook | None = None) -> Timeline:
        with self.analysed(file, hook) as analysis:
            phones = self.method.segment(analysis.features, analysis.duration)
            timeline = Timeline(uri=analysis.uri)
            for segment in _segments(phones):  # the constructor would shuffle them, and sort again
                timeline.add(segment)
            return timeline

    def annotate(self, file: Input, *, hook: Hook | None = None) -> Annotation:
        """The same segments as a call gives, each labelled "phone" or "pause".

        Example:
            phones = PhoneSegmentation().annotate("sentence.flac")
            print(phones.label_duration("pause"))
        """
        with self.analysed(self.prepare(file), hook) as analysis:
            phones = self.method.segment(analysis.features, analysis.duration)
            labels = ["pause" if pause else "phone" for pause in phones.pauses.tolist()]
            records = zip(_segments(phones), repeat("_"), labels)
            return Annotation.from_records(records, uri=analysis.uri)

    def curve(self, file: Input) -> SlidingWindowFeature:
        """The score behind the boundaries, shaped (time, 1). Each stands at its window's middle.

        Example:
            for window, score in PhoneSegmentation().curve("sentence.flac"):
                print(window.middle, score[0])
        """
        with self.analysed(self.prepare(file)) as analysis:
            scores, windows = self.method.curve(analysis.features)
        return SlidingWindowFeature(scores[:, None], windows)

    def fit(self, files: Iterable[Input]) -> Self:
        """Learn where the labels put boundaries, in place of any earlier fit, and set `held_back`.

        Each file is a mapping with "audio" and "annotation", and with "annotated" if only a part
        of it is labelled. Only the edges of the labels are used.

        Example:
            mine = PhoneSegmentation().fit(labelled_files("sentences", task="phones"))
            print(mine.held_back.before, mine.held_back.after)
            mine.save_pretrained("my-phones")
        """
        from pyannote_bicseg.pipelines.fitting import FITTED_SETTINGS, fit

        if self.method_name != "learned":
            raise SettingError(f"only the learned method can be fitted, not {self.method_name}")
        # The arrays hold the whole network, so that a later release's weights cannot spoil them.
        self.arrays, self.held_back = fit(
            map(self.prepare, files), model.shipped_weights(), self.settings
        )
        return self.instantiate(FITTED_SETTINGS)

    def get_metric(self) -> Any:
        from pyannote_bicseg.metrics import BoundaryFMeasure

        return BoundaryFMeasure()

    def get_direction(self) -> str:
        return "maximize"


def _segments(phones: Phones) -> list[Segment]:
    return [Segment(start, end) for start, end in pairwise(phones.edges.tolist())]
