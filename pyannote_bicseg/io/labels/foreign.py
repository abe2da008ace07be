"""Formats that people bring and we do not read. Each is refused by its name, with a way out."""

import re
from typing import NamedTuple, NoReturn

from pyannote_bicseg.io.labels.rows import NotLabelsError


class Foreign(NamedTuple):
    name: str
    start: str  # a regular expression for the file's first characters
    advice: str
    suffixes: tuple[str, ...] = ()


_AS_TEXT = "open it in Praat, and choose Save > Save as text file"
_THROUGH_ELAN = "import it into ELAN, and save it as .eaf"
_AS_GRID = "export it as a TextGrid"
_AS_CSV = "save the table as CSV"
_AS_SRT = "save it as SRT or WebVTT"
AS_TABLE = "convert it to RTTM, or to a table of start, end and speaker"
_XML = r"(?:<[?!][^<>]*>\s*)*+<"

BINARY = (
    Foreign("Praat's binary form", "ooBinaryFile", _AS_TEXT),
    Foreign("an Excel, Word or other ZIP file", r"PK\x03\x04", _AS_CSV, (".xlsx", ".ods")),
    Foreign("an old Excel or Word file", r"\xd0\xcf\x11\xe0", _AS_CSV, (".xls",)),
    # Its times stand between control codes, so that it does not pass for text.
    Foreign("a CHAT transcript", r".{0,3}@(?:UTF8|Begin|Font:|PID:)\s", _THROUGH_ELAN, (".cha",)),
    Foreign("a PDF document", "%PDF-", AS_TABLE),
    Foreign("a Parquet table", r"PAR1\x15", _AS_CSV),
    Foreign("an Audacity project or other SQLite file", "SQLite format 3", "export its labels"),
    Foreign("gzip data without the suffix .gz", r"\x1f\x8b", "unpack it"),
    Foreign("audio", r"(?s)RIFF....WAVE|fLaC\0|OggS\0|NIST_1A\n|ID3.\0", "name a label file"),
)
TEXT = (
    Foreign("Praat's chronological form", '"?Praat chronological TextGrid', _AS_TEXT),
    Foreign("a Transcriber file", _XML + r"Trans\b", _THROUGH_ELAN, (".trs",)),
    Foreign("an EXMARaLDA or FOLKER file", _XML + r"\w+-transcription", _AS_GRID, (".exb", ".flk")),
    Foreign("NITE XML, as in the AMI corpus", _XML + "nite:root", AS_TABLE),
    Foreign("a TEI transcript", _XML + r"TEI\b", AS_TABLE),
    Foreign("TTML subtitles", _XML + r"tt\b", _AS_SRT, (".ttml", ".dfxp")),
    Foreign("a web page", r"(?i:<!doctype html|<html)", "download the label file itself"),
    Foreign("SubStation Alpha subtitles", r"\[Script Info\]", _AS_SRT, (".ass", ".ssa")),
    Foreign("YouTube's SBV subtitles", r"(?!)", _AS_SRT, (".sbv",)),
    Foreign("an RTF document", r"\{\\rtf", "save it as plain text"),
    Foreign("an HTK master label file", "#!MLF!#", "split it into .lab files", (".mlf",)),
    Foreign("a BAS Partitur file", "LHD: *Partitur", "ask MAUS for a TextGrid", (".par",)),
    Foreign("NIST's MDTM", r"(?:;;.*\n)*+(?:\S+ ){4}speaker NA ", AS_TABLE, (".mdtm",)),
    Foreign("NIST's CTM", r"(?!)", "convert it to a table of start, end and label", (".ctm",)),
)
SUFFIXES = tuple(suffix for one in (*BINARY, *TEXT) for suffix in one.suffixes)


def refuse(name: str, advice: str) -> NoReturn:
    raise NotLabelsError(f"this is {name}, which we do not read; {advice}")


def refuse_binary(content: bytes) -> None:
    for one in BINARY:
        if re.match(one.start, content[:16].decode("latin-1")):
            refuse(one.name, one.advice)


def refuse_text(head: str, suffix: str) -> None:
    for one in TEXT:
        if suffix in one.suffixes or re.match(one.start, head):
            refuse(one.name, one.advice)
