"""What the default speaker methods do beyond the contract that all methods keep."""

from importlib.resources import files

import numpy as np
import pytest
import soxr

from pyannote_bicseg import SpeakerChangeDetection, SpeakerClustering, SpeakerDiarization
from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.evaluation import score
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import CondensedErrorRate, KMeasure
from pyannote_bicseg.speakers.learned import features, segments

RATE = 16_000
DEMO = files("pyannote_bicseg") / "demo"
SAMPLES = open_recording(DEMO / "demo.ogg").samples(RATE)
(TRUTH,) = (labels.annotation for labels in read_labels(DEMO / "demo.rttm").values())
TIME = np.arange(12 * RATE) / RATE


def audio(*parts):
    return {"waveform": np.concatenate(parts, dtype=np.float32)[None], "sample_rate": RATE}


def tones(phase, count):
    return sum(np.sin(2 * np.pi * harmonic * phase) / harmonic for harmonic in range(1, count))


def tune():
    notes = np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], 48)
    pitch = 220 * 2 ** (notes[(TIME * 4).astype(int)] / 12)
    return tones(np.cumsum(pitch) / RATE, 8) * np.exp(-8 * (TIME % 0.25)) + tones(110 * TIME, 4) / 3


NOT_SPEECH = {
    "hum": tones(50 * TIME, 20),
    "tone": np.sin(2 * np.pi * 1000 * TIME),
    "music": tune(),
    "clicks": 1.0 * (np.arange(len(TIME)) % 7000 == 0),
    "bursts of hiss": np.random.default_rng(0).normal(size=len(TIME)) * (TIME % 1 < 0.4),
}


@pytest.mark.parametrize("gain", [1e-4, 0.2])
@pytest.mark.parametrize("sound", NOT_SPEECH.values(), ids=NOT_SPEECH)
def test_other_sounds_are_not_speech(sound, gain):
    assert not SpeakerDiarization()(audio(gain * sound))


def test_music_before_the_talk_is_left_out():
    turns = SpeakerDiarization()(audio(0.2 * NOT_SPEECH["music"], SAMPLES))
    assert len(turns.labels()) == 2
    assert turns.get_timeline().extent().start > 11.8


def test_a_long_talk_is_labelled_whole_from_a_sample(monkeypatch):
    talk = audio(SAMPLES)
    whole = SpeakerDiarization()(talk)
    monkeypatch.setattr(features, "MOST_FRAMES", 220)
    monkeypatch.setattr(features, "STRETCH", 20)
    monkeypatch.setattr(features, "BLOCK", 150)
    monkeypatch.setattr(segments, "MOST_FRAMES", 150)
    sampled = SpeakerDiarization()(talk)
    assert len(whole.labels()) == len(sampled.labels()) == 2
    assert CondensedErrorRate(collar=0.5)(whole, sampled) < 0.02
    assert KMeasure()(whole, SpeakerClustering()(talk, whole)) > 0.9


def test_an_absurd_count_is_refused():
    never_the_same = (soxr.resample(SAMPLES, 10, speed) for speed in range(7, 15))
    with pytest.raises(SettingError, match="at most 500 speakers"):
        SpeakerDiarization()(audio(*never_the_same), num_speakers=10**6)


def test_a_change_in_a_long_pause_follows_the_background():
    first, second = (
        SAMPLES[round(a * RATE) : round(b * RATE)] for a, b in TRUTH.get_timeline()[:2]
    )
    pause = np.zeros(RATE)
    hissing = np.concatenate([first, pause, first, pause[: RATE // 4]])
    hissing += np.random.default_rng(0).normal(0, 0.003, len(hissing))
    pieces = SpeakerChangeDetection()(audio(hissing, pause, pause, second, pause, second))
    assert [piece.start for piece in pieces] == [0, pytest.approx(len(hissing) / RATE, abs=0.3)]


def test_embeddings_find_the_same_person_in_another_recording():
    turns = list(TRUTH.itersegments())
    cut = round(turns[3].start * RATE)
    first, second = (
        SpeakerDiarization()(audio(half), num_speakers=2).speaker_embeddings
        for half in (SAMPLES[:cut], SAMPLES[cut:])
    )
    assert (first @ second.T).argmax(axis=1).tolist() == [1, 0]  # the other one opens the second


@pytest.mark.parametrize(
    ("corpus", "least"), [("conversations", 0.79), ("spliced", 0.98), ("studio", 0.97)]
)
def test_change_accuracy(corpora, corpus, least):
    found = {f["uri"]: SpeakerChangeDetection()(f) for f in labelled_files(corpora / corpus)}
    assert score(corpora / corpus, found, task="changes").total["boundary F-measure"] >= least


def test_error_on_real_conversations_at_four_delays(corpora):
    truth, found = {}, {}
    for file in (f for name in ("conversations", "hard") for f in labelled_files(corpora / name)):
        samples = open_recording(file).samples(16_000)
        for milliseconds in 0, 7, 19, 33:  # all well within the collar
            late, uri = np.pad(samples, (16 * milliseconds, 0)), f"{file['uri']}+{milliseconds}"
            truth[uri] = file["annotation"]
            found[uri] = SpeakerDiarization()({"waveform": late, "sample_rate": 16_000})
    assert score(truth, found, collar=0.5).total["diarization error rate"] <= 0.095


def test_one_reader_is_one_speaker(inputs):
    assert len(SpeakerDiarization()(inputs / "reported" / "one_reader.flac").labels()) == 1


def test_three_seconds_of_one_reader_are_one_speaker(inputs):
    samples = open_recording(inputs / "reported" / "one_reader.flac").samples(16_000)
    clips = samples[: len(samples) // 48_000 * 48_000].reshape(-1, 48_000)
    found = [SpeakerDiarization()({"waveform": clip, "sample_rate": 16_000}) for clip in clips]
    assert {len(turns.labels()) for turns in found} == {1}
