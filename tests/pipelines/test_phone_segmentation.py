import shutil
import subprocess
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pytest
import soxr
from click.testing import CliRunner
from praatio import textgrid
from pyannote.core import Segment, Timeline
from workspace import DEMO, RATE

from pyannote_bicseg import PhoneSegmentation
from pyannote_bicseg.cli import main
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import BoundaryFMeasure
from pyannote_bicseg.phones.learned import model
from pyannote_bicseg.phones.pauses import Phones
from pyannote_bicseg.pipelines.phones import PhoneMethod
from pyannote_bicseg.settings import Settings

SPEECH = open_recording(DEMO / "demo.ogg").samples(RATE)[: 9 * RATE]
each_method = pytest.mark.parametrize("method", PhoneSegmentation.methods)

LIST_INTERVALS = """
form List
    sentence path
endform
Read from file: path$
count = Get number of intervals: 1
for index to count
    end = Get end time of interval: 1, index
    label$ = Get label of interval: 1, index
    appendInfoLine: end, ",", label$
endfor
"""


def given(samples, rate=RATE):
    return {"waveform": samples[None], "sample_rate": rate}


@each_method
def test_segments_tile_the_recording(method):
    pipeline = PhoneSegmentation(method=method)
    phones, labelled = pipeline(given(SPEECH)), pipeline.annotate(given(SPEECH))
    assert 60 < len(phones) < 160
    assert all(one.end == other.start for one, other in pairwise(phones))
    assert phones.extent() == Segment(0, 9)
    assert vars(phones) == vars(Timeline(list(phones), phones.uri))
    assert labelled.get_timeline() == phones
    assert labelled.labels() == ["pause", "phone"]


@each_method
def test_a_long_noisy_pause_is_one_segment(method):
    samples = np.insert(SPEECH, 0, np.zeros(5 * RATE))
    samples = np.r_[SPEECH, samples] + np.random.default_rng(0).normal(0, 1e-3, 23 * RATE)
    pauses = PhoneSegmentation(method=method).annotate(given(samples)).label_timeline("pause")
    assert any(Segment(9.1, 14) in pause for pause in pauses)


@each_method
@pytest.mark.parametrize("sound", ["silence", "hiss", "rumble", "hum", "buzz"])
def test_steady_sound_has_no_boundaries(method, sound):
    hiss = np.random.default_rng(0).normal(0, 0.1, 4 * RATE)
    samples = {
        "silence": 0 * hiss,
        "hiss": hiss,
        "rumble": np.convolve(hiss, 0.95 ** np.arange(200), "same") / 5,
        "hum": np.sin(2 * np.pi * 50 * np.arange(len(hiss)) / RATE) / 5 + hiss / 100,
        "buzz": sum(
            np.sin(k * (2 * np.pi * 60 * np.arange(4 * RATE) / RATE + 1)) / k for k in range(1, 8)
        ),
    }[sound]
    labelled = PhoneSegmentation(method=method).annotate(given(samples))
    assert list(labelled.itertracks(yield_label=True)) == [(Segment(0, 4), "_", "pause")]


@each_method
@pytest.mark.parametrize("length", [0, 1, 17, 81, 161, 801])
def test_very_short_recordings_are_tiled_too(method, length):
    phones = PhoneSegmentation(method=method)(given(SPEECH[RATE : RATE + length]))
    assert phones.duration() == pytest.approx(length / RATE)


@pytest.mark.parametrize(("gain", "rate"), [(1e-4, RATE), (1e4, RATE), (1, 44_100)])
def test_level_and_sample_rate_do_not_matter(gain, rate):
    pipeline = PhoneSegmentation()
    other = pipeline(given(gain * soxr.resample(SPEECH, RATE, rate), rate))
    assert BoundaryFMeasure(tolerance=0.002)(pipeline(given(SPEECH)), other) > 0.97


