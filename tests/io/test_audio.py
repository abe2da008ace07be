import http.server
import io
import os
import struct
import threading

import numpy as np
import pytest
import soundfile
from sounds import BEEPS, RATE, SECONDS, beeps, encode, onsets, wav_bytes

from pyannote_bicseg import AudioError
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.paths import find_files


@pytest.mark.parametrize(
    ("format", "subtype", "rate"),
    [
        ("WAV", "PCM_U8", 8_000),
        ("WAV", "PCM_16", 16_000),
        ("WAVEX", "PCM_24", 96_000),
        ("WAV", "DOUBLE", 11_025),
        ("WAV", "ALAW", 8_000),
        ("WAV", "IMA_ADPCM", 22_050),
        ("WAV", "MS_ADPCM", 8_000),
        ("RF64", "PCM_16", 16_000),
        ("W64", "PCM_32", 16_000),
        ("AIFF", "PCM_24", 44_100),
        ("AU", "ULAW", 8_000),
        ("CAF", "ALAC_16", 16_000),
        ("NIST", "PCM_16", 16_000),
        ("FLAC", "PCM_24", 48_000),
        ("OGG", "VORBIS", 22_050),
        ("OGG", "OPUS", 48_000),
        ("MP3", "MPEG_LAYER_III", 44_100),
    ],
)
def test_formats_keep_times_whatever_the_name(tmp_path, format, subtype, rate):
    path = tmp_path / "會議 v1.2.wav"
    path.write_bytes(wav_bytes(rate=rate, format=format, subtype=subtype))
    recording = open_recording(path)
    assert (recording.uri, recording.sample_rate) == ("會議 v1.2", rate)
    assert onsets(path) == pytest.approx(BEEPS, abs=0.005)
    assert len(recording.samples(RATE)) / RATE == pytest.approx(recording.duration, abs=1e-4)
    assert recording.duration == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.m4a", "aac", "7.1"),
        ("a.webm", "libopus", "stereo"),
        ("a.ts", "mp2", "mono"),
        ("a.aac", "aac", "mono"),
    ],
)
def test_containers(tmp_path, name, codec, layout):
    path = encode(tmp_path / name, codec, layout=layout)
    assert onsets(path) == pytest.approx(BEEPS, abs=0.025)


def test_the_padding_of_aac_is_not_part_of_the_recording(tmp_path):
    recording = open_recording(encode(tmp_path / "a.m4a", "aac", rate=RATE))
    assert len(recording.samples(RATE)) == SECONDS * RATE


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_times_are_the_videos(tmp_path, name):
    path = encode(tmp_path / name, "aac", delay=2, video=12)
    assert onsets(path) == pytest.approx(np.add(BEEPS, 2), abs=0.025)


@pytest.mark.parametrize("name", ["a.mka", "a.ts", "a.m4a"])
def test_a_clock_that_starts_late_is_no_gap_and_no_cut(tmp_path, name):
    assert onsets(encode(tmp_path / name, "aac", delay=3_000)) == pytest.approx(BEEPS, abs=0.025)


def test_a_jump_in_a_broadcast_clock_is_closed(tmp_path):
    parts = [encode(tmp_path / "a.ts", "mp2", delay=delay).read_bytes() for delay in (1, 3_000)]
    assert onsets(io.BytesIO(b"".join(parts)))[3] == pytest.approx(SECONDS + BEEPS[0], abs=0.1)


def test_sound_that_starts_late_and_ends_before_the_pictures_is_whole(tmp_path):
    path = encode(tmp_path / "a.mkv", "libopus", delay=15, video=40)
    assert onsets(path) == pytest.approx(np.add(BEEPS, 15), abs=0.025)


def test_times_hold_after_a_broadcast_dropout_through_which_the_pictures_go_on(tmp_path):
    samples = np.tile(beeps(48_000), 4)
    path = encode(tmp_path / "a.ts", "mp2", samples=samples, video=24, lost=(3, 18))
    assert onsets(path) == pytest.approx([1, 2.5, *np.add(BEEPS, 18)], abs=0.05)


