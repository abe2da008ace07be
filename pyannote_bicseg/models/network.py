"""Convolutions over time in NumPy, for the small networks that ship with the package."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from typing import NamedTuple

import numpy as np

from pyannote_bicseg.arrays import Floats

WINOGRAD_FROM = 64  # frames; below this, its sums cost more than it saves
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


_FROM_FRAMES = np.linalg.inv(_at_points(TILE + 2)).T.astype(np.float32)
_FROM_TAPS, _TO_FRAMES = _at_points(3).astype(np.float32), _at_points(TILE).T.astype(np.float32)


def _winograd(frames: Floats, taps_at_points: Floats, bias: Floats) -> Floats:
    """Three taps by Winograd's F(6, 3): six outputs from eight products instead of eighteen."""
    count, inputs = -(-len(frames) // TILE), frames.shape[1]
    padded = np.empty((count * TILE + 2, inputs), frames.dtype)
    padded[0], padded[1 : len(frames) + 1], padded[len(frames) + 1 :] = 0, frames, 0
    strides = TILE * padded.strides[0], *padded.strides
    tiles = np.ndarray((count, TILE + 2, inputs), frames.dtype, padded, strides=strides)
    products = (_FROM_FRAMES @ tiles).swapaxes(0, 1) @ taps_at_points
    products[0] += bias  # what stands at the point 1 goes to every output
    return np.asarray(_TO_FRAMES @ products.swapaxes(0, 1)).reshape(-1, len(bias))[: len(frames)]


@dataclass(frozen=True, eq=False)
class Network:
    """Named layers with their weights. Calling it runs one on (frame, input) values."""

    layers: Mapping[str, Layer]
    weights: Weights
    _taps_at_points: dict[str, Floats] = field(default_factory=dict, init=False)

    def __call__(self, name: str, frames: Floats) -> Floats:
        layer, weight, bias = self.layers[name], self.weights[name], self.weights[f"{name}.bias"]
        if (layer.taps, layer.dilation) == (3, 1) and len(frames) >= WINOGRAD_FROM:
            if name not in self._taps_at_points:
                self._taps_at_points[name] = np.tensordot(_FROM_TAPS, weight, 1)
            output = _winograd(frames, self._taps_at_points[name], bias)
        else:
            output = convolve(frames, weight, bias, dilation=layer.dilation)
        return rectify(output) if layer.rectified else output
