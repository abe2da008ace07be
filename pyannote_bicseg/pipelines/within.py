"""From the user's intervals to rows of phones, naming each interval that cannot have any."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from pyannote.core import Annotation, Timeline

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.io.labels.scale import require_seconds_by_audio
from pyannote_bicseg.io.notes import tell
from pyannote_bicseg.phones import within
from pyannote_bicseg.phones.alignment import align, shipped_calibration
from pyannote_bicseg.phones.learned.acoustics import Acoustics
from pyannote_bicseg.phones.pauses import Phones
from pyannote_bicseg.phones.transcription import phones_of
from pyannote_bicseg.phones.within import Row

OVERRUN = 0.1  # seconds by which labels may outlast their audio, as lossy codecs make them
LONGEST = 600  # seconds of one transcribed interval


class Word(NamedTuple):
    """An interval of the user's, which may as well hold an utterance."""

    start: float
    end: float
    text: str

    def leave_out(self, uri: str, cause: str) -> None:
        name = f"{brief(self.text)} at " * bool(self.text)
        tell(f"{uri}: left out {name}{self.start:.3f} to {self.end:.3f} s: {cause}")


def check(labels: object, transcribed: bool) -> None:
    if transcribed and not isinstance(labels, Annotation):
        raise SettingError("transcribed needs within=, an Annotation whose labels are the texts")
    if not isinstance(labels, Annotation | Timeline | None):
        raise SettingError(f"within takes a Timeline or an Annotation, not {brief(labels)}")


def words_of(labels: Annotation | Timeline, uri: str, duration: float) -> list[Word]:
    """The intervals that lie in the recording, each once."""
    if isinstance(labels, Timeline):
        labels = Annotation.from_records((segment, 0, "") for segment in labels)
    require_seconds_by_audio(labels, duration, "the labels given as within")
    tracks = labels.itertracks(yield_label=True)
    words = []
    for word in dict.fromkeys(Word(at.start, at.end, str(text)) for at, *_, text in tracks):
        if word.start < -OVERRUN or word.start >= duration or word.end > duration + OVERRUN:
            word.leave_out(uri, f"the audio runs only from 0 to {duration:.3f} s")
        else:
            words.append(word)
    return words


def segmented(phones: Phones, confidences: Floats, words: Iterable[Word]) -> Iterator[Row]:
    for start, end, text in words:
        yield from within.rows(within.cut(phones, confidences, start, end), end, text)


def transcribed(acoustics: Acoustics, words: Iterable[Word], uri: str) -> Iterator[Row]:
    kept, texts = [], []
    for word in words:
        if word.end - word.start > LONGEST:
            word.leave_out(uri, f"it is over the limit of {LONGEST // 60} minutes, so divide it")
        elif text := phones_of(word.text):
            kept.append(word)
            texts.append(text)
        else:
            word.leave_out(uri, "its text holds no phones")
    spans = np.array([word[:2] for word in kept]).reshape(-1, 2)
    results = align(acoustics, spans, texts, shipped_calibration())
    for word, text, aligned in zip(kept, texts, results, strict=True):
        if aligned is None:
            word.leave_out(uri, f"it is too short for its {sum(map(len, text))} phones")
        else:
            yield from within.rows(within.placed(aligned, *word[:2]), word.end, word.text)
