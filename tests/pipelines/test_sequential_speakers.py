"""The speaker paper's methods: their settings, their preset and their accuracy."""

from importlib.resources import files

import pytest

from pyannote_bicseg import SpeakerChangeDetection, SpeakerClustering, SpeakerDiarization
from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import BoundaryFMeasure, KMeasure

(DEMO,) = labelled_files(files("pyannote_bicseg") / "demo")


@pytest.mark.parametrize("method", ["sequential", "glr", "bic"])
def test_the_paper_preset_finds_changes_in_studio_speech(corpora, method):
    file = labelled_files(corpora / "studio")[0]
    pieces = SpeakerChangeDetection(method=method, preset="paper")(file)
    assert BoundaryFMeasure(kind="changes")(file["annotation"], pieces) > 0.6


@pytest.mark.parametrize(("deltas", "dimensions"), [(0, 12), (1, 24), (2, 36)])
def test_the_papers_feature_dimensions(deltas, dimensions):
    turns = SpeakerDiarization(method="sequential", preset="paper", deltas=deltas)(DEMO["audio"])
    assert turns.speaker_embeddings.shape[1] == 2 * dimensions  # means and deviations


@pytest.mark.parametrize("method", ["sequential", "glr", "bic"])
@pytest.mark.parametrize("deltas", [1, 2])
def test_deltas_need_no_other_penalty(method, deltas):
    metric = BoundaryFMeasure(kind="changes")
    metric(DEMO["annotation"], SpeakerChangeDetection(method=method, deltas=deltas)(DEMO["audio"]))
    assert metric.rates()["recall"] > 0.5  # under the full penalty it is 0


def test_more_cepstra_than_bands_are_refused():
    with pytest.raises(SettingError, match="fewer than bands"):
        SpeakerChangeDetection(method="glr", cepstra=30, bands=20)


def test_trials_are_in_seconds_and_give_the_unreviewed_changes():
    detector = SpeakerChangeDetection(method="sequential", review_reach=0, review_penalty=0)
    crossings = [trial.crossing for trial in detector.trials(DEMO["audio"]) if trial.accepted]
    assert len(crossings) >= 5
    assert crossings == pytest.approx(
        [piece.start for piece in detector(DEMO["audio"])][1:], abs=0.01
    )


def test_only_the_sequential_search_has_trials():
    with pytest.raises(SettingError, match="not glr"):
        SpeakerChangeDetection(method="glr").trials(DEMO["audio"])


def test_the_crossing_of_the_threshold_curves_mends_a_bad_threshold():
    clusterer = SpeakerClustering(method="sequential", threshold=50, merge_threshold=-1000)
    assert len(clusterer(DEMO["audio"], DEMO["annotation"]).labels()) == 6
    clusterer.instantiate({"threshold": clusterer.threshold_curves([dict(DEMO)]).crossing})
    assert len(clusterer(DEMO["audio"], DEMO["annotation"]).labels()) == 2


def test_threshold_curves_need_labels():
    with pytest.raises(LabelError, match="annotation"):
        SpeakerClustering(method="sequential").threshold_curves([DEMO["audio"]])


@pytest.mark.parametrize(("corpus", "least"), [("studio", 0.908), ("spliced", 0.85)])
def test_change_accuracy(corpora, corpus, least):
    metric, detector = BoundaryFMeasure(kind="changes"), SpeakerChangeDetection(method="sequential")
    for file in labelled_files(corpora / corpus):
        metric(file["annotation"], detector(file))
    assert abs(metric) >= least


def test_clustering_accuracy(corpora):
    clusterer = SpeakerClustering(method="sequential")
    for file in labelled_files(corpora / "spliced"):
        assert KMeasure()(file["annotation"], clusterer(file, file["annotation"])) >= 0.97
