"""Where the JSON of each tool and service keeps its segments.

A path is keys and list indices, parted by slashes. `*` stands for every item of a list.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pyannote_bicseg.io.labels.foreign import AS_TABLE
from pyannote_bicseg.io.labels.times import MILLISECOND

WORD_PAUSE = 0.8  # seconds: Deepgram, by default, ends an utterance at such a pause


class Layout(NamedTuple):
    """A document has this layout if it has any of `marks`. With `advice`, we do not read it."""

    name: str
    marks: tuple[str, ...]
    turns: tuple[str, ...] = ()  # the first of these lists that it has is read,
    words: tuple[str, ...] = ()  # or else of these, whose items are joined into turns
    unit: float | None = None  # of times that are all whole numbers
    counts_by_channel: bool = False  # whether each channel has a speaker 0 of its own
    advice: str = ""


LAYOUTS = (
    Layout(
        "AWS Transcribe",
        marks=("results/speaker_labels", "results/transcripts", "results/audio_segments"),
        turns=(
            "results/speaker_labels/segments",
            "results/speaker_labels/*/segments",
            "results/audio_segments",
        ),
        words=("results/items",),
    ),
    Layout(
        "Deepgram",
        marks=("results/utterances", "results/channels"),
        turns=("results/utterances",),
        words=("results/channels/*/alternatives/0/words",),
        counts_by_channel=True,
    ),
    Layout(
        "AssemblyAI",
        marks=("audio_duration", "audio_url", "acoustic_model"),
        turns=("utterances",),
        words=("words",),
        unit=MILLISECOND,
    ),
    Layout("Google Speech-to-Text", ("results/0/alternatives/0/transcript",), advice=AS_TABLE),
    Layout("Speechmatics", ("results/0/alternatives/0/content",), advice=AS_TABLE),
    Layout("IBM Watson", ("speaker_labels/0/from",), advice=AS_TABLE),
    Layout("Azure Speech", ("recognizedPhrases", "combinedPhrases"), advice=AS_TABLE),
    Layout("Rev AI", ("monologues",), advice=AS_TABLE),
    Layout("whisper.cpp", ("transcription/0/offsets",), advice="ask it for SRT or WebVTT"),
    Layout("Label Studio", ("0/annotations/0/result",), advice=AS_TABLE),
    Layout(
        "Lhotse's cuts",
        ("supervisions", "0/supervisions", "0/tracks/0/cut"),
        advice="save their supervisions with `lhotse cut decompose`",
    ),
    Layout(  # ours, pyannote's, Whisper's and whisperX's, SegLST, and Lhotse's supervisions
        "a list of segments",
        marks=("",),
        turns=(
            "diarization",
            "segments",
            "turns",
            "phones",
            "utterances",
            "output/diarization",
            "",
        ),
        words=("words",),
    ),
)


def find(document: Any, path: str) -> Iterator[Any]:
    """The values at `path`."""
    step, _, rest = path.partition("/")
    if not path:
        yield document
    elif isinstance(document, dict) and step in document:
        yield from find(document[step], rest)
    elif isinstance(document, list) and (step == "*" or step.isdecimal()):
        for item in document if step == "*" else document[int(step) : int(step) + 1]:
            yield from find(item, rest)
