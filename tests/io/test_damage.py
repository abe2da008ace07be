import io

import numpy as np
import pytest
from sounds import BEEPS, RATE, SECONDS, beeps, encode, onsets, wav_bytes

from pyannote_bicseg import AudioError, AudioWarning
from pyannote_bicseg.io.audio import open_recording

pytestmark = pytest.mark.filterwarnings("error::pyannote_bicseg.AudioWarning")

LONG = np.tile(beeps(48_000), 2)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.webm", "libopus", {"cluster_time_limit": "1000"}),
        ("a.mka", "aac", {"cluster_time_limit": "1000"}),
        ("a.opus", "libopus", {}),
        ("a.aac", "aac", {}),
        ("a.ac3", "ac3", {}),
        ("a.mp3", "mp3", {"write_xing": "0"}),
        ("a.wma", "wmav2", {}),
        ("a.avi", "mp3", {"video": 12}),
        ("a.flv", "aac", {}),
        ("a.ts", "mp2", {}),
    ],
)
def test_a_quarter_overwritten_is_refused_with_the_time(tmp_path, name, codec, options):
    path = encode(tmp_path / name, codec, samples=LONG, **options)
    assert len(onsets(path)) == 6
    whole = path.read_bytes()
    start, size = len(whole) * 2 // 5, len(whole) // 4
    for filling in bytes(size), np.random.default_rng(0).bytes(size):
        path.write_bytes(whole[:start] + filling + whole[start + size :])
        with pytest.raises(AudioError, match=r"(damaged from|breaks off at) [345]\.\d s"):
            onsets(path)


@pytest.mark.parametrize(("name", "codec"), [("a.wma", "wmav2"), ("a.avi", "mp3")])
def test_a_download_whose_end_never_came_is_refused(tmp_path, name, codec):
    whole = encode(tmp_path / name, codec, samples=LONG).read_bytes()
    with pytest.raises(AudioError, match=r"breaks off at [56]\.\d s"):
        onsets(io.BytesIO(whole[: len(whole) // 2].ljust(len(whole), b"\0")))


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
@pytest.mark.parametrize("kept", [0.6, 0.999])
def test_an_ogg_file_with_no_end_is_read_with_a_note(subtype, kept):
    whole = wav_bytes(format="OGG", subtype=subtype)
    with pytest.warns(AudioWarning, match=r"stream: it may be cut off at \d\.\d s"):
        assert onsets(io.BytesIO(whole[: int(kept * len(whole))]))[0] == pytest.approx(1, abs=0.01)


def test_a_stream_that_ends_in_junk_is_read_with_a_note(tmp_path):
    whole = encode(tmp_path / "a.aac", "aac").read_bytes()
    with pytest.warns(AudioWarning, match="its last 50% cannot be read"):
        assert len(onsets(io.BytesIO(whole + bytes(len(whole))))) == 3


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "mp3"), ("a.aac", "aac")])
def test_cover_art_between_joined_files_is_no_damage(tmp_path, name, codec):
    tag = b"ID3\3\0\0\0\4\0\0" + np.random.default_rng(0).bytes(65_536).replace(b"\xff", b"\0")
    part = tag + encode(tmp_path / name, codec).read_bytes()
    assert onsets(io.BytesIO(2 * part)) == pytest.approx(
        BEEPS + [SECONDS + b for b in BEEPS], abs=0.2
    )


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.aiff", "pcm_s16be")])
def test_joined_files_of_which_only_the_first_can_be_read_are_refused(tmp_path, name, codec):
    part = encode(tmp_path / name, codec, rate=RATE).read_bytes()
    with pytest.raises(AudioError, match=r"another file is joined to it at 6\.0 s"):
        open_recording(io.BytesIO(2 * part)).samples(RATE)


def test_an_ogg_file_whose_short_last_part_has_another_rate_is_refused():
    parts = wav_bytes(rate=44_100, format="OGG"), wav_bytes(beeps()[:RATE], format="OGG")
    with pytest.raises(AudioError, match=r"(joined to it|breaks off) at 6\.0 s"):
        onsets(io.BytesIO(b"".join(parts)))
