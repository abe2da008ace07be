"""The cues of WebVTT and SRT files, with their text as it was written."""

import html
import re
from typing import NamedTuple

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import NotLabelsError
from pyannote_bicseg.io.labels.times import read_span

_STAMP = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]?\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_STAMP})\s*-->\s*({_STAMP})(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(r"-?\d+:[\d:.,]+\s*(?:[-–—]+ ?>|→)|\S*\s*-->\s*\d+:")
_MARKUP = re.compile(r"</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}")


class Cue(NamedTuple):
    """`text` keeps its line breaks, its tags, such as `<v Ana>`, and the times of its words."""

    start: float
    end: float
    text: str


def read_cues(text: str) -> list[Cue]:
    """Read WebVTT or SRT.

    Example:
        for cue in read_cues(read_text(Path("talk.vtt"))):
            print(cue.start, plain_text(cue.text))
    """
    import webvtt

    # SRT is WebVTT but for its header and its commas. The library would pass over a cue whose
    # times it cannot read, so the times are read here, and it is handed zeros in their place.
    lines, spans = ["WEBVTT", ""], []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if timing := _TIMING.fullmatch(line):
            spans.append(read_span(timing[1], timing[2], f"line {number}"))
            if lines[-1].isdecimal():  # the cue's number, with or without an empty line above it
                lines.pop()
            lines += "", "00:00.000 --> 00:00.000"
        elif _MEANT_AS_TIMING.match(line):
            raise LabelError(
                f"line {number}: a cue's times must be like 00:01:02.500 --> 00:01:04.000"
            )
        else:
            lines.append(line.replace("-->", "--&gt;"))
    if not spans and not re.match(r"\s*(?:WEBVTT|$)", text):
        raise NotLabelsError("found no labels: there are no cues")
    captions = webvtt.from_string("\n".join(lines)).captions
    return [Cue(*span, one.raw_text) for span, one in zip(spans, captions, strict=True)]


def plain_text(text: str) -> str:
    """A cue's text as a player shows it."""
    return html.unescape(_MARKUP.sub("", text))
