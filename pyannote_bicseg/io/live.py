"""Audio from a pipe, decoded as it arrives."""

import re
from collections.abc import Callable, Iterator
from io import BytesIO
from types import SimpleNamespace
from typing import IO, cast

import av
from av.container import InputContainer

from pyannote_bicseg.errors import AudioError, SettingError, brief
from pyannote_bicseg.io.decoder import open_container, samples_of, silence
from pyannote_bicseg.io.samples import MAX_CHANNELS
from pyannote_bicseg.io.track import BLOCK, Blocks, checked_rate

RAW = re.compile(r"([su]8|[su](?:16|24|32)[lb]e|f(?:32|64)[lb]e|mulaw|alaw):(\d{1,7})(?::(\d\d?))?")
# FFmpeg would otherwise study the first seconds before it gave anything.
PROMPT = {"probesize": "4096", "analyzeduration": "1", "max_probe_packets": "1"}


def arriving_blocks(read: Callable[[int], bytes], raw: str | None = None) -> Blocks:
    """Decode what `read` gives: a container, or bare samples of a kind like `s16le:16000:2`."""
    with _opened(read, raw) as container:
        track, last = _first_track(container), None
        for packet in _packets(container, track):
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # as where a broadcast is joined. Silence keeps the times
                seconds = (packet.duration or 0) * (track.time_base or 0)
                frames = [*silence(*last, round(seconds * last[2]))] if last else []
            for frame in frames:
                last = frame.format, frame.layout, frame.rate
                yield frame.rate, samples_of(frame)


def _packets(
    container: InputContainer, track: av.AudioStream
) -> Iterator[av.Packet[av.AudioStream]]:
    try:
        yield from container.demux(track)
    except av.FFmpegError as error:
        cause = "it is damaged"
        if "mp4" in container.format.name:
            cause = "MP4 can be piped only if it is fragmented. For a file, leave out --live"
        raise AudioError(f"the stream cannot be read any further: {cause}") from error


def _first_track(container: InputContainer) -> av.AudioStream:
    if not container.streams.audio or container.streams.audio[0].cctx is None:
        raise AudioError("the stream holds no audio that can be decoded")
    return container.streams.audio[0]


def _opened(read: Callable[[int], bytes], raw: str | None) -> InputContainer:
    format, options, head = None, {"protocol_whitelist": "none", **PROMPT}, BytesIO()
    try:
        if raw is None:
            raw, head = _past_wav_header(read)
        if raw is not None:
            format, rate, channels = _raw_kind(raw)
            options |= {"sample_rate": rate, "ch_layout": f"{channels} channels"}
        pipe = cast(IO[bytes], SimpleNamespace(read=lambda size: head.read(size) or read(size)))
        return av.open(pipe, "r", format, container_options=options)
    except av.FFmpegError as error:
        raise AudioError(
            "the stream is empty, or has no header that can be read from a pipe: "
            "for bare samples give --raw"
        ) from error


def _raw_kind(raw: str) -> tuple[str, str, int]:
    match = RAW.fullmatch(raw.lower().replace("_", ""))
    if not match or not 0 < int(match[3] or 1) <= MAX_CHANNELS:
        form = "FORMAT:RATE[:CHANNELS], as in s16le:16000"
        raise SettingError(f"--raw takes {form}, not {brief(raw)}")
    return match[1], str(checked_rate(int(match[2]))), int(match[3] or 1)


def _past_wav_header(read: Callable[[int], bytes]) -> tuple[str | None, BytesIO]:
    """The kind of a WAV stream's samples, if it is one, and what has been read but not used.

    FFmpeg's own reader of WAV waits for 64 kB, which is seconds, and stops at the header's size.
    """
    head = b""
    while b"RIFF".startswith(head[:4]) and len(head) < BLOCK and (more := read(BLOCK)):
        if header := re.match(rb"RIFF.*?data.{4}", head := head + more, re.DOTALL):
            with open_container(BytesIO(header[0])) as container:
                coding = _first_track(container).cctx
                kind = f"{coding.codec.name.removeprefix('pcm_')}:{coding.rate}:{coding.channels}"
            return (
                (kind, BytesIO(head[header.end() :]))
                if RAW.fullmatch(kind)
                else (None, BytesIO(head))
            )
    return None, BytesIO(head)
