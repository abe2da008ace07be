"""Speaker change detection."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from pyannote.core import Segment, SlidingWindow, SlidingWindowFeature, Timeline

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.pipelines.base import File, Hook, Input, Pipeline
from pyannote_bicseg.pipelines.learned import LearnedChanges
from pyannote_bicseg.pipelines.sequential import BicChanges, GlrChanges, SequentialChanges
from pyannote_bicseg.pipelines.speakers import ChangeMethod, given_speech, regions
from pyannote_bicseg.speakers.sequential.changes import template_trials
from pyannote_bicseg.speakers.sequential.templates import Trial


class SpeakerChangeDetection(Pipeline[ChangeMethod, Timeline]):
    """Cut a recording where the speaker changes, into a Timeline that tiles it.

    Example:
        for segment in SpeakerChangeDetection()("talk.flac"):
            print(segment.start, segment.end)
    """

    task = "changes"
    methods: ClassVar[Mapping[str, type[ChangeMethod]]] = {
        "learned": LearnedChanges,
        "sequential": SequentialChanges,
        "glr": GlrChanges,
        "bic": BicChanges,
    }

    def apply(self, file: File, *, speech: Any = None, hook: Hook | None = None) -> Timeline:
        """Find the changes. Given `speech` regions, or `file["speech"]`, listen only to those."""
        speech = given_speech(file, speech)
        with self.analysed(file, hook) as analysis:
            found = self.method.detect(analysis.features, regions(speech, analysis.duration))
            edges = np.unique(np.clip(np.r_[0, found.times, np.inf], 0, analysis.duration))
            return Timeline([Segment(*pair) for pair in pairwise(edges.tolist())], analysis.uri)

    def curve(self, file: Input, *, speech: Any = None) -> SlidingWindowFeature:
        """The score behind the changes, shaped (time, 1). Each stands at its window's middle.

        Example:
            for window, score in SpeakerChangeDetection().curve("talk.flac"):
                print(window.middle, score[0])
        """
        file = self.prepare(file)
        speech = given_speech(file, speech)
        with self.analysed(file) as analysis:
            found = self.method.detect(analysis.features, regions(speech, analysis.duration))
        windows = SlidingWindow(found.step, found.step, start=found.start - found.step / 2)
        return SlidingWindowFeature(found.scores[:, None], windows)

    def trials(self, file: Input) -> list[Trial]:
        """The curves, rough point, crossing and verdict in each window that `sequential` searched.

        Example:
            trials = SpeakerChangeDetection(method="sequential").trials("talk.flac")
        """
        if not isinstance(self.method, SequentialChanges):
            raise SettingError(f"only sequential has ΔBIC templates, not {self.method_name}")
        with self.analysed(self.prepare(file)) as analysis:
            return list(template_trials(analysis.features, self.settings))

    def get_metric(self) -> Any:
        from pyannote_bicseg.metrics import BoundaryFMeasure

        return BoundaryFMeasure(kind="changes")

    def get_direction(self) -> str:
        return "maximize"
