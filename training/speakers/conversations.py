"""Write whole simulated conversations, of voices that the networks never heard.

python -m training.speakers.conversations DATA PACKED/calibration FOLDER COUNT

Each is an .npz file of 16-bit `samples`, and `speaking`, shaped (mel frame, speaker).
"""

import sys
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pyannote_bicseg.arrays import Bools, Floats, Ints
from training.speakers.backgrounds import Backgrounds
from training.speakers.simulate import Conversation, Style
from training.speakers.voices import SECOND, SPEEDS, Voices

COUNT_SHARES = 0.22, 0.36, 0.13, 0.10, 0.05, 0.04, 0.025, 0.025, 0.015, 0.015, 0.01, 0.01


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def cast(voices: Voices, seconds: Floats, rng: Generator) -> Ints:
    """A voice with enough to say for each of `seconds`, where there is one.

    Mostly they are of one corpus, so that their language and their studio are alike.
    """
    _, corpora = np.unique([name.split("/")[0] for name in voices.names], return_inverse=True)
    chances = voices.seconds / np.sqrt(np.bincount(corpora, voices.seconds))[corpora]
    together, speakers = rng.random() < 0.8, np.empty(len(seconds), np.int64)
    for seat in np.argsort(-seconds):
        able = chances * np.minimum(voices.seconds / min(seconds[seat], 350), 1) ** 8
        speakers[seat] = rng.choice(len(able), p=able / able.sum())
        chances[speakers[seat]] = 0
        if together:
            chances, together = (
                chances * np.where(corpora == corpora[speakers[seat]], 1, 1e-3),
                False,
            )
    return speakers * len(SPEEDS) + rng.choice(3, p=[0.6, 0.2, 0.2])


def simulated(
    voices: Voices, backgrounds: Backgrounds, is_clip: bool, rng: Generator
) -> tuple[Floats, Bools]:
    """From 10 s to an hour of 1 to 12 people, as a call, a meeting or a broadcast might go.

    A clip is shorter, and as often of one person as not.
    """
    seconds = log_uniform(rng, 10, 400) if rng.random() < 0.97 else log_uniform(rng, 400, 3600)
    seconds = rng.uniform(4, 12) if is_clip else seconds
    frames, lively = int(seconds * SECOND), rng.random() ** 2
    count = min(rng.choice(len(COUNT_SHARES), p=COUNT_SHARES) + 1, int(1 + seconds / 6))
    count = rng.integers(1, 3) if is_clip else count
    style = Style(
        pace=log_uniform(rng, 1.3, min(seconds / (3 if is_clip else 6), 14 - 10 * lively)),
        pause=log_uniform(rng, 0.4, 2),
        interruption=0.4 * lively,
        backchannel=0.45 * lively,
        new_sitting=log_uniform(rng, 0.03, 0.5) * (rng.random() < 0.5),
        move=rng.uniform(0.05, 0.4) * (rng.random() < 0.35),
        expression=rng.uniform(0, 0.1) * (rng.random() < 0.4),
        sway=rng.uniform(0.01, 0.25),
        apart=rng.random() < 0.25,
    )
    conversation = Conversation(voices, backgrounds, style, frames, rng)
    shares = rng.dirichlet(np.full(count, log_uniform(rng, 0.8, 10)))
    seats = [conversation.seat(voice) for voice in cast(voices, 0.8 * shares * seconds, rng)]
    if not style.apart:
        conversation.share_a_microphone(seats)
    # In a broadcast, people come and go.
    parts = rng.integers(2, count + 1) if count > 2 and rng.random() < 0.4 else 1
    for part in range(1, parts + 1):
        present = rng.permutation(count)[: rng.integers(1, 4) if parts > 1 else count]
        own = shares[present] / shares[present].sum()
        conversation.talk([seats[i] for i in present], own, frames * part // parts)

    speaking, columns = np.zeros((frames, count), bool), [seat.voice for seat in seats]
    for turn in conversation.turns:
        speaking[turn.start :, columns.index(turn.voice)][: len(turn.speech)] |= turn.speech
    mix = conversation.recording(rng.choice(3, p=[0.7, 0.22, 0.08]))
    plays = rng.integers(2, 6) if seconds < 120 and rng.random() < 0.08 else 1  # as a loop does
    return np.tile(mix, plays), np.tile(speaking, (plays, 1))


def main(data: Path, packed: Path, folder: Path, count: int) -> None:
    voices = Voices(packed, shortest=12)
    backgrounds = Backgrounds(data, voices, np.random.default_rng(0))
    folder.mkdir(exist_ok=True)
    for number in range(count):
        if not (path := folder / f"{number:04d}.npz").exists():
            mix, speaking = simulated(
                voices, backgrounds, number % 6 == 5, np.random.default_rng(number)
            )
            samples = (mix * (32_000 / np.abs(mix).max())).astype(np.int16)
            np.savez(path, samples=samples, speaking=speaking)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]))
