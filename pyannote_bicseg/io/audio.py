"""Any input that pyannote accepts, as a stream of blocks at the rate that a method wants."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from io import BytesIO, TextIOBase
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pyannote_bicseg.arrays import Floats, as_channels, distinct_channels
from pyannote_bicseg.errors import AudioError, SettingError
from pyannote_bicseg.io import wav
from pyannote_bicseg.io.channels import Offsets, resampled, to_float
from pyannote_bicseg.io.mix import mixed
from pyannote_bicseg.io.notes import tell
from pyannote_bicseg.io.samples import checked_powers, checked_waveform
from pyannote_bicseg.io.track import (
    BLOCK,
    WHOLE,
    Blocks,
    Excerpt,
    Track,
    check_duration,
    checked_index,
    checked_rate,
    excerpted,
)
from pyannote_bicseg.io.window import read_at

AudioInput: TypeAlias = str | os.PathLike[str] | IO[bytes] | Mapping[str, Any]


class Recording:
    """A recording that is read only when its blocks are asked for.

    `duration` is the seconds of the original read so far, so it is exact once they are exhausted.
    """

    def __init__(self, file: Mapping[str, Any]) -> None:
        self._file = file
        self._excerpt = Excerpt(*(file.get("excerpt") or WHOLE))
        if not 0 <= self._excerpt.start < self._excerpt.end:
            raise SettingError(
                f"an excerpt needs a start from 0 and a later end, not {file['excerpt']}"
            )
        audio = None if "waveform" in file else file.get("audio")
        path = audio if isinstance(audio, str | os.PathLike) else getattr(audio, "name", None)
        named = isinstance(path, str | os.PathLike)
        unnamed = "waveform" if audio is None else "stream"
        self.uri = str(file.get("uri") or (Path(str(path)).stem if named else unnamed))
        self.name = str(path) if named else self.uri
        self.duration = 0.0

    @cached_property
    def sample_rate(self) -> int:
        """The original's rate."""
        with self._track([]) as track:
            return track.rate

    @cached_property
    def subtype(self) -> str:
        """soundfile's name for a coding that is deep enough for a copy."""
        with self._track([]) as track:
            return track.subtype

    def channel_blocks(self, sample_rate: int, *, centred: bool = True) -> Iterator[Floats]:
        """Yield (channel, time) float32 blocks at `sample_rate`, track after track.

        The number of channels changes where it does in the file, as in joined ones. Unless they
        are `centred`, they keep any DC offset.
        """
        return resampled(self._float_blocks(centred), sample_rate)

    def blocks(self, sample_rate: int) -> Iterator[Floats]:
        """Yield the recording as mono float32 blocks at `sample_rate`. No channel is cancelled."""
        return mixed(self.channel_blocks(sample_rate), sample_rate)

    def samples(self, sample_rate: int) -> Floats:
        """The whole recording at once, as mono float32 at `sample_rate`."""
        return np.concatenate([np.empty(0, np.float32), *self.blocks(sample_rate)])

    def measured(self) -> float:
        """The exact `duration`, for which the recording is read to its end."""
        for _ in self._float_blocks(centred=False):
            pass
        return self.duration

    def _float_blocks(self, centred: bool) -> Iterator[tuple[int, Floats]]:
        counts: dict[int, int] = {}
        self.duration, offsets, notes = 0.0, Offsets(), list[str]()
        with self._track(notes) as track:
            self.sample_rate, self.subtype = track.rate, track.subtype
            for rate, block in excerpted(track, *self._excerpt):
                block = _choose(block, self._file.get("channel"))
                rows = to_float(distinct_channels(block))
                powers = checked_powers(rows, self.duration, rate)
                counts[checked_rate(rate)] = counts.get(rate, 0) + block.shape[1]
                self.duration = sum(count / rate for rate, count in counts.items())
                check_duration(self.duration)
                rows = offsets.removed(rows, powers) if centred else rows
                yield rate, as_channels(rows, len(block))
        for note in notes:
            tell(f"{self.name}: {note}")

    @contextmanager
    def _track(self, notes: list[str]) -> Iterator[Track]:
        """Open the source, and put the recording's name before any error in reading it."""
        try:
            with ExitStack() as stack:
                choice = self._file.get("track")
                if "waveform" in self._file:
                    checked_index("track", choice or 0, 1)
                    track = _waveform_track(self._file["waveform"], self._file.get("sample_rate"))
                else:
                    file = self._seekable_file(stack)
                    track = stack.enter_context(
                        _file_track(file, choice, notes, self._excerpt.start)
                    )
                checked_rate(track.rate)
                check_duration(track.claimed)
                yield track
        except (AudioError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise AudioError(f"{self.name}: {cause}") from error

    def _seekable_file(self, stack: ExitStack) -> IO[bytes]:
        audio: Any = self._file.get("audio")
        if isinstance(audio, str | os.PathLike):
            audio = stack.enter_context(Path(audio).open("rb"))  # noqa: SIM115
        if not hasattr(audio, "read") or isinstance(audio, TextIOBase):
            raise AudioError(
                'give a path, a file opened as binary, or a mapping with "audio" or with '
                '"waveform" and "sample_rate"'
            )
        if not audio.seekable():  # a pipe can be read only once, so keep what it gave
            audio = in_memory(audio.read(), self.name)
            self._file = {"audio": audio} | {
                key: self._file.get(key) for key in ("channel", "track")
            }
        return cast(IO[bytes], audio)


def open_recording(file: AudioInput) -> Recording:
    """A path, an open file, or a mapping with `audio` or with `waveform` and `sample_rate`.

    A mapping may also give a `uri`, and a `track` or a `channel`, counted from 0, to read alone.
    With an `excerpt`, a start and an end in seconds, only that is read, and times count from it.

    Example:
        recording = open_recording({"audio": "talk.flac", "channel": 0})
        peak = max(abs(block).max() for block in recording.blocks(16_000))
    """
    return Recording(file if isinstance(file, Mapping) else {"audio": file})


def in_memory(content: bytes, name: str) -> IO[bytes]:
    """What a pipe gave, as a file that can be read again."""
    file = BytesIO(content)
    file.name = name
    return file


@contextmanager
def _file_track(file: IO[bytes], choice: object, notes: list[str], start: float) -> Iterator[Track]:
    def then(later: list[IO[bytes]]) -> Blocks:
        for part in later:
            with _part_track(part, choice, notes, 0) as track:
                yield from track.blocks

    if not read_at(file, 0, 1):
        raise AudioError("the file is empty")
    first, *later = wav.parts(file)
    with _part_track(first, choice, notes, start) as track:
        yield track._replace(blocks=chain(track.blocks, then(later)))


@contextmanager
def _part_track(file: IO[bytes], choice: object, notes: list[str], start: float) -> Iterator[Track]:
    """Open one file. Where it can be sought exactly, its blocks begin at `start`."""
    with ExitStack() as stack:
        kind = wav.inspect(file)
        is_quicker = kind == "plain" or (start and read_at(file, 0, 4) == b"fLaC")
        if is_quicker and (track := wav.open_track(file, stack, start)):
            checked_index("track", choice or 0, 1)
            yield track
            return
    from pyannote_bicseg.io import ffmpeg  # slow to load

    with ffmpeg.open_track(file, choice, notes, ignore_wav_size=kind == "unsized") as track:
        yield track


def _waveform_track(waveform: Any, sample_rate: object) -> Track:
    array = checked_waveform(waveform)
    rate, length = checked_rate(sample_rate), array.shape[1]
    blocks = ((rate, array[:, first : first + BLOCK]) for first in range(0, length, BLOCK))
    return Track(rate, length / rate, blocks)


def _choose(block: NDArray[Any], channel: object) -> NDArray[Any]:
    return block if channel is None else block[checked_index("channel", channel, len(block)), None]
