from pathlib import Path

import numpy as np
import pytest
import soundfile

from pyannote_bicseg import SpeakerDiarization

RATE = 44_100
ROWS = "start,end,speaker\n0.5,2,Ana\n1.5,3,Bo\n3.5,4,Ana\n"


def record(name="call.wav", subtype="PCM_16"):
    noise = np.random.default_rng(0).uniform(-0.2, 0.6, (5 * RATE, 2))  # with a DC offset
    soundfile.write(name, noise, RATE, subtype)
    Path("call.csv").write_text(ROWS)
    samples = soundfile.read(name)[0]
    return lambda *spans: np.vstack([samples[int(a * RATE) : int(b * RATE)] for a, b in spans])


def clips(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.name[0] != ".")


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("call.wav", "PCM_16"),
        ("call.wav", "FLOAT"),
        ("call.flac", "PCM_16"),
        ("call.flac", "PCM_24"),
    ],
)
def test_a_speakers_clip_is_the_original_samples(name, subtype, bicseg):
    cut = record(name, subtype)
    bicseg(f"split {name} --labels call.csv --by speaker --into out")
    assert clips("out") == ["Ana.wav", "Bo.wav"]
    samples, rate = soundfile.read("out/Ana.wav")
    assert (rate, soundfile.info("out/Ana.wav").subtype) == (RATE, subtype)
    np.testing.assert_array_equal(samples, cut((0.5, 2), (3.5, 4)))


def test_turns_without_their_overlap(bicseg):
    cut = record()
    bicseg("split call.wav --labels call.csv --by turn --skip-overlap --into out")
    assert clips("out") == [
        "Ana/call_00000500-00001500.wav",
        "Ana/call_00003500-00004000.wav",
        "Bo/call_00002000-00003000.wav",
    ]
    np.testing.assert_array_equal(soundfile.read(f"out/{clips('out')[2]}")[0], cut((2, 3)))


def test_with_no_labels_it_diarizes_and_each_of_several_recordings_gets_a_folder(bicseg):
    bicseg("split corpus --into out --jobs 2 --num-speakers 2")
    assert {name.partition("/")[0] for name in clips("out")} == {"first", "second", "third"}
    for label, seconds in SpeakerDiarization()("corpus/first.flac", num_speakers=2).chart():
        assert soundfile.info(f"out/first/{label}.wav").duration == pytest.approx(seconds, abs=0.01)


def test_any_label_makes_a_file_of_its_own_inside_the_folder(bicseg):
    record()
    Path("call.csv").write_text(
        "start,end,speaker\n0,1,../up\n1,2,ana\n2,3,Ana\n3,4,..\n4,9,Zoë B\n"
    )
    assert "labels run to 9.0 s" in bicseg("split call.wav --labels call.csv --into out").stderr
    assert clips("out") == ["Ana~2.wav", "Zoë B.wav", "_._up.wav", "__.wav", "ana.wav"]


def test_only_its_own_clips_are_replaced_and_none_is_deleted(bicseg):
    record()
    line = "split call.wav --labels call.csv --into out"
    bicseg(line)
    Path("call.csv").write_text(ROWS.replace("Bo", "Cy"))
    assert "Bo.wav: left from an earlier run" in bicseg(line).stderr
    assert "holds the result for" in bicseg(line.replace("call.wav", "talk.flac"), 1).stderr
    Path("out/Ana.wav").write_text("mine")
    assert "has been changed" in bicseg(line, 1).stderr
    assert Path("out/Ana.wav").read_text() == "mine"


def test_audio_that_breaks_off_gives_no_clips(bicseg):
    Path("cut.flac").write_bytes(Path("talk.flac").read_bytes()[:200_000])
    assert (
        "breaks off" in bicseg("split cut.flac --labels talk.rttm --by turn --into out", 1).stderr
    )
    assert [path.name for path in Path("out").iterdir()] == []
    assert (
        "leave out --method"
        in bicseg("split talk.flac --labels talk.rttm --method x --into o", 2).stderr
    )
