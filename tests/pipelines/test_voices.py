import pickle

import numpy as np
import pytest
import soundfile
from speaker_models import spectrum
from two_voices import SAMPLES, TALK, TURNS, audio, on_channels, speakers_of_turns
from workspace import RATE

from pyannote_bicseg import AudioError, AudioWarning, SettingError, SpeakerDiarization
from pyannote_bicseg.batch import run_corpus
from pyannote_bicseg.pipelines.learned import LearnedDiarization

ANA, BEN = np.concatenate(TURNS[2::2]), np.concatenate(TURNS[3::2])
OPENING = audio(SAMPLES[: 9 * RATE])  # a turn of each, which the samples do not hold


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, samples in files.items():
            (path := tmp_path / "voices" / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, samples, RATE)
        return tmp_path / "voices"

    return write


def in_order(turns):
    return list(dict.fromkeys(label for *_, label in turns.itertracks(yield_label=True)))


@pytest.mark.parametrize("embedding", [None, spectrum])
def test_people_are_named_from_other_speech(folder, embedding):
    voices = folder(**{"Ana Silva.wav": ANA, "Ben/1.flac": TURNS[3], "ben.wav": TURNS[5]})
    turns = SpeakerDiarization(embedding=embedding)(OPENING, voices=voices)
    assert [name.title() for name in in_order(turns)] == ["Ana Silva", "Ben"]
    assert turns.exclusive_speaker_diarization.labels() == turns.labels()
    assert len(turns.speaker_embeddings) == 2


def test_anyone_else_keeps_a_number_or_takes_one_of_the_names():
    pipeline, voices = SpeakerDiarization(), {"Ana": audio(ANA)}
    assert in_order(pipeline(OPENING, voices=voices)) == ["Ana", "SPEAKER_00"]
    assert in_order(pipeline(OPENING, voices=voices, names=["Guest"])) == ["Ana", "Guest"]
    assert in_order(pipeline(audio(BEN), voices=voices)) == ["SPEAKER_00"]
    assert in_order(pipeline(OPENING, voices={"SPEAKER_00": audio(BEN)})) == [
        "SPEAKER_01",
        "SPEAKER_00",
    ]


def test_channels_are_named_by_their_voices():
    call = audio(on_channels([0, 1], [1, 0]))
    turns = SpeakerDiarization()(call, voices={"Ana": [audio(ANA)]}, per_channel=True)
    assert speakers_of_turns(turns) == ["Ana", "SPEAKER_00"] * 3


def test_voices_join_what_would_be_split():
    pipeline, voices = SpeakerDiarization(), {"Ana": audio(ANA), "Ben": audio(BEN)}

    def speakers(turns):  # less any scrap that is too short to show whose it is
        return sorted(label for label, seconds in turns.chart() if seconds > 2)

    while len(speakers(pipeline(TALK))) == 2:
        pipeline.instantiate({"merge_threshold": pipeline.merge_threshold + 0.5})
    assert speakers(pipeline(TALK, voices=voices)) == ["Ana", "Ben"]


@pytest.mark.parametrize("method", ["learned", "sequential"])
def test_names_go_by_order_of_appearance(method):
    pipeline = SpeakerDiarization(method=method)
    assert in_order(pipeline(TALK, names="Zoe, Al,Spare", num_speakers=2)) == ["Zoe", "Al"]
    assert in_order(pipeline(TALK, names=["Zoe"], num_speakers=2)) == ["Zoe", "SPEAKER_00"]


@pytest.mark.parametrize(
    ("samples", "message"),
    [(ANA[:RATE], "too short"), (0 * ANA, "silent"), (SAMPLES, "two people")],
    ids=["short", "silent", "two"],
)
def test_a_bad_sample_is_named_with_its_fault(folder, samples, message):
    with pytest.raises(AudioError, match=rf"Ana\.wav.*{message}"):
        SpeakerDiarization()(TALK, voices=folder(**{"Ana.wav": samples}))


def test_files_of_two_people_under_one_name_are_pointed_out(folder):
    with pytest.warns(AudioWarning, match="seem to be of two people: are both Ana"):
        SpeakerDiarization(embedding=spectrum).enrol(folder(**{"Ana/1.wav": ANA, "Ana/2.wav": BEN}))


def test_short_clips_add_up_and_a_silent_one_is_passed_over(folder):
    clips = {f"Ana/{n}.wav": clip for n, clip in enumerate(np.array_split(ANA, 6))}
    with pytest.warns(AudioWarning, match=r"pause\.wav: it is silent"):
        turns = SpeakerDiarization()(OPENING, voices=folder(**clips, **{"Ana/pause.wav": 0 * ANA}))
    assert in_order(turns) == ["Ana", "SPEAKER_00"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"voices": "nowhere"}, "no folder nowhere"),
        ({"voices": {}}, "found no audio"),
        ({"voices": ["Ana.wav"]}, "must be a folder"),
        ({"names": "Ana,Ana"}, "cannot have one name"),
        ({"names": "Ana,,Ben"}, "must be some text"),
        ({"names": "Ana", "voices": {"Ana": audio(ANA)}}, "Ana has a voice"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(SettingError, match=message):
        SpeakerDiarization()(TALK, **options)


def test_enrolled_voices_travel_but_not_to_another_model():
    known = pickle.loads(pickle.dumps(SpeakerDiarization().enrol({"Ana": audio(ANA)})))
    assert "Ana" in SpeakerDiarization()(OPENING, voices=known).labels()
    with pytest.raises(SettingError, match="another embedding"):
        SpeakerDiarization(embedding=spectrum)(OPENING, voices=known)


def test_a_sample_is_embedded_once_and_a_run_follows_its_changes(
    folder, workspace, tmp_path, monkeypatch
):
    heard, hear, pipeline = [], LearnedDiarization.sample, SpeakerDiarization()
    monkeypatch.setattr(
        LearnedDiarization, "sample", lambda it, one: heard.append(one.uri) or hear(it, one)
    )

    def statuses(samples=None):
        voices = folder() if samples is None else folder(**{"Ana.wav": samples})
        outcomes = run_corpus(pipeline, workspace / "corpus", into=tmp_path / "out", voices=voices)
        return {outcome.status for outcome in outcomes}

    assert [statuses(ANA), statuses(), statuses(BEN)] == [{"done"}, {"skipped"}, {"done"}]
    assert heard.count("Ana") == 2


def test_a_cluster_gets_the_voices_and_the_model(folder, workspace, tmp_path):
    from distributed import LocalCluster

    pipeline = SpeakerDiarization(embedding=lambda samples: spectrum(samples))
    options = {"inputs": workspace / "corpus", "voices": folder(**{"Ana.wav": ANA})}
    with LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, local_directory=tmp_path
    ) as cluster:
        texts = [
            o.text for o in run_corpus(pipeline, scheduler=cluster.scheduler_address, **options)
        ]
    assert texts == [outcome.text for outcome in run_corpus(pipeline, **options)]
    assert all(" Ana " in text for text in texts)
