"""WAV files. Both decoders stop in silence where the header or the file ends, so we compare them.

Sound ones go to soundfile, which reads them 30 times as fast as FFmpeg does.
"""

import re
import struct
from contextlib import ExitStack, suppress
from itertools import pairwise
from typing import IO, Literal

import soundfile

from pyannote_bicseg.io.track import BLOCK, SLACK, Blocks, Track, cut_off
from pyannote_bicseg.io.window import read_at, search, size_of, window

PLAIN_CODECS = {1, 3, 6, 7, 0xFFFE}  # integers, floats, A-law, µ-law, and "extensible"
DEEP_SUBTYPES = {"PCM_24": "PCM_24", **dict.fromkeys(("PCM_32", "FLOAT", "DOUBLE"), "FLOAT")}
MAX_CHUNKS = 100
UNKNOWN_LENGTH = 2**62  # soundfile gives more frames than this for FLAC that was streamed

_HEADER = re.compile(rb"RIFF(....)WAVE", re.DOTALL)


def inspect(file: IO[bytes]) -> Literal["plain", "unsized", "other"]:
    """Whether this is a sound, uncompressed WAV file, or one whose stated size must be ignored."""
    size = size_of(file)
    if not _HEADER.match(read_at(file, 0, 12)):
        return "other"
    codec = bytes_per_second = 0
    for _ in range(MAX_CHUNKS):
        start = file.tell() + 8
        name, length, *layout = struct.unpack("<4sIH6xI", file.read(20).ljust(20, b"\0"))
        file.seek(start + length + length % 2)
        if name == b"fmt ":
            codec, bytes_per_second = layout
        if name == b"data" and bytes_per_second:
            break
    else:
        return "other"
    if start + length > size:
        # A recorder that writes to a pipe leaves a placeholder near 2 or 4 GiB.
        streamed = min(abs(length - 2**31), 2**32 - length) < 1 << 17
        held, claimed = (size - start) / bytes_per_second, length / bytes_per_second
        if held < claimed - SLACK and not streamed:
            raise cut_off(held, claimed)
        return "unsized"
    after = file.read(8)
    is_chunk = re.match(rb"(?!RIFF)[ -~]{4}", after) and int.from_bytes(after[4:], "little") < size
    if len(after) == 8 and not (is_chunk or after.startswith((b"ID3", b"TAG", b"APET"))):
        return "unsized"  # the recorder stopped before it updated the header
    return "plain" if codec in PLAIN_CODECS else "other"


def parts(file: IO[bytes]) -> list[IO[bytes]]:
    """The WAV files that were joined to make this one, or else just this one."""
    starts, size = [0], size_of(file)
    while header := _HEADER.match(read_at(file, starts[-1], 12)):
        end = starts[-1] + 8 + int.from_bytes(header[1], "little")
        after = end if end <= size else starts[-1] + 12  # the size may be a placeholder
        if (following := search(file, rb"RIFF....WAVE(fmt |JUNK|bext)", after)) is None:
            break
        starts.append(following)
    if len(starts) == 1:
        return [file]
    return [window(file, *span) for span in pairwise([*starts, size])]


def open_track(file: IO[bytes], stack: ExitStack, start: float = 0.0) -> Track | None:
    """Open a WAV file that `inspect` finds plain, or FLAC, at `start` seconds, if soundfile can."""

    def blocks() -> Blocks:
        dtype = "int16" if sound.subtype == "PCM_16" else "float32"  # NumPy converts faster
        position = first
        with suppress(soundfile.LibsndfileError):
            while len(block := sound.read(BLOCK, dtype, always_2d=True)):
                position += len(block)
                yield sound.samplerate, block.T
        if position < sound.frames - SLACK * sound.samplerate:
            raise cut_off(position / sound.samplerate, claimed)

    file.seek(0)
    try:
        sound = stack.enter_context(soundfile.SoundFile(file, "r"))
        first = round(start * sound.samplerate)
        if first and not (first < sound.frames < UNKNOWN_LENGTH and sound.seek(first) == first):
            return None
    except soundfile.LibsndfileError:
        return None
    claimed, subtype = sound.frames / sound.samplerate, DEEP_SUBTYPES.get(sound.subtype, "PCM_16")
    return Track(sound.samplerate, claimed, blocks(), subtype, first / sound.samplerate)
