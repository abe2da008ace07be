from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from sounds import RATE, beeps

from pyannote_bicseg import AudioError, AudioWarning
from pyannote_bicseg.io.audio import open_recording

pytestmark = pytest.mark.filterwarnings("error::pyannote_bicseg.AudioWarning")


def with_tracks(path, *tracks):
    """Track n holds only beep n, and ends soon after it."""
    with av.open(str(path), "w") as container:
        fast = {"layout": "mono", "options": {"aac_coder": "fast"}}  # the default hangs on zeros
        streams = [container.add_stream("aac", t.get("rate", RATE), **fast) for t in tracks]
        for stream, track in zip(streams, tracks, strict=True):
            stream.metadata["language"] = track.get("language", "und")
            stream.disposition = track.get("role", Disposition(0))
        for n, stream in enumerate(streams):
            samples = beeps(stream.cctx.rate)[None, : 2 * (n + 1) * stream.cctx.rate]
            samples[:, : 2 * n * stream.cctx.rate] = 0
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            frame.rate, frame.time_base, frame.pts = (
                stream.cctx.rate,
                Fraction(1, stream.cctx.rate),
                0,
            )
            container.mux(stream.encode(frame) + stream.encode())
    return path


def heard(audio, **keys):
    """The numbers of the tracks whose beeps are in the recording."""
    samples = open_recording({"audio": audio, **keys}).samples(RATE)
    return sorted(set(np.flatnonzero(np.abs(samples) > 0.2) // (2 * RATE)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_every_track_counts_like_a_channel_whatever_its_rate_and_length(tmp_path, name):
    path = with_tracks(tmp_path / name, {"language": "eng"}, {"rate": 44_100}, {})
    assert heard(path) == [0, 1, 2]
    assert heard(path, channel=1) == heard(path, track=1) == [1]
    assert {len(block) for block in open_recording(path).channel_blocks(RATE)} == {3}
    with pytest.raises(AudioError, match="track must be from 0 to 2, not 3"):
        heard(path, track=3)


@pytest.mark.parametrize(
    ("tracks", "kept", "note"),
    [
        (
            [{"language": "fra"}, *[{"language": "eng", "role": Disposition.default}] * 2],
            [1, 2],
            r"track 0, in another language \(fra\); --track 0",
        ),
        ([{}, {"role": Disposition.comment}, {}], [0, 2], "track 1, a commentary"),
    ],
)
def test_alternatives_are_left_out_with_a_note_and_can_be_chosen(tmp_path, tracks, kept, note):
    path = with_tracks(tmp_path / "a.mkv", *tracks)
    with pytest.warns(AudioWarning, match=rf"a\.mkv: left out {note}"):
        assert heard(path) == kept
    assert [heard(path, track=n) for n in range(3)] == [[0], [1], [2]]


def test_a_waveform_has_one_track():
    with pytest.raises(AudioError, match="track must be from 0 to 0, not 1"):
        open_recording({"waveform": beeps(), "sample_rate": RATE, "track": 1}).samples(RATE)
