"""Phone segmentation."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from itertools import count, repeat
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
from pyannote.core import Annotation, Segment, SlidingWindowFeature, Timeline

from pyannote_bicseg.allocator import collector_paused
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.within import PAUSE, PHONE, PhoneRow, Row
from pyannote_bicseg.pipelines import within as intervals
from pyannote_bicseg.pipelines.base import Analysis, File, Hook, Input, Pipeline
from pyannote_bicseg.pipelines.phone_methods import LearnedPhones, PhoneMethod, SequentialPhones

if TYPE_CHECKING:
    from pyannote_bicseg.pipelines.fitting import HeldBack

Intervals: TypeAlias = Timeline | Annotation | None
_LISTEN = "phones/listen"  # marks a file that is analysed for a transcription


class PhoneSegmentation(Pipeline[PhoneMethod, Timeline]):
    """Cut a recording into phones and pauses, as a Timeline that tiles it.

    It needs no transcript. A call also takes `within` and `transcribed`, as `annotate` does.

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

    def apply(
        self,
        file: File,
        *,
        within: Intervals = None,
        transcribed: bool = False,
        hook: Hook | None = None,
    ) -> Timeline:
        with collector_paused():
            uri, rows = self._rows(file, within, transcribed, hook)
            return _timeline([Segment(row[0], row[1]) for row in rows], uri)

    def annotate(
        self,
        file: Input,
        *,
        within: Intervals = None,
        transcribed: bool = False,
        hook: Hook | None = None,
    ) -> Annotation:
        """The same segments as a call gives, each labelled "phone" or "pause".

        They lie only `within` some intervals, if any are given, and keep their edges. With
        `transcribed`, each interval gets the phones of its label, in IPA or ARPAbet. A warning
        names any interval that is left out.

        Example:
            phones = PhoneSegmentation().annotate("sentence.flac")
            print(phones.label_duration("pause"))
        """
        with collector_paused():
            uri, rows = self._rows(self.prepare(file), within, transcribed, hook)
            tracks = repeat("_") if within is None else count()  # intervals may overlap
            records = ((Segment(r[0], r[1]), n, r[2]) for r, n in zip(rows, tracks, strict=False))
            return Annotation.from_records(records, uri=uri)

    def table(
        self,
        file: Input,
        *,
        within: Intervals = None,
        transcribed: bool = False,
        hook: Hook | None = None,
    ) -> list[PhoneRow]:
        """What `annotate` gives, as rows that also have the word and the start's confidence.

        Example:
            rows = PhoneSegmentation().table("sentence.flac")
            print(min(rows, key=lambda row: row.confidence).start)
        """
        _, rows = self._rows(self.prepare(file), within, transcribed, hook)
        return list(map(PhoneRow._make, rows))

    def _rows(
        self, file: File, within: Intervals, transcribed: bool, hook: Hook | None
    ) -> tuple[str, Iterable[Row]]:
        intervals.check(within, transcribed)
        with self.analysed(ChainMap(file, {_LISTEN: True}) if transcribed else file, hook) as found:
            uri, duration, method = found.uri, found.duration, self.method
            words = [] if within is None else intervals.words_of(within, uri, duration)
            if transcribed:
                return uri, list(intervals.transcribed(found.features, words, uri))
            phones = method.segment(found.features, duration)
            confidences = np.r_[1.0, method.confidences(found.features, phones.edges[1:-1])]
            if within is not None:
                return uri, list(intervals.segmented(phones, confidences, words))
            edges, labels = phones.edges.tolist(), np.where(phones.pauses, PAUSE, PHONE).tolist()
            return uri, zip(edges, edges[1:], labels, repeat(""), confidences.tolist())

    def _analyse(self, file: File) -> Analysis:
        if _LISTEN not in file:
            return super()._analyse(file)
        recording = open_recording(file)
        acoustics = self.method.listen(recording)
        return Analysis(recording.uri, recording.duration, acoustics)

    def _cached_analysis(self, file: File) -> Analysis:
        return self._analyse(file) if _LISTEN in file else super()._cached_analysis(file)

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


def _timeline(segments: list[Segment], uri: str) -> Timeline:
    """Fill it at one go. The constructor would shuffle the segments, and sort them again."""
    timeline, distinct = Timeline(uri=uri), dict.fromkeys(segments)
    timeline.segments_set_.update(distinct)
    timeline.segments_list_.update(distinct)
    timeline.segments_boundaries_.update([t for one in distinct for t in (one.start, one.end)])
    return timeline
