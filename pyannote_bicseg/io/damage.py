"""Evidence of holes and cuts in a file's bytes, which FFmpeg passes over without a word."""

import re
import struct
from contextlib import suppress
from typing import IO, Any

from pyannote_bicseg.io.window import read_at, search, size_of

# These are bare runs of frames. Times are counted, so lost frames leave no gap in them.
BARE_FORMATS = frozenset({"aac", "ac3", "amr", "dts", "eac3", "loas", "mp3"})
OVERHEAD = 1024  # bytes between two packets that any container may need
UNREAD = 0.1  # the share of a file past its last packet that is too much for an index
NEARBY = 4096  # bytes
LONGEST_OGG_PAGE = 65_307

# FFmpeg shortens these formats' lengths to fit the file, so only the stated size shows a cut.
SIZE_FIELDS = {  # a marker in the header, and the layout from it up to the size
    "asf": (bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365"), "<40xq"),
    "avi": (b"RIFF", "<4xi"),
    "caf": (b"data\0\0\0", ">4xq"),
    "w64": (b"riff", "<16xq"),
}

_TAG = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})|APETAGEX.{4}(.{4})", re.DOTALL)
_TRANSPORT_PACKETS = re.compile(rb"(G.{187}){4}|(G.{191}){4}|(G.{203}){4}", re.DOTALL)


class Coverage:
    """Follows the sound packets through a file, to find the bytes that are in none of them."""

    def __init__(self, file: IO[bytes], format: str) -> None:
        self._file, self._format = file, format
        self.size = size_of(file)
        self.is_exact = format in BARE_FORMATS or format in CHAINS  # so any skip is damage
        self._last = self._end = 0  # where the latest packet began, and how far all have reached
        self._link = 0  # how far a chain of chunks has been followed

    def skipped_before(self, position: int | None, size: int, packet: Any) -> int:
        """Take in a packet. Return the bytes since the last that the format cannot explain."""
        if self._format == "aac":  # FFmpeg's positions leave out what it skipped
            position = self._find(bytes(packet)[:16])
        if position is None or position == self._last:  # it shares a page or a block
            self._end += size
            return 0
        start, self._last = self._end, position
        if position + size > start:
            self._end = position + size
        if position - start < OVERHEAD or not (start or self._format in CHAINS):
            return 0
        explained = self._explained(start, position)
        if self._format not in CHAINS:
            self._end = max(self._end, explained)
        elif explained < position:
            self._link = position - 8 * (self._format == "avi")  # the packet's own heading
        return max(position - explained, 0)

    def unread_share(self) -> float:
        """The share of the file that follows the last packet, if that is much and unexplained."""
        much = max(UNREAD * self.size, OVERHEAD)
        if not self._last or self.size - self._end < much:
            return 0.0
        unread = self.size - self._explained(self._end, self.size)
        return unread / self.size if unread >= much else 0.0

    def precedes_another_file(self) -> bool:
        """Whether a second AIFF or MP4 file follows the last packet, as when two are joined."""
        start = read_at(self._file, 0, 12)
        if not self._last or not (start[:4] == b"FORM" or start[4:8] == b"ftyp"):
            return False
        pattern = rb"FORM....AIF[FC]" if start[:4] == b"FORM" else re.escape(start[4:])
        return search(self._file, pattern, self._end) is not None

    def _find(self, content: bytes) -> int | None:
        if read_at(self._file, self._end, len(content)) == content:
            return self._end
        if (position := search(self._file, re.escape(content), self._end)) is None:
            self._format = ""  # the search would fail as slowly for every later packet
        return position

    def _explained(self, start: int, stop: int) -> int:
        """How far the bytes from `start` are the format's own."""
        if self._format == "mpegts":  # other programmes and stuffing
            middle = read_at(self._file, max((start + stop) // 2 - NEARBY // 2, 0), NEARBY)
            return stop if _TRANSPORT_PACKETS.search(middle) else start
        measure = CHAINS.get(self._format, _tag)
        at = self._link if self._format in CHAINS else start
        while (
            at < stop and 0 < (size := measure(read_at(self._file, at, NEARBY))) <= self.size - at
        ):
            at += size
        self._link = at
        return max(at, start)


def _tag(content: bytes) -> int:
    """The bytes up to the end of a tag, which may hold cover art, between joined files too."""
    if not (tag := _TAG.search(content)):
        return 0
    id3, ape = tag.groups(b"")
    size = sum(byte << 7 * place for place, byte in enumerate(reversed(id3)))
    return tag.end() + size + int.from_bytes(ape, "little")


def _avi_chunk(content: bytes) -> int:
    """The bytes up to the end of the next chunk, or of the heading of a list of them."""
    if not (chunk := re.match(rb"([ -~]{4})(.{4})", content, re.DOTALL)):
        return 0
    is_list = chunk[1] in (b"RIFF", b"LIST")
    size = 4 if is_list else int.from_bytes(chunk[2], "little")
    return chunk.end() + size + size % 2


def _ogg_page(content: bytes) -> int:
    """The bytes up to the end of the next page."""
    if len(content) < 27 or not content.startswith(b"OggS"):
        return 0
    return 27 + content[26] + sum(content[27 : 27 + content[26]])


# In these formats every byte belongs to a chunk that states its size.
CHAINS = {"avi": _avi_chunk, "ogg": _ogg_page}


def stated_size(format: str, file: IO[bytes]) -> int:
    """The size in bytes that a header promises, or 0."""
    with suppress(KeyError, ValueError, struct.error):
        marker, layout = SIZE_FIELDS[format]
        header = read_at(file, 0, 65_536)
        return int(struct.unpack_from(layout, header, header.index(marker))[0])
    return 0


def ogg_is_closed(file: IO[bytes]) -> bool:
    """Whether an Ogg file's last page is whole, and has the end-of-stream flag."""
    tail = read_at(file, max(size_of(file) - LONGEST_OGG_PAGE, 0), LONGEST_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    return 0 < _ogg_page(page) <= len(page) and bool(page[5] & 4)