def test_packets_that_were_never_sent_are_silence(tmp_path):
    path = encode(tmp_path / "a.webm", "libopus", lost=(3, 4.5), live="1")
    assert onsets(path) == pytest.approx(BEEPS, abs=0.01)


@pytest.mark.parametrize("format", ["MP3", "OGG"])
def test_joined_files_are_read_to_the_end(format):
    part = wav_bytes(format=format)
    assert onsets(io.BytesIO(part + part)) == pytest.approx(
        BEEPS + [SECONDS + b for b in BEEPS], abs=0.2
    )


def test_joined_wav_files_are_read_to_the_end():
    samples = open_recording(io.BytesIO(2 * wav_bytes())).samples(RATE)
    np.testing.assert_allclose(samples[-SECONDS * RATE :], beeps(), atol=1e-4)
    assert len(samples) / RATE == pytest.approx(2 * SECONDS, abs=0.002)


@pytest.mark.parametrize("sized", [True, False])
def test_joined_wav_files_may_differ_in_rate_and_channels(sized):
    parts = [wav_bytes(rate=44_100), wav_bytes(np.stack([beeps()] * 2, axis=1))]
    for part in () if sized else parts:
        part[4:8] = part[40:44] = b"\xff" * 4
    assert onsets(io.BytesIO(b"".join(parts))) == pytest.approx(
        BEEPS + [SECONDS + b for b in BEEPS], abs=0.005
    )


@pytest.mark.parametrize(
    ("codec", "rate", "layout"),
    [("ac3", 48_000, "5.1"), ("adpcm_ms", 96_000, "mono"), ("pcm_s64le", RATE, "stereo")],
)
def test_extensible_wav_that_soundfile_cannot_read(tmp_path, codec, rate, layout):
    path = encode(tmp_path / "a.wav", codec, rate=rate, layout=layout)
    assert path.read_bytes()[20:22] == b"\xfe\xff"
    assert onsets(path) == pytest.approx(BEEPS, abs=0.01)


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("a.ul", "ULAW", 8_000),
        ("a.ULAW", "ULAW", 8_000),
        ("a.al", "ALAW", 8_000),
        ("a.gsm", "GSM610", 8_000),
        ("a.sln", "PCM_16", 8_000),
        ("a.sln16", "PCM_16", 16_000),
    ],
)
def test_a_raw_telephone_file_is_read_by_its_suffix_unless_it_has_a_header(
    tmp_path, name, subtype, rate
):
    for content in wav_bytes(rate=rate, format="RAW", subtype=subtype), wav_bytes(format="AU"):
        (tmp_path / name).write_bytes(content)
        (path,) = find_files(tmp_path)
        first, *_, last = onsets(path)  # GSM makes a tone waver
        assert [first, last] == pytest.approx(BEEPS[::2], abs=0.02)


def test_raw_samples_of_no_known_rate_are_refused(tmp_path):
    (tmp_path / "a.sw").write_bytes(wav_bytes(format="RAW", subtype="PCM_16"))
    with pytest.raises(AudioError, match="no header to give its sample rate"):
        onsets(tmp_path / "a.sw")


def test_the_pauses_that_amr_leaves_out_are_silence():
    speech, pause = b"\x04" + bytes(range(12)), b"\x7c"
    content = b"#!AMR\n" + 50 * speech + 100 * pause + 50 * speech + 100 * pause
    assert len(open_recording(io.BytesIO(content)).samples(RATE)) == 6 * RATE


def test_rate_and_channels_may_change_midway(tmp_path):
    first = encode(tmp_path / "a.mp3", "mp3", rate=44_100).read_bytes()
    second = encode(tmp_path / "b.mp3", "mp3", rate=22_050, layout="stereo").read_bytes()
    assert onsets(io.BytesIO(first + second)) == pytest.approx(
        BEEPS + [SECONDS + b for b in BEEPS], abs=0.2
    )


