import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from sounds import encode, wav_bytes

RAW = "diarize - --live --raw s16le:16000"


@pytest.fixture
def samples(workspace):
    return soundfile.read(workspace / "talk.flac", dtype="int16")[0][: 14 * 16_000]


def test_raw_samples_and_containers_give_the_same_turns(bicseg, samples):
    raw = bicseg(RAW, input=samples.tobytes()).stdout
    assert raw.startswith("SPEAKER stdin 1 ")
    assert "SPEAKER_01" in raw
    unsized = wav_bytes(samples)
    unsized[4:8] = unsized[40:44] = bytes(4)
    for content in unsized, wav_bytes(samples, format="FLAC"), wav_bytes(samples, subtype="PCM_24"):
        assert bicseg("diarize - --live", input=bytes(content)).stdout == raw
    stereo = np.column_stack([0 * samples, samples]).tobytes()
    assert bicseg(f"{RAW}:2 --channel 1", input=stereo).stdout == raw


def test_a_broadcast_joined_midway_is_followed(bicseg, samples):
    coded = encode(
        Path("radio.mp3"), "libmp3lame", rate=16_000, samples=np.float32(samples / 2**15)
    )
    lines = bicseg("diarize - --live --format jsonl", input=coded.read_bytes()[1001:]).stdout
    turns = [json.loads(line) for line in lines.splitlines()]
    assert turns[0].keys() == {"uri", "start", "end", "speaker"}
    assert turns[-1]["end"] == pytest.approx(13.7, abs=0.5)


def test_a_fault_comes_after_what_was_heard(bicseg, samples):
    floats = np.r_[samples / 2**15, np.full(4000, np.nan)].astype("<f4").tobytes()
    result = bicseg("diarize - --live --raw f32le:16000 --format jsonl", 1, floats)
    assert "NaN" in result.stderr
    assert json.loads(result.stdout.splitlines()[-1])["end"] > 13.5


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("diarize - --live", 1, "--raw"),
        ("diarize - --live --raw s16le", 2, "FORMAT:RATE"),
        ("diarize - --live --raw s16le:16", 1, "sample rate"),
        (f"{RAW} --latency 0.1", 2, "from 0.5 to 10"),
        (f"{RAW} --method sequential --latency 2", 2, "from 6.5"),
        (f"{RAW} --format csv", 2, "rttm or jsonl"),
        (f"{RAW} --num-speakers 2", 2, "leave out --num-speakers"),
        (f"{RAW} --into out", 2, "leave out --into"),
        ("diarize talk.flac sentence.flac --live", 2, "one stream"),
        ("diarize talk.flac --latency 2", 2, "leave out --latency"),
        ("diarize talk.flac --format jsonl", 2, "for --live"),
    ],
)
def test_wrong_calls_name_their_cause(bicseg, line, status, cause):
    assert cause in bicseg(line, status, bytes(20_000)).stderr


def started(*options):
    command = [sys.executable, "-m", "pyannote_bicseg", "diarize", "-", "--live", *options]
    return subprocess.Popen(command, 0, None, *3 * [subprocess.PIPE])


def test_turns_come_while_the_pipe_is_open_and_ctrl_c_gives_the_rest(samples):
    with started("--format", "jsonl", "--latency", "1") as process:
        process.stdin.write(wav_bytes(samples)[: 44 + 2 * 28_800])  # 1.8 s, under FFmpeg's 64 kB
        while json.loads(process.stdout.readline())["end"] < 1:
            pass
        process.send_signal(signal.SIGINT)
        assert json.loads(process.stdout.readlines()[-1])["end"] > 1.55
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_reader_that_leaves_ends_it_quietly(samples):
    with started("--raw", "s16le:16000") as process:
        process.stdout.close()
        process.stdin.write(samples[:30_000].tobytes())
        process.stdin.close()
        assert process.stderr.read() == b""
