"""What users set and tune. The pauses were chosen by trial on the benchmark's conversations."""

from dataclasses import dataclass

from pyannote_bicseg.settings import Settings, setting


@dataclass(frozen=True)
class SpeakerSettings(Settings):
    """Clusters merge while the log-odds that they are one person pass `merge_threshold`.

    Speech is where the network's log-odds pass `speech_threshold`.
    """

    merge_threshold: float = setting(0.0, allowed=(-50, 50), search=(-3, 3))
    speech_threshold: float = setting(0.0, allowed=(-10, 10))


@dataclass(frozen=True)
class DiarizationSettings(SpeakerSettings):
    """A turn runs on over a pause of `pause_in_turn` seconds.

    Two speakers share a pause of `pause_between_turns`. Further speakers are added where the
    log-odds of overlap pass `overlap_threshold`. A speaker gets the name of a known voice where the
    log-odds that it is theirs pass `name_threshold`, by default odds of 2 to 1.
    """

    pause_in_turn: float = setting(1.0, allowed=(0, 60), search=(0, 3))
    pause_between_turns: float = setting(0.8, allowed=(0, 60), search=(0, 2))
    overlap_threshold: float = setting(0.0, allowed=(-50, 50), search=(-2, 4))
    name_threshold: float = setting(0.7, allowed=(-50, 50))
