"""Fit the naming rule to simulated talk, as the shipped embedder and its teacher hear it.

python -m training.speakers.calibrate_naming DATA PACKED/calibration OUTPUT

OUTPUT is pyannote_bicseg/speakers/learned/naming.json. The two models differ in scale, which
teaches the rule to allow for that of a third.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pyannote_bicseg import AudioError, SpeakerDiarization
from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned import naming
from pyannote_bicseg.speakers.learned.diarize import analyse, diarize, speaker_embeddings
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.second_opinion import embed_clips
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings
from training.augment import RATE
from training.fit_rule import Cases, fit_rule
from training.speakers.backgrounds import Backgrounds
from training.speakers.conversations import cast, log_uniform
from training.speakers.simulate import Conversation, Style
from training.speakers.teacher import Teacher
from training.speakers.voices import SECOND, SPEEDS, Voices

CONVERSATIONS, ROSTERS = 200, 10  # each conversation is tried with several sets of known people
ROSTER_SIZES = 1, 2, 3, 5, 10, 20
HELD_BACK = 18 * SECOND  # for the sample of someone who has only one sitting


def held_back(voices: Voices) -> Voices:
    """Take from each speaker a sitting, or else the start of their only one, for their sample."""
    held, every = copy(voices), voices.sittings
    held.sittings = [own[:1] if own[1:] else [own[0][:HELD_BACK]] for own in every]
    voices.sittings = [own[1:] or [own[0][HELD_BACK:]] for own in every]
    return held


def talk(
    voices: Voices, backgrounds: Backgrounds, speakers: Ints, seconds: float, rng: Generator
) -> tuple[dict[str, object], Bools]:
    """A recording, and who speaks in each of its mel frames."""
    style = Style(
        pace=log_uniform(rng, 2, 6),
        pause=1,
        interruption=0.1,
        backchannel=0.1,
        new_sitting=0.1,
        move=0.1 * (rng.random() < 0.3),
        expression=0,
        sway=rng.uniform(0.01, 0.2),
        apart=rng.random() < 0.5,
    )
    conversation = Conversation(voices, backgrounds, style, int(seconds * SECOND), rng)
    seats = [conversation.seat(speaker * len(SPEEDS)) for speaker in speakers]
    conversation.talk(seats, rng.dirichlet(np.full(len(seats), 3)), conversation.frames)
    speaking = np.zeros((conversation.frames, len(voices.names)), bool)
    for turn in conversation.turns:
        speaking[turn.start :, turn.voice // len(SPEEDS)][: len(turn.speech)] |= turn.speech
    return {"waveform": conversation.recording(0), "sample_rate": RATE}, speaking


def diarized(
    file: dict[str, object], speaking: Bools, teacher: Teacher
) -> tuple[Ints, list[Floats]]:
    """Who each speaker that we find mostly is, and their embeddings by the two models."""
    audio, model, settings = open_recording(file), shipped_model(), DiarizationSettings()
    features = analyse(audio, model, settings)
    if not len(features.spoken):
        return np.empty(0, int), []
    found = diarize(features, model, settings, SpeakerCount())
    present, ours = speaker_embeddings(found, features, model)
    taught = replace(features, second_opinion=partial(embed_clips, teacher, audio))
    truth = [speaking[found.exclusive[: len(speaking)] == k].sum(0).argmax() for k in present]
    return np.array(truth), [ours, speaker_embeddings(found, taught, model)[1]]


def rosters(truth: Ints, enrolled: Ints, corpora: Ints, rng: Generator) -> Iterator[Ints]:
    """Rows of `enrolled`: half of those who speak, and others who are mostly of their corpus."""
    chances = np.where(corpora[enrolled] == corpora[truth[0]], 1, 0.1) * ~np.isin(enrolled, truth)
    for size in rng.choice(ROSTER_SIZES, ROSTERS):
        speaking = np.flatnonzero(np.isin(enrolled, truth) & (rng.random(len(enrolled)) < 0.5))[
            :size
        ]
        absent = rng.choice(len(enrolled), size - len(speaking), False, chances / chances.sum())
        yield np.r_[speaking, absent]


def main(data: Path, packed: Path, output: Path) -> None:
    rng, voices, teacher = np.random.default_rng(0), Voices(packed, shortest=30), Teacher(data)
    backgrounds, held = Backgrounds(data, voices, rng), held_back(voices)
    corpora = np.unique([name.split("/")[0] for name in voices.names], return_inverse=True)[1]
    pipelines, known = [SpeakerDiarization(embedding=each) for each in (None, teacher)], {}
    for speaker in range(len(voices.names)):
        sample, _ = talk(held, backgrounds, np.array([speaker]), log_uniform(rng, 6, 25), rng)
        with suppress(AudioError):
            known[speaker] = [pipeline.enrol({"one": sample}) for pipeline in pipelines]
    print(f"{len(known)} of {len(voices.names)} samples were accepted")

    enrolled, cases = np.array([*known]), []
    for _ in range(CONVERSATIONS):
        seconds = np.full(rng.integers(1, 5), log_uniform(rng, 5, 25))
        speakers = cast(voices, seconds, rng) // len(SPEEDS)
        file, speaking = talk(voices, backgrounds, speakers, seconds.sum(), rng)
        truth, by_model = diarized(file, speaking, teacher)
        for model, embeddings in enumerate(by_model):
            for roster in (enrolled[rows] for rows in rosters(truth, enrolled, corpora, rng)):
                vectors = np.vstack([known[speaker][model].vectors for speaker in roster])
                these = replace(known[roster[0]][model], vectors=vectors)
                nearest, evidence = naming.naming_evidence(embeddings, these)
                cases.append(Cases(evidence, roster[nearest] == truth, np.ones(len(truth))))
    output.write_text(json.dumps(fit_rule(Cases.joined(cases)).to_json(), indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
