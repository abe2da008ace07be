"""Speaker and phone segmentation for the pyannote ecosystem.

Example:
    from pyannote_bicseg import SpeakerDiarization

    turns = SpeakerDiarization()("talk.flac")
"""

from typing import TYPE_CHECKING

from pyannote_bicseg import lazy
from pyannote_bicseg.errors import AudioError, AudioWarning, BicsegError, LabelError, SettingError

if TYPE_CHECKING:
    from pyannote_bicseg.pipelines.base import Pipeline as Pipeline
    from pyannote_bicseg.pipelines.changes import SpeakerChangeDetection as SpeakerChangeDetection
    from pyannote_bicseg.pipelines.clustering import SpeakerClustering as SpeakerClustering
    from pyannote_bicseg.pipelines.diarization import SpeakerDiarization as SpeakerDiarization
    from pyannote_bicseg.pipelines.phones import PhoneSegmentation as PhoneSegmentation
    from pyannote_bicseg.pipelines.result import Diarization as Diarization

_MODULES = {
    "Diarization": "pipelines.result",
    "PhoneSegmentation": "pipelines.phones",
    "Pipeline": "pipelines.base",
    "SpeakerChangeDetection": "pipelines.changes",
    "SpeakerClustering": "pipelines.clustering",
    "SpeakerDiarization": "pipelines.diarization",
}

__all__ = ["AudioError", "AudioWarning", "BicsegError", "LabelError", "SettingError"]
__all__.extend(_MODULES)


def __getattr__(name: str) -> object:
    return lazy.load(__name__, _MODULES, name)


def __dir__() -> list[str]:
    return sorted(__all__)
