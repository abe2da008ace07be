from itertools import product

import numpy as np
import pytest
from scipy.stats import nbinom

from pyannote_bicseg.phones import chain
from pyannote_bicseg.phones.chain import Chains, arrivals

END = (0, 2, 1, 0.5, 0)  # sound, entry, states, leaving, skipping


def as_chains(units, frames):
    sizes = np.array([len(own) + 1 for own in units])
    columns = zip(*(unit for own in units for unit in (*own, END)), strict=True)
    firsts, starts = np.cumsum(sizes) - sizes, np.cumsum(frames) - frames
    return Chains(firsts, starts, np.array(frames), *map(np.array, columns))


def by_every_path(units, sounds, boundaries):
    found = np.zeros((len(units) + 1, len(sounds) + 1))
    lengths = np.arange(len(sounds) + 1)
    odds = [np.r_[skip, nbinom.pmf(lengths[1:] - n, n, leave)] for *_, n, leave, skip in units]
    for inner in product(lengths, repeat=len(units) - 1):
        edges, weight = [0, *inner, len(sounds)], 1.0
        if sorted(edges) == edges:
            for (sound, entry, *_), own, a, b in zip(units, odds, edges, edges[1:], strict=False):
                entered = boundaries[a, entry] if 0 < a < b else 1
                weight *= own[b - a] * sounds[a:b, sound].prod() * entered
            found[range(len(edges)), edges] += weight
    return found / found[0, 0]


def evidence(rng, frames):
    return rng.uniform(0.2, 2, (frames, 3)), rng.uniform(0.1, 3, (frames, 3)) * [1, 1, 0]


@pytest.mark.parametrize("block", [1, 4, 16])
def test_posteriors_are_those_of_all_paths(monkeypatch, block):
    monkeypatch.setattr(chain, "BLOCK", block)
    rng = np.random.default_rng(block)
    skips = [[1, 0, 2, 0], [0, 0.5, 3, 1, 0], [0, 0, 1], [0]]
    units = [
        [
            (rng.integers(3), rng.integers(2), rng.integers(1, 4), rng.uniform(0.3, 0.8), s)
            for s in o
        ]
        for o in skips
    ]
    chains = as_chains(units, [16, 9, 21, 4])
    sounds, boundaries = evidence(rng, 50)
    found, dense = arrivals(chains, sounds, boundaries), np.zeros((len(chains.sounds), 22))
    dense[found.units, found.frames] = found.posteriors
    for own, first, start, n in zip(
        units, chains.firsts, chains.starts, chains.frames, strict=True
    ):
        expected = by_every_path(own, sounds[start : start + n], boundaries[start : start + n])
        np.testing.assert_allclose(dense[first:][: len(own) + 1, : n + 1], expected, atol=1e-4)


def test_a_chain_that_cannot_fit_leaves_the_others_alone():
    unit = (0, 0, 3, 0.5, 0)
    found = arrivals(
        as_chains([[unit] * 3, [unit]], [5, 5]), *evidence(np.random.default_rng(0), 10)
    )
    assert sorted(zip(found.units, found.frames, strict=True)) == [(4, 0), (5, 5)]


def test_a_long_chain_neither_underflows_nor_drifts():
    rng = np.random.default_rng(0)
    lengths, kinds = rng.integers(3, 14, 600), np.arange(600) % 3
    sounds = np.where(kinds.repeat(lengths)[:, None] == np.arange(3), 1e-3, 1e-6)
    chains = as_chains([[(kind, 0, 3, 0.4, 0) for kind in kinds]], [len(sounds)])
    found = arrivals(chains, sounds, np.ones_like(sounds) * [1, 1, 0])
    assert found.frames[found.posteriors > 0.5].tolist() == [0, *np.cumsum(lengths)]
