"""Label real speech with phone times, by a forced aligner that is trained here from nothing.

python -m training.phones.align SPEECH CLONES ALIGNED.npz

SPEECH and CLONES are those of `training.collect`. The clones hold the transcripts.
A plain aligner's boundaries drift from where people put them. This one is rewarded for changing
phone where the spectrum changes, so the transcript says which changes count and the sound when.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import nn

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.features.mfcc import cepstra, with_deltas
from pyannote_bicseg.phones.sounds import CLOSURE_OF
from training.augment import RATE, read
from training.phones.transcripts import PHONES, SONORANTS, VOWELS, transcribed

MEL = MelSpectrogram(RATE, window=256, hop=160, bands=32)
STATES = 3 * len(PHONES)  # state 0 is the pause
PAUSE, CLOSURE, VOICED_CLOSURE, GLOTTAL_STOP = range(4)
CHANGE_REWARDS = {0.7: 7.0, 1.8: 7.0}  # by the smoothing, in frames
WORST_MISFIT = 2.2  # log-likelihood per frame that a transcript may cost; above it, it is wrong
NEIGHBOURS = torch.arange(-2, 3)


def states_of(phone: str, *, inner: bool) -> list[int]:
    """Each state takes a frame or more, so their number is the phone's least duration."""
    if phone == "pause":
        return [0] * (8 if inner else 1)
    brief = phone in ("p", "t", "k", "ɾ") or "closure" in phone
    count = 1 if phone in ("b", "d", "g") else 2 if brief else 3
    return [3 * PHONES.index(phone) + part for part in range(count)]


def may_be_left_out(before: str, phone: str, after: str) -> bool:
    if phone in CLOSURE_OF:
        return phone in ("b", "d", "g") or after not in SONORANTS
    return phone in ("pause", "ʔ") or ("closure" in phone and before in ("pause", "m", "n", "ŋ"))


def chain(words: list[list[str]]) -> tuple[Ints, Ints]:
    """The states in order, and for the first of each phone, the states that lead to it, or -1."""
    phones = ["pause"]
    for word in words:  # in any language, a first vowel may start with a glottal stop
        for phone in [*["ʔ"] * (word[0] in VOWELS), *word, "pause"]:
            phones += [phone] * (phone != phones[-1])
    parts = [states_of(phone, inner=0 < i < len(phones) - 1) for i, phone in enumerate(phones)]
    firsts = np.cumsum([0, *map(len, parts)])
    entries = np.full((firsts[-1], 4), -1)
    for index in range(1, len(phones)):
        for skipped, source in enumerate(range(index - 1, index - 5, -1)):
            entries[firsts[index], skipped] = firsts[source + 1] - 1
            if source == 0 or not may_be_left_out(*phones[source - 1 : source + 2]):
                break
    return np.concatenate(parts), entries


@numba.njit
def viterbi(scores: Floats, rewards: Floats, states: Ints, entries: Ints) -> Ints:
    came_from = np.empty((len(scores), len(states)), np.int16)
    best = np.full(len(states), -1e30)
    best[:2] = 0
    for frame in range(len(scores)):
        for at in range(len(states) - 1, -1, -1):
            total, origin = best[at], at
            if entries[at, 0] >= 0:
                for source in entries[at]:
                    if source >= 0 and best[source] + rewards[frame] > total:
                        total, origin = best[source] + rewards[frame], source
            elif at and best[at - 1] > total:
                total, origin = best[at - 1], at - 1
            best[at], came_from[frame, at] = total + scores[frame, states[at]], origin
    path, at = np.empty(len(scores), np.int64), len(states) - 2 + np.argmax(best[-2:])
    for frame in range(len(scores) - 1, -1, -1):
        path[frame], at = states[at], came_from[frame, at]
    return path


