import kaldi_native_fbank
import numpy as np
import pytest

from pyannote_bicseg.features import kaldi


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050])
@pytest.mark.parametrize("window", ["povey", "hamming"])
def test_log_mels_equal_those_of_kaldis_own_code(rate, window):
    samples = np.random.default_rng(0).normal(0.02, 0.1, rate).astype(np.float32)
    samples[: rate // 4] = 0
    options = kaldi_native_fbank.FbankOptions()
    options.mel_opts.num_bins, options.frame_opts.samp_freq = 80, rate
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(rate, samples.tolist())
    bank.input_finished()
    expected = [bank.get_frame(i) for i in range(bank.num_frames_ready)]
    ours = kaldi.log_mel(samples, rate, hamming=window == "hamming")
    np.testing.assert_allclose(ours, expected, atol=0.01)
