"""Espressif's x-vector network `sv_tdnn_tiny` (MIT), which the speaker networks learn from."""

from pathlib import Path

import numpy as np
import scipy.fft
import torch
from flatbuffers.table import Table
from numpy.lib.stride_tricks import sliding_window_view

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.features import kaldi
from training.network import PRECISION

HEADER = 16  # bytes before the FlatBuffer, whose tables are those of ONNX
INTEGERS = {3: np.int8, 5: np.int16, 6: np.int32, 7: np.int64}  # by ONNX's number for the type
# The (dilation, stride) of each convolution. The network has no stride of its own: pooling every
# other frame gives nearly the same vector (cosine 0.98) in 70% of the time.
STEPS = (1, 1), (2, 1), (3, 2), (1, 1), (1, 1)
MARGIN = 1200


class Record(Table):
    """A FlatBuffer table, whose fields are read by their numbers."""

    def _field(self, number: int) -> int:
        return self.Offset(4 + 2 * number)

    def _at(self, pointer: int) -> "Record":
        return Record(self.Bytes, self.Indirect(pointer))

    def record(self, number: int) -> "Record":
        return self._at(self.Pos + self._field(number))

    def _pointers(self, number: int) -> range:
        first = self.Vector(self._field(number))
        return range(first, first + 4 * self.VectorLen(self._field(number)), 4)

    def records(self, number: int) -> list["Record"]:
        return [self._at(pointer) for pointer in self._pointers(number)]

    def text(self, number: int) -> bytes:
        return self.String(self.Pos + self._field(number))

    def texts(self, number: int) -> list[bytes]:
        return [self.String(pointer) for pointer in self._pointers(number)]

    def integer(self, number: int) -> int:
        return int(np.frombuffer(self.Bytes, np.int32, 1, self.Pos + self._field(number))[0])

    def array(self, number: int, kind: type, count: int | None = None) -> np.ndarray:
        field = self._field(number)
        return np.frombuffer(self.Bytes, kind, count or self.VectorLen(field), self.Vector(field))


def dequantised(tensor: Record, *, interleaved: bool) -> torch.Tensor:
    """A bias, or a weight shaped (tap × input, output), stored in 16-byte groups."""
    shape = tensor.array(0, np.int64)
    values = tensor.array(8, INTEGERS[tensor.integer(1)], shape.prod())
    if interleaved:
        group = 16 // values.itemsize
        values = np.hstack(list(values.reshape(shape[-1] // group, -1, group)))
    return torch.tensor(np.ldexp(values.astype(float), tensor.array(13, np.int64))).float()


class Teacher:
    """A function from 16 kHz samples to a unit vector of 512."""

    def __init__(self, data: Path) -> None:
        (path,) = (data / "teacher").iterdir()
        graph = Record(path.read_bytes()[HEADER:], 0)._at(0).record(7)
        tensors = {tensor.text(6): tensor for tensor in graph.records(2)}
        inputs = [node.texts(0) for node in graph.records(0) if node.text(3) in (b"Conv", b"Gemm")]
        self.weights = [dequantised(tensors[names[1]], interleaved=True) for names in inputs]
        self.biases = [dequantised(tensors[names[2]], interleaved=False) for names in inputs]
        for arrays in self.weights, self.biases:
            arrays[: len(STEPS)] = [array.to(PRECISION) for array in arrays[: len(STEPS)]]
        self.filters, self.taper = kaldi.filters(16_000, 512), np.hamming(400).astype(np.float32)

    def frames(self, samples: Floats) -> torch.Tensor:
        """What the network pools, every 20 ms, but for `MARGIN` samples at either end."""
        emphasised = samples[1:] - np.float32(0.97) * samples[:-1]
        spectra = scipy.fft.rfft(sliding_window_view(emphasised, 400)[::160] * self.taper, 512)
        power = torch.from_numpy(np.abs(spectra) ** 2) @ torch.from_numpy(self.filters)
        frames = power.clamp(min=1e-7).log()
        frames = (frames - frames.mean(0)).to(PRECISION)
        for weight, bias, (dilation, stride) in zip(self.weights, self.biases, STEPS, strict=False):
            span = (len(weight) // frames.shape[1] - 1) * dilation + 1
            windows = frames.unfold(0, span, stride)[..., ::dilation].transpose(1, 2)
            frames = torch.addmm(bias, windows.flatten(1), weight).relu_()
        return frames.float()

    def __call__(self, samples: Floats) -> Floats:
        frames = self.frames(samples)
        mean = frames.mean(0)
        pooled = torch.cat([mean, (frames - mean).square_().mean(0).sqrt()])
        hidden = (pooled @ self.weights[5] + self.biases[5]).relu()
        vector = (hidden @ self.weights[6] + self.biases[6]).numpy()
        return vector / np.linalg.norm(vector)
