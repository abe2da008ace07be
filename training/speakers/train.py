"""Train the speaker network on simulated conversations, on one CPU core.

python -m training.speakers.train PACKED DATA OUTPUT.npz STEPS

A checkpoint beside the output lets the same command carry on after an interruption.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from pyannote_bicseg.models.voices import (
    DIMENSIONS,
    LAYERS,
    MEL,
    SUBFRAMES,
    Layer,
    compress,
    forward,
)
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from training.speakers.simulate import SPEEDS, Simulator, Turn

FRAMES, BATCH = 320, 48
FRESH, REMEMBERED = 16, 20_000  # scenes are reused with other colouring, as they cost most
RIVALS = 2500  # voices outside the batch that each step is scored against
Scene = tuple[Floats, list[Turn]]


class Convolution(nn.Module):
    def __init__(self, shape: Layer) -> None:
        super().__init__()
        self.shape = shape
        self.linear = nn.Linear(shape.taps * shape.inputs, shape.outputs, bias=not shape.rectified)
        self.norm = nn.BatchNorm1d(shape.outputs) if shape.rectified else None

    def forward(self, frames: Tensor) -> Tensor:
        _, _, taps, dilation, _ = self.shape
        if taps > 1:
            padded = functional.pad(frames, (0, 0, dilation, dilation))
            frames = torch.cat([padded[:, : -2 * dilation], frames, padded[:, 2 * dilation :]], 2)
        output = self.linear(frames)
        return self.norm(output.flatten(0, 1)).relu_().view_as(output) if self.norm else output

    def folded(self) -> tuple[Tensor, Tensor]:
        """The (tap, input, output) weights and the bias, with batch normalisation folded in."""
        weight, bias = self.linear.weight.T, self.linear.bias
        if self.norm:
            scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
            weight, bias = weight * scale, self.norm.bias - self.norm.running_mean * scale
        return weight.reshape(self.shape.taps, self.shape.inputs, -1), bias


def intonations() -> Floats:
    """Matrices on log-mel frames that move the harmonics and leave the envelope in place."""
    identity = np.eye(MEL.bands)
    centres = np.arange(len(MEL.filters)) @ MEL.filters
    envelope = gaussian_filter1d(identity, 3.0, axis=1, mode="nearest")
    matrices = []
    for factor in np.exp(np.linspace(-0.2, 0.2, 21)):
        sources = np.interp(centres / factor, centres, np.arange(MEL.bands))
        offsets = np.arange(MEL.bands)[:, None] - sources
        warp = np.sinc(offsets) * np.sinc(offsets / 3) * (np.abs(offsets) < 3)
        matrices.append(envelope + (identity - envelope) @ warp)
    return np.array(matrices, np.float32)


INTONATIONS = intonations()


def coloured(power: Floats, rng: Generator) -> Floats:
    """The network's input for a scene, through a random microphone and at a random level."""
    bands = np.arange(MEL.bands)
    knots = rng.integers(3, 12)
    gain = np.interp(bands, np.linspace(0, MEL.bands, knots), rng.normal(0, 0.33, knots))
    gain += np.linspace(-1, 1, MEL.bands) * rng.normal(0, 0.4)
    if rng.random() < 0.2:
        gain -= np.maximum(rng.uniform(0, 10) - bands, 0) * rng.uniform(0.3, 1.2)
    if rng.random() < 0.12:
        gain -= np.maximum(bands - rng.uniform(42, 64), 0) * rng.uniform(0.3, 3)
    power = power * np.exp(gain, dtype=np.float32)
    features = compress(power * np.float32(rng.lognormal(-0.4, 1.7) / (power.mean() + 1e-30)))
    if rng.random() < 0.2:
        features = features @ INTONATIONS[int(rng.triangular(0, 10.5, 21))]
    if rng.random() < 0.15:
        masked = features[:, rng.integers(MEL.bands - 6) :][:, : rng.integers(1, 7)]
        masked[:] = masked.mean()
    return features


def scenes(simulator: Simulator) -> Iterator[list[Scene]]:
    rng, memory = simulator.rng, []
    while True:
        for _ in range(FRESH if memory else 12 * BATCH):
            count = rng.choice(4, p=[0.1, 0.08, 0.29, 0.53])
            mix, turns = simulator.talk(
                [simulator.random_voice() for _ in range(count)], FRAMES, 1.9
            )
            memory.append((MEL(simulator.record(mix)), turns))
        del memory[:-REMEMBERED]
        yield memory[-FRESH:] + [memory[i] for i in rng.integers(len(memory), size=BATCH - FRESH)]


