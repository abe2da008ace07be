"""Where words, clauses and sentences end, in scripts with spaces and without."""

import re
import unicodedata
from collections.abc import Iterable

# Thai and Lao, Tibetan, Myanmar, Khmer, and Chinese and Japanese with their punctuation.
_UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff"
    "\uff00-\uff9f\U00020000-\U0003ffff]"
)
_OPENERS = "([{¿¡“‘«‹„「『（【《〈"
_CLOSERS = "\"'”’»›)]}」』）】》〉 \u00a0\u202f\n"
_SENTENCE_ENDS = tuple(".?!…。？！؟۔।॥։።။។")
_CLAUSE_ENDS = tuple(",;:–—，、；：،؛")


def word_start(text: str, at: int, earliest: int) -> int:
    """Where the word that holds `text[at]` begins, with the space before it, from `earliest` on."""
    while at > earliest and not _begins_word(text, at):
        at -= 1
    while at > earliest and text[at - 1].isspace():
        at -= 1
    return at


def _begins_word(text: str, at: int) -> bool:
    before, here = text[at - 1], text[at]
    if before.isspace():
        return here not in "?!:;»"  # French sets these apart
    if before in _OPENERS or not (here in _OPENERS or unicodedata.category(here)[0] in "LN"):
        return False
    return bool(_UNSPACED.search(before + here))


def joined(texts: Iterable[str]) -> str:
    """Texts one after another, with a space between two unless their script has none."""
    parts: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        needs_space = parts and not (_UNSPACED.match(parts[-1][-1]) and _UNSPACED.match(text))
        parts.append(" " + text if needs_space else text)
    return "".join(parts)


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS)


def ends_clause(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_CLAUSE_ENDS)
