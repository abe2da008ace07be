"""Conversations made from single-speaker clips, in which people vary, move and interrupt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.speakers.learned.frontend import MEL
from training.augment import decibels, reverberated
from training.speakers.backgrounds import Backgrounds, transmitted
from training.speakers.voices import HOP, SECOND, SPEEDS, Voices

SHORTEST_PHRASE, MEAN_PHRASE = 18, 4 * SECOND  # frames
MICROPHONE_SHARE = 0.8  # of the difference between two speakers' mean spectra
BRIGHTER = np.array([-2, -1, 0.5, 1.5, 2, 2, 1.5, 1])  # nepers from low to high, for each of pitch


def smooth(knots: Floats) -> Floats:
    """A log gain for each mel band."""
    return np.interp(np.linspace(0, len(knots) - 1, MEL.bands), np.arange(len(knots)), knots)


class Turn(NamedTuple):
    voice: int
    start: int
    speech: Bools  # for each frame from the start on
    dry: Floats | None = None  # the samples, before the room


class Style(NamedTuple):
    """How a conversation goes. The first two chances are for a turn, the rest for a phrase."""

    pace: float  # the median turn, in seconds
    pause: float  # the mean of the longer pauses, in seconds
    interruption: float  # the chance that the next speaker starts early
    backchannel: float  # the chance that a listener says a few words meanwhile
    new_sitting: float  # the chance that a speaker goes on from another sitting or emotion
    move: float  # the chance that a speaker is now at another distance
    expression: float  # the deviation of each phrase's log pitch from how it was read
    sway: float  # how far a turn of the head changes the spectrum of each phrase, in nepers
    apart: bool  # whether each person has a room and a microphone of their own


@dataclass
class Seat:
    """One person, as the microphone hears them now."""

    voice: int
    unsaid: list[Ints]  # what is left of each sitting, the present one first
    gain: float
    tail: Floats  # the room's reverberation, if any
    colour: Floats
    busy_until: int = 0


class Conversation:
    def __init__(
        self, voices: Voices, backgrounds: Backgrounds, style: Style, frames: int, rng: Generator
    ) -> None:
        self.voices, self.backgrounds, self.style, self.rng = voices, backgrounds, style, rng
        self.frames, self.mix, self.turns = frames, np.zeros(frames * HOP, np.float32), []
        self.echo = self._echo()

    def _echo(self) -> float:
        return decibels(self.rng, -18, 5) * (self.rng.random() < 0.55)

    def seat(self, voice: int) -> Seat:
        rng, apart = self.rng, self.style.apart
        echo = self._echo() if apart else self.echo * decibels(rng, -3, 3)
        tail = self.backgrounds.rooms.tail(rng)[: None if echo else 0] * echo
        colour = smooth(rng.normal(0, 0.3 if apart else 0.05, 8))
        return Seat(voice, [], decibels(rng, -6, 6), tail, colour)

    def share_a_microphone(self, seats: list[Seat]) -> None:
        """Take away most of what sets the seats' mean spectra apart.

        Each speaker was recorded through a microphone of their own, which would give them away.
        """

        def spectrum(voice: int) -> Floats:
            sittings = self.voices.sittings[voice // len(SPEEDS)]
            clips = [self.voices.fluent(voice, frames, 8 * SECOND, 0.5) for frames in sittings]
            return gaussian_filter1d(np.log(MEL(np.concatenate(clips)) + 1e-6).mean(axis=0), 1.5)

        spectra = np.array([spectrum(seat.voice) for seat in seats])
        for seat, own in zip(seats, spectra, strict=True):
            change = (MICROPHONE_SHARE * (spectra.mean(axis=0) - own)).clip(-4, 4)
            seat.colour += (change - np.log(np.average(np.exp(change), weights=np.exp(own)))) / 2

    def say(self, seat: Seat, start: int, length: float, gain: float = 1.0) -> None:
        """A turn, in which the voice may change from phrase to phrase."""
        for share in self.rng.dirichlet(np.full(int(length / MEAN_PHRASE) + 1, 3)):
            self._phrase(seat, start, share * length, gain)

    def _phrase(self, seat: Seat, start: int, length: float, gain: float) -> None:
        rng, start = self.rng, max(start, seat.busy_until)
        if start >= self.frames:
            return
        # Nothing is said twice until all has been said, since people do not repeat themselves.
        seat.unsaid = [left for left in seat.unsaid if len(left) >= SHORTEST_PHRASE]
        if not seat.unsaid:
            sittings = self.voices.sittings[seat.voice // len(SPEEDS)]
            order = rng.permutation(len(sittings))
            seat.unsaid = [self.voices.from_anywhere(sittings[i], rng) for i in order]
        if rng.random() < self.style.new_sitting:
            seat.unsaid.insert(0, seat.unsaid.pop(rng.integers(len(seat.unsaid))))
        length = max(int(min(length, self.frames - start)), SHORTEST_PHRASE)
        # A raised voice is higher, brighter and louder.
        effort = self.style.expression * np.clip(rng.normal(), -1.5, 2.5)
        said = self.voices.say(seat.voice, seat.unsaid[0], length, np.exp(effort))
        (dry, speech, seat.unsaid[0]), gain = said, gain * np.exp(2 * effort)
        tail, colour = (
            seat.tail,
            seat.colour + smooth(self.style.sway * rng.normal(size=8) + effort * BRIGHTER),
        )
        if rng.random() < self.style.move:
            tail = self.backgrounds.rooms.tail(rng) * (np.linalg.norm(tail) * 1.5 + 0.2)
            colour, gain = colour + smooth(rng.normal(0, 0.15, 8)), gain * decibels(rng, -8, 0)
        samples = dry
        if len(tail) or self.style.apart or self.style.sway:
            samples = reverberated(dry, tail, colour) / np.sqrt(1 + tail @ tail)
        stretch = self.mix[start * HOP :][: len(samples)]
        stretch += samples[: len(stretch)] * (gain * seat.gain * decibels(rng, -3, 3))
        self.turns.append(Turn(seat.voice, start, speech[: self.frames - start], dry))
        seat.busy_until = start + len(speech)

    def talk(self, seats: list[Seat], shares: Floats, until: int) -> None:
        """Add turns up to a frame. Those with larger `shares` speak more often and for longer."""
        rng, style, speaker = self.rng, self.style, None
        time = max((turn.start + len(turn.speech) for turn in self.turns), default=0)
        time += int(rng.exponential(SECOND) * (rng.random() < 0.4))

        def another() -> int:
            chances = shares**0.6 * np.where(np.arange(len(seats)) == speaker, 1e-6, 1)
            return rng.choice(len(seats), p=chances / chances.sum())

        while time < until - 10:
            speaker = another()
            pace = style.pace * (shares[speaker] * len(seats)) ** 0.4
            length = rng.lognormal(np.log(pace), 0.8) * SECOND
            self.say(seats[speaker], time, length)
            end = max(seat.busy_until for seat in seats)
            while len(seats) > 1 and rng.random() < style.backchannel:
                words = rng.lognormal(np.log(0.7), 0.6) * SECOND
                self.say(seats[another()], rng.integers(time, end + 1), words, decibels(rng, -8, 2))
            end = max(seat.busy_until for seat in seats)
            gap = rng.choice([0.15, style.pause], p=[0.6, 0.4])
            gap = -0.9 if rng.random() < style.interruption else gap
            time = max(time + 1, int(end + gap * rng.exponential(SECOND)))

    def recording(self, passing_sounds: int) -> Floats:
        """The talk with its background, as it arrives."""
        background = self.backgrounds.under_speech if self.turns else self.backgrounds.alone
        mix = self.mix + background(len(self.mix), self.rng)
        for _ in range(passing_sounds):
            mix += self.backgrounds.passing(len(mix), self.rng)
        return transmitted(mix, self.rng)
