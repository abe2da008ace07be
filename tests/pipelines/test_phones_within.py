from itertools import pairwise

import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from workspace import DEMO, RATE

from pyannote_bicseg import LabelError, PhoneSegmentation, SettingError
from pyannote_bicseg.errors import AudioWarning
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.phones import alignment
from pyannote_bicseg.phones.learned.model import shipped_weights
from pyannote_bicseg.pipelines import within

SPEECH = open_recording(DEMO / "demo.ogg").samples(RATE)[: 9 * RATE]
(DEMO_PHONES,) = read_labels(DEMO / "phones.TextGrid", task="phones").values()
SPAN = DEMO_PHONES.annotation.get_timeline().extent()
TEXT = "dɪd ju ˈlɪsən tə ðə teɪps ðat wi meɪd at ðə ˈhɑbə last ˈsʌmə"
PHONES = [label for *_, label in DEMO_PHONES.annotation.itertracks(yield_label=True)]
FIRST_FORMAT = {
    name: array
    for name, array in shipped_weights().items()
    if not name.startswith(("branch", "sounds", "level"))
}
each_pipeline = pytest.mark.parametrize(
    "options", [{}, {"method": "sequential"}, {"arrays": FIRST_FORMAT}], ids=["new", "paper", "old"]
)


def given(samples=SPEECH):
    return {"waveform": samples[None], "sample_rate": RATE, "uri": "demo"}


def words(*rows):
    return Annotation.from_records((Segment(a, b), n, text) for n, (a, b, text) in enumerate(rows))


def placed(labels, samples=SPEECH, **options):
    return PhoneSegmentation(**options).table(given(samples), within=labels, transcribed=True)


@each_pipeline
def test_intervals_are_tiled_and_keep_their_edges(options):
    pipeline = PhoneSegmentation(**options)
    spans = Timeline([Segment(1 / 1.3, 1.2345678912345), Segment(2, 2.004), Segment(4.1, 9.05)])
    rows, free = pipeline.table(given(), within=spans), pipeline(given())
    parts = [[row for row in rows if Segment(*row[:2]) in span] for span in spans]
    assert sum(map(len, parts)) == len(rows) > 30
    for span, own in zip(spans, parts, strict=True):
        assert (own[0].start, own[-1].end, own[0].confidence) == (*span, 1)
        assert all(one.start < one.end == other.start for one, other in pairwise(own))
        assert {row.start for row in own[1:]} <= {segment.start for segment in free}
    timeline = pipeline(given(), within=spans)
    assert timeline == pipeline.annotate(given(), within=spans).get_timeline()
    assert list(timeline) == [Segment(*row[:2]) for row in rows]


@each_pipeline
def test_no_intervals_give_no_phones(options):
    assert not PhoneSegmentation(**options)(given(), within=Timeline())
    assert not placed(Annotation(), SPEECH[:0], **options)


@each_pipeline
def test_a_transcription_gets_its_phones_in_order(options):
    rows = placed(words((*SPAN, TEXT)), **options)
    spoken = [row for row in rows if row.label != "pause"]
    assert [row.label for row in spoken] == PHONES
    assert (rows[0].start, rows[-1].end) == tuple(SPAN)
    assert all(one.start < one.end == other.start for one, other in pairwise(rows))
    starts = np.array([row.start for row in spoken])
    made = [segment.start for segment in DEMO_PHONES.annotation.itersegments()]
    assert np.abs(starts - made).max() < 0.2  # the synthesizer's own times are rough
    heard = np.array([segment.start for segment in PhoneSegmentation(**options)(given())])
    assert np.mean(np.abs(starts[:, None] - heard).min(axis=1) < 0.015) > 0.6


def test_pauses_between_and_around_words_are_found():
    sentence = SPEECH[int(SPAN.start * RATE) : int(SPAN.end * RATE)]
    gap = np.zeros(3 * RATE)
    samples = np.r_[gap, sentence, gap, sentence, gap]
    samples += np.random.default_rng(0).normal(0, 1e-3, len(samples))
    rows = placed(words((0, len(samples) / RATE, f"{TEXT} {TEXT}")), samples)
    long = [n for n, row in enumerate(rows) if row.end - row.start > 0.4]
    assert [rows[n].label for n in long] == ["pause"] * 3
    assert [sum(row.label != "pause" for row in rows[:n]) for n in long] == [
        n * len(PHONES) for n in range(3)
    ]


