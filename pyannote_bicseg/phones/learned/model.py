"""The boundary network: how likely a phone boundary and a pause are at each moment.

Its output has a row for each 10 ms, and a boundary is a bump in one of two curves of 5 ms steps:
one for the releases of stops and affricates, and one for all other boundaries.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.models.network import Weights, convolve, load_weights, rectify

# The network was trained with these, so none can change without it.
MEL = MelSpectrogram(sample_rate=16_000, window=256, hop=80, bands=32)
STEP = MEL.hop / MEL.sample_rate  # seconds
SUBFRAMES = 2  # steps to a frame of the network
FRAME = SUBFRAMES * STEP  # seconds
ONSETS, RELEASES, BOUNDARIES, PAUSE = slice(0, 2), slice(2, 4), slice(0, 4), 4  # output columns
BUMP_AREA = 2.5  # steps under the bump of one boundary, whose height is then about 1
LEVEL_REACH = 150  # frames either side whose loudest sets the level
CHUNK, CONTEXT = 3000, 32  # frames; the context covers all that a boundary depends on
FITTED_DILATION = 3  # frames between the taps of a fitted layer; stored fits depend on it


@cache
def shipped_weights() -> Weights:
    return load_weights(files(__package__) / "weights.npz")


def first_fault(weights: Weights) -> str | None:
    """What is wrong with a network that a user stored, if `run` would fail on it or misread it."""
    for name, array in weights.items():
        if array.dtype.kind not in "fi" or not np.isfinite(array).all():
            return f"{name} must hold finite numbers"
    width, hidden = (np.size(weights.get(f"{name}.bias", ())) for name in ("stem", "fitted"))
    depth = max(sum(name.startswith("context") for name in weights) // 2, 1)
    layers = {"stem": (3, SUBFRAMES * MEL.bands, width), "output": (1, width, PAUSE + 1)}
    layers |= {f"context{index}": (3, width, width) for index in range(depth)}
    if any(name.startswith(("fitted", "correction")) for name in weights):
        layers |= {"fitted": (3, 2 * width, hidden), "correction": (1, hidden, BOUNDARIES.stop)}
    biases = {f"{name}.bias": shape[2:] for name, shape in layers.items()}
    for name, shape in {**layers, **biases, "dilations": (depth,)}.items():
        if name not in weights:
            return f"{name} is missing"
        if weights[name].shape != shape:
            return f"{name} is shaped {weights[name].shape}, not {shape}"
    is_near = (weights["dilations"] >= 1) & (weights["dilations"] <= CONTEXT)
    return None if is_near.all() else f"dilations must be from 1 to {CONTEXT}"


def compress(power: Floats) -> Floats:
    """The network's input frames: log-mel power under the loudest nearby, whatever the level."""
    if len(power) % SUBFRAMES:
        power = np.concatenate([power, power[-1:]])
    frames = power.reshape(-1, SUBFRAMES * MEL.bands)
    mean = frames @ np.full(frames.shape[1], 1 / frames.shape[1], np.float32)
    frames = frames / (maximum_filter1d(mean, 2 * LEVEL_REACH + 1) + 1e-30)[:, None]
    frames += 1e-7
    np.log(frames, out=frames)
    frames *= 0.25
    frames += 1.75
    return np.asarray(frames)


def bumps(times: Floats, frames: int, *, width: float = 1.0) -> Floats:
    """The (frame, subframe) curve that marks boundaries at `times`, as the network draws it."""
    steps = np.arange(-1, frames * SUBFRAMES + 1)
    position = np.interp(times / STEP - 0.5, steps, steps + 1)
    below, share = position.astype(int), position % 1
    spikes = np.bincount(np.r_[below, below + 1], np.r_[1 - share, share], len(steps) + 1)
    curve = BUMP_AREA * gaussian_filter1d(spikes[1:-2], width, output=np.float32, mode="constant")
    return np.asarray(curve.reshape(-1, SUBFRAMES))


def forward(frames: Any, layer: Callable[[str, Any], Any], depth: int) -> list[Any]:
    """The wiring, shared with training: the hidden frames after each residual convolution."""
    states = [layer("stem", frames)]
    for index in range(depth):
        states.append(states[-1] + layer(f"context{index}", states[-1]))
    return states


def run(frames: Floats, weights: Weights) -> tuple[Floats, list[Floats]]:
    """The output for input frames, and the two hidden states that `fit` learns from."""
    dilations = {f"context{index}": int(d) for index, d in enumerate(weights["dilations"])}
    dilations["fitted"] = FITTED_DILATION

    def linear(name: str, rows: Floats) -> Floats:
        dilation = dilations.get(name, 1)
        return convolve(rows, weights[name], weights[f"{name}.bias"], dilation=dilation)

    def rectified(name: str, rows: Floats) -> Floats:
        return rectify(linear(name, rows))

    _, early, *_, late = forward(frames, rectified, len(weights["dilations"]))
    output = 0.5 + 0.5 * np.tanh(0.5 * linear("output", late))  # the logistic function
    if "fitted" in weights:
        output[:, BOUNDARIES] += linear("correction", rectified("fitted", np.hstack([early, late])))
        rectify(output)
    return output, [early, late]


def stream(blocks: Iterable[Floats], weights: Weights) -> Iterator[tuple[Floats, slice, Floats]]:
    """Run over a stream of 16 kHz sample blocks, a chunk at a time.

    Yields the output with its context, the chunk's own frames in it, and their mean band levels.
    """
    margin = (CONTEXT + LEVEL_REACH) * SUBFRAMES
    for power, start, stop in chunks(MEL.stream(blocks), CHUNK * SUBFRAMES, margin):
        decibels = np.einsum("ij->i", np.log(power[start:stop:SUBFRAMES] + 1e-30))
        decibels *= 10 / np.log(10) / MEL.bands
        start, stop = start // SUBFRAMES, -(-stop // SUBFRAMES)
        first = max(start - CONTEXT, 0)
        output, _ = run(compress(power)[first : stop + CONTEXT], weights)
        yield output, slice(start - first, stop - first), decibels
