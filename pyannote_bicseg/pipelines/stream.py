"""A diarization that is fed as the audio arrives."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from pyannote.core import Annotation, Segment

from pyannote_bicseg.arrays import Floats, Turn
from pyannote_bicseg.errors import AudioError, SettingError
from pyannote_bicseg.features.frames import FrameGrid
from pyannote_bicseg.io.channels import Resampler, to_float
from pyannote_bicseg.io.samples import checked_powers, checked_waveform
from pyannote_bicseg.pipelines.result import completed
from pyannote_bicseg.speakers.live import LiveDiarizer
from pyannote_bicseg.speakers.turns import one_hot, turns_of

RESAMPLER_HOLDS = 950  # samples at the lower of its two rates, at most


class DiarizationStream:
    """What `SpeakerDiarization.stream` returns. All before `final` seconds has been given out.

    A long turn comes in parts that touch, which `Annotation.support` joins.

    Example:
        stream = SpeakerDiarization().stream(sample_rate=16000, latency=2.0)
        for samples in microphone:
            for turn, _, speaker in stream.feed(samples).itertracks(yield_label=True):
                print(turn.start, turn.end, speaker)
        rest = stream.close()
    """

    def __init__(
        self,
        diarizer: LiveDiarizer,
        sample_rate: int,
        latency: float,
        uri: str,
        names: Sequence[str],
    ) -> None:
        self.sample_rate, self.latency, self.uri, self.final = sample_rate, latency, uri, 0.0
        self._diarizer, self._spare_names, self._is_open = diarizer, names, True
        self._resampler: Resampler | None = None
        self._waiting: list[Floats] = []
        self._channels = self._fed = self._heard = self._steps = self._decided = 0
        delay = diarizer.step + diarizer.lag + 2 * diarizer.grid.step
        if sample_rate != diarizer.sample_rate:
            delay += RESAMPLER_HOLDS / min(sample_rate, diarizer.sample_rate)
        if latency < delay:
            raise SettingError(f"audio at {sample_rate} Hz needs a latency over {delay:.2f} s")

    def feed(self, samples: ArrayLike) -> Annotation:
        """Take the next samples, mono or (channel, time), and return the turns now final.

        Samples that are refused count as never fed.
        """
        if not self._is_open:
            raise AudioError("the stream is closed: open another for further audio")
        array, turns = checked_waveform(samples), []
        if array.size:
            self._wait(to_float(array))
        # The diarizer hears steps of a fixed length, so how the samples came makes no difference.
        if self._fed >= self._step_end():
            waiting = np.concatenate(self._waiting, axis=1)
            while self._fed >= (end := self._step_end()):
                block, waiting = np.split(waiting, [end - self._heard], axis=1)
                self._hear(block, last=False)
                due = self._step_end() / self.sample_rate - self.latency
                turns += self._decide(math.ceil(due / self._diarizer.grid.step - 1e-6))
            self._waiting = [waiting.copy()]
        return self._annotation(turns)

    def close(self) -> Annotation:
        """End the stream, and return the turns that were still held back."""
        was_open, self._is_open = self._is_open, False
        if not (was_open and self._fed):
            return self._annotation([])
        self._hear(np.concatenate(self._waiting, axis=1), last=True)
        frames = self._fed / self.sample_rate / self._diarizer.grid.step
        return self._annotation(self._decide(math.ceil(frames - 1e-6)))

    def _wait(self, block: Floats) -> None:
        if len(block) != (self._channels or len(block)):
            shape = f"(channel, time) with {self._channels} in the first place, as before"
            raise AudioError(f"the samples must be shaped {shape}, not {block.shape}")
        checked_powers(block, self._fed / self.sample_rate, self.sample_rate)
        self._waiting.append(block.copy())  # callers fill their buffer again
        self._channels, self._fed = len(block), self._fed + block.shape[1]

    def _step_end(self) -> int:
        diarizer = self._diarizer
        return math.ceil(
            ((self._steps + 1) * diarizer.step + diarizer.lag) * self.sample_rate - 1e-6
        )

    def _hear(self, block: Floats, *, last: bool) -> None:
        self._heard, self._steps = self._heard + block.shape[1], self._steps + 1
        if self.sample_rate != (rate := self._diarizer.sample_rate):
            self._resampler = self._resampler or Resampler(self.sample_rate, rate, len(block))
            block = self._resampler(np.ascontiguousarray(block), last=last)
        self._diarizer.hear(block, last=last)

    def _decide(self, until: int) -> list[Turn]:
        if until <= self._decided:
            return []
        first, self._decided = self._decided, until
        grid = FrameGrid(self._diarizer.grid.step, self._fed / self.sample_rate)
        labellings, self.final = self._diarizer.decide(until), float(grid.seconds(until))
        active = one_hot(labellings.max(initial=-1) + 1, *labellings)
        known = self._diarizer.names
        names = completed({}, range(active.shape[1]), self._spare_names) | known
        return [
            (start, end, names[speaker]) for start, end, speaker in turns_of(active.T, grid, first)
        ]

    def _annotation(self, turns: list[Turn]) -> Annotation:
        annotation = Annotation(self.uri)
        for start, end, speaker in turns:
            annotation[Segment(start, end), speaker] = speaker
        return annotation