def test_what_the_phones_are_counts():
    start = next(row for row in placed(words((*SPAN, TEXT))) if row.label == "s").start
    (_, right), (_, wrong) = (
        placed(words((start - 0.04, start + 0.08, text))) for text in ("ɪs", "sɪ")
    )
    assert right.start == pytest.approx(start, abs=0.01)
    assert right.confidence > wrong.confidence


def test_an_interval_does_not_depend_on_the_others(monkeypatch):
    rows = [(*SPAN, TEXT), (4.2, 4.9, "жa☃ta"), (5, 5.2, "HH AY1"), (5.2, 5.5, "a")]
    together = placed(words(*rows))
    monkeypatch.setattr(alignment, "BATCH", 1)
    alone = placed(words(*rows))
    assert [row.label for row in alone[-8:]] == [*"жa☃ta", "HH", "AY1", "a"]
    np.testing.assert_allclose([row[:2] for row in together], [row[:2] for row in alone], atol=2e-4)


def test_any_interval_with_room_is_tiled_by_its_phones():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice([*"ptkbaiusmlʔ"], rng.integers(1, 9))) for _ in range(200)]
    starts, slack = rng.uniform(0, 7, 200), rng.choice([0.011, 0.05, 1.5], 200)
    asked = sorted(
        (a, a + 0.01 * len(t) + s, t) for a, s, t in zip(starts, slack, texts, strict=True)
    )
    rows = iter(placed(words(*asked), np.r_[SPEECH[: 6 * RATE], np.zeros(3 * RATE)]))
    for start, end, text in asked:
        own = [next(rows) for _ in text]
        assert ("".join(row.label for row in own), own[0].start, own[-1].end) == (text, start, end)
        assert all(row.end - row.start > 0.0015 and 0 <= row.confidence <= 1 for row in own)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((2, 2.03, "pataka"), r"demo: left out 'pataka' at 2\.000 to 2\.030 s: .* its 6 phones"),
        ((2, 2.001, "a"), "too short"),
        ((2, 3, "..."), "holds no phones"),
        ((8.5, 9.5, "a"), "the audio runs only from 0 to 9.000 s"),
        ((2, 8, "a"), "over the limit"),
    ],
)
def test_an_interval_that_cannot_be_done_is_named_and_the_rest_are(monkeypatch, row, message):
    monkeypatch.setattr(within, "LONGEST", 5)
    with pytest.warns(AudioWarning, match=message):
        rows = placed(words((1, 1.4, "ta"), row))
    assert [row.label for row in rows] == ["t", "a"]


def test_wrong_calls_are_refused():
    for labels in None, Timeline([SPAN]):
        with pytest.raises(SettingError, match="transcribed needs within"):
            placed(labels)
    with pytest.raises(SettingError, match="a Timeline or an Annotation"):
        PhoneSegmentation()(given(), within="words.TextGrid")
    with pytest.raises(LabelError, match="milliseconds"):
        placed(words((1500, 1900, "ta")))


@pytest.mark.parametrize("method", PhoneSegmentation.methods)
def test_boundaries_that_a_stricter_setting_keeps_are_the_confident_ones(method):
    stricter = {"learned": {"threshold": 0.8}, "sequential": {"penalty": 0.6}}[method]
    kept = np.array([s.start for s in PhoneSegmentation(method=method, **stricter)(given())])
    rows = PhoneSegmentation(method=method).table(given())[1:]
    stays = np.array([np.abs(kept - row.start).min() < 0.003 for row in rows])
    confidences = np.array([row.confidence for row in rows])
    assert confidences[stays].mean() > confidences[~stays].mean() + 0.1


@pytest.mark.parametrize(
    ("corpus", "gap", "least"), [("timit", " ", 0.9), ("voxangeles", "", 0.85)]
)
def test_transcribed_accuracy_on_real_speech(corpora, corpus, gap, least):
    pipeline, wrong, confidences = PhoneSegmentation(), [], []
    for file in labelled_files(corpora / corpus, task="phones"):
        spans, _, labels = zip(*file["annotation"].itertracks(yield_label=True), strict=True)
        text = words((spans[0].start, spans[-1].end, gap.join(labels)))
        rows = pipeline.table(file, within=text, transcribed=True)
        assert tuple(row.label for row in rows) == labels
        wrong += [abs(a.start - b.start) > 0.02 for a, b in zip(rows[1:], spans[1:], strict=True)]
        confidences += [row.confidence for row in rows[1:]]
    assert 1 - np.mean(wrong) > least
    assert np.take(wrong, np.argsort(confidences)[: len(wrong) // 10]).mean() > 3 * np.mean(wrong)
