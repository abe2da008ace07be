"""Layers that fold into the package's convolutions, and their training on one CPU core."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.models.network import Layer

WEIGHT_RMS = 0.05  # batch normalisation undoes the scale, so this only sets how far a step moves
CHECKPOINT_EVERY = 250
# Five times as quick where the processor has it, and far slower where it has not.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def with_taps(frames: Tensor, shape: Layer) -> Tensor:
    """Each of (batch, frame, input), joined with the neighbours that the layer hears."""
    if shape.taps == 1:
        return frames
    padded, reach = (
        functional.pad(frames, (0, 0, shape.dilation, shape.dilation)),
        2 * shape.dilation,
    )
    return torch.cat([padded[:, :-reach], frames, padded[:, reach:]], 2)


class Convolution(nn.Module):
    """A layer on (batch, frame, input). Those that are rectified are batch-normalised."""

    def __init__(self, shape: Layer) -> None:
        super().__init__()
        self.shape = shape
        self.linear = nn.Linear(shape.taps * shape.inputs, shape.outputs, bias=not shape.rectified)
        self.norm = nn.BatchNorm1d(shape.outputs) if shape.rectified else None
        if self.norm:
            nn.init.normal_(self.linear.weight, std=WEIGHT_RMS)

    def _products(self, frames: Tensor) -> Tensor:
        weight, bias = self.linear.weight.to(frames.dtype), None if self.norm else self.linear.bias
        return functional.linear(with_taps(frames, self.shape), weight, bias)

    def forward(self, frames: Tensor) -> Tensor:
        output = self._products(frames.to(PRECISION if self.norm else torch.float32))
        return self.norm(output.flatten(0, 1)).view_as(output).relu() if self.norm else output

    def folded(self) -> tuple[Tensor, Tensor]:
        """The (tap, input, output) weights and the bias, with batch normalisation folded in."""
        weight, bias = self.linear.weight.T, self.linear.bias
        if self.norm:
            scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
            weight, bias = weight * scale, self.norm.bias - self.norm.running_mean * scale
        return weight.reshape(self.shape.taps, self.shape.inputs, -1), bias

    @torch.no_grad()
    def unfold(self, weight: Floats, bias: Floats, frames: Tensor) -> None:
        """Make the first outputs those of a folded layer, which may be narrower, on `frames`."""
        (taps, inputs, outputs), bias = weight.shape, torch.from_numpy(bias).float()
        rows = self.linear.weight[:outputs].zero_()
        rows.view(outputs, taps, -1)[..., :inputs] = torch.from_numpy(weight).permute(2, 0, 1)
        if not self.norm:
            self.linear.bias[:outputs] = bias
            return
        products = self._products(frames.float()).flatten(0, 1)[:, :outputs]
        self.norm.weight[:outputs], self.norm.bias[:outputs] = products.std(0), products.mean(0)
        self.norm.bias[:outputs] += bias
        self.norm.weight[outputs:] = products.std(0).median()
        rows *= WEIGHT_RMS / (rows.square().mean(1, keepdim=True).sqrt() + 1e-9)


class Network(nn.ModuleDict):
    """Named layers, called as the package's wiring calls them."""

    def __init__(self, layers: Mapping[str, Layer]) -> None:
        super().__init__({name: Convolution(shape) for name, shape in layers.items()})

    def forward(self, name: str, frames: Tensor) -> Tensor:
        return self[name](frames)

    def starting_from(self, path: Path) -> Callable[[str, Tensor], Tensor]:
        """A stand-in for one pass, in which each layer takes its namesake's weights from a file."""
        weights = dict(np.load(path))

        def layer(name: str, frames: Tensor) -> Tensor:
            if name in weights:
                self[name].unfold(weights[name], weights[f"{name}.bias"], frames)
            elif self[name].norm:  # a new layer, which should not drown the others
                self[name].norm.weight.data *= 0.2 * frames.std().item()
            return self[name](frames)

        return layer

    def shipped(self) -> dict[str, Floats]:
        """The layers as the half-precision arrays that `load_weights` reads."""
        arrays = {}
        for name, layer in self.items():
            parts = (part.detach().half().contiguous().numpy() for part in layer.folded())
            arrays[name], arrays[f"{name}.bias"] = parts
        return arrays


class Muon(torch.optim.Optimizer):
    """Momentum with its singular values brought near 1. Torch's own always runs in bfloat16."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.08), 0.92)
            wide = update if len(update) <= update.shape[1] else update.T
            wide = (wide / (wide.norm() + 1e-12)).to(PRECISION).contiguous()
            for _ in range(5):  # Newton and Schulz's iteration, with Jordan's coefficients
                gram = wide @ wide.T
                wide = wide.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.03), wide, beta=3.44)
            size = 0.2 * max(matrix.shape) ** 0.5  # of Adam's steps, so that one rate serves both
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(wide if wide.shape == matrix.shape else wide.T, alpha=group["lr"] * size)


def train(
    network: Network,
    beside: nn.Module,
    losses: Callable[[int], dict[str, Tensor]],
    output: Path,
    *,
    steps: int,
    rate: float,
) -> None:
    """Lower the sum of each step's `losses`, and write the network to `output` as it goes.

    `beside` is trained too, and not shipped. A checkpoint beside the output lets the same command
    carry on after an interruption. The rate holds for 40% of the steps, then falls to nothing.
    """
    inner = [p for p in network.parameters() if p.ndim == 2 and len(p) >= 32]
    parameters = [*network.parameters(), *beside.parameters()]
    others = [p for p in parameters if all(p is not matrix for matrix in inner)]
    optimisers = Muon(inner, 0.15), torch.optim.AdamW(others, weight_decay=0, fused=True)
    parts, checkpoint, done = [network, beside, *optimisers], output.with_suffix(".pt"), 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    recent = []
    for step in range(done + 1, steps + 1):
        named = losses(step)
        sum(named.values()).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 60, 1, 1.68 - step / steps / 0.6)
            optimiser.step()
            optimiser.zero_grad()
        recent.append([loss.item() for loss in named.values()])
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            means = dict(zip(named, np.mean(recent, axis=0).round(3).tolist(), strict=True))
            print(step, means, f"{time.process_time() / 60:.1f} CPU minutes", flush=True)
            recent.clear()
            torch.save((step, [part.state_dict() for part in parts]), output.with_suffix(".tmp"))
            output.with_suffix(".tmp").replace(checkpoint)
            np.savez(output, **network.shipped())
