"""NIST's RTTM (who spoke when) and UEM (what to score). Both may hold many recordings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.headings import SPEAKER
from pyannote_bicseg.io.labels.rows import Labels, Row, Sheet, Source, gather, join
from pyannote_bicseg.io.labels.times import read_span, spell

OTHER_TYPES = {
    "A/P", "CB", "EDIT", "FILLER", "IP", "LEXEME", "NO_RT_METADATA", "NON-LEX", "NON-SPEECH",
    "SEGMENT", "SPKR-INFO", "SU",
}  # fmt: skip
MAX_SPEAKER_NUMBER = 30  # a larger whole number after a name is a confidence in percent
_EMPTY = re.compile(r"<NA>", re.IGNORECASE)
_SCORE = re.compile(
    r"<NA>|N/?A|None|null|-|[-+]?(?:nan|inf|(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?[*%]?)",
    re.IGNORECASE,
)


class _Line(NamedTuple):
    uri: str
    row: Row  # its label is all from the name on
    is_turn: bool


def as_field(name: str) -> str:
    """Spell a name so that readers that split on spaces take it whole."""
    return re.sub(r'(?i)\s|^"|^$|^(?=<NA>|;;)', "_", name)


def folded(name: str) -> str:
    """What is left of a name after RTTM, and a disk that ignores case and decomposes accents."""
    return unicodedata.normalize("NFC", as_field(name)).casefold()


def read(source: Source) -> dict[str, Labels]:
    lines = [line for fields in split(source.text) if (line := _read_line(*fields))]
    names = _names({line.row.label for line in lines if line.is_turn})
    turns, unscored = defaultdict(list), defaultdict(list)
    for uri, (start, end, ending, channel), is_turn in lines:
        if is_turn:
            turns[uri].append(Row(start, end, names[ending], channel))
        else:
            unscored[uri].append(Row(start, end, "unscored", channel))
    return gather(turns, source.task, unscored=unscored)


def _names(endings: set[str]) -> dict[str, str]:
    """Part each name from the confidence and the lookahead time that may follow it.

    People write spaces in names, so only the whole file tells `Speaker 2` from `Ana 1`.
    """
    parts = {}
    for ending in endings:
        words = ending.split()
        size = len(words)
        while size > max(1, len(words) - 2) and _SCORE.fullmatch(words[size - 1]):
            size -= 1
        name = " ".join(takewhile(lambda word: not _EMPTY.match(word), words[:size]))
        parts[ending] = name, "".join(word for word in words[size : size + 1] if word[-1].isdigit())
    numbered = [(name, number) for name, number in parts.values() if number]
    are_names = all(re.fullmatch(r"\d{1,4}", number) for _, number in numbered) and (
        all(name.lower() in SPEAKER for name, _ in numbered)
        or 1 < max(int(number) for _, number in numbered) <= MAX_SPEAKER_NUMBER
    )
    return {
        ending: f"{name} {number}" if are_names and name and number else name
        for ending, (name, number) in parts.items()
    }


def _read_line(where: str, fields: list[str]) -> _Line | None:
    kind = fields[0].upper()
    if kind in OTHER_TYPES:
        return None
    if kind not in ("SPEAKER", "NOSCORE"):
        raise LabelError(f"{where}: an RTTM row starts with SPEAKER, not {fields[0][:40]!r}")
    # The file's name may hold spaces too: the times are the two fields before the first <NA>.
    after = next((n for n in range(5, len(fields)) if _EMPTY.fullmatch(fields[n])), 5)
    if fields[after + 1 : after + 2] != fields[after : after + 1]:
        after = 5
    if len(fields) < after + 3 * (kind == "SPEAKER") or _EMPTY.fullmatch(fields[4]):
        raise LabelError(
            f"{where}: a field is missing from {kind} file channel start duration <NA> <NA> name"
        )
    if len(fields) > after + 10:
        raise LabelError(f"{where}: two rows are on one line, or a row has too many fields")
    span = read_span(fields[after - 2], fields[after - 1], where, is_duration=True)
    row = Row(*span, " ".join(fields[after + 2 :]), fields[after - 3])
    return _Line(" ".join(fields[1 : after - 3]), row, kind == "SPEAKER")


def read_uem(source: Source) -> dict[str, Labels]:
    recordings = defaultdict(list)
    for where, fields in split(source.text):
        if len(fields) < 4:
            raise LabelError(f"{where}: a UEM row is: file channel start end")
        span = read_span(fields[-2], fields[-1], where)
        recordings[" ".join(fields[:-3])].append(Row(*span, "scored", fields[-3]))
    return gather(recordings, source.task)


def split(text: str) -> Iterator[tuple[str, list[str]]]:
    """The fields of each line of a NIST file that is no comment, with its place."""
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.partition(" ;;")[0].split()
        if fields and not fields[0].startswith(";") and fields[0].strip("#"):
            yield f"line {number}", fields


def write(sheet: Sheet) -> str:
    uri = as_field(sheet.uri)
    return "".join(
        f"SPEAKER {uri} {channel} {spell(start)} {spell(end - start)} <NA> <NA> {name} <NA> <NA>\n"
        for start, end, name, channel in sheet.rows
    )


def write_uem(sheet: Sheet) -> str:
    uri = re.sub(r"^[;#]", "_", as_field(sheet.uri))  # these would begin a comment
    regions = join([row._replace(label="") for row in sheet.rows], gap=0)
    return "".join(f"{uri} {row.channel} {spell(row.start)} {spell(row.end)}\n" for row in regions)
