"""Live diarization: what a stream promises, whatever its method."""

import tracemalloc

import numpy as np
import pytest
import soxr
from pyannote.core import Annotation, Segment
from two_voices import SAMPLES, TRUTH, TURNS, audio, on_channels, speakers_of_turns
from workspace import RATE

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.errors import AudioError, SettingError
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import CondensedErrorRate

METHODS = "learned", "sequential"


def followed(stream, samples=SAMPLES, cuts=None):
    pieces = np.split(samples, range(1600, samples.shape[-1], 1600) if cuts is None else cuts, -1)
    whole = Annotation()
    for turns in [*map(stream.feed, pieces), stream.close()]:
        whole.update(turns)
    return whole


def error(reference, turns):
    return CondensedErrorRate(collar=0.5)(reference, turns.support(), uem=Segment(0, 1e5))


def test_the_demo_is_followed():
    turns = followed(SpeakerDiarization().stream())
    assert turns.labels() == ["SPEAKER_00", "SPEAKER_01"]
    assert error(TRUTH, turns) < 0.1


@pytest.mark.parametrize(
    ("method", "latency", "rate"),
    [
        ("learned", 0.5, 8_000),
        ("learned", 0.77, 44_100),
        ("learned", 2, 16_000),
        ("learned", 10, 11_025),
        ("sequential", 6.5, 8_000),
    ],
)
def test_each_moment_is_given_once_and_in_time(method, latency, rate):
    stream, final, spoken = SpeakerDiarization(method=method).stream(rate, latency), 0, 0
    samples, size = soxr.resample(SAMPLES, RATE, rate), rate // 97
    for start in range(0, len(samples) + size, size):
        piece = samples[start : start + size]
        turns = stream.feed(piece) if len(piece) else stream.close()
        fed = min(start + size, len(samples)) / rate
        assert fed - latency - 1e-6 <= stream.final <= fed
        assert all(final <= turn.start < turn.end <= stream.final for turn in turns.itersegments())
        final, spoken = stream.final, spoken + turns.get_timeline().duration()
    assert final == pytest.approx(len(samples) / rate, abs=1e-5)
    assert spoken == pytest.approx(TRUTH.get_timeline().duration(), rel=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_the_cutting_of_the_samples_makes_no_difference(method):
    samples = soxr.resample(SAMPLES, RATE, 22_050)
    cuts = np.sort(np.random.default_rng(0).integers(len(samples), size=300)).repeat(2)
    whole, pieces = (
        followed(SpeakerDiarization(method=method).stream(22_050), samples, each)
        for each in ([], cuts)
    )
    assert whole
    assert whole == pieces


def test_people_keep_their_labels_over_a_long_silence():
    silence, later = np.zeros(100 * RATE, np.float32), 100 + len(SAMPLES) / RATE
    turns = followed(SpeakerDiarization().stream(), np.r_[SAMPLES, silence, SAMPLES / 5], [])
    for turn, _, _ in TRUTH.itertracks(yield_label=True):
        again = Segment(turn.start + later, turn.end + later)
        assert turns.argmax(turn) == turns.argmax(again)
    assert len(turns.labels()) == 2


@pytest.mark.parametrize("method", METHODS)
def test_max_speakers_holds(method):
    stream = SpeakerDiarization(method=method).stream(max_speakers=1)
    assert followed(stream).labels() == ["SPEAKER_00"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("length", [0, 1, 700, 5 * RATE])
def test_silence_of_any_length_has_no_turns(method, length):
    assert not followed(SpeakerDiarization(method=method).stream(), np.zeros(length))


def test_known_voices_are_named_and_others_are_not():
    voices = {"Ben": audio(np.concatenate(TURNS[3::2]))}
    stream = SpeakerDiarization().stream(voices=voices, names=["Host"])
    assert speakers_of_turns(followed(stream, SAMPLES[: 14 * RATE]))[:3] == ["Host", "Ben", "Host"]


def test_each_channel_is_one_person_despite_bleed():
    channels = on_channels((0.1, 1), (1, 0.1))
    channels[0, 10 * RATE : 13 * RATE] += TURNS[1][: 3 * RATE]
    turns = followed(SpeakerDiarization().stream(latency=0.5, per_channel=True), channels)
    assert speakers_of_turns(turns)[:2] == ["SPEAKER_01", "SPEAKER_00"]
    overlap = turns.support().get_overlap()
    assert overlap.duration() == pytest.approx(3, abs=0.6)
    assert overlap.extent() in Segment(9.8, 13.2)


def test_voices_name_channels():
    voices = {"Ana": audio(np.concatenate(TURNS[::2]))}
    stream = SpeakerDiarization().stream(per_channel=True, voices=voices)
    turns = followed(stream, on_channels((0, 1), (1, 0)))
    assert speakers_of_turns(turns)[1:4] == ["SPEAKER_00", "Ana", "SPEAKER_00"]


def test_options_that_a_stream_cannot_keep_are_refused():
    with pytest.raises(SettingError, match="leave out the embedding"):
        SpeakerDiarization(embedding=np.sort).stream()
    with pytest.raises(SettingError, match="per_channel is for the method learned"):
        SpeakerDiarization(method="sequential").stream(per_channel=True)


def test_integers_and_copied_channels_give_the_same_turns():
    integers = (SAMPLES * 32768).astype(np.int16)
    mono = followed(SpeakerDiarization().stream(), integers / 32768)
    assert followed(SpeakerDiarization().stream(), np.tile(integers, (2, 1))) == mono


def test_bad_samples_leave_the_stream_as_it_was():
    stream, turns, buffer = SpeakerDiarization().stream(), Annotation(), np.empty(8000, np.float32)
    for piece in SAMPLES[: 20 * RATE].reshape(-1, len(buffer)):
        buffer[:] = piece  # as a sound card's callback fills one buffer again
        turns.update(stream.feed(buffer))
        for bad in [0, np.nan], [np.inf], b"bytes", None, np.zeros((2, 9)), np.zeros((800, 1)):
            with pytest.raises(AudioError):
                stream.feed(bad)
    turns.update(stream.close())
    assert turns == followed(SpeakerDiarization().stream(), SAMPLES[: 20 * RATE])


def test_a_closed_stream_gives_nothing_more():
    followed(stream := SpeakerDiarization().stream(), SAMPLES[: 3 * RATE])
    assert not stream.close()
    with pytest.raises(AudioError, match="closed"):
        stream.feed(SAMPLES)


@pytest.mark.parametrize("latency", [0.49, 10.1, np.nan, "2", True])
def test_a_latency_out_of_range_is_refused(latency):
    with pytest.raises(SettingError, match=r"from 0\.5 to 10"):
        SpeakerDiarization().stream(latency=latency)


def test_the_paper_refuses_a_latency_that_its_windows_cannot_keep():
    with pytest.raises(SettingError, match=r"from 6\.5"):
        SpeakerDiarization(method="sequential").stream(latency=2)
    assert SpeakerDiarization(method="sequential", template=3).stream().latency == 8.5


def test_memory_stops_growing():
    stream, held = SpeakerDiarization().stream(), []
    tracemalloc.start()
    for _ in range(6):
        stream.feed(SAMPLES)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(held[4:]) < 1.15 * max(held[:4])


@pytest.mark.parametrize(("method", "most"), [("learned", 0.1), ("sequential", 0.2)])
def test_three_readers_are_told_apart(corpora, method, most):
    (file,) = (f for f in labelled_files(corpora / "spliced") if f["uri"] == "speakers3")
    samples = open_recording(file).samples(RATE)[: 150 * RATE]
    turns = followed(SpeakerDiarization(method=method).stream(), samples, []).support()
    found = CondensedErrorRate()(file["annotation"], turns, uem=Segment(0, 150), detailed=True)
    assert found["confusion"] / found["total"] < most
    assert found["correct"] / found["total"] > 0.65


def test_a_short_pause_is_bridged_before_its_end_is_heard():
    talk = np.concatenate([TURNS[0], np.zeros(int(0.55 * RATE), np.float32), TURNS[2]])
    assert (
        len(followed(SpeakerDiarization().stream(latency=0.5), talk).get_timeline().support()) == 1
    )
