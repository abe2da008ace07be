"""Put speakers on a transcript: read it, join it to any system's turns, and write it."""

from pyannote_bicseg.transcripts.assignment import assign_speakers
from pyannote_bicseg.transcripts.reading import read_transcript
from pyannote_bicseg.transcripts.transcript import Cue, Transcript, Word
from pyannote_bicseg.transcripts.writing import format_transcript, write_transcript

__all__ = [
    "Cue",
    "Transcript",
    "Word",
    "assign_speakers",
    "format_transcript",
    "read_transcript",
    "write_transcript",
]
