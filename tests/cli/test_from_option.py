import gzip
import json
import shutil
from pathlib import Path

import pytest
import soundfile
from turns import rows

from pyannote_bicseg import SpeakerDiarization
from pyannote_bicseg.io.labels import read_labels
from pyannote_bicseg.io.listings import Listed, read_listing

FIRST, SECOND = Path("corpus/first.flac"), Path("corpus/second.flac")


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def lhotse(uri, source, type="file", **keys):
    return {"id": uri, "sources": [{"type": type, "channels": [0, 1], "source": source}]} | keys


def found(path="all.rttm"):
    return {uri: labels.annotation for uri, labels in read_labels(path).items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "uris"),
    [
        ("files.txt", f'# Monday\r\n{FIRST}\r\n\r\n"{SECOND}"\r\n', [None, None]),
        ("corpus/files.txt", "first.flac\nsecond.flac", [None, None]),
        ("wav.scp", f"a {FIRST}\nb\t{SECOND}\n", ["a", "b"]),
        ("renamed.txt", f"a {FIRST}\nb {SECOND}\n", ["a", "b"]),
        (
            "nemo.json",
            lines(
                {"audio_filepath": str(FIRST), "offset": 0, "duration": None, "num_speakers": None},
                {"audio_filepath": str(SECOND), "uniq_id": "b"},
            ),
            [None, "b"],
        ),
        (
            "lhotse.json",
            json.dumps([lhotse("a", str(FIRST)), lhotse("b", str(SECOND))]),
            ["a", "b"],
        ),
    ],
)
def test_each_kind_of_list(name, text, uris, encoding, bicseg):
    Path(name).write_bytes(text.encode(encoding))
    assert read_listing(Path(name)) == list(map(Listed, (FIRST, SECOND), uris))


def test_a_kaldi_folder_is_diarized_by_id_with_its_counts_and_scored(bicseg):
    Path("data").mkdir()
    Path("data/wav.scp").write_text(f"a {FIRST}\nb {SECOND}\n")
    Path("data/reco2num_spk").write_text("a 1\n")
    texts = (
        Path(f"corpus/{name}.rttm").read_text().replace(name, uri)
        for name, uri in (("first", "a"), ("second", "b"))
    )
    Path("data/rttm").write_text("".join(texts))
    bicseg("diarize --from data --min-speakers 2 -o all.rttm")
    assert {uri: len(turns.labels()) > 1 for uri, turns in found().items()} == {
        "a": False,
        "b": True,
    }
    assert list(json.loads(bicseg("score data all.rttm --json").stdout)["files"]) == ["a", "b"]
    bicseg("cluster --from data/wav.scp --segments data --into out")
    assert found("out/b.rttm")["b"].get_timeline() == found("data/rttm")["b"].get_timeline()
    assert "tuned on (2 of 2)" in bicseg("tune data --leave-out 0 --trials 1 --into tuned").stdout


def test_a_command_is_refused_and_the_rest_is_done(bicseg):
    Path("wav.scp").write_text(f"a touch ran |\n../b {SECOND}\n")
    entries = (
        lhotse("c", "touch ran", "command"),
        lhotse("d", str(FIRST), transforms=[{"name": "Speed"}]),
    )
    Path("lhotse.jsonl.gz").write_bytes(gzip.compress(lines(*entries).encode()))
    assert (
        "a: its audio comes from a command" in bicseg("diarize --from wav.scp --into out", 1).stderr
    )
    assert [path.as_posix() for path in Path("out").rglob("*.rttm")] == ["out/__/b.rttm"]
    errors = bicseg("diarize --from lhotse.jsonl.gz", 1).stderr
    assert "c: its audio comes from a command" in errors
    assert "transform Speed" in errors
    assert not Path("ran").exists()


def test_excerpts_are_heard_alone_and_keep_the_recordings_times(bicseg):
    parts = [{"audio_filepath": "talk.flac", "offset": at, "duration": 10} for at in (4, 15.5, 40)]
    parts[1]["audio_filepath"] = str(Path("talk.flac").absolute())
    result = bicseg("diarize --from - -o all.rttm", 1, input=lines(*parts))
    assert "before the offset of 40 s" in result.stderr
    assert list(found()) == ["talk_4", "talk_15.5"]
    samples, rate = soundfile.read("talk.flac", 160_000, 64_000, dtype="float32")
    alone = rows(SpeakerDiarization()({"waveform": samples[None], "sample_rate": rate}))
    assert rows(found()["talk_4"]) == [
        (pytest.approx(a + 4, abs=0.03), pytest.approx(b + 4, abs=0.03), who) for a, b, who in alone
    ]
    bicseg("cluster --from - --segments talk.rttm -o given.rttm", input=lines(parts[0]))
    assert [round(time, 1) for row in rows(found("given.rttm")["talk"]) for time in row[:2]] == [
        4,
        8.8,
        9.3,
        14,
    ]


def test_another_offset_or_count_makes_a_result_out_of_date(bicseg):
    for keys, is_new in (
        ({}, True),
        ({}, False),
        ({"offset": 2}, True),
        ({"offset": 2, "num_speakers": 1}, True),
    ):
        result = bicseg(
            "diarize --from - --into out", input=lines({"audio_filepath": str(FIRST)} | keys)
        )
        assert ("1 already done" not in result.stderr) == is_new


def test_a_protocol_needs_no_labels(bicseg):
    database = Path("database.yml")
    database.write_text(
        "\n".join(row for row in database.read_text().split("\n") if "annotat" not in row)
    )
    shutil.move("corpus/third.flac", "gone.flac")
    result = bicseg(
        "diarize --from Talks.SpeakerDiarization.All --database database.yml -o all.rttm", 1
    )
    assert "third: the Databases section" in result.stderr
    assert list(found()) == ["first", "second"]


@pytest.mark.parametrize(
    ("line", "text", "status", "cause"),
    [
        ("", "", 2, "or --from LIST"),
        ("talk.flac --from -", "", 2, "not both"),
        ("talk.flac --database database.yml", "", 2, "--database is for"),
        ("--from missing.txt", "", 2, "no such file"),
        ("--from -", "\n", 1, "lists no recordings"),
        ("--from -", f"a {FIRST}\na {SECOND}", 1, "the id a to 2 recordings"),
        ("--from -", '{"id": "a", "recording": {}}', 1, "give its recordings"),
        ("--from -", '{"audio_filepath": "a", "offset": -1}', 1, "entry 1: the offset"),
        ("--from -", '{"audio_filepath": "a", "num_speakers": 1.5}', 1, "number of speakers"),
    ],
)
def test_a_wrong_call_or_list_is_named(line, text, status, cause, bicseg):
    assert cause in bicseg(f"diarize {line}", status, input=text).stderr
