"""Forward-backward through left-to-right chains of units, many chains at once.

A unit is a row of states that share a sound, so its duration is negative binomial. The chains lie
end to end in one vector and step through their frames together, which spreads NumPy's cost for
each call. Only the range of units that is still likely is worked on, so a long chain takes linear
time.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints

BLOCK = 16  # frames between two prunings
BEAM = 1e-80  # of a chain's total, under which a state is dropped
FAINT = 1e-4  # a posterior that is not worth returning
REACH = 4  # units that a frame can move on, since at most three in a row are optional


@dataclass(frozen=True)
class Chains:
    """Each chain's last unit only takes in what reaches the end of the one before it."""

    firsts: Ints  # for each chain: its first unit
    starts: Ints  # its first row in the evidence
    frames: Ints  # and its length
    sounds: Ints  # for each unit: its column among the likelihoods of frames
    entries: Ints  # its column among the likelihoods of boundaries
    states: Ints
    leaving: Floats  # the probability that one of its states is left after a frame
    skipping: Floats  # the odds that it is left out


class Arrivals(NamedTuple):
    """The probability that `units[i]` is reached, or passed by, after `frames[i]` frames."""

    units: Ints
    frames: Ints
    posteriors: Floats


class _Window:
    """A range of units for one block of frames, with views of all that a step needs."""

    def __init__(self, trellis: "_Trellis", first: int, stop: int) -> None:
        self.units = units = slice(first, stop)
        self.states = states = slice(trellis.heads[first], trellis.heads[stop])
        self.heads = trellis.heads[units] - states.start
        self.tails = self.heads[1:] - 1  # of all units but the last
        self.stay, self.move = trellis.stay[states], trellis.move[states][:-1]
        self.leave = trellis.leave[units][:-1]
        self.skip = trellis.skip[units][:-1]
        self.skip_two = self.skip[:-1] * self.skip[1:]
        self.sounds, self.entries = trellis.sounds[states], trellis.entries[units]


class _Trellis:
    def __init__(self, chains: Chains, sounds: Floats, boundaries: Floats) -> None:
        sizes = np.diff(chains.firsts, append=len(chains.sounds))
        self.chains, self.lasts = chains, chains.firsts + sizes - 1
        self.heads = np.r_[0, np.cumsum(chains.states)]
        self.owners = np.repeat(np.arange(len(sizes)), sizes).repeat(chains.states)
        self.leave, self.skip = chains.leaving.copy(), chains.skipping
        self.leave[self.lasts] = 0
        self.move = self.leave.repeat(chains.states)
        self.stay = 1 - self.move
        self.move[self.heads[1:] - 1] = 0
        rows = chains.starts.repeat(sizes)
        self.sounds = (rows * sounds.shape[1] + chains.sounds).repeat(chains.states)
        self.entries = rows * boundaries.shape[1] + chains.entries
        self._sounds, self._boundaries = sounds, boundaries

    def evidence(self, window: _Window, frame: int) -> tuple[Floats, Floats]:
        """The likelihoods of a frame in each state, and of each unit's beginning just before it."""
        frame = min(frame, len(self._sounds) - 1)  # past a chain's end, anything will do
        return (
            self._sounds[frame:].take(window.sounds, mode="clip"),
            self._boundaries[frame:].take(window.entries, mode="clip"),
        )


def arrivals(chains: Chains, sounds: Floats, boundaries: Floats) -> Arrivals:
    """When each unit begins. A chain that no path fits has no arrivals.

    `sounds` and `boundaries` have a row of likelihoods for each frame. The chains' last units
    enter by a column of zeros.
    """
    trellis = _Trellis(chains, sounds, boundaries)
    blocks, totals = _forward(trellis)
    return _backward(trellis, blocks, totals)


Block = tuple[int, _Window, Floats, Floats]  # the first frame, its scaling and its arrivals


def _forward(trellis: _Trellis) -> tuple[list[Block], Floats]:
    chains, blocks = trellis.chains, list[Block]()
    alpha, totals = np.zeros(trellis.heads[-1]), np.zeros(len(chains.firsts))
    first, last = 0, chains.firsts[-1]
    for start in range(0, chains.frames.max() + 1, BLOCK):
        window = _Window(trellis, first, min(last + REACH * BLOCK + 1, len(chains.sounds)))
        own, owners = alpha[window.states], trellis.owners[window.states]
        arrived = np.zeros((BLOCK, len(window.heads)))
        if not start:
            arrived[0, chains.firsts] = 1
        for frame, arriving in enumerate(arrived, start):
            heard, entered = trellis.evidence(window, frame)
            arriving[1:] += own.take(window.tails) * window.leave
            arriving[1:] += arriving[:-1] * window.skip
            arriving[2:] += arriving[:-2] * window.skip_two
            moved = own[:-1] * window.move
            own *= window.stay
            own[1:] += moved
            own[window.heads] += arriving * entered if frame else arriving * (entered > 0)
            own *= heard
        ending, at = _ending(trellis, window, start)
        totals[ending] = arrived[at]

        sums = np.bincount(owners, own, len(totals))
        scales = (chains.frames >= start + BLOCK) / np.maximum(sums, 1e-250)
        own *= scales[owners]
        own[own < BEAM] = 0
        blocks.append((start, window, scales, arrived))
        if not len(alive := np.flatnonzero(own)):
            break
        ends = window.states.start + alive[[0, -1]]
        first, last = trellis.heads.searchsorted(ends, "right") - 1
    return blocks, totals


def _ending(trellis: _Trellis, window: _Window, start: int) -> tuple[Ints, tuple[Ints, Ints]]:
    """The chains that end in a block, and where among its arrivals."""
    rows, columns = trellis.chains.frames - start, trellis.lasts - window.units.start
    inside = (rows >= 0) & (rows < BLOCK) & (columns >= 0) & (columns < len(window.heads))
    return np.flatnonzero(inside), (rows[inside], columns[inside])


def _backward(trellis: _Trellis, blocks: list[Block], totals: Floats) -> Arrivals:
    beta, found = np.zeros(trellis.heads[-1]), []
    shares = (totals > 1e-200) / np.maximum(totals, 1e-200)
    while blocks:
        start, window, scales, arrived = blocks.pop()
        kept = beta[window.states] * scales[trellis.owners[window.states]]
        beta[:] = 0
        # What the forward pass never reached could otherwise grow without bound.
        own = np.minimum(kept, 1e200, out=beta[window.states])
        onward = np.zeros_like(arrived)
        ending, at = _ending(trellis, window, start)
        onward[at] = shares[ending]
        for frame, leaving in zip(
            range(start + BLOCK - 1, start - 1, -1), onward[::-1], strict=True
        ):
            heard, entered = trellis.evidence(window, frame)
            own *= heard
            leaving += own.take(window.heads) * (entered if frame else entered > 0)
            leaving[:-1] += leaving[1:] * window.skip
            leaving[:-2] += leaving[2:] * window.skip_two
            moved = own[1:] * window.move
            own *= window.stay
            own[:-1] += moved
            own[window.tails] += leaving[1:] * window.leave
        arrived *= onward
        frames, units = np.divmod(np.flatnonzero(arrived > FAINT), arrived.shape[1])
        found.append((units + window.units.start, frames + start, arrived[frames, units]))
    return Arrivals(*map(np.concatenate, zip(*found[::-1], strict=True)))
