"""The speaker network's layers and wiring, which training shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pyannote_bicseg.models.network import Layer

BANDS = 64  # of each mel frame
SUBFRAMES = 4  # mel frames to a frame of the network, which twice joins two into one
DIMENSIONS = 96  # of an embedding
CONTEXT = 18  # frames either side that cover all that the layers can see

LAYERS = {
    "stem": Layer(2 * BANDS, 192, 3),
    "fine": Layer(192, 192, 3),
    "merge": Layer(2 * 192, 224),
    "coarse1": Layer(224, 224, 3),
    "coarse2": Layer(224, 224, 3),
    "wide": Layer(224, 768),
    "voice": Layer(768, DIMENSIONS, rectified=False),
    "narrow": Layer(224, 64),
    **{f"context{dilation}": Layer(64, 64, 3, dilation) for dilation in (1, 2, 4, 7)},
    "activity": Layer(64, SUBFRAMES + 1, rectified=False),
}


class Heads(NamedTuple):
    """What the network gives for each frame, as NumPy arrays or as PyTorch tensors."""

    embeddings: Any  # (..., frame, DIMENSIONS)
    speech: Any  # (..., frame, SUBFRAMES) log-odds
    overlap: Any  # (..., frame) log-odds


def forward(log_mel: Any, layer: Callable[[str, Any], Any]) -> Heads:
    """Run (..., mel frame, band) input through `layer(name, frames)` for each of `LAYERS`."""

    def paired(frames: Any) -> Any:
        return frames.reshape(*frames.shape[:-2], -1, 2 * frames.shape[-1])

    def residual(frames: Any, prefix: str) -> Any:
        for name in LAYERS:
            if name.startswith(prefix):
                frames = frames + layer(name, frames)
        return frames

    fine = residual(layer("stem", paired(log_mel)), "fine")
    trunk = residual(layer("merge", paired(fine)), "coarse")
    activity = layer("activity", residual(layer("narrow", trunk), "context"))
    embeddings = layer("voice", layer("wide", trunk))
    return Heads(embeddings, speech=activity[..., :SUBFRAMES], overlap=activity[..., SUBFRAMES])