@dataclass
class Clip:
    frames: Floats  # log-mel power about its mean
    rewards: Floats  # for starting a phone at each frame
    graph: tuple[Ints, Ints]
    path: Ints  # the state of each frame
    misfit: float = 0.0

    @classmethod
    def evenly_aligned(cls, samples: Floats, words: list[list[str]]) -> "Clip":
        power = MEL(samples) + 1e-9
        power /= np.percentile(power.mean(axis=1), 95)
        frames = np.log(power + np.percentile(power, 5, axis=0) + 3e-5, dtype=np.float32)
        level = frames.mean(axis=1)
        loud: Bools = level >= np.percentile(level, [5, 95]) @ [0.6, 0.4] - 1e-3
        rewards = np.zeros(len(frames))
        for sigma, weight in CHANGE_REWARDS.items():
            slopes = np.diff(gaussian_filter1d(envelope(frames), sigma, axis=0), axis=0)
            change = np.r_[0, np.linalg.norm(slopes, axis=1)]
            rewards += weight * np.log(change / (change[loud].mean() + 1e-6) + 0.2)
        graph = chain(words)
        spoken = graph[0][graph[0] > 0]
        path = loud * spoken[(np.cumsum(loud) - 1) * len(spoken) // loud.sum()]
        return cls((frames - frames[loud].mean(axis=0)) / 3, rewards, graph, path)

    def realign(self, model: Callable[[Floats], Floats]) -> None:
        scores = model(self.frames)
        self.path = viterbi(scores, self.rewards, *self.graph)
        lost = scores.max(axis=1) - scores[np.arange(len(scores)), self.path]
        self.misfit = lost.sum() / max(np.count_nonzero(self.path), 1)

    def segments(self) -> Floats:
        """A row of start and phone for each. A silent closure beside a pause is part of it."""
        starts, _ = runs(self.path // 3)
        phones = self.path[starts] // 3
        for index in range(1, len(phones)):
            pair = phones[index - 1 : index + 1]
            if set(pair) == {PAUSE, CLOSURE} or set(pair) == {CLOSURE, VOICED_CLOSURE}:
                pair[:] = PAUSE if PAUSE in pair else pair[0]
            elif list(pair) == [PAUSE, GLOTTAL_STOP] and index + 1 < len(phones):
                pair[1] = phones[index + 1]  # here it cannot be told from the vowel's own onset
        return np.column_stack([starts * MEL.hop / RATE, phones])[runs(phones)[0]]


def envelope(frames: Floats) -> Floats:
    return np.column_stack([frames.sum(axis=1) / MEL.bands**0.5, cepstra(frames, 12)])


def gaussians(clips: list[Clip], *, quiet_closures: bool) -> Callable[[Floats], Floats]:
    """A diagonal Gaussian for each state: weak enough to find its way from an even alignment."""

    def powers(frames: Floats) -> Floats:
        features = with_deltas(envelope(frames), 1)
        return np.hstack([features, features**2])

    rows = torch.from_numpy(np.concatenate([powers(clip.frames) for clip in clips]))
    path = torch.from_numpy(np.concatenate([clip.path for clip in clips]))
    sums = (20 * rows.mean(0)).repeat(STATES, 1).index_add(0, path, rows)
    means, squares = np.hsplit((sums / (path.bincount(minlength=STATES)[:, None] + 20)).numpy(), 2)
    variances = squares - means**2
    if quiet_closures:
        means[3:12, :13] = (means[3:12, :13] + means[0, :13]) / 2
    weights = np.hstack([means / variances, -0.5 / variances]).T
    biases = -0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    return lambda frames: 0.3 * (powers(frames) @ weights + biases)


def perceptron(network: nn.Module, clips: list[Clip], steps: int) -> Callable[[Floats], Floats]:
    """Train `network` further to tell the states. It hears only 50 ms, so that it cannot drift."""

    def logits(frames: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        return network(frames[(at[:, None] + NEIGHBOURS).clamp(0, len(frames) - 1)])

    rows = torch.from_numpy(np.concatenate([clip.frames for clip in clips]))
    path = torch.from_numpy(np.concatenate([clip.path for clip in clips]))
    (used,) = torch.where((path > 0) | (torch.rand(len(path)) < 0.25))
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    for at in used[torch.randint(len(used), (steps, 512))]:
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits(rows, at), path[at]).backward()
        optimiser.step()
        schedule.step()
    prior = 0.7 * torch.log(path[used].bincount(minlength=STATES) + 10)
    return lambda x: (logits(torch.from_numpy(x), torch.arange(len(x))) - prior).detach().numpy()


def main(speech: Path, clones: Path, output: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    clips = {
        path.relative_to(speech).as_posix(): Clip.evenly_aligned(read(path), words)
        for path, words in transcribed(speech, clones)
    }
    every = [clip for clip in clips.values() if np.count_nonzero(clip.graph[0]) < len(clip.path)]
    some = every[::4]
    for turn in range(10):
        model = gaussians(some, quiet_closures=turn < 3)
        for clip in some:
            clip.realign(model)
    network = nn.Sequential(
        *(nn.Flatten(), nn.Linear(len(NEIGHBOURS) * MEL.bands, 192), nn.ReLU()),
        *(nn.Linear(192, 192), nn.ReLU(), nn.Linear(192, STATES)),
    )
    for turn in range(6):
        fitting = some if turn < 4 else [clip for clip in every if clip.misfit < WORST_MISFIT]
        model = perceptron(network, fitting, 1000 if turn < 4 else 4000)
        for clip in some if turn < 3 else every:
            clip.realign(model)
        print(f"turn {turn}: misfit {np.median([clip.misfit for clip in some]):.2f}", flush=True)
    good = {name: clip for name, clip in clips.items() if 0 < clip.misfit < WORST_MISFIT}
    print(f"{len(good)} of {len(clips)} clips fit their transcripts")
    np.savez(output, **{name: clip.segments() for name, clip in good.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
