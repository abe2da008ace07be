"""The layers and wiring of the two speaker networks, which training shares.

Both run (..., mel frame, band) log-mels through `layer(name, frames)`, on NumPy arrays or on
PyTorch tensors. The light frame network hears everything, and the wide embedder a few clips.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pyannote_bicseg.models.network import Layer

BANDS = 64  # of each mel frame
SUBFRAMES = 4  # mel frames to a frame of the networks, which twice join two into one
VECTOR_SIZE, EMBEDDING_SIZE = 96, 128
CONTEXT = 18  # frames either side that cover all that the frame network can see


def frame_layers(fine: int, coarse: int, wide: int, context: int) -> dict[str, Layer]:
    """At these widths. Training makes a wider frame network first, to teach the one that ships."""
    return {
        "stem": Layer(2 * BANDS, fine, 3),
        "fine": Layer(fine, fine, 3),
        "merge": Layer(2 * fine, coarse),
        "coarse1": Layer(coarse, coarse, 3),
        "coarse2": Layer(coarse, coarse, 3),
        "wide": Layer(coarse, wide),
        "voice": Layer(wide, VECTOR_SIZE, rectified=False),
        "narrow": Layer(coarse, context),
        **{f"context{dilation}": Layer(context, context, 3, dilation) for dilation in (1, 2, 4, 7)},
        "activity": Layer(context, SUBFRAMES + 2, rectified=False),
    }


FRAME_LAYERS = frame_layers(fine=128, coarse=160, wide=384, context=48)
EMBEDDER_LAYERS = {
    "stem": Layer(2 * BANDS, 192, 3),
    "fine": Layer(192, 192, 3),
    "fine2": Layer(192, 192, 3),
    "merge": Layer(2 * 192, 320),
    **{f"coarse{number}": Layer(320, 320, 3) for number in (1, 2, 3)},
    "wide": Layer(320, 1024),
    "means": Layer(1024, EMBEDDING_SIZE, rectified=False),
    "deviations": Layer(1024, EMBEDDING_SIZE, rectified=False),
}

RunLayer = Callable[[str, Any], Any]


class Heads(NamedTuple):
    """What the frame network gives for each frame."""

    vectors: Any  # (..., frame, VECTOR_SIZE); their sum over a stretch points at its speaker
    speech: Any  # (..., frame, SUBFRAMES) log-odds that somebody speaks
    overlap: Any  # (..., frame) log-odds that a second person does
    third: Any  # (..., frame) log-odds of a third, given a second


def frame_network(log_mel: Any, layer: RunLayer) -> Heads:
    trunk = _trunk(log_mel, layer, FRAME_LAYERS)
    activity = layer("activity", _residual(layer("narrow", trunk), "context", layer, FRAME_LAYERS))
    return Heads(
        vectors=layer("voice", layer("wide", trunk)),
        speech=activity[..., :SUBFRAMES],
        overlap=activity[..., SUBFRAMES],
        third=activity[..., SUBFRAMES + 1],
    )


def embedder_frames(centred: Any, layer: RunLayer) -> Any:
    """The embedder's features, for clips of log-mels less their mean."""
    return layer("wide", _trunk(centred, layer, EMBEDDER_LAYERS))


def pooled(wide: Any, layer: RunLayer, mean: Callable[[Any], Any]) -> Any:
    """An embedding for each clip of those features. `mean` averages each clip's frames."""
    means = mean(wide)
    deviations = (abs(mean(wide * wide) - means * means) + 1e-4) ** 0.5
    return layer("means", means) + layer("deviations", deviations)


def _trunk(log_mel: Any, layer: RunLayer, layers: Mapping[str, Layer]) -> Any:
    fine = _residual(layer("stem", _paired(log_mel)), "fine", layer, layers)
    return _residual(layer("merge", _paired(fine)), "coarse", layer, layers)


def _paired(frames: Any) -> Any:
    return frames.reshape(*frames.shape[:-2], -1, 2 * frames.shape[-1])


def _residual(frames: Any, prefix: str, layer: RunLayer, layers: Mapping[str, Layer]) -> Any:
    for name in layers:
        if name.startswith(prefix):
            frames = frames + layer(name, frames)
    return frames
