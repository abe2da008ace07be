import numpy as np
import pytest
import soundfile

from pyannote_bicseg.errors import AudioError, SettingError
from pyannote_bicseg.io.audio import open_recording

RATE = 16_000


def read(path, *excerpt):
    return open_recording({"audio": path, "excerpt": excerpt}).samples(RATE)


@pytest.fixture(params=["wav", "flac", "aiff"])
def path(request, tmp_path):
    path = tmp_path / f"noise.{request.param}"
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, 20 * RATE), RATE)
    return path


@pytest.mark.parametrize(("start", "end"), [(0, 3), (4.5, 13.25), (19, 60)])
def test_an_excerpt_is_that_slice_of_the_whole(path, start, end):
    whole = soundfile.read(path, dtype="float32")[0]
    np.testing.assert_array_equal(
        read(path, start, end), whole[int(start * RATE) : int(end * RATE)]
    )


def test_an_excerpt_that_is_not_there_is_refused(path):
    with pytest.raises(AudioError, match="before the offset of 20 s"):
        read(path, 20, 21)
    with pytest.raises(SettingError, match="a later end"):
        read(path, 2, 1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for start in 5, 15:
        with pytest.raises(AudioError, match="breaks off"):
            read(path, start, 18)
