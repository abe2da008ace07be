"""What a user should know about a result that still stands, such as a track that was left out."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pyannote_bicseg.errors import AudioWarning

# Not `warnings.catch_warnings`, which would mix up the notes of a worker's threads.
_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def tell(note: str) -> None:
    """Warn, unless the notes are being collected."""
    if (notes := _collected.get()) is None:
        warnings.warn(note, AudioWarning, stacklevel=2)
    elif note not in notes:
        notes.append(note)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """A list that takes this thread's notes, each once, in place of warnings."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
