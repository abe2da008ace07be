"""Convolutions over time in NumPy, for the small networks that ship with the package."""

from collections.abc import Mapping
from importlib.resources.abc import Traversable
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats

WINOGRAD_FROM = 128  # frames and inputs; below this, its sums cost more than it saves

Weights = Mapping[str, Floats]


class Layer(NamedTuple):
    """The shape of one convolution."""

    inputs: int
    outputs: int
    taps: int = 1
    dilation: int = 1
    rectified: bool = True


def load_weights(path: Traversable) -> Weights:
    """The arrays of an .npz file, which stores them at half precision."""
    with path.open("rb") as file, np.load(file) as stored:
        return {key: stored[key].astype(np.float32) for key in stored.files}


def convolve(frames: Floats, weight: Floats, bias: Floats, *, dilation: int = 1) -> Floats:
    """A centred convolution of (frame, input) by (tap, input, output), with zeros past the ends."""
    if len(weight) == 3 and dilation == 1 and min(len(frames), weight.shape[1]) >= WINOGRAD_FROM:
        return _winograd(frames, weight, bias)
    centre = len(weight) // 2
    output = frames @ weight[centre]
    output += bias
    for distance in range(1, centre + 1):
        shift = distance * dilation
        output[shift:] += frames[:-shift] @ weight[centre - distance]
        output[:-shift] += frames[shift:] @ weight[centre + distance]
    return np.asarray(output)


def rectify(frames: Floats) -> Floats:
    """Zero what is negative, in place. NumPy is three times as quick with a row as with a 0."""
    return np.asarray(np.maximum(frames, np.zeros(frames.shape[1], frames.dtype), out=frames))


def _winograd(frames: Floats, weight: Floats, bias: Floats) -> Floats:
    """Three taps by Winograd's F(2, 3): two outputs from four products instead of six."""
    padded = np.zeros((len(frames) + 2 + len(frames) % 2, frames.shape[1]), frames.dtype)
    padded[1 : len(frames) + 1] = frames
    before, even, odd, after = padded[:-2:2], padded[1:-1:2], padded[2::2], padded[3::2]
    outer, inner = (weight[0] + weight[2]) / 2, weight[1] / 2
    shared = (even + odd) @ (outer + inner)
    shared += bias
    opposed = (odd - even) @ (outer - inner)
    output = np.empty((len(padded) - 2, len(bias)), shared.dtype)
    np.add((before - odd) @ weight[0] + shared, opposed, out=output[::2])
    np.subtract((after - even) @ weight[2] + shared, opposed, out=output[1::2])
    return output[: len(frames)]
