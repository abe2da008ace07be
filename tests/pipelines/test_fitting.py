import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from pyannote.core import Segment, Timeline
from workspace import DEMO, RATE

from pyannote_bicseg import LabelError, PhoneSegmentation, SettingError
from pyannote_bicseg.cli import main
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.labels.folders import labelled_files
from pyannote_bicseg.metrics import BoundaryFMeasure
from pyannote_bicseg.phones.learned import model

SPEECH = open_recording(DEMO / "demo.ogg").samples(RATE)


def labelled(samples):
    """By someone who puts each boundary 30 ms later than the default does."""
    file = {"waveform": samples[None], "sample_rate": RATE}
    late = [Segment(s.start + 0.03, s.end + 0.03) for s in PhoneSegmentation()(file)]
    return file | {"annotation": Timeline(late[1:-1])}


TAUGHT, UNSEEN = labelled(SPEECH[: 23 * RATE]), labelled(SPEECH[23 * RATE :])


def score(pipeline):
    return BoundaryFMeasure()(UNSEEN["annotation"], pipeline(UNSEEN))


@pytest.fixture(scope="module")
def fitted():
    return PhoneSegmentation().fit([TAUGHT])


def test_a_convention_carries_over_to_other_speech(fitted):
    assert score(PhoneSegmentation()) < 0.4 < 0.65 < score(fitted)
    assert fitted.held_back.before < 0.55 < 0.75 < fitted.held_back.after


def test_the_part_of_a_recording_that_is_not_labelled_yet_teaches_nothing(fitted):
    longer = np.r_[SPEECH[: 23 * RATE], np.tile(SPEECH, 3)]
    begun = TAUGHT | {"waveform": longer[None], "annotated": Timeline([Segment(0, 100)])}
    assert score(PhoneSegmentation().fit([begun])) > score(fitted) - 0.08


def test_a_saved_fit_needs_neither_pickle_nor_the_shipped_weights(fitted, tmp_path, monkeypatch):
    expected = fitted(UNSEEN)
    fitted.save_pretrained(tmp_path)
    with np.load(tmp_path / "arrays.npz", allow_pickle=False) as arrays:
        assert {array.dtype for array in arrays.values()} == {np.dtype(np.float32)}
    monkeypatch.delattr(model, "shipped_weights")
    assert PhoneSegmentation.from_pretrained(tmp_path)(UNSEEN) == expected


def test_a_fit_hears_no_boundaries_in_hiss(fitted):
    hiss = np.random.default_rng(0).normal(size=(1, 3 * RATE))
    assert len(fitted({"waveform": hiss, "sample_rate": RATE})) == 1


@pytest.mark.parametrize("damage", [np.zeros(3), np.full((1, 64, 4), np.nan), np.array("text")])
def test_damaged_arrays_are_refused(fitted, damage):
    with pytest.raises(SettingError, match="fitted arrays"):
        PhoneSegmentation(arrays={**fitted.arrays, "correction": damage})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "too few labels to fit: 0 boundaries"),
        ([UNSEEN], "too few labels"),
        ([TAUGHT | {"annotated": Timeline([Segment(0, 5)])}], "too few labels"),
        ([TAUGHT | {"annotation": None}], 'no "annotation"'),
        ([TAUGHT | {"waveform": SPEECH[None, :RATE]}], "past the end of the audio at 1.00 s"),
    ],
)
def test_unusable_labels_are_named(files, message):
    with pytest.raises(LabelError, match=message):
        PhoneSegmentation().fit(files)


def test_labels_of_speaker_turns_are_not_taken_for_phones():
    turns = Timeline([Segment(start, start + 2) for start in range(0, 22, 2)])
    with pytest.raises(LabelError, match="too far apart to be phones"):
        PhoneSegmentation().fit([TAUGHT | {"annotation": turns}] * 20)


def test_only_the_learned_method_is_fitted():
    with pytest.raises(SettingError, match="only the learned method"):
        PhoneSegmentation(method="sequential").fit([TAUGHT])


def test_the_command_fits_and_its_folder_loads(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(workspace / "sentences", "labelled")

    def run(line):
        return CliRunner().invoke(main, line.split())

    assert (
        "no interval tier is named 'syllables'"
        in run("fit labelled --into mine --tier syllables").stderr
    )
    assert "before" in run("fit labelled --into mine").stdout
    assert "--overwrite" in run("fit labelled --into mine").stderr
    mine = run("phones labelled/0.flac --config mine")
    assert mine.exit_code == 0
    assert mine.stdout != run("phones labelled/0.flac").stdout


def test_a_fit_gains_on_other_languages(corpora):
    files = sorted(labelled_files(corpora / "voxangeles", task="phones"), key=lambda f: f["uri"])
    scores = []
    for pipeline in PhoneSegmentation(), PhoneSegmentation().fit(files[:140:2]):
        metric = BoundaryFMeasure()
        for file, found in pipeline(files[140:]):
            metric(file["annotation"], found, uem=file["annotated"])
        scores.append(abs(metric))
    assert scores[1] > scores[0] + 0.02
