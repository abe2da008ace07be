"""Run one diarizer for peers.py, in that diarizer's own environment.

python benchmarks/peers_worker.py SYSTEM RESULT.json WARM_UP.wav RECORDING.wav...
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Turns = list[tuple[float, float, str]]
Diarizer = Callable[[str], Turns]

CAMPPLUS = os.environ.get("BICSEG_CAMPPLUS", "campplus.onnx")
SEGMENTATION = {  # what sherpa-onnx must be told of pyannote's model
    "num_speakers": 3,
    "powerset_max_classes": 2,
    "num_classes": 7,
    "sample_rate": 16_000,
    "window_size": 160_000,
    "receptive_field_size": 991,
    "receptive_field_shift": 270,
}


def ours(**options: str) -> Diarizer:
    from pyannote_bicseg import SpeakerDiarization

    pipeline = SpeakerDiarization(**options)
    return lambda path: [
        (turn.start, turn.end, speaker)
        for turn, _, speaker in pipeline(path).itertracks(yield_label=True)
    ]


def senko() -> Diarizer:
    os.cpu_count = lambda: 1  # it starts a thread for each core, and has no option for that
    import senko

    diarizer = senko.Diarizer(device="cpu", warmup=False)  # its own is slow, and ours follows

    def diarize(path: str) -> Turns:
        turns = result["merged_segments"] if (result := diarizer.diarize(path)) else []
        return [(float(turn["start"]), float(turn["end"]), turn["speaker"]) for turn in turns]

    return diarize


def sherpa_onnx() -> Diarizer:
    import onnx
    import sherpa_onnx as sherpa
    import soundfile
    from huggingface_hub import hf_hub_download

    model = onnx.load(
        hf_hub_download("onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx")
    )
    onnx.helper.set_model_props(model, {key: str(value) for key, value in SEGMENTATION.items()})
    with tempfile.NamedTemporaryFile() as file:
        onnx.save(model, file.name)
        config = sherpa.OfflineSpeakerDiarizationConfig(
            segmentation=sherpa.OfflineSpeakerSegmentationModelConfig(
                sherpa.OfflineSpeakerSegmentationPyannoteModelConfig(file.name)
            ),
            embedding=sherpa.SpeakerEmbeddingExtractorConfig(CAMPPLUS),
            clustering=sherpa.FastClusteringConfig(threshold=0.8),
        )
        diarizer = sherpa.OfflineSpeakerDiarization(config)
    return lambda path: [
        (turn.start, turn.end, str(turn.speaker))
        for turn in diarizer.process(soundfile.read(path, dtype="float32")[0]).sort_by_start_time()
    ]


def s4d() -> Diarizer:
    from unittest.mock import MagicMock

    # This chain runs no network, so s4d is spared the time, memory and space of torch.
    absent = MagicMock(Tensor=MagicMock)  # SciPy asks whether its arrays are torch.Tensors
    sys.modules.update(dict.fromkeys(["torch", "sidekit.nnet", "s4d.nnet"], absent))
    import numpy as np
    import soundfile
    from s4d.clustering import HAC_BIC
    from s4d.segmentation import bic_linear, init_seg, segmentation
    from s4d.viterbi import viterbi_decoding
    from sidekit import mfcc

    vars(np).update(int=int, float=float, bool=bool)  # names that NumPy has dropped since

    def diarize(path: str) -> Turns:
        samples = soundfile.read(path, dtype="int16")[0].astype(np.float32)
        samples += np.random.default_rng(0).normal(0, 1e-4, len(samples))  # as its extractor does
        # The features of its "basic" server.
        cepstra, energy, *_ = mfcc(samples, lowfreq=133.3333, maxfreq=6855.4976, nlogfilt=40)
        frames = np.column_stack([energy, cepstra])
        turns = bic_linear(frames, segmentation(frames, init_seg(frames), 250), 2)
        turns = viterbi_decoding(frames, HAC_BIC(frames, turns, 3).perform(), -250)
        return [(turn["start"] / 100, turn["stop"] / 100, turn["cluster"]) for turn in turns]

    return diarize


def main(system: str, result: str, warm_up: str, *paths: str) -> None:
    others = {"sherpa-onnx": sherpa_onnx, "senko": senko, "s4d": s4d}
    options = {"embedding": CAMPPLUS} if system == "campplus" else {"method": system}
    diarize = others[system]() if system in others else ours(**options)
    diarize(warm_up)
    start_up = time.process_time()
    turns = [diarize(path) for path in paths]
    seconds = time.process_time() - start_up
    found = {"turns": turns, "seconds": seconds, "start-up": start_up, "environment": sys.prefix}
    Path(result).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
