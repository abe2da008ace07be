"""The boundary network: how likely a phone boundary and a pause are at each moment.

Its output has a row for each 10 ms, and a boundary is a bump in one of two curves of 5 ms steps:
one for the releases of stops and affricates, and one for all other boundaries. A branch, which
runs only for a transcription, says which of `SOUNDS` each frame holds.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features.frames import chunks
from pyannote_bicseg.features.mel import MelSpectrogram
from pyannote_bicseg.models.network import Weights, convolve, load_weights, rectify
from pyannote_bicseg.phones.sounds import SOUNDS

# The network was trained with these, so none can change without it.
MEL = MelSpectrogram(sample_rate=16_000, window=256, hop=80, bands=32)
STEP = MEL.hop / MEL.sample_rate  # seconds
SUBFRAMES = 2  # steps to a frame of the network
FRAME = SUBFRAMES * STEP  # seconds
ONSETS, RELEASES, BOUNDARIES, PAUSE = slice(0, 2), slice(2, 4), slice(0, 4), 4  # output columns
BUMP_AREA = 2.5  # steps under the bump of one boundary, whose height is then about 1
LEVEL_REACH = 150  # frames either side on which the level may depend
CHUNK, CONTEXT = 3000, 32  # frames; the context covers all that a boundary depends on
FITTED_DILATION = 3  # frames between the taps of a fitted layer; stored fits depend on it
BRANCH_DILATION = 3  # likewise for the branch that tells sounds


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
    shapes: dict[str, tuple[int, ...]] = {"dilations": (depth,)}
    if any(name.startswith(("branch", "sounds", "level")) for name in weights):  # not in 0.1.0
        side = np.size(weights.get("branch.bias", ()))
        layers |= {"branch": (3, width, side), "sounds": (1, side, len(SOUNDS))}
        shapes["level"] = (2,)
    biases = {f"{name}.bias": shape[2:] for name, shape in layers.items()}
    for name, shape in {**layers, **biases, **shapes}.items():
        if name not in weights:
            return f"{name} is missing"
        if weights[name].shape != shape:
            return f"{name} is shaped {weights[name].shape}, not {shape}"
    if min(window := level_window(weights)) < 0 or sum(window) > LEVEL_REACH:
        return f"level must be two counts that sum to at most {LEVEL_REACH}"
    is_near = (weights["dilations"] >= 1) & (weights["dilations"] <= CONTEXT)
    return None if is_near.all() else f"dilations must be from 1 to {CONTEXT}"


def level_window(weights: Weights) -> tuple[int, int]:
    """The frames either side over which the level is spread, and then shrunk again.

    That bridges short pauses, and still follows a step. Networks with no "level" only spread it.
    """
    spread, shrunk = weights.get("level", (LEVEL_REACH, 0))
    return int(spread), int(shrunk)


def compress(power: Floats, window: tuple[int, int]) -> Floats:
    """The network's input frames: log-mel power under the level of the speech around them."""
    if len(power) % SUBFRAMES:
        power = np.concatenate([power, power[-1:]])
    frames = power.reshape(-1, SUBFRAMES * MEL.bands)
    mean = frames @ np.full(frames.shape[1], 1 / frames.shape[1], np.float32)
    level = minimum_filter1d(maximum_filter1d(mean, 2 * window[0] + 1), 2 * window[1] + 1)
    frames = frames / (level + 1e-30)[:, None]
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


def branch(state: Any, layer: Callable[[str, Any], Any]) -> Any:
    """From the last hidden frames to each sound's log likelihood, but for a term a frame."""
    return layer("sounds", layer("branch", state))


def _layer(weights: Weights, name: str, rows: Floats) -> Floats:
    dilations = {f"context{index}": int(d) for index, d in enumerate(weights["dilations"])}
    dilation = (dilations | {"fitted": FITTED_DILATION, "branch": BRANCH_DILATION}).get(name, 1)
    output = convolve(rows, weights[name], weights[f"{name}.bias"], dilation=dilation)
    return output if name in ("output", "correction", "sounds") else rectify(output)


def run(frames: Floats, weights: Weights) -> tuple[Floats, list[Floats]]:
    """The output for input frames, and the two hidden states that `fit` learns from."""
    layer = partial(_layer, weights)
    _, early, *_, late = forward(frames, layer, len(weights["dilations"]))
    output = 0.5 + 0.5 * np.tanh(0.5 * layer("output", late))  # the logistic function
    if "fitted" in weights:
        output[:, BOUNDARIES] += layer("correction", layer("fitted", np.hstack([early, late])))
        rectify(output)
    return output, [early, late]


def sounds(state: Floats, weights: Weights) -> Floats:
    return np.asarray(branch(state, partial(_layer, weights)))


class Chunk(NamedTuple):
    """The network's `output` and last `state` for some frames, of which `own` are not context."""

    output: Floats
    state: Floats
    own: slice
    power: Floats  # of the mel bands, once in each of its own frames


def stream(blocks: Iterable[Floats], weights: Weights) -> Iterator[Chunk]:
    """Run over a stream of 16 kHz sample blocks, a chunk at a time."""
    if "level" not in weights:  # a fit from 0.1.0, whose boundaries must stay as they were
        blocks = map(_averaged, blocks)
    margin = (CONTEXT + LEVEL_REACH) * SUBFRAMES
    for power, start, stop in chunks(MEL.stream(blocks), CHUNK * SUBFRAMES, margin):
        own = power[start:stop:SUBFRAMES]
        start, stop = start // SUBFRAMES, -(-stop // SUBFRAMES)
        first = max(start - CONTEXT, 0)
        frames = compress(power, level_window(weights))[first : stop + CONTEXT]
        output, (_, late) = run(frames, weights)
        yield Chunk(output, late, slice(start - first, stop - first), own)


def _averaged(block: Floats) -> Floats:
    """The mean of the channels, each turned over if it would cancel the loudest."""
    rows = np.atleast_2d(block)
    norms = np.linalg.norm(rows, axis=1)
    signs = np.where(rows @ rows[norms.argmax()] < -0.5 * norms * norms.max(), -1, 1)
    return np.asarray((signs * signs[0] / len(rows)).astype(np.float32) @ rows)
