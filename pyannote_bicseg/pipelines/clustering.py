"""Speaker clustering."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from pyannote.core import Annotation, Segment

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.pipelines.base import Analysis, File, Hook, Input, Pipeline
from pyannote_bicseg.pipelines.learned import LearnedClustering
from pyannote_bicseg.pipelines.result import completed
from pyannote_bicseg.pipelines.sequential import SequentialClustering
from pyannote_bicseg.pipelines.speakers import ClusteringMethod, spans
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.sequential.clustering import merge_scores
from pyannote_bicseg.speakers.sequential.threshold import ErrorCurves, error_curves


class SpeakerClustering(Pipeline[ClusteringMethod, Annotation]):
    """Give each of a recording's segments a speaker, whoever made the segments.

    Example:
        pieces = SpeakerChangeDetection()("talk.flac")
        turns = SpeakerClustering()("talk.flac", pieces)
    """

    task = "diarization"
    takes_speech = False
    methods: ClassVar[Mapping[str, type[ClusteringMethod]]] = {
        "learned": LearnedClustering,
        "sequential": SequentialClustering,
    }

    def apply(
        self,
        file: File,
        segments: Any = None,
        *,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        hook: Hook | None = None,
    ) -> Annotation:
        """Label a Timeline, an Annotation or (start, end) pairs; by default, `file["segments"]`.

        Every segment and track comes back as it was given, with a new label.
        """
        count = SpeakerCount.of(num_speakers, min_speakers, max_speakers)
        segments = file.get("segments") if segments is None else segments
        if segments is None:
            raise LabelError('no segments to cluster: pass them, or put them in file["segments"]')
        if isinstance(segments, Annotation):
            tracks = [track[:2] for track in segments.itertracks()]
        else:
            given = (Segment(*row) for row in spans(segments, "segments").tolist())
            tracks = [(segment, i) for i, segment in enumerate(sorted(given)) if segment]
        rows = spans((segment for segment, _ in tracks), "segments")
        with self.analysed(file, hook) as analysis:
            labels = self._labels(analysis, rows, count).tolist()
            names = completed({}, dict.fromkeys(labels))
            records = ((*track, names[label]) for track, label in zip(tracks, labels, strict=True))
            return Annotation.from_records(records, uri=analysis.uri)

    def _labels(self, analysis: Analysis, rows: Floats, count: SpeakerCount) -> Ints:
        """Equal segments share a label, and one outside the audio takes the nearest inside."""
        rows, original = np.unique(np.clip(rows, 0, analysis.duration), axis=0, return_inverse=True)
        inside = np.flatnonzero(rows[:, 0] < rows[:, 1])
        if not len(inside):
            return np.zeros(len(original), np.int64)
        labels = self.method.cluster(analysis.features, rows[inside], count)
        return labels[np.minimum(inside.searchsorted(original.ravel()), len(inside) - 1)]

    def threshold_curves(self, files: Iterable[Input]) -> ErrorCurves:
        """The paper's way to set `threshold`, from files with an "annotation" of their speakers.

        Example:
            pipeline = SpeakerClustering(method="sequential")
            curves = pipeline.threshold_curves([{"audio": "talk.flac", "annotation": reference}])
            pipeline.instantiate({"threshold": curves.crossing})
        """
        if not isinstance(self.method, SequentialClustering):
            raise SettingError(f"only sequential has threshold curves, not {self.method_name}")
        own: list[float] = []
        other: list[float] = []
        for file in map(self.prepare, files):
            if not isinstance(reference := file.get("annotation"), Annotation):
                raise LabelError('threshold curves need an Annotation in each file["annotation"]')
            tracks: list[Any] = list(reference.itertracks(yield_label=True))
            rows = spans((track[0] for track in tracks), "annotation")
            with self.analysed(file) as analysis:
                frames, step = analysis.features.of_segments(rows), analysis.features.grid.step
                scores = merge_scores(frames, [t[2] for t in tracks], step, self.settings)
            own += scores[0]
            other += scores[1]
        return error_curves(own, other)

    def get_metric(self) -> Any:
        from pyannote_bicseg.metrics import KMeasure

        return KMeasure()

    def get_direction(self) -> str:
        return "maximize"
