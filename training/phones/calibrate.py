"""Fit the aligner's constants on training scenes, for the network that the package holds.

python -m training.phones.calibrate SCENES.npz calibration.json

The lengths of the broad classes are the labels' means. The other constants are searched one at a
time, to put the most boundaries near the labels'. Half of the vowels and a quarter of the other
phones are misnamed within their class first, since a user's language has other sounds than ours.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.phones.alignment import Calibration, align
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.learned.acoustics import Acoustics, boundary_ratios
from pyannote_bicseg.phones.learned.model import FRAME
from pyannote_bicseg.phones.sounds import CLASS_OF, CLOSURE_OF, LETTERS
from pyannote_bicseg.phones.transcription import Phone
from training.phones.transcripts import PHONES

SECONDS = 900  # of scenes to fit on
TOLERANCE = 0.02  # seconds; a boundary this far off scores a half
WORD = 5  # phones, between which the text allows a pause
START = {
    "acoustic_scale": 0.2, "class_share": 0.25, "boundary_scale": 1.0, "boundary_floor": 0.05,
    "confusion": 0.3, "skip_odds": 1.0, "pause_odds": 8.0,
}  # fmt: skip
STOP_OF = {"closure": "t", "voiced closure": "d"}  # where no release was heard

Timed = list[tuple[float, Phone | None]]  # starts, and None for a pause


def transcription(starts: Floats, names: list[str], rng: Generator) -> Timed:
    """The phones as a user would write them, with each stop in one piece."""
    phones: Timed = []
    for start, before, name in zip(starts.tolist(), ["pause", *names], names, strict=False):
        alike = [*LETTERS[CLASS_OF.get(name, "pause")]]
        if name in CLASS_OF and name not in (*STOP_OF, "ʔ"):
            is_misnamed = rng.random() < (0.5 if CLASS_OF[name] == "vowel" else 0.25)
            name = str(rng.choice(alike)) if is_misnamed else name
        if before in STOP_OF and name in CLOSURE_OF:
            start = phones.pop()[0]
        sounds = (STOP_OF.get(name, name),) if name in CLASS_OF else tuple(name)
        phones.append((start, None if name == "pause" else Phone(name, sounds)))
    return phones


def utterances(phones: Timed) -> Iterator[tuple[list[list[Phone]], list[float]]]:
    """The words between each two long pauses, with each phone's start and the last one's end."""
    words: list[list[Phone]] = [[]]
    times: list[float] = []
    for (start, phone), (end, _) in pairwise(phones):
        if phone:
            words += [[]] * (len(words[-1]) == WORD)
            words[-1].append(phone)
            times.append(start)
        elif end - start > 0.3 and times:
            yield [word for word in words if word], [*times, start]
            words, times = [[]], []
        else:
            words.append([])


def class_lengths(starts: Floats, phones: Ints) -> dict[str, float]:
    classes = np.array([CLASS_OF.get(name, "") for name in PHONES])[phones[:-1]]
    lengths = np.minimum(np.diff(starts), 0.5)  # what is longer lies between two clips
    return {name: round(float(lengths[classes == name].mean()), 3) for name in LETTERS}


def main(scenes: Path, output: Path) -> None:
    stored, weights = np.load(scenes), model.shipped_weights()
    kept, _ = runs(stored["phones"])
    starts, phones = stored["starts"][kept], stored["phones"][kept]
    frames = stored["frames"][: round(SECONDS / FRAME)].astype(np.float32)
    curves, (_, state) = model.run(frames, weights)
    boundaries = boundary_ratios(curves[:, model.BOUNDARIES])
    acoustics = Acoustics(boundaries, model.sounds(state, weights), 1 - curves[:, model.PAUSE])
    names = [PHONES[phone] for phone in phones[starts < SECONDS]]
    texts, times = zip(
        *utterances(transcription(starts, names, np.random.default_rng(0))), strict=True
    )
    spans = np.array([(own[0], own[-1]) for own in times])

    def score(calibration: Calibration) -> float:
        errors = [
            (aligned.starts[[bool(phone) for phone in aligned.phones]] - own[:-1])[1:]
            for aligned, own in zip(align(acoustics, spans, texts, calibration), times, strict=True)
            if aligned
        ]
        return float(np.mean(1 / (1 + (np.concatenate(errors) / TOLERANCE) ** 4)))

    best = Calibration(class_lengths(starts, phones), **START)
    most = score(best)
    for factor in 2, 1.4, 1.2:
        for name in START:
            for step in factor, 1 / factor:
                value = round(getattr(best, name) * step, 3)
                if name != "class_share" or value <= 1:
                    trial = replace(best, **{name: value})
                    if (reached := score(trial)) > most:
                        best, most = trial, reached
        print(f"{most:.4f}", best, flush=True)
    output.write_text(json.dumps(asdict(best), indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
