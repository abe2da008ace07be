"""A speaker model in sherpa-onnx's convention: Kaldi's log-mels in, and one vector out."""

from pathlib import Path

import numpy as np
import onnxruntime
import soxr

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.features import kaldi
from pyannote_bicseg.features.kaldi import BANDS
from pyannote_bicseg.speakers.learned.second_opinion import RATE

LEVEL = 0.05  # RMS. Kaldi's floor is absolute, and would flatten a very quiet recording.


class OnnxModel:
    """A function from samples at `RATE` to a vector. It runs on one thread, so it can be forked."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised as well as logged
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base class of their own
            cause = " ".join(str(error).split())
            raise SettingError(f"{path} is not an ONNX model that can be run: {cause}") from error

        metadata = self._session.get_modelmeta().custom_metadata_map
        inputs = {each.name: each.shape for each in self._session.get_inputs()}
        if [shape[2:] for shape in inputs.values()] != [[BANDS]]:
            raise SettingError(f"{path} must take one (batch, frame, {BANDS}) input, not {inputs}")
        if not metadata.get("sample_rate", "").isdecimal():
            raise SettingError(f"{path} lacks sherpa-onnx's metadata: it gives no sample_rate")
        if (normalising := metadata.get("feature_normalize_type", "")) not in ("", "global-mean"):
            raise SettingError(f"{path}: feature_normalize_type {normalising} is not supported")
        (self._input,), self._rate = inputs, int(metadata["sample_rate"])
        self._level = LEVEL * (32768 if metadata.get("normalize_samples") == "0" else 1)
        # WeSpeaker's models were trained centred, on Hamming's window. Their metadata omits both.
        self._is_wespeaker = metadata.get("framework") == "wespeaker"
        self._is_centred = self._is_wespeaker or bool(normalising)

    def log_mel(self, samples: Floats) -> Floats:
        """Kaldi's defaults, as in training. sherpa-onnx's own differ, and stop at 7,600 Hz."""
        power = np.mean(np.square(samples, dtype=np.float64))
        samples = samples * (self._level / (np.sqrt(power) + 1e-30))
        if self._rate != RATE:
            samples = soxr.resample(samples, RATE, self._rate)
        frames = kaldi.log_mel(samples, self._rate, hamming=self._is_wespeaker)
        return np.asarray(frames - frames.mean(axis=0)) if self._is_centred else frames

    def __call__(self, samples: Floats) -> Floats:
        return np.asarray(self._session.run(None, {self._input: self.log_mel(samples)[None]})[0])
