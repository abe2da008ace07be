"""Convolutions over time in NumPy, for the small networks that ship with the package."""

from collections.abc import Mapping
from importlib.resources.abc import Traversable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats

WINOGRAD_FROM = 128  # frames and inputs; below this, its sums cost more than it saves
TILE, POINTS = 6, (1, -1, 2, -2, 0.5, -0.5, 0)  # larger tiles lose precision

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


def _at_points(terms: int) -> Floats:
    """From a polynomial's coefficients to its values at `POINTS` and at infinity."""
    return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])


_TRANSFORMS = np.linalg.inv(_at_points(TILE + 2)).T, _at_points(3), _at_points(TILE).T


def _winograd(frames: Floats, weight: Floats, bias: Floats) -> Floats:
    """Three taps by Winograd's F(6, 3): six outputs from eight products instead of eighteen."""
    from_frames, from_taps, to_frames = (each.astype(frames.dtype) for each in _TRANSFORMS)
    padded = np.zeros((len(frames) + -len(frames) % TILE + 2, frames.shape[1]), frames.dtype)
    padded[1 : len(frames) + 1] = frames
    tiles = sliding_window_view(padded, TILE + 2, axis=0)[::TILE].swapaxes(1, 2)
    products = (from_frames @ tiles).swapaxes(0, 1) @ np.tensordot(from_taps, weight, 1)
    products[0] += bias  # what stands at the point 1 goes to every output
    return np.asarray(to_frames @ products.swapaxes(0, 1)).reshape(-1, len(bias))[: len(frames)]
