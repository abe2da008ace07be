"""Nothing that PyAV warns of, and no raw byte of a tag, reaches the user."""

from io import BytesIO

import av
import numpy as np
import pytest
from sounds import RATE, SECONDS, beeps, encode, wav_bytes

from pyannote_bicseg import AudioError, AudioWarning
from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.io.live import arriving_blocks
from pyannote_bicseg.io.paths import TELEPHONE_FORMATS

pytestmark = pytest.mark.filterwarnings("error")

BYTES_PER_SAMPLE = {"mulaw": 1, "alaw": 1, "s16le": 2, "g722": 1 / 2, "gsm": 33 / 160}


def live_length(content, raw=None):
    return sum(block.shape[1] for _, block in arriving_blocks(BytesIO(content).read, raw))


@pytest.mark.parametrize("suffix", TELEPHONE_FORMATS)
def test_each_telephone_format_is_read_with_no_warning(tmp_path, suffix):
    coding, rate = TELEPHONE_FORMATS[suffix]
    path = tmp_path / f"a{suffix}"
    path.write_bytes(b"\xd8" * round(rate * BYTES_PER_SAMPLE[coding]))
    recording = open_recording(path)
    assert (len(recording.samples(rate)), recording.sample_rate) == (rate, rate)


@pytest.mark.parametrize(
    "kind", [{}, {"subtype": "ULAW"}, {"subtype": "GSM610"}, {"format": "FLAC"}, {"format": "AU"}]
)
def test_a_live_stream_is_read_with_no_warning(kind):
    assert live_length(wav_bytes(**kind)) == SECONDS * RATE


def test_bare_live_samples_are_read_with_no_warning():
    assert live_length(bytes(16_000), "alaw:8000:2") == 8_000


def test_a_live_stream_in_an_unknown_coding_is_refused():
    content = wav_bytes()
    content[20:22] = b"ww"
    with pytest.raises(AudioError, match="no audio that can be decoded"):
        live_length(content)


def test_a_language_tag_of_any_bytes_gives_a_printable_note(tmp_path):
    path = tmp_path / "a.mkv"
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("pcm_s16le", RATE, layout="mono") for _ in range(2)]
        for stream, language in zip(streams, ("eng", "fra"), strict=True):
            stream.metadata["language"] = language
        for stream in streams:
            frame = av.AudioFrame.from_ndarray(np.ones((1, RATE), np.int16), "s16", "mono")
            frame.rate, frame.pts = RATE, 0
            container.mux(stream.encode(frame) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"fra", b"f\xe7\n", 1))
    with pytest.warns(AudioWarning, match=r"track 1, in another language \(f\?\?\); --track 1"):
        assert len(open_recording(path).samples(RATE)) == RATE


def test_a_live_mp4_whose_index_comes_last_is_refused(tmp_path):
    path = encode(tmp_path / "a.m4a", "alac", samples=np.tile(beeps(48_000), 4))
    with pytest.raises(AudioError, match="MP4 can be piped only if it is fragmented"):
        live_length(path.read_bytes())
