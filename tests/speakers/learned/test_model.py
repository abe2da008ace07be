from functools import partial
from importlib.resources import files

import numpy as np

from pyannote_bicseg.models.network import convolve
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.learned.model import LOG_MEL_STEP, shipped_model
from pyannote_bicseg.speakers.learned.network import (
    BANDS,
    CONTEXT,
    EMBEDDER_LAYERS,
    FRAME_LAYERS,
    SUBFRAMES,
    embedder_frames,
    frame_network,
    pooled,
)


def test_the_weights_fit_the_layers_and_six_megabytes():
    for network in shipped_model().frames, shipped_model().embedder:
        for name, layer in network.layers.items():
            assert network.weights[name].shape == (layer.taps, layer.inputs, layer.outputs)
    stored = [p for p in files("pyannote_bicseg.speakers.learned").iterdir() if ".npz" in p.name]
    assert 0 < sum(len(path.read_bytes()) for path in stored) <= 6_000_000


def test_the_context_covers_all_that_the_network_sees():
    def layer(name, frames):
        shape = FRAME_LAYERS[name]
        weight = np.ones((shape.taps, shape.inputs, shape.outputs))
        return convolve(frames, weight, np.zeros(shape.outputs), dilation=shape.dilation)

    click = np.zeros((61, SUBFRAMES, BANDS))
    click[30] = 1
    speech = frame_network(click.reshape(-1, BANDS), layer).speech
    assert np.abs(np.flatnonzero(speech[:, 0]) - 30).max() <= CONTEXT


def test_the_block_size_changes_nothing(demo):
    model, samples = shipped_model(), np.tile(demo.samples(16_000), 3)
    whole, pieces = model.run([samples]), model.run(np.array_split(samples, 301))
    assert len(whole.speech) == np.ceil(len(samples) / 16_000 / 0.08) > model.front_end.chunk
    np.testing.assert_equal(vars(whole), vars(pieces))


def test_stored_log_mels_hold_silence_and_the_loudest_click():
    model, samples = shipped_model(), np.zeros(16_000 * 40, np.float32)
    samples[-1000:-500] = np.sin(np.arange(500) / 3)
    ((values, _),) = model.front_end.stream([samples])
    stored = model.run([samples]).log_mel(np.arange(500))
    assert np.ptp(values) > 5.5
    assert np.ptp(stored - values) < 1.01 * LOG_MEL_STEP


def test_clips_embedded_together_equal_each_alone(features):
    model = shipped_model()

    def layer(name, frames):
        weights = model.embedder.weights
        output = convolve(frames, weights[name], weights[f"{name}.bias"])
        return np.maximum(output, 0) if EMBEDDER_LAYERS[name].rectified else output

    def alone(clip):
        values = features.outputs.log_mel(clip)
        wide = embedder_frames(values - values.mean(axis=0), layer)
        return unit(pooled(wide, layer, partial(np.mean, axis=0, keepdims=True)))[0]

    clips = [np.arange(10 * n, 13 * n + 1) for n in range(15)]
    together = model.embed(features.outputs, clips)
    np.testing.assert_allclose(together, [alone(clip) for clip in clips], atol=2e-3)
