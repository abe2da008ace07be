from importlib.resources import files

import pytest

from pyannote_bicseg.io.audio import open_recording
from pyannote_bicseg.speakers.learned.diarize import analyse
from pyannote_bicseg.speakers.learned.model import shipped_model
from pyannote_bicseg.speakers.learned.settings import SpeakerSettings


@pytest.fixture
def demo():
    return open_recording(files("pyannote_bicseg") / "demo" / "demo.ogg")


@pytest.fixture
def features(demo):
    return analyse(demo, shipped_model(), SpeakerSettings())
