"""What `voices=` names: audio of each person, from a folder or a mapping, and its embeddings."""

import os
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import AudioError, SettingError, brief
from pyannote_bicseg.io.audio import AudioInput, Recording, open_recording
from pyannote_bicseg.io.notes import tell
from pyannote_bicseg.io.paths import find_files
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.enrolment import Sample, odd_samples
from pyannote_bicseg.speakers.learned.naming import Voices
from pyannote_bicseg.speakers.learned.second_opinion import RATE

VoicesChoice: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Voices

# In seconds of a person's speech. Past the second, further files are not read.
LEAST_SPEECH, ENOUGH_SPEECH = 2.0, 80.0
STRANGE_SPEEDS, STRANGER_SECONDS = (0.7, 0.78, 0.87, 1.14, 1.27, 1.42), 3.8


def checked_names(names: str | Iterable[str] | None) -> list[str]:
    """Names as a list, or as one text with commas."""
    given = names.split(",") if isinstance(names, str) else [*(names or ())]
    if not all(isinstance(name, str) and name.strip() for name in given):
        raise SettingError(f"a name must be some text, but these were given: {brief(given)}")
    if len({name.strip() for name in given}) < len(given):
        raise SettingError(f"two speakers cannot have one name: {brief(given)}")
    return [name.strip() for name in given]


def people(choice: VoicesChoice) -> dict[str, list[AudioInput]]:
    """Each person's samples."""
    if isinstance(choice, str | os.PathLike):
        found = _in_folder(Path(choice))
    elif isinstance(choice, Mapping):
        found = dict(zip(checked_names(choice), map(_listed, choice.values()), strict=True))
    else:
        raise SettingError(f'voices must be a folder or {{"Ana": [paths]}}, not {brief(choice)}')
    if not found:
        raise SettingError(f"voices: found no audio in {choice}; give Ana.wav or Ana/*.wav")
    return found


def _in_folder(folder: Path) -> dict[str, list[AudioInput]]:
    """Ana.wav and Ana/*.wav, in any letter case, are all Ana's."""
    if folder.is_file():
        return {folder.stem: [folder]}
    if not folder.is_dir():
        raise SettingError(f"voices: there is no folder {folder}")
    found: dict[str, list[AudioInput]] = {}
    spellings: dict[str, str] = {}
    for path in _largest_first(folder):
        first, *below = path.relative_to(folder).parts
        name = unicodedata.normalize("NFC", first if below else path.stem).strip()
        found.setdefault(spellings.setdefault(name.casefold(), name), []).append(path)
    return dict(sorted(found.items()))


def _listed(samples: Any) -> list[AudioInput]:
    if isinstance(samples, str | os.PathLike) and Path(samples).is_dir():
        return [*_largest_first(Path(samples))]
    return [*samples] if isinstance(samples, list | tuple) else [samples]


def _largest_first(folder: Path) -> list[Path]:
    return sorted(find_files(folder), key=lambda path: -path.stat().st_size)


class Enrolment:
    """Embeds people's samples, each file once for as long as it and the model stay the same."""

    def __init__(self) -> None:
        self._heard: dict[Hashable, Sample | None] = {}
        self._strangers: dict[str, Floats] = {}

    def voices(
        self, choice: VoicesChoice, model: str, hear: Callable[[Recording], Sample | None]
    ) -> Voices:
        """`model` is the digest of what `hear` embeds with. That gives None for silence."""
        if isinstance(choice, Voices):
            if choice.model != model:
                raise SettingError("these voices were enrolled with another embedding")
            return choice

        def heard(audio: AudioInput) -> Sample | None:
            if not isinstance(audio, str | os.PathLike) or not Path(audio).is_file():
                return hear(open_recording(audio))
            status = Path(audio).stat()
            key = Path(audio).resolve(), status.st_size, status.st_mtime_ns, model
            if key not in self._heard:
                self._heard[key] = hear(open_recording(audio))
            return self._heard[key]

        found = {name: _person(name, own, heard) for name, own in people(choice).items()}
        totals = np.array([sum(one.total for one in own) for own in found.values()])
        if model not in self._strangers:
            samples = filter(None, map(hear, _strangers()))
            self._strangers[model] = unit(np.array([sample.total for sample in samples]))
        for name, own in found.items():
            for odd in odd_samples(own, self._strangers[model]):
                tell(f"{odd.file} and {own[0].file} seem to be of two people: are both {name}?")
        return Voices(tuple(found), unit(totals), self._strangers[model], model)


def _strangers() -> Iterator[Recording]:
    """The demo's two voices, each of which is another person at each of `STRANGE_SPEEDS`."""
    from pyannote_bicseg.io.labels import read_labels

    demo = Path(__file__).parents[1] / "demo"
    samples = open_recording(demo / "demo.ogg").samples(RATE)
    (turns,) = (labels.annotation for labels in read_labels(demo / "demo.rttm").values())
    for own in map(turns.label_timeline, turns.labels()):
        speech = np.concatenate(
            [samples[int(start * RATE) : int(end * RATE)] for start, end in own]
        )
        for part, speed in enumerate(STRANGE_SPEEDS):
            rate = round(speed * RATE)
            clip = np.roll(speech, -2 * RATE * part)[: int(STRANGER_SECONDS * rate)]
            yield open_recording({"waveform": clip, "sample_rate": rate})


def _person(
    name: str, files: list[AudioInput], heard: Callable[[AudioInput], Sample | None]
) -> list[Sample]:
    samples, silent, seconds = [], [], 0.0
    for audio in files:
        if (sample := heard(audio)) is None:
            silent.append(open_recording(audio).name)
            continue
        samples.append(sample)
        if (seconds := seconds + sample.seconds) >= ENOUGH_SPEECH:
            break
    where = f"{name} ({open_recording(files[0]).name})" if len(files) == 1 else name
    if not samples:
        raise AudioError(f"the sample of {where} is silent, or holds no speech")
    if seconds < LEAST_SPEECH:
        raise AudioError(
            f"the sample of {where} is too short: it has {seconds:.1f} s of speech, and needs "
            f"{LEAST_SPEECH:g} s or better 15 s"
        )
    for file in silent:
        tell(f"{file}: it is silent, or holds no speech, so it says nothing of {name}")
    return samples
