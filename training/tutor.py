"""A trained network that a narrower one starts from, and then learns from."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import scipy.linalg
import torch
from torch import Tensor

from pyannote_bicseg.models.network import Layer
from pyannote_bicseg.speakers.learned.network import RunLayer
from training.network import PRECISION, Network, with_taps

RIDGE = 1e-3  # a share of the inputs' mean power


class Tutor:
    """The layers in a file of weights, called as the package's wiring calls them."""

    def __init__(self, path: Path, layers: Mapping[str, Layer]) -> None:
        self.layers = layers
        self.weights = {key: torch.from_numpy(a).to(PRECISION) for key, a in np.load(path).items()}

    def products(self, name: str, frames: Tensor) -> Tensor:
        inputs = with_taps(frames.to(PRECISION), self.layers[name])
        weight, bias = self.weights[name].flatten(0, 1), self.weights[f"{name}.bias"]
        return torch.addmm(bias, inputs.flatten(0, 1), weight).unflatten(0, frames.shape[:2])

    def __call__(self, name: str, frames: Tensor) -> Tensor:
        output = self.products(name, frames)
        return output.relu_() if self.layers[name].rectified else output.float()

    @torch.no_grad()
    def prune_into(self, student: Network, run: Callable[[RunLayer], object]) -> None:
        """Fit each of the student's layers to some of our channels, on one large batch.

        Layers of one width add to each other, so they keep the same channels: those that least
        follow from the others.
        """
        products, spreads = {}, {}

        def own(name: str, frames: Tensor) -> Tensor:
            products[name] = self.products(name, frames).flatten(0, 1).float()
            spread = products[name].relu().T.cov()
            spreads[len(spread)] = spreads.get(len(spread), 0) + spread
            return self(name, frames)

        def fitted(name: str, frames: Tensor) -> Tensor:
            shape, wanted = student[name].shape, products[name]
            if shape.rectified:
                order = scipy.linalg.lapack.spstrf(spreads[wanted.shape[1]].numpy())[1] - 1
                wanted = wanted[:, order[: shape.outputs]]
            inputs = with_taps(frames.float(), shape).flatten(0, 1)
            centred = inputs - inputs.mean(0)
            gram = centred.T @ centred
            gram += RIDGE * gram.diag().mean() * torch.eye(len(gram))
            weight = torch.linalg.solve(gram, centred.T @ wanted)
            bias = wanted.mean(0) - inputs.mean(0) @ weight
            student[name].unfold(
                weight.unflatten(0, (shape.taps, -1)).numpy(), bias.numpy(), frames
            )
            return student(name, frames)

        run(own)
        run(fitted)
