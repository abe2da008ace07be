"""A speaker model in sherpa-onnx's convention: Kaldi's log-mels in, and one vector out."""

from pathlib import Path

import kaldi_native_fbank
import numpy as np
import onnxruntime
import soxr

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.speakers.learned.second_opinion import RATE

BANDS = 80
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
        # WeSpeaker's models were trained with these two, though their metadata does not say so.
        is_wespeaker = metadata.get("framework") == "wespeaker"
        self._window = "hamming" if is_wespeaker else "povey"
        self._is_centred = is_wespeaker or bool(normalising)

    def log_mel(self, samples: Floats) -> Floats:
        """Kaldi's defaults, as in training. sherpa-onnx's own differ, and stop at 7,600 Hz."""
        options = kaldi_native_fbank.FbankOptions()
        options.mel_opts.num_bins, options.frame_opts.samp_freq = BANDS, self._rate
        options.frame_opts.dither, options.frame_opts.window_type = 0, self._window
        power = np.mean(np.square(samples, dtype=np.float64))
        samples = samples * (self._level / (np.sqrt(power) + 1e-30))
        if self._rate != RATE:
            samples = soxr.resample(samples, RATE, self._rate)
        bank = kaldi_native_fbank.OnlineFbank(options)
        bank.accept_waveform(self._rate, samples.tolist())
        bank.input_finished()
        frames = np.array([bank.get_frame(i) for i in range(bank.num_frames_ready)], np.float32)
        return np.asarray(frames - frames.mean(axis=0)) if self._is_centred else frames

    def __call__(self, samples: Floats) -> Floats:
        return np.asarray(self._session.run(None, {self._input: self.log_mel(samples)[None]})[0])