def test_a_length_guessed_from_the_first_bit_rate_is_no_promise(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, SECONDS * 44_100).astype(np.float32)
    quiet_then_loud = np.concatenate([0 * noise, noise])
    content = wav_bytes(
        quiet_then_loud, 44_100, format="MP3", bitrate_mode="VARIABLE", compression_level=0
    )
    recording = open_recording(io.BytesIO(content.replace(b"Xing", bytes(4))))
    recording.samples(RATE)
    assert recording.duration == pytest.approx(2 * SECONDS, abs=0.1)


@pytest.mark.parametrize("size", [0, 3_200, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_size_that_was_never_filled_in(size):
    content = wav_bytes()
    content[4:8], content[40:44] = (
        struct.pack("<I", min(size + 36, 2**32 - 1)),
        struct.pack("<I", size),
    )
    assert len(open_recording(io.BytesIO(content)).samples(RATE)) == SECONDS * RATE


@pytest.mark.parametrize("tag", [b"LIST\x08\x20\0\0", b"ID3\x03\0\0\0\0"])
def test_tags_after_the_audio_are_not_audio(tag):
    content = wav_bytes() + tag + bytes(0x2008)
    assert len(open_recording(io.BytesIO(content)).samples(RATE)) == SECONDS * RATE


@pytest.mark.parametrize(
    "format",
    ["WAV", "RF64", "W64", "AIFF", "AU", "CAF", "NIST", "FLAC", "MP3", "m4a", "mka", "asf", "avi"],
)
def test_a_cut_off_file_is_refused_with_the_time(tmp_path, format):
    path = tmp_path / f"cut.{format}"
    options = {"movflags": "faststart"} if format == "m4a" else {}
    content = (
        wav_bytes(format=format)
        if format.isupper()
        else encode(path, "aac", **options).read_bytes()
    )
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(AudioError, match=rf"cut\.{format}: it breaks off at [23]\.\d s"):
        open_recording(path).samples(RATE)


@pytest.mark.parametrize("format", ["WAV", "MP3", "FLAC"])
def test_a_last_partial_frame_is_ordinary(format):
    assert onsets(io.BytesIO(wav_bytes(format=format)[:-51])) == pytest.approx(BEEPS, abs=0.005)


@pytest.mark.parametrize("format", ["FLAC", "OGG", "MP3"])
def test_a_hole_in_the_middle_is_refused(format):
    content = wav_bytes(format=format)
    third = len(content) // 3
    content[third : 2 * third] = bytes(third)
    with pytest.raises(AudioError, match=r"damaged|breaks off"):
        open_recording(io.BytesIO(content)).samples(RATE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"<html>Not found</html>", "not audio or video"),
        (wav_bytes()[:30], "header is damaged"),
        (wav_bytes(np.append(beeps(), np.nan), subtype="FLOAT"), "at 6.00 s is NaN"),
        (wav_bytes(np.zeros(9), rate=1), "sample rate must be"),
        (wav_bytes(np.zeros(9), rate=10**9), "sample rate must be"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(AudioError, match=rf"bad\.wav: .*{cause}"):
        open_recording(tmp_path / "bad.wav").samples(RATE)


def test_a_header_past_the_limit_is_refused_before_any_block():
    content = wav_bytes(format="FLAC")
    content[21] |= 0x0F  # the top bits of the sample count
    with pytest.raises(AudioError, match="limit of 100 hours"):
        next(open_recording(io.BytesIO(content)).blocks(RATE))


def test_a_stream_past_the_limit_is_refused_on_getting_there(tmp_path, monkeypatch):
    monkeypatch.setattr("pyannote_bicseg.io.track.MAX_HOURS", 5 / 3600)
    blocks = open_recording(encode(tmp_path / "a.webm", "libopus", live="1")).blocks(48_000)
    assert len(next(blocks))
    with pytest.raises(AudioError, match="longer than the limit"):
        list(blocks)


def test_no_name_or_playlist_opens_the_network(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.mp3"
        playlist = tmp_path / "a.m3u8"
        playlist.write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        )
        for name in url, playlist:
            with pytest.raises(AudioError):
                open_recording(name).samples(RATE)
        server.shutdown()
    assert requests == []


@pytest.mark.parametrize("gains", [(1, -1), (0, 1), (1, 1, -1, -1, 0, 0), (1e-6,), (3e4, 3e4)])
def test_no_channel_layout_cancels_the_sound(gains):
    file = {"waveform": np.outer(gains, beeps()), "sample_rate": RATE}
    samples = open_recording(file).samples(RATE)
    np.testing.assert_allclose(np.abs(samples), np.max(np.abs(gains)) * np.abs(beeps()), 1e-5)


def test_a_dc_offset_is_removed():
    file = {"waveform": [beeps() + 0.3, 0.3 - beeps()], "sample_rate": RATE}
    np.testing.assert_allclose(open_recording(file).samples(RATE), beeps(), atol=1e-3)


def test_every_input_form_gives_the_same_samples(tmp_path):
    integers = (beeps(44_100) * 2**15).astype(np.int16)
    stereo, path = np.stack([0 * integers, integers]), tmp_path / "a.flac"
    soundfile.write(path, stereo.T, 44_100)
    expected = open_recording({"waveform": integers / 2**15, "sample_rate": 44_100}).samples(RATE)
    reader, writer = os.pipe()

    def feed():
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(path.read_bytes())

    threading.Thread(target=feed, daemon=True).start()
    with path.open("rb") as opened, os.fdopen(reader, "rb") as piped:
        for file in (
            *({"audio": audio} for audio in (path, str(path), opened, piped)),
            {"waveform": stereo},
        ):
            recording = open_recording({**file, "sample_rate": 44_100, "channel": 1, "uri": "x"})
            assert (recording.uri, recording.sample_rate) == ("x", 44_100)
            np.testing.assert_array_equal(recording.samples(RATE), expected)


def test_the_block_size_does_not_change_the_samples(monkeypatch):
    file = {"waveform": np.stack([beeps(44_100)] * 2), "sample_rate": 44_100}
    expected = open_recording(file).samples(RATE)
    monkeypatch.setattr("pyannote_bicseg.io.audio.BLOCK", 9_973)
    np.testing.assert_array_equal(open_recording(file).samples(RATE), expected)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ({"waveform": np.zeros((RATE, 2)), "sample_rate": RATE}, r"shaped \(channel, time\)"),
        ({"waveform": np.zeros(9, complex), "sample_rate": RATE}, "real numbers"),
        ({"waveform": np.zeros(9)}, "sample rate must be"),
        ({"waveform": np.zeros((2, 9)), "sample_rate": RATE, "channel": 2}, "from 0 to 1, not 2"),
        ({"waveform": np.full(9, 1e300), "sample_rate": RATE}, "absurdly large"),
        (np.zeros(9), "give a path"),
        (io.StringIO("text"), "opened as binary"),
    ],
)
def test_a_wrong_input_says_what_is_wanted(file, cause):
    with pytest.raises(AudioError, match=cause):
        open_recording(file).samples(RATE)


@pytest.mark.parametrize("format", ["WAV", "FLAC", "MP3", "OGG", "AIFF"])
def test_damage_gives_finite_samples_or_our_error(format):
    random, whole = np.random.default_rng(1), wav_bytes(beeps()[:RATE], format=format)
    for _ in range(25):
        content = np.array(whole[: random.integers(100, 2 * len(whole))], np.uint8)
        content[random.integers(0, 100, 2)] = random.integers(0, 256, 2)
        try:
            samples = open_recording(io.BytesIO(content.tobytes())).samples(RATE)
        except AudioError:
            continue
        assert np.isfinite(samples).all()
