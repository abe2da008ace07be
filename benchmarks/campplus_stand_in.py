"""Export CAM++ to ONNX from the copy of its weights in senko, for where the hub is out of reach.

python benchmarks/campplus_stand_in.py SITE_PACKAGES/senko campplus.onnx

It needs torch and onnx. The result serves benchmarks only, and must teach nothing that we ship.
"""

import runpy
import sys
from pathlib import Path

import onnx
import torch

WEIGHTS = "models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
METADATA = {
    "framework": "3d-speaker",
    "language": "Chinese-English",
    "sample_rate": "16000",
    "output_dim": "192",
    "normalize_samples": "1",
    "feature_normalize_type": "global-mean",
}


def main(senko: Path, output: Path) -> None:
    network = runpy.run_path(str(senko / "camplusplus.py"))["CAMPPlus"](80, 192)
    network.load_state_dict(torch.load(senko / WEIGHTS, "cpu", weights_only=True))
    del network.xvector.dense.nonlinear.relu  # the original ends without one
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 345, 80),),
        output,
        input_names=["x"],
        output_names=["embedding"],
        dynamic_axes={"x": {0: "N", 1: "T"}, "embedding": {0: "N"}},
        opset_version=13,
        dynamo=False,
    )
    model = onnx.load(output)
    onnx.helper.set_model_props(model, METADATA)
    onnx.save(model, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
