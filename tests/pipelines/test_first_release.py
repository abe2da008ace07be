"""What release 0.1.0 stored. It wrote the files in `release-0.1.0`: never write them again.

`configs.yaml` has each method and preset. `fitted` learned the demo's first 23 s, model-labelled.
"""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import yaml
from workspace import DEMO, RATE

from pyannote_bicseg import PhoneSegmentation, Pipeline
from pyannote_bicseg.io.audio import open_recording

STORED = Path(__file__).with_name("release-0.1.0")
CONFIGS = (STORED / "configs.yaml").read_text().split("---\n")[1:]
SPEECH = open_recording(DEMO / "demo.ogg").samples(RATE)[23 * RATE : 25 * RATE]
FORMS = {
    "fading": SPEECH[None] * np.float32([1, 0.03]).repeat(RATE),
    "spaced microphones": np.array([SPEECH, 0.5 * np.roll(SPEECH, 8)]),
    "opposite phase": np.array([SPEECH, -SPEECH]),
}
BOUNDARIES = {  # as 0.1.0 found them
    "fading": [
        0.3291, 0.384, 0.4704, 0.5412, 0.6403, 0.7353, 0.9607,
        1.3827, 1.4734, 1.57, 1.7182, 1.7631, 1.9227, 1.9868,
    ],
    "spaced microphones": [
        0.3294, 0.385, 0.4699, 0.5416, 0.6406, 0.733, 0.9657,
        1.375, 1.4747, 1.5688, 1.761, 1.9285, 1.9845,
    ],
    "opposite phase": [
        0.3291, 0.384, 0.4704, 0.5412, 0.6403, 0.7353, 0.9669,
        1.3764, 1.4746, 1.5678, 1.7605, 1.9276, 1.9845,
    ],
}  # fmt: skip


@pytest.mark.parametrize("text", CONFIGS, ids=range(len(CONFIGS)))
def test_a_config_opens_with_every_setting(text, tmp_path):
    (tmp_path / "config.yaml").write_text(text)
    pipeline, stored = Pipeline.from_pretrained(tmp_path), yaml.safe_load(text)
    assert f"pyannote_bicseg.{type(pipeline).__name__}" == stored["pipeline"]["name"]
    assert pipeline.method_name == stored["pipeline"]["params"]["method"]
    assert asdict(pipeline.settings).items() >= stored["params"].items()


def test_a_fit_opens_whole_and_can_be_saved_again(tmp_path):
    saved = PhoneSegmentation.from_pretrained(STORED / "fitted").save_pretrained(tmp_path)
    pipeline = PhoneSegmentation.from_pretrained(saved)
    assert asdict(pipeline.settings) == {"threshold": 0.4, "shortest_release": 0.005}
    with np.load(STORED / "fitted" / "arrays.npz") as arrays:
        np.testing.assert_equal(pipeline.arrays, dict(arrays))


@pytest.mark.parametrize("form", FORMS)
def test_a_fit_gives_the_boundaries_that_it_gave(form):
    pipeline = PhoneSegmentation.from_pretrained(STORED / "fitted")
    _, *found = pipeline({"waveform": FORMS[form], "sample_rate": RATE})
    assert [segment.start for segment in found] == pytest.approx(BOUNDARIES[form], abs=1.5e-4)
