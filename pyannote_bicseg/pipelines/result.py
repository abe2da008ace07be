"""The result of diarization, which serves code written for pyannote.audio 3 and for 4."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, count
from typing import Any, Self

import numpy as np
from pyannote.core import Annotation, Segment

from pyannote_bicseg.arrays import Floats, Turn
from pyannote_bicseg.intervals import floor_holders


class Diarization(Annotation):  # type: ignore[misc]
    """Who spoke when: an `Annotation` with the attributes of pyannote.audio 4's output.

    Copies and renamed copies keep the embeddings. What `crop`, `subset` and the like build from
    it has none.

    Example:
        result = SpeakerDiarization()("talk.flac")
        for turn, speaker in result.exclusive_speaker_diarization:
            print(turn.start, turn.end, speaker)
    """

    def __init__(self, uri: str | None = None, modality: str | None = None) -> None:
        super().__init__(uri=uri, modality=modality)
        self._exclusive: list[Turn] | None = None
        self._embeddings: dict[Hashable, Floats] = {}
        self._dimension: int | None = None

    @classmethod
    def from_turns(
        cls,
        uri: str,
        turns: Iterable[Turn],
        *,
        embeddings: Floats,
        exclusive: Iterable[Turn] | None = None,
        names: Mapping[Any, str] | None = None,
    ) -> Self:
        """Call the speakers who have no `names` SPEAKER_00, SPEAKER_01... in order of appearance.

        A turn's speaker is its row in `embeddings`. `turns` may overlap; `exclusive` may not, and
        without it, whoever started last holds the floor.
        """
        turns = sorted(turn for turn in turns if Segment(turn[0], turn[1]))
        names = completed(names or {}, by_appearance(turns))
        result: Self = _annotation(cls, uri, _renamed(turns, names))
        if exclusive is not None:
            result._exclusive = _renamed((turn for turn in exclusive if turn[2] in names), names)
        result._embeddings = {name: embeddings[row] for row, name in names.items()}
        result._dimension = embeddings.shape[1]
        return result

    @property
    def speaker_diarization(self) -> Self:
        """The turns, overlapping where people talk at once."""
        return self

    @property
    def exclusive_speaker_diarization(self) -> Annotation:
        """The turns with one speaker at a time, to give words to speakers."""
        turns = _without_overlap(_turns(self)) if self._exclusive is None else self._exclusive
        exclusive: Annotation = _annotation(Annotation, self.uri, turns)
        return exclusive

    @property
    def speaker_embeddings(self) -> Floats | None:
        """One row for each speaker, in the order of `labels()`."""
        labels = self.labels()
        if self._dimension is None or not self._embeddings.keys() >= set(labels):
            return None
        rows = [self._embeddings[label] for label in labels]
        return np.array(rows, dtype=np.float32).reshape(len(rows), self._dimension)

    def serialize(self) -> dict[str, list[dict[str, Any]]]:
        """Both sets of turns, ready for JSON, in pyannote.audio's layout."""
        parts = {"diarization": self, "exclusive_diarization": self.exclusive_speaker_diarization}
        return {
            key: [
                {"start": round(start, 3), "end": round(end, 3), "speaker": speaker}
                for start, end, speaker in _turns(annotation)
            ]
            for key, annotation in parts.items()
        }

    def copy(self) -> Self:
        copied: Any = super().copy()
        copied._exclusive, copied._embeddings = self._exclusive, self._embeddings
        copied._dimension = self._dimension
        return copied  # type: ignore[no-any-return]

    def rename_labels(
        self, mapping: dict[Any, Any] | None = None, generator: Any = "string", copy: bool = True
    ) -> Self:
        before = _turns(self)
        renamed: Any = super().rename_labels(mapping=mapping, generator=generator, copy=copy)
        names = {old[2]: new[2] for old, new in zip(before, _turns(renamed), strict=True)}
        if renamed._exclusive is not None:
            renamed._exclusive = _renamed(renamed._exclusive, names)
        merged = defaultdict(list)
        for old in names.keys() & renamed._embeddings.keys():
            merged[names[old]].append(renamed._embeddings[old])
        renamed._embeddings = {name: np.mean(rows, axis=0) for name, rows in merged.items()}
        return renamed  # type: ignore[no-any-return]

    def __setitem__(self, key: Any, label: Hashable) -> None:
        self._exclusive = None  # it no longer describes these turns
        super().__setitem__(key, label)

    def __delitem__(self, key: Any) -> None:
        self._exclusive = None
        super().__delitem__(key)


def by_appearance(turns: Iterable[Turn]) -> list[Any]:
    """The speakers, in the order in which they first speak."""
    return [*dict.fromkeys(who for start, end, who in sorted(turns) if Segment(start, end))]


def completed(
    names: Mapping[Any, str], speakers: Iterable[Any], spare: Iterable[str] = ()
) -> dict[Any, str]:
    """A name for each speaker: their own, or the next `spare` one, or else the next number."""
    numbers = (f"SPEAKER_{number:02d}" for number in count())
    taken = {*names.values(), *(spare := [*spare])}
    unused = chain(spare, (name for name in numbers if name not in taken))
    return {speaker: names.get(speaker) or next(unused) for speaker in speakers}


def _turns(annotation: Annotation) -> list[Turn]:
    tracks: Iterable[Any] = annotation.itertracks(yield_label=True)
    return [(segment.start, segment.end, label) for segment, _, label in tracks]


def _renamed(turns: Iterable[Turn], names: Mapping[Any, Hashable]) -> list[Turn]:
    return [(start, end, names[speaker]) for start, end, speaker in turns]


def _annotation(cls: type[Annotation], uri: str | None, turns: list[Turn]) -> Any:
    records = (
        (Segment(float(start), float(end)), track, speaker)
        for track, (start, end, speaker) in enumerate(turns)
    )
    return cls.from_records(records, uri=uri)


def _without_overlap(turns: list[Turn]) -> list[Turn]:
    """Give each moment of the sorted turns to whoever started last."""
    parts, index = floor_holders(np.array([turn[:2] for turn in turns], float).reshape(-1, 2))
    return [(*part, turns[i][2]) for part, i in zip(parts.tolist(), index.tolist(), strict=True)]
