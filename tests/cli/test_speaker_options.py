from pathlib import Path

import pytest
import soundfile
from speaker_models import onnx_model
from two_voices import on_channels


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


def test_the_clips_of_split_serve_as_voices(bicseg):
    for by in "speaker", "turn":
        bicseg(f"split talk.flac --names Ana,Ben --by {by} --into {by}")
        found = bicseg(f"diarize corpus/second.flac corpus/first.flac --voices {by} --jobs 2")
        assert set(speakers(found.stdout)) == {"Ana", "Ben"}
    assert speakers(bicseg("diarize corpus/second.flac --voices turn").stdout) == ["Ben", "Ana"]
    bicseg("view talk.flac --voices speaker --link-audio")
    assert "Ben" in Path("talk.html").read_text()


def test_a_bad_sample_stops_the_run_with_one_line(bicseg):
    result = bicseg("diarize corpus --voices talk.flac --into turns", status=1)
    assert result.stderr.startswith("Error: talk.flac: it seems to hold two people")
    assert not Path("turns").exists()


def test_per_channel(bicseg):
    soundfile.write("call.wav", on_channels([0, 1], [1, 0]).T, 16_000)
    found = bicseg("diarize call.wav --per-channel --names Agent,Caller").stdout
    assert speakers(found) == ["Caller", "Agent"]
    for clash in "--num-speakers 2", "--channel 0":
        assert "leave out" in bicseg(f"diarize call.wav --per-channel {clash}", status=2).stderr
