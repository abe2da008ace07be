"""Train the boundary network on model-labelled speech, on one CPU core.

python -m training.phones.train SCENES.npz OUTPUT.npz STEPS [START.npz]

SCENES.npz comes from `training.phones.scenes`. START.npz is a network to carry on from. Its curves
are then a part of the targets, since what it learned from other alignments evens out their errors.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import runs
from pyannote_bicseg.models.network import Layer, load_weights
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.learned.model import FRAME, MEL, PAUSE, SUBFRAMES
from pyannote_bicseg.phones.sounds import CLOSURE_OF, SOUNDS
from training.network import Network, train
from training.phones.scenes import LEVEL_WINDOW
from training.phones.transcripts import DIPHTHONGS, PHONES

WIDTH, BRANCH_WIDTH, DILATIONS = 48, 64, (1, 2, 4, 8)
LAYERS = {
    "stem": Layer(SUBFRAMES * MEL.bands, WIDTH, 3),
    **{f"context{i}": Layer(WIDTH, WIDTH, 3, dilation) for i, dilation in enumerate(DILATIONS)},
    "output": Layer(WIDTH, PAUSE + 1, rectified=False),
    "branch": Layer(WIDTH, BRANCH_WIDTH, 3, model.BRANCH_DILATION),
    "sounds": Layer(BRANCH_WIDTH, len(SOUNDS), rectified=False),
}
BATCH, FRAMES, RATE = 24, 128, 1e-3
KEPT = 0.5  # the starting network's share in the targets
CLOSURES = [PHONES.index(name) for name in set(CLOSURE_OF.values())]
STOPS = [PHONES.index(name) for name in CLOSURE_OF]
RELEASES = STOPS + [PHONES.index(name) for name in "szʃʒ"]
SILENT_CLOSURE = 0.035  # seconds given to a stop after a pause, whose closure cannot be heard
NUCLEUS = 0.6  # the share of a diphthong that counts as its first vowel


def sounds_by_frame(starts: Floats, phones: Ints, frames: int) -> Ints:
    times = (np.arange(frames) + 0.5) * FRAME
    index = np.searchsorted(starts[1:], times)
    lengths = np.diff(starts, append=frames * FRAME)
    is_late = times > (starts + NUCLEUS * lengths)[index]
    halves = [(sound, sound) for sound in SOUNDS] + [tuple(pair) for pair in DIPHTHONGS]
    table = np.array([[SOUNDS.index(half) for half in pair] for pair in halves])
    return table[phones[index], is_late.astype(int)]


def targets(starts: Floats, phones: Ints, frames: int) -> tuple[Floats, Ints]:
    """For each frame, what the network should draw, and the sound."""
    kept, _ = runs(phones)  # where clips were joined, two pauses meet
    starts, phones = starts[kept], phones[kept]
    early = starts[1:] - SILENT_CLOSURE * ((phones[:-1] == 0) & np.isin(phones[1:], STOPS))
    starts[1:] = np.maximum(early, starts[:-1])
    sounds = sounds_by_frame(starts, phones, frames)
    released = np.isin(phones[:-1], CLOSURES) & np.isin(phones[1:], RELEASES)
    curves = [model.bumps(starts[1:][kind], frames) for kind in (~released, released)]
    return np.column_stack([*curves, sounds == 0]).clip(max=1), sounds


def main(scenes: Path, output: Path, steps: int, start: Path | None = None) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    stored = np.load(scenes)
    inputs = stored["frames"]
    wanted, sounds = targets(stored["starts"], stored["phones"], len(inputs))
    # With the prior added here, the branch itself learns likelihoods.
    prior = torch.from_numpy(np.log(np.bincount(sounds) / len(sounds))).float()
    network, earlier = Network(LAYERS), load_weights(start) if start else None

    def losses(step: int) -> dict[str, Tensor]:
        firsts = np.random.default_rng(step).integers(len(inputs) - FRAMES, size=(BATCH, 1))
        at = firsts + np.arange(FRAMES)
        rows, goal = inputs[at].astype(np.float32), wanted[at]
        if earlier:
            goal += KEPT * (np.array([model.run(own, earlier)[0] for own in rows]) - goal)
        frames = torch.from_numpy(rows) + 0.15 * torch.randn(BATCH, 1, 1)
        layer = network.starting_from(start) if start and step == 1 else network
        state = model.forward(frames, layer, len(DILATIONS))[-1]
        curves = functional.binary_cross_entropy_with_logits(
            layer("output", state), torch.from_numpy(goal), torch.tensor([5, 5, 5, 5, 1.5])
        )
        told = (model.branch(state, layer) + prior).flatten(0, 1)
        named = functional.cross_entropy(told, torch.from_numpy(sounds[at]).ravel())
        return {"curves": curves, "sounds": 0.15 * named}

    train(network, nn.Module(), losses, output, steps=steps, rate=RATE)
    shape = {"dilations": np.array(DILATIONS), "level": np.array(LEVEL_WINDOW)}
    np.savez(output, **shape, **network.shipped())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]), int(sys.argv[3]), *map(Path, sys.argv[4:]))
