"""A stretch of a file, read as a file of its own."""

import io
import os
import re
from typing import IO, Any, cast

PIECE, LONGEST_MATCH = 1 << 16, 64  # bytes


def window(file: IO[bytes], start: int = 0, stop: int | None = None) -> IO[bytes]:
    """Bytes `start` to `stop`, with a position that other windows on `file` do not move."""
    return cast(IO[bytes], _Window(file, start, size_of(file) if stop is None else stop))


def size_of(file: IO[bytes]) -> int:
    """The number of bytes in a file."""
    return file.seek(0, os.SEEK_END)


def read_at(file: IO[bytes], position: int, count: int) -> bytes:
    """Up to `count` bytes from `position` on."""
    file.seek(position)
    return file.read(count)


def search(file: IO[bytes], pattern: bytes, start: int) -> int | None:
    """The position of the first match of a short regular expression, from `start` on."""
    for position in range(start, size_of(file), PIECE):
        if match := re.search(pattern, read_at(file, position, PIECE + LONGEST_MATCH), re.DOTALL):
            return position + match.start()
    return None


class _Window(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self._file, self._start, self._size, self._position = file, start, stop - start, 0
        self.name = str(getattr(file, "name", ""))  # FFmpeg takes the suffix as a hint

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = (0, self._position, self._size)[whence] + offset
        if position < 0:
            return -1  # a damaged header asked for it, and the decoders' callbacks cannot raise
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        left = self._size - self._position
        count = left if size < 0 else min(size, left)
        content = read_at(self._file, self._start + self._position, count) if count > 0 else b""
        self._position += len(content)
        return content

    def readinto(self, buffer: Any) -> int:
        content = self.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)
