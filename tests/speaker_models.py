"""Stand-ins for a user's speaker model, which tell the demo's two voices apart by their spectra."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

from pyannote_bicseg.features.mel import MelSpectrogram

MEL = MelSpectrogram(sample_rate=16_000, window=512, hop=256, bands=40)


def spectrum(samples):
    """A function of samples: the shape of the mean log spectrum."""
    shape = np.log(MEL(samples) + 1e-12).mean(axis=0)
    return np.diff(shape)


def onnx_model(path, *, bands=80, sign=1.0, **metadata):
    """A model in sherpa-onnx's convention, which gives the slopes of the mean log-mel."""
    slopes = sign * np.diff(np.eye(bands, dtype=np.float32))
    graph = helper.make_graph(
        [
            helper.make_node("ReduceMean", ["x"], ["mean"], axes=[1], keepdims=0),
            helper.make_node("MatMul", ["mean", "slopes"], ["embedding"]),
        ],
        "slopes",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", bands])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["N", bands - 1])],
        [numpy_helper.from_array(slopes, "slopes")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, {"sample_rate": "16000", "normalize_samples": "1"} | metadata)
    save(model, path)
    return path
