"""Speaker diarization."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from pyannote_bicseg.pipelines.base import File, Hook, Pipeline
from pyannote_bicseg.pipelines.learned import LearnedDiarization
from pyannote_bicseg.pipelines.result import Diarization
from pyannote_bicseg.pipelines.sequential import SequentialDiarization
from pyannote_bicseg.pipelines.speakers import (
    DiarizationMethod,
    cropped,
    given_speech,
    regions,
)
from pyannote_bicseg.speakers.count import SpeakerCount


class SpeakerDiarization(Pipeline[DiarizationMethod, Diarization]):
    """Find who spoke when, as an Annotation with SPEAKER_00, SPEAKER_01... in order of appearance.

    Example:
        turns = SpeakerDiarization()("talk.flac", max_speakers=4)
        for turn, _, speaker in turns.itertracks(yield_label=True):
            print(turn.start, turn.end, speaker)
    """

    task = "diarization"
    methods: ClassVar[Mapping[str, type[DiarizationMethod]]] = {
        "learned": LearnedDiarization,
        "sequential": SequentialDiarization,
    }

    def apply(
        self,
        file: File,
        *,
        num_speakers: int | None = None,
        min_speakers: int | None = None,
        max_speakers: int | None = None,
        speech: Any = None,
        return_embeddings: bool = False,
        hook: Hook | None = None,
    ) -> Any:
        """Diarize. `speech` regions, or `file["speech"]`, replace our own speech detection.

        With `return_embeddings`, return the turns and their embeddings, as pyannote.audio 3 does.
        """
        count = SpeakerCount.of(num_speakers, min_speakers, max_speakers)
        speech = given_speech(file, speech)
        with self.analysed(file, hook) as analysis:
            speech = regions(speech, analysis.duration)
            found = self.method.diarize(analysis.features, speech, count)
            inside = np.array([[0, analysis.duration]]) if speech is None else speech
            result = Diarization.from_turns(
                analysis.uri,
                cropped(found.turns, inside),
                embeddings=found.embeddings,
                exclusive=found.exclusive and cropped(found.exclusive, inside),
            )
        return (result, result.speaker_embeddings) if return_embeddings else result

    def get_metric(self) -> Any:
        from pyannote_bicseg.metrics import CondensedErrorRate

        return CondensedErrorRate()

    def get_direction(self) -> str:
        return "minimize"
