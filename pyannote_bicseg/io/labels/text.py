"""From a label file, or standard input, to its text."""

import gzip
import re
import unicodedata
import zlib
from pathlib import Path

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import foreign
from pyannote_bicseg.io.labels.rows import NotLabelsError
from pyannote_bicseg.io.paths import STDIN, open_stdin

MAX_BYTES = 500 * 2**20
# A few names are little to tell code pages by: with Windows-1251 listed, María is read as Marнa.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030"),
)


def read_text(path: Path) -> str:
    """A file's text, with `\\n` for its line ends and one spelling for each accented letter."""
    return composed(decoded(read_bytes(path)))


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def decoded(content: bytes) -> str:
    """The text of a file's bytes, with `\\n` for its line ends."""
    import chardet

    if not content.strip(b" \t\r\n[]{}"):  # with no letter or digit, chardet takes it for binary
        return content.decode().replace("\r", "")
    foreign.refuse_binary(content)
    found = chardet.detect(
        content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise NotLabelsError("not text in an encoding that we know: save it as UTF-8")
    text = content.decode(found["encoding"], "replace").replace("\ufeff", "")  # joined files' BOMs
    return re.sub(r"\r+\n?", "\n", text)


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is named .gz, or of standard input."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with open_stdin() if path == STDIN else opener(path, "rb") as file:
            content = bytearray()
            while len(content) <= MAX_BYTES and (block := file.read(2**20)):
                content += block
    except (OSError, EOFError, zlib.error) as error:
        raise LabelError(getattr(error, "strerror", None) or str(error)) from None
    if len(content) > MAX_BYTES:
        raise NotLabelsError(f"larger than the limit of {MAX_BYTES >> 20} MB")
    return bytes(content)
