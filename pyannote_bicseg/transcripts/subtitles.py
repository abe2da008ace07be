"""SRT and WebVTT as transcripts, read and written so that text stays text."""

import html
import re
from collections.abc import Iterator, Sequence

from pyannote_bicseg.io.labels.captions import voices_in
from pyannote_bicseg.io.labels.cues import read_cues
from pyannote_bicseg.io.labels.rows import printable
from pyannote_bicseg.io.labels.times import read_time
from pyannote_bicseg.transcripts.transcript import SHORTEST_CUE, Cue
from pyannote_bicseg.transcripts.words import Token, with_words

# Recognizers do not escape what they write, so anything else, such as <laughs>, is text.
_STYLE = re.compile(
    r"</?(?:[bcisu]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:v|lang|font)(?:[.\s][^<>]*)?>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_WORD_TIME = re.compile(r"<((?:\d{1,4}:)?\d\d:\d\d\.\d{3})>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NUMBERED_SPEAKER = re.compile(r"\[?(SPEAKER_\d+)\]?: ")  # ours and whisperX's
# SRT has no escapes of its own, so only what a player would act on gets those of HTML.
_ACTIVE_IN_SRT = re.compile(r"<(?=/?\w[^<>]*>)|\{(?=\\)|&(?=#?\w{1,32};)|(?<=--)>")


def read_segments(text: str) -> Iterator[Cue]:
    for number, (start, end, marked) in enumerate(read_cues(text), 1):
        speaker = next(iter(voices_in(marked)), None)
        if found := _NUMBERED_SPEAKER.match(marked):
            speaker, marked = found[1], marked[found.end() :]
        pieces = _WORD_TIME.split(_STYLE.sub("", marked))
        texts = [_ENTITY.sub(lambda found: html.unescape(found[0]), one) for one in pieces[::2]]
        times = [start, *(read_time(one, "word's time", f"cue {number}") for one in pieces[1::2])]
        spans = zip(times, [*times[1:], end], strict=True)
        tokens = list(map(Token, texts, spans)) if len(texts) > 1 else []
        yield with_words(Cue(start, end, "".join(texts).strip(), speaker), tokens)


def write_srt(cues: Sequence[Cue]) -> str:
    blocks = []
    for number, cue in enumerate(cues, 1):
        name = f"{one_line(cue.speaker)}: " if cue.speaker is not None else ""
        text = _ACTIVE_IN_SRT.sub(_escaped, name + _lines(cue.text))
        blocks.append(f"{number}\n{_timing(cue).replace('.', ',')}\n{text}\n\n")
    return "".join(blocks)


def write_vtt(cues: Sequence[Cue]) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in cues:
        voice = "" if cue.speaker is None else f"<v {html.escape(one_line(cue.speaker), False)}>"
        text = html.escape(_lines(cue.text), False).replace("{\\", "&#123;\\")
        blocks.append(f"{_timing(cue)}\n{voice}{text}\n\n")
    return "".join(blocks)


def one_line(text: str) -> str:
    return _lines(text).replace("\n", " ")


def _lines(text: str) -> str:
    """An empty line would end the cue."""
    return printable("\n".join(filter(None, map(str.strip, text.splitlines()))))


def _escaped(found: re.Match[str]) -> str:
    return "&#123;" if found[0] == "{" else html.escape(found[0])


def _timing(cue: Cue) -> str:
    return f"{_clock(cue.start)} --> {_clock(max(cue.end, round(cue.start, 3) + SHORTEST_CUE))}"


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{milliseconds / 1000:06.3f}"