def targets(batch: list[Scene], rng: Generator) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Speakers in each mel frame; then each stretch's scene, frame weights and voice."""
    talking = np.zeros((len(batch), FRAMES), np.float32)
    stretches = []
    for row, (_, turns) in enumerate(batch):
        for turn in turns:
            talking[row, turn.start :][: len(turn.speech)] += turn.speech
        for turn in turns:
            heard = np.flatnonzero(turn.speech) + turn.start
            # A short piece of each turn too, so that single frames stay meaningful.
            piece = heard[rng.integers(max(len(heard) - 20, 1)) :][: rng.integers(12, 40)]
            for frames in (heard, piece) if len(heard) > 50 else (heard,):
                weights = np.zeros(FRAMES, np.float32)
                weights[frames] = talking[row, frames] ** -2
                if weights.sum() >= 8:
                    stretches.append((row, weights.reshape(-1, SUBFRAMES).mean(axis=1), turn.voice))
    columns = (torch.from_numpy(np.array(column)) for column in zip(*stretches, strict=True))
    return torch.from_numpy(talking), *columns


def losses(network: nn.ModuleDict, centres: Tensor, batch: list[Scene], rng: Generator) -> Tensor:
    features = torch.from_numpy(np.stack([coloured(power, rng) for power, _ in batch]))
    talking, rows, weights, voices = targets(batch, rng)
    with torch.autocast("cpu", torch.bfloat16):
        vectors, activity = forward(features.bfloat16(), lambda name, x: network[name](x))
    speech, overlap = activity.float()[..., :SUBFRAMES].flatten(1), activity.float()[..., SUBFRAMES]
    doubled = (talking > 1).float().unflatten(1, (-1, SUBFRAMES)).mean(2)

    # Additive-margin softmax; a stretch's margin and weight grow with its length.
    pooled = functional.normalize((weights[:, None] @ vectors.float().index_select(0, rows))[:, 0])
    rivals = torch.randint(len(centres), (RIVALS,))
    chosen, index = torch.cat([voices, rivals]).unique(return_inverse=True)
    cosines = pooled @ functional.normalize(centres.index_select(0, chosen)).T
    length, index = (weights.sum(1) / 25).clamp(max=1), index[: len(voices)]
    cosines[torch.arange(len(voices)), index] -= 0.2 * length
    errors = functional.cross_entropy(
        cosines * (14 + 14 * length[:, None]), index, reduction="none"
    )
    return torch.stack([
        errors @ length.sqrt() / length.sqrt().sum(),
        functional.binary_cross_entropy_with_logits(speech, talking.clamp(max=1)),
        functional.binary_cross_entropy_with_logits(overlap, doubled),
    ])  # fmt: skip


def shipped(network: nn.ModuleDict) -> dict[str, Floats]:
    """The layers as the half-precision arrays that `load_weights` reads."""
    arrays = {}
    for name, layer in network.items():
        parts = (part.detach().half().contiguous().numpy() for part in layer.folded())
        arrays[name], arrays[f"{name}.bias"] = parts
    return arrays


def main(packed: Path, data: Path, output: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    simulator = Simulator(packed, data, np.random.default_rng(0))
    network = nn.ModuleDict({name: Convolution(shape) for name, shape in LAYERS.items()})
    classes = nn.Embedding(len(simulator.names) * len(SPEEDS), DIMENSIONS)
    nn.init.normal_(classes.weight, std=0.1)
    matrices = [p for p in network.parameters() if p.ndim == 2]
    others = [p for p in network.parameters() if p.ndim == 1]
    optimisers = {
        torch.optim.Muon(matrices, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"): 3e-3,
        torch.optim.AdamW(others, weight_decay=0, fused=True): 3e-3,
        torch.optim.AdamW(classes.parameters(), weight_decay=0.01, fused=True): 8e-3,
    }
    parts, checkpoint, first = [network, classes, *optimisers], output.with_suffix(".pt"), 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    rng = simulator.rng = np.random.default_rng(first)
    recent = []
    for step, batch in zip(range(first + 1, steps + 1), scenes(simulator), strict=False):
        loss = losses(network, classes.weight, batch, rng)
        (loss @ torch.tensor([1.0, 4.0, 4.0])).backward()
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * min(step / 100, 1, 2.02 - 2 * step / steps)
            optimiser.step()
            optimiser.zero_grad()
        recent.append(loss.detach())
        if step % 500 == 0 or step == steps:
            print(step, "voice, speech, overlap:", torch.stack(recent).mean(0).numpy(), flush=True)
            recent.clear()
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
            np.savez(output, **shipped(network))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]))
