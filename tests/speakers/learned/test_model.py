from importlib.resources import files

import numpy as np

from pyannote_bicseg.models.network import convolve
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.network import BANDS, CONTEXT, LAYERS, SUBFRAMES, forward


def test_the_weights_fit_the_layers_and_two_megabytes():
    for name, layer in LAYERS.items():
        assert shipped_model().weights[name].shape == (layer.taps, layer.inputs, layer.outputs)
    stored = files("pyannote_bicseg.speakers.learned") / "weights.npz"
    assert len(stored.read_bytes()) <= 2_000_000


def test_the_context_covers_all_that_the_network_sees():
    def layer(name, frames):
        shape = LAYERS[name]
        weight = np.ones((shape.taps, shape.inputs, shape.outputs))
        return convolve(frames, weight, np.zeros(shape.outputs), dilation=shape.dilation)

    click = np.zeros((101, SUBFRAMES, BANDS))
    click[50] = 1
    speech = forward(click.reshape(-1, BANDS), layer).speech
    assert np.abs(np.flatnonzero(speech[:, 0]) - 50).max() <= CONTEXT


def test_the_block_size_changes_nothing(demo):
    model, samples = shipped_model(), np.tile(demo.samples(16_000), 3)
    whole, pieces = model.run([samples]), model.run(np.array_split(samples, 301))
    assert len(whole.embeddings) == np.ceil(len(samples) / 16_000 / 0.08) > model.front_end.chunk
    np.testing.assert_array_equal(whole.embeddings, pieces.embeddings)
    np.testing.assert_array_equal(whole.speech, pieces.speech)
