"""Files as people bring them, and odd waveforms, through all four default pipelines."""

import numpy as np
import pytest
from pyannote.core import Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from pyannote_bicseg import (
    AudioError,
    PhoneSegmentation,
    SpeakerChangeDetection,
    SpeakerClustering,
    SpeakerDiarization,
)
from pyannote_bicseg.cli.demo import AUDIO
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.metrics import BoundaryFMeasure

pytestmark = pytest.mark.filterwarnings("ignore:'uem' was approximated")


def differences(reference, file, segments):
    """What each pipeline gets wrong on `file`, against the `results` of the clean recording."""
    turns, pieces, clusters, phones = results(file, segments)
    checks = {
        "speakers": len(turns.labels()) == 2,
        "turns": DiarizationErrorRate(collar=0.5)(reference[0], turns) <= 0.05,
        "changes": BoundaryFMeasure(tolerance=0.6, kind="changes")(reference[1], pieces) == 1,
        "clusters": DiarizationErrorRate()(reference[2], clusters) < 0.01,
        "phones": not is_lossless(file)
        or BoundaryFMeasure(tolerance=0.01)(reference[3], phones) > 0.97,
    }
    return [name for name, passed in checks.items() if not passed]


def is_lossless(file):
    return isinstance(file, dict) or file.suffix in (".flac", ".WAV")


def results(file, segments):
    return (
        SpeakerDiarization()(file),
        SpeakerChangeDetection()(file),
        SpeakerClustering()(file, segments),
        PhoneSegmentation()(file),
    )


def test_every_form_of_a_conversation_gives_the_clean_result(inputs):
    segments = read_labels(inputs / "clean.rttm")["clean"].annotation.get_timeline()
    clean = results(inputs / "clean.flac", segments)
    wrong = {path.name: differences(clean, path, segments) for path in (inputs / "audio").iterdir()}
    assert wrong
    assert {name: checks for name, checks in wrong.items() if checks} == {}


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (3e4, 0), (0.1, 0.5)])
def test_level_and_offset_do_not_matter(gain, offset):
    speech = open_recording(AUDIO).samples(16_000)
    segments = read_labels(AUDIO.with_suffix(".rttm"))["demo"].annotation.get_timeline()
    file = {"waveform": gain * speech + offset, "sample_rate": 16_000}
    assert differences(results(AUDIO, segments), file, segments) == []


@pytest.mark.parametrize("layout", ["spaced", "inverted", "one_each"])
def test_no_channel_cancels_or_hides_another(layout):
    speech = open_recording(AUDIO).samples(16_000)
    truth = read_labels(AUDIO.with_suffix(".rttm"))["demo"].annotation
    own = np.zeros(len(speech), bool)
    for start, end in truth.label_timeline(truth.labels()[0]):
        own[round(start * 16_000) : round(end * 16_000)] = True
    channels = {
        "spaced": [speech, np.pad(speech, (8, 0))[:-8]],
        "inverted": [speech, -speech],
        "one_each": [speech * own, speech * ~own],
    }
    file, segments = {"waveform": channels[layout], "sample_rate": 16_000}, truth.get_timeline()
    assert differences(results(AUDIO, segments), file, segments) == []


def test_a_speaker_on_each_audio_track_of_a_video(inputs):
    turns = SpeakerDiarization()(inputs / "reported" / "two_tracks.mp4")
    assert len(turns.labels()) == 2
    assert (
        DiarizationErrorRate(collar=0.5)(SpeakerDiarization()(inputs / "clean.flac"), turns) < 0.05
    )


@pytest.mark.parametrize("name", ["silence.flac", "hiss.flac", "no_samples.wav"])
def test_no_speech_gives_no_speakers_and_no_boundaries(inputs, name):
    turns, pieces, clusters, phones = results(inputs / "edges" / name, Timeline([Segment(0, 2)]))
    assert (len(turns), len(clusters)) == (0, 1)
    assert max(len(pieces), len(phones)) <= 1


@pytest.mark.parametrize(("name", "counts"), [("50ms", {0, 1}), ("monologue", {1})])
def test_one_voice_is_not_split(inputs, name, counts):
    assert len(SpeakerDiarization()(inputs / "edges" / f"{name}.flac").labels()) in counts


@pytest.mark.parametrize("name", ["zero_bytes.wav", "web_page.wav", "nan.wav", "cut_off.flac"])
def test_a_broken_file_gives_no_result(inputs, name):
    file = {"audio": inputs / "edges" / name, "segments": Timeline([Segment(0, 1)])}
    for pipeline in (
        SpeakerDiarization,
        SpeakerChangeDetection,
        SpeakerClustering,
        PhoneSegmentation,
    ):
        with pytest.raises(AudioError, match=name):
            pipeline()(file)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(24))
def test_an_odd_waveform_gives_results_inside_the_recording(seed):
    random = np.random.default_rng(seed)
    rate = int(random.choice([2_000, 8_000, 16_000, 44_100]))
    time = np.arange(int(rate ** random.uniform(0, 1.15))) / rate
    shapes = [
        np.ones_like(time),
        np.sign(np.sin(900 * time)),
        np.sin(3_000 * time**2),
        time == time[len(time) // 2],
        random.normal(size=len(time)) * (time % 0.5 < 0.2),
        time,
    ]
    waveform = shapes[seed % len(shapes)] * 10 ** random.uniform(-30, 11)
    given = Timeline([Segment(0, len(time) / rate)])
    turns, pieces, clusters, phones = results({"waveform": waveform, "sample_rate": rate}, given)
    assert len(clusters) == 1
    for segment in *turns.itersegments(), *pieces, *phones:
        assert 0 <= segment.start < segment.end <= len(time) / rate
