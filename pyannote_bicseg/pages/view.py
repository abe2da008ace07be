"""The page of one recording: a lane for each speaker, talk time, playback and the transcript."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from pyannote.core import Annotation

from pyannote_bicseg.io.labels.rows import extent_of
from pyannote_bicseg.pages.document import write_page
from pyannote_bicseg.pages.timeline import Bar, Lane, Sheet, bar, colour
from pyannote_bicseg.talktime import talk_time
from pyannote_bicseg.transcripts import Cue, Transcript, Word
from pyannote_bicseg.transcripts.text import joined
from pyannote_bicseg.transcripts.writing import paragraphs

Piece = tuple[float, str, str]  # a word, or a cue with no word times: start, space before, text


def write_view(
    path: Path,
    turns: Annotation,
    *,
    name: str,
    duration: float,
    audio: str,
    transcript: Transcript | None = None,
) -> None:
    """Write the page. `audio` is an address from `sound`, and the transcript has its speakers.

    Example:
        write_view(Path("talk.html"), turns, name="talk", duration=29.0, audio="talk.mp3")
    """
    talks, total = talk_time(turns)
    shares = {speaker: talk.seconds / total.seconds for speaker, talk in talks.items()}
    colours = {speaker: colour(number) for number, speaker in enumerate(talks)}
    bars: dict[str, list[Bar]] = {speaker: [] for speaker in talks}
    for turn, _, label in turns.itertracks(yield_label=True):
        bars[str(label)].append(bar(turn.start, turn.end, label, colours[str(label)]))
    lanes = [Lane(speaker, f"{shares[speaker]:.0%}", [bars[speaker]]) for speaker in talks]
    write_page(
        path,
        "view.html",
        title=name,
        sheet=Sheet(name, max(duration, extent_of(turns).end) or 1, audio, lanes),
        duration=duration,
        talks=talks,
        shares=shares,
        colours=colours,
        clock=_clock,
        paragraphs=[
            (cues[0].speaker, cues[0].start, list(_pieces(cues)))
            for cues in (paragraphs(transcript) if transcript else ())
        ],
    )


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:").removeprefix("0")


def _pieces(cues: Sequence[Cue]) -> Iterator[Piece]:
    before = ""
    for cue in cues:
        items: Sequence[Word | Cue] = cue.words or [cue]
        for item in items:
            text = joined([before, item.text])[len(before) :] if item is items[0] else item.text
            yield item.start, " " * text[:1].isspace(), text.lstrip()
        before = cue.text.strip()[-1:]