def test_a_sentence_beside_a_much_louder_one_keeps_its_boundaries():
    def middle(gain):
        sentence = SPEECH[: int(3.7 * RATE)]
        found = PhoneSegmentation()(given(np.r_[sentence, gain * sentence, sentence]))
        return found.crop(Segment(3.9, 7.2))

    assert BoundaryFMeasure()(middle(1), middle(0.01)) > 0.95


def test_samples_in_numpys_default_integers_are_not_taken_for_silence():
    whole = np.round(SPEECH * 32767).astype(np.int64)
    found = (PhoneSegmentation()(given(samples)) for samples in (SPEECH, whole))
    assert BoundaryFMeasure(tolerance=0.002)(*found) > 0.97


def test_chunks_leave_no_seams(monkeypatch):
    whole = PhoneSegmentation()(given(SPEECH))
    monkeypatch.setattr(model, "CHUNK", 77)
    assert BoundaryFMeasure(tolerance=2e-4)(whole, PhoneSegmentation()(given(SPEECH))) == 1


def test_a_lower_threshold_gives_more_boundaries():
    counts = [len(PhoneSegmentation(threshold=t)(given(SPEECH))) for t in (0.1, 0.4, 0.8)]
    assert counts[0] > counts[1] > counts[2]


@each_method
def test_the_curve_is_high_at_the_boundaries(method):
    pipeline = PhoneSegmentation(method=method)
    curve = pipeline.curve(given(SPEECH))
    at = [curve.sliding_window.closest_frame(phone.start) for phone in pipeline(given(SPEECH))]
    assert curve.extent.end == pytest.approx(9, abs=0.01)
    assert np.median(curve.data[at[1:], 0]) > np.percentile(curve.data, 75)


@pytest.fixture
def written(workspace, tmp_path):
    """The command's TextGrid, and the ends and blankness of the segments that it should hold."""
    audio = workspace / "talk.flac"
    assert CliRunner().invoke(main, ["phones", str(audio), "--into", str(tmp_path)]).exit_code == 0
    tracks = list(PhoneSegmentation().annotate(audio).itertracks(yield_label=True))
    ends, blanks = [s.end for s, _, _ in tracks], [label == "pause" for _, _, label in tracks]
    return tmp_path / "talk.TextGrid", pytest.approx(ends, abs=1e-6), blanks


def test_praatio_opens_the_output(written):
    path, ends, blanks = written
    intervals = textgrid.openTextgrid(path, includeEmptyIntervals=True).getTier("phones").entries
    assert [interval.end for interval in intervals] == ends
    assert [not interval.label for interval in intervals] == blanks


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
def test_praat_opens_the_output(written):
    path, ends, blanks = written
    script = path.with_suffix(".praat")
    script.write_text(LIST_INTERVALS)
    listed = subprocess.check_output(["praat", "--no-pref-files", "--run", script, path], text=True)
    rows = [line.split(",") for line in listed.splitlines()]
    assert [float(end) for end, _ in rows] == ends
    assert [not label for _, label in rows] == blanks


@pytest.mark.parametrize(
    ("method", "corpus", "least"),
    [("learned", "timit", 0.87), ("learned", "voxangeles", 0.75), ("sequential", "timit", 0.75)],
)
def test_accuracy_on_real_speech(corpora, method, corpus, least):
    pipeline, metric = PhoneSegmentation(method=method), BoundaryFMeasure()
    for file, phones in pipeline(labelled_files(corpora / corpus, task="phones")):
        metric(file["annotation"], phones, uem=file["annotated"])
    assert abs(metric) > least


def test_a_method_of_ones_own_needs_no_confidences():
    class Halves(PhoneMethod):
        settings_class = Settings

        def analyse(self, recording):
            return recording.samples(RATE)

        def segment(self, features, duration):
            return Phones(np.linspace(0, duration, 3), np.zeros(2, bool))

    class Halving(PhoneSegmentation):
        methods: ClassVar = {"halves": Halves}

    file = {"waveform": SPEECH[None], "sample_rate": RATE}
    assert list(Halving()(file)) == [Segment(0, 4.5), Segment(4.5, 9)]
    np.testing.assert_equal([row.confidence for row in Halving().table(file)], [1, np.nan])
