"""One audio track, decoded by FFmpeg's libraries into blocks that keep their times."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from pyannote_bicseg.errors import AudioError
from pyannote_bicseg.io import damage
from pyannote_bicseg.io.track import BLOCK, SLACK, Blocks, check_duration, cut_off
from pyannote_bicseg.io.window import window

JITTER = 0.05  # seconds by which a timestamp may be off with no audio missing
CLOCK_JUMP = 10.0  # seconds past which a gap in all of a broadcast is only a change of clock
RECOVERY = 1.0  # seconds of sound audio after which earlier damage is forgotten
HEADER_BYTES = 1 << 24  # enough for a header with cover art
AMR_PAUSE = 6  # bytes at most in the 20 ms frames that stand for a pause


def open_container(file: IO[bytes], format: str | None = None, **options: str) -> InputContainer:
    """Open a file from its start, with a position of its own."""
    # With no protocol allowed, FFmpeg reads `file` and can open nothing that a playlist names.
    options["protocol_whitelist"] = "none"
    try:
        return av.open(window(file), "r", format, container_options=options)
    except (av.FFmpegError, OSError) as error:
        raise AudioError("it is not audio or video, or its header is damaged or cut off") from error


class Decoder:
    """`blocks` end in an error if the track is not whole, and add to `notes` if it may not be."""

    def __init__(
        self, file: IO[bytes], container: InputContainer, track: int, notes: list[str]
    ) -> None:
        self.file, self.container, self.notes = file, container, notes
        self.stream = stream = container.streams.audio[track]
        self.context = stream.cctx
        self.format = container.format.name
        self.tick = float(stream.time_base or 0)
        self.origin = (container.start_time or 0) / av.time_base
        if stream.duration:
            end = ((stream.start_time or 0) + stream.duration) * self.tick
        else:
            end = (container.duration or 0) / av.time_base
        self.claimed = max(end - self.origin, 0)
        # Only MP4 is sure to give each track its own length, and not the longest one's.
        self.has_own_length = "mp4" in self.format and stream.duration
        self.seconds = 0.0  # how far this track has come
        self.others = _OtherTracks(self.origin)
        self.coverage = damage.Coverage(file, self.format)
        self.failed = False  # whether a packet has failed since the last good one
        self.skipped = 0  # bytes lost lately,
        self.skipped_from = self.skipped_until = 0.0  # between these times
        self.sound_bytes = 0
        self.gap = 0.0, 0.0  # the latest in the timestamps

    def blocks(self) -> Blocks:
        fifo, padding = av.AudioFifo(), 0
        for frame in self._gapless_frames():
            while fifo.samples >= BLOCK:
                yield from _drain(fifo, BLOCK)
            frame.pts = None
            try:
                fifo.write(frame)
            except ValueError:  # the rate or the channels change, as in joined files
                yield from _drain(fifo, fifo.samples)
                fifo = av.AudioFifo()
                fifo.write(frame)
        self._require_whole()
        if fifo.samples and "mp4" in self.format:
            surplus = round((self.seconds - self.claimed) * frame.rate)
            padding = surplus if 0 < surplus < frame.samples else 0  # it fills AAC's last frame
        yield from _drain(fifo, fifo.samples - padding)

    def _gapless_frames(self) -> Iterator[av.AudioFrame]:
        """The frames, with silence wherever their times leave a gap."""
        origin = self.origin
        is_broadcast = self.format in ("mpeg", "mpegts")
        # Recorders of calls leave out silent or lost packets, but never write these formats.
        is_seamless = self.format in ("flac", "ogg") and "opus" not in self.context.codec.name
        for frame in self._frames():
            gap = 0.0 if frame.pts is None else frame.pts * self.tick - origin - self.seconds
            if gap > SLACK:
                self.gap = self.seconds, self.seconds + gap
                self._refuse_a_gap_with_lost_bytes()
            is_jump = is_broadcast and self.seconds + gap > self._played() + CLOCK_JUMP
            if gap < -SLACK or (is_jump and self.seconds):
                origin += gap  # a joined stream brings its own clock
            elif gap > JITTER:
                start, self.seconds = self.seconds, self.seconds + gap
                if (self.failed or is_seamless) and gap > SLACK:
                    raise _hole(start, self.seconds)
                check_duration(self.seconds)
                yield from silence(frame.format, frame.layout, frame.rate, round(gap * frame.rate))
            self.seconds += frame.samples / frame.rate
            self.failed = False
            yield frame

    def _frames(self) -> Iterator[av.AudioFrame]:
        index, decode = self.stream.index, self.context.decode
        is_in_order = "mp4" not in self.format  # its index shows any loss as a gap in time
        streams = (self.stream,) if self.has_own_length else tuple(self.container.streams)
        is_amr, rate = self.context.codec.name.startswith("amr"), self.context.rate
        try:
            for packet in self.container.demux(streams):
                frames, size = [], packet.size
                # The empty packets that flush the decoders all have a `stream_index` of 0.
                if (packet.stream_index if size else getattr(packet.stream, "index", -1)) != index:
                    self.others.follow(packet)
                elif is_amr and 0 < size <= AMR_PAUSE:  # FFmpeg takes these for errors
                    frames = list(silence("fltp", "mono", rate, rate // 50))
                else:
                    try:
                        frames = decode(packet)
                    except av.FFmpegError:
                        self.failed = True
                        continue
                if size:
                    skipped = self.coverage.skipped_before(packet.pos, size, packet)
                    self.sound_bytes += size
                    if skipped and is_in_order:
                        self._skip(skipped)
                yield from frames
        except av.FFmpegError as error:
            self.failed = True
            if self.seconds < self.claimed - SLACK:
                raise cut_off(self.seconds, self.claimed) from error
            # Among sound pages, FFmpeg stops only at a part of another rate or coding.
            if self.format == "ogg" and not self.coverage.unread_share():
                raise _joined(self.seconds) from error

    def _played(self) -> float:
        """The seconds that any track has played. Pictures may go on through a gap in the sound."""
        return max([self.seconds, *self.others.played.values()])

    def _skip(self, count: int) -> None:
        if not self._lost_seconds():
            self.skipped_from = self.seconds
        self.skipped, self.skipped_until = self.skipped + count, self.seconds
        if self.coverage.is_exact and (lost := self._lost_seconds()) > SLACK:
            raise _hole(self.skipped_from, self.seconds + lost)
        self._refuse_a_gap_with_lost_bytes()  # ASF tells of them only after the gap

    def _refuse_a_gap_with_lost_bytes(self) -> None:
        """Packets that were never sent leave a gap in time, but take up no room in the file."""
        start, end = self.gap
        is_recent = end > start and self.seconds < end + RECOVERY
        if is_recent and self._lost_seconds() > max(SLACK, (end - start) / 10):
            raise _hole(start, end)

    def _lost_seconds(self) -> float:
        """What the bytes skipped lately would have held, at the file's usual rate."""
        if self.seconds > self.skipped_until + RECOVERY:
            self.skipped = 0
        so_far = self.seconds / max(self.sound_bytes, 1)
        return self.skipped * max(so_far, self.claimed / self.coverage.size)

    def _require_whole(self) -> None:
        if self.failed and not self.seconds:
            raise AudioError("none of its audio can be decoded")
        if self.coverage.precedes_another_file():
            raise _joined(self.seconds)
        size, unread = self.coverage.size, self.coverage.unread_share()
        stated = self.seconds * damage.stated_size(self.format, self.file) / size
        if self.seconds < stated - SLACK:
            raise cut_off(self.seconds, stated)
        is_short = max(self.seconds, self.others.reached) < self.claimed - SLACK
        if is_short and ((stated and unread) or not self._length_is_guessed()):
            raise cut_off(self.seconds, self.claimed)

        # These lengths are those of whatever could be read, so reaching them proves nothing.
        is_fragmented = "mp4" in self.format and not self.stream.frames
        is_open = self.format in ("mpeg", "mpegts", "ogg") or is_fragmented or not self.claimed
        doubt = f"it may be cut off at {self.seconds:.1f} s, since"
        if unread and (is_open or is_short):
            self.notes.append(f"{doubt} its last {unread:.0%} cannot be read")
        elif self.format == "ogg" and not damage.ogg_is_closed(self.file):
            self.notes.append(f"{doubt} it has no end mark (nor has a recorded stream)")

    def _length_is_guessed(self) -> bool:
        """With no length in the header, FFmpeg guesses one, which then varies with the size."""
        size = self.coverage.size
        start = window(self.file, 0, min(size - size // 10, HEADER_BYTES))
        with suppress(AudioError), open_container(start) as shortened:
            return shortened.duration != self.container.duration
        return False


class _OtherTracks:
    """The clocks of the pictures and the other sound, which show what a gap in ours means."""

    def __init__(self, origin: float) -> None:
        self._origin = origin
        self._ticks: dict[int, float] = {}
        self._latest: dict[int, float] = {}
        self.played: dict[int, float] = {}  # each one's seconds, less the jumps of its clock
        self.reached = 0.0

    def follow(self, packet: "av.Packet[av.stream.Stream]") -> None:
        if packet.pts is None:
            return
        if (index := packet.stream_index) not in self._ticks:
            self._ticks[index] = float(packet.time_base)
        end = (packet.pts + (packet.duration or 0)) * self._ticks[index] - self._origin
        step, self._latest[index] = end - self._latest.get(index, end), end
        self.reached = max(self.reached, end)
        if abs(step) < CLOCK_JUMP:
            self.played[index] = self.played.get(index, 0.0) + step


def _joined(seconds: float) -> AudioError:
    return AudioError(f"another file is joined to it at {seconds:.1f} s: split them")


def _hole(start: float, end: float) -> AudioError:
    return AudioError(f"it is damaged from {start:.1f} s to {end:.1f} s")


def _drain(fifo: av.AudioFifo, count: int) -> Blocks:
    if count > 0 and (frame := fifo.read(count)):
        yield frame.rate, samples_of(frame)


def samples_of(frame: av.AudioFrame) -> NDArray[Any]:
    """Shaped (channel, time)."""
    samples: NDArray[Any]
    if frame.format.name == "s64":  # which PyAV does not convert
        size = frame.samples * frame.layout.nb_channels
        samples = np.frombuffer(bytes(frame.planes[0]), np.int64, size) * 2.0**-63
    else:
        samples = frame.to_ndarray()
    return samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T


def silence(
    format: av.AudioFormat | str, layout: av.AudioLayout | str, rate: int, count: int
) -> Iterator[av.AudioFrame]:
    for first in range(0, count, BLOCK):
        frame = av.AudioFrame(format, layout, min(BLOCK, count - first))
        frame.rate = rate
        level = b"\x80" if frame.format.bits == 8 else b"\0"  # 8-bit samples are unsigned
        for plane in frame.planes:
            plane.update(level * plane.buffer_size)
        yield frame
