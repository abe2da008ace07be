from pathlib import Path

import pytest
from speaker_models import onnx_model


@pytest.fixture
def model(bicseg):
    return onnx_model(Path("model.onnx"))


def speakers(rttm):
    return list(dict.fromkeys(line.split()[7] for line in rttm.splitlines()))


def test_an_embedding_hears_standard_input(bicseg, model):
    piped = bicseg(f"diarize - --embedding {model}", input=Path("talk.flac").read_bytes()).stdout
    assert piped.replace("stdin", "talk") == bicseg(f"diarize talk.flac --embedding {model}").stdout
    assert len(speakers(piped)) == 2


def test_a_changed_embedding_is_not_already_done(bicseg, model):
    line = f"diarize corpus --embedding {model} --into turns --jobs 2"
    assert "3 done" in bicseg(line).stderr
    assert "3 already done" in bicseg(line).stderr
    onnx_model(model, sign=-1.0)
    assert "3 done" in bicseg(line).stderr


def test_a_config_with_an_embedding_is_compared(bicseg, model):
    bicseg(f"config --embedding {model} --into large")
    assert "large" in bicseg("compare corpus learned large").stdout


@pytest.mark.parametrize("command", ["changes", "cluster --segments talk.rttm", "view", "diarize"])
def test_a_wrong_embedding_is_a_wrong_call(bicseg, command):
    result = bicseg(f"{command} talk.flac --embedding talk.rttm", status=2)
    assert "not an ONNX model" in result.stderr
