"""Refuse a transcript whose times show that it is not of this recording."""

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.transcripts.transcript import Transcript

WINDOW = 30.0  # seconds: Whisper pads the audio to this, and may invent words in the padding
SLACK = 1.0  # seconds
SHARE = 0.2  # of the text: more than this after the audio's end is no such invention


def require_belonging(transcript: Transcript, spoken_until: float, duration: float | None) -> None:
    """Without the audio's `duration`, only text that is mostly long after all speech is refused."""
    items = [one for cue in transcript.segments if cue.text for one in cue.words or (cue,)]
    end = max((cue.end for cue in transcript.segments if cue.text), default=0.0)

    def share_after(time: float) -> float:
        late = sum(len(one.text) for one in items if one.start > time)
        return late and late / sum(len(one.text) for one in items)

    if duration is None:
        is_foreign = share_after(spoken_until + 2 * WINDOW) > 0.5
        other = f"the last turn ends at {spoken_until:.1f} s"
    else:
        is_foreign = end > duration + WINDOW + SLACK or share_after(duration + SLACK) > SHARE
        other = f"the audio ends at {duration:.1f} s"
    if is_foreign:
        raise LabelError(
            f"{transcript.name}: it runs to {end:.1f} s, but {other}. Is it the transcript of "
            "another recording, or are its times not seconds?"
        )
