"""What the aligner needs of a recording: its boundaries, its sounds and its speech, by frame."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyannote_bicseg.arrays import Floats, make_read_only
from pyannote_bicseg.models.network import Weights
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.sounds import SOUNDS

BOUNDARY_RATE = 0.12  # in a frame of running speech


@dataclass(frozen=True)
class Acoustics:
    """A row for each frame of the network."""

    boundaries: Floats  # the likelihood ratios of an onset and of a release, as the frame starts
    sounds: Floats  # the log likelihood of each of `SOUNDS`
    speech: Floats  # the probability that it is no pause

    def __post_init__(self) -> None:
        make_read_only(self)


def boundary_ratios(curves: Floats) -> Floats:
    """From the network's boundary columns to `Acoustics.boundaries`."""
    early, late = curves[:, 0::2], curves[:, 1::2]
    ratios = 0.85 * early + 0.15 * late
    ratios[1:] += 0.85 * late[:-1] + 0.15 * early[:-1]
    return np.asarray(ratios / np.float32(model.BUMP_AREA * BOUNDARY_RATE))


def listen(blocks: Iterable[Floats], weights: Weights) -> Acoustics:
    """Analyse a stream of 16 kHz sample blocks. With no branch, a network hears no sounds."""
    outputs = [np.empty((0, model.PAUSE + 1), np.float32)]
    sounds = [np.empty((0, len(SOUNDS)), np.float32)]
    for chunk in model.stream(blocks, weights):
        outputs.append(chunk.output[chunk.own])
        if "sounds" in weights:
            sounds.append(model.sounds(chunk.state, weights)[chunk.own])
    output = np.concatenate(outputs)
    boundaries = boundary_ratios(output[:, model.BOUNDARIES])
    return Acoustics(boundaries, np.concatenate(sounds), 1 - output[:, model.PAUSE])
