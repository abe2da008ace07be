"""Speaker diarization."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.io.notes import tell
from pyannote_bicseg.io.track import checked_rate
from pyannote_bicseg.pipelines.base import File, Hook, Pipeline
from pyannote_bicseg.pipelines.learned import LearnedDiarization
from pyannote_bicseg.pipelines.result import Diarization, by_appearance, completed
from pyannote_bicseg.pipelines.sequential import SequentialDiarization
from pyannote_bicseg.pipelines.speakers import (
    DiarizationMethod,
    cropped,
    given_speech,
    regions,
)
from pyannote_bicseg.pipelines.stream import DiarizationStream
from pyannote_bicseg.pipelines.voices import Enrolment, VoicesChoice, checked_names
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.naming import Voices

LATENCY = 2.0  # seconds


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
        voices: VoicesChoice | None = None,
        names: str | Sequence[str] | None = None,
        per_channel: bool = False,
        return_embeddings: bool = False,
        hook: Hook | None = None,
    ) -> Any:
        """Diarize. `speech` regions, or `file["speech"]`, replace our own speech detection.

        Those of whom there are `voices` get their own names, and the others take `names` in order
        of appearance. With `per_channel`, each channel is one person, in the order of channels.
        With `return_embeddings`, return the turns and their embeddings, as pyannote.audio 3 does.
        """
        count = SpeakerCount.of(num_speakers, min_speakers, max_speakers)
        speech = given_speech(file, speech)
        learned, known, spare = self._options(count, voices, names, per_channel)

        with self.analysed(file, hook) as analysis:
            speech = regions(speech, analysis.duration)
            if learned and per_channel:
                found = learned.per_channel(analysis.features, speech, known)
                if len(found.embeddings) == 1:
                    tell(f"{analysis.uri}: it has no two channels that differ, so one speaker")
            elif learned:
                found = learned.diarize(analysis.features, speech, count, known)
            else:
                found = self.method.diarize(analysis.features, speech, count)
            inside = np.array([[0, analysis.duration]]) if speech is None else speech
            turns = cropped(found.turns, inside)
            order = range(len(found.embeddings)) if per_channel else by_appearance(turns)
            result = Diarization.from_turns(
                analysis.uri,
                turns,
                embeddings=found.embeddings,
                exclusive=found.exclusive and cropped(found.exclusive, inside),
                names=completed(found.names, order, spare),
            )
        return (result, result.speaker_embeddings) if return_embeddings else result

    def stream(
        self,
        sample_rate: int = 16_000,
        latency: float | None = None,
        *,
        max_speakers: int | None = None,
        voices: VoicesChoice | None = None,
        names: str | Sequence[str] | None = None,
        per_channel: bool = False,
        uri: str = "stream",
    ) -> DiarizationStream:
        """Diarize audio as it arrives, giving out each moment at most `latency` seconds later.

        By default that is 2, or the least that the method allows if that is more.
        """
        if self.embedding is not None:
            raise SettingError("a stream has no time for a large model: leave out the embedding")
        least, most = self.method.latencies
        latency = max(LATENCY, least) if latency is None else latency
        if not isinstance(latency, Real) or latency is True or not least <= latency <= most:
            allowed = f"from {least:g} to {most:g} seconds for the method {self.method_name}"
            raise SettingError(f"latency must be {allowed}, not {brief(latency)}")
        count = SpeakerCount.of(None, None, max_speakers)
        learned, known, spare = self._options(count, voices, names, per_channel)
        diarizer = (
            learned.live(latency, count.most, known, per_channel)
            if learned
            else self.method.live(latency, count.most)
        )
        return DiarizationStream(diarizer, checked_rate(sample_rate), latency, uri, spare)

    def enrol(self, voices: VoicesChoice) -> Voices:
        """Check and embed people's samples: a folder of Ana.wav or Ana/*.wav, or {"Ana": [paths]}.

        The result serves as `voices`, in any process. It is not for storing.

        Example:
            known = pipeline.enrol("voices")
            turns = pipeline("talk.flac", voices=known)
        """
        model = "" if self.embedding is None else self.embedding.digest
        return self._enrolment.voices(voices, model, self._learned("voices").sample)

    @cached_property
    def _enrolment(self) -> Enrolment:
        return Enrolment()

    def _learned(self, option: str) -> LearnedDiarization:
        if not isinstance(method := self.method, LearnedDiarization):
            raise SettingError(f"{option} is for the method learned, not for {self.method_name}")
        return method

    def _options(
        self,
        count: SpeakerCount,
        voices: VoicesChoice | None,
        names: str | Sequence[str] | None,
        per_channel: bool,
    ) -> tuple[LearnedDiarization | None, Voices | None, Sequence[str]]:
        """The method if the options need `learned`, the known voices, and the others' names."""
        spare, known = checked_names(names), None if voices is None else self.enrol(voices)
        if both := known and sorted({*known.names} & {*spare}):
            raise SettingError(f"{both[0]} has a voice, and so cannot be among the names too")
        if per_channel and count != SpeakerCount():
            raise SettingError("per_channel makes each channel a speaker: leave out the count")
        option = "voices" if known else "per_channel"
        return self._learned(option) if known or per_channel else None, known, spare

    def get_metric(self) -> Any:
        from pyannote_bicseg.metrics import CondensedErrorRate

        return CondensedErrorRate()

    def get_direction(self) -> str:
        return "minimize"
