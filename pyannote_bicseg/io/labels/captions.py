"""Who speaks in each cue of a WebVTT or SRT file."""

import html
import re
from collections import Counter

from pyannote_bicseg.io.labels.cues import Cue, plain_text, read_cues
from pyannote_bicseg.io.labels.rows import TEXT_TASKS, Labels, Row, Source, gather

MAX_NAME_WORDS = 6

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
_LEAD = r"(?:(?:>>|[-–—]) *)?"
# How a line may begin with a name, and whether one such line is proof. A file keeps to one form.
_FORMS = (
    (re.compile(_LEAD + r"\[([^\[\]]{1,80})\] ?[:：]"), True),
    (re.compile(_LEAD + r"[\[(]((?i:speaker|spk)[ _]?\w{1,3})[\])]"), True),
    (re.compile(_LEAD + r'([^\s\[("♪][^:：!?"\n]{0,80}?) ?(?::(?:\s|$)|：)'), False),
    (re.compile(_LEAD + r"[\[(]([^\[\]()]{1,80})[\])]\s+[^\s\[(]"), False),
)


def read(source: Source) -> dict[str, Labels]:
    cues = read_cues(source.text)
    if source.task in TEXT_TASKS:
        speakers = [[plain_text(cue.text).strip()] for cue in cues]
    else:
        speakers = speakers_of(cues)
    rows = [
        Row(cue.start, cue.end, name)
        for cue, names in zip(cues, speakers, strict=True)
        for name in names or [""]
    ]
    hint = "; a cue names its speaker as <v Ana>, [Ana]: or Ana:"
    return gather({source.uri: rows}, source.task, hint=hint)


def speakers_of(cues: list[Cue]) -> list[list[str]]:
    """The speakers that each cue names: usually one, and none if the file has only text."""
    voices = [voices_in(cue.text) for cue in cues]
    if any(voices):
        return voices
    texts = [plain_text(cue.text).strip() for cue in cues]
    for form, is_proof in _FORMS:
        firsts = Counter(found[1].strip() for text in texts if (found := form.match(text)))
        names = {name for name, count in firsts.items() if is_proof or _is_name(name, count)}
        if names and (is_proof or sum(firsts[name] for name in names) > len(cues) / 2):
            return [_named_in(text, form, None if is_proof else names) for text in texts]
    return [[] for _ in cues]


def voices_in(text: str) -> list[str]:
    """The names in a cue's tags, such as `<v Ana>`."""
    return _distinct([html.unescape(name) for name in _VOICE.findall(text)])


def _is_name(name: str, count: int) -> bool:
    """Whether what stands before a colon is a name, and not the start of a sentence."""
    words = name.split()
    is_prose = count == 1 and len(words) > 1 and words[-1].isalpha() and words[-1].islower()
    return 0 < len(words) <= MAX_NAME_WORDS and not is_prose


def _named_in(text: str, form: re.Pattern[str], known: set[str] | None) -> list[str]:
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    names = [found[1].strip() for start in starts if (found := form.match(text, start))]
    return _distinct([name for name in names if known is None or name in known])


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
