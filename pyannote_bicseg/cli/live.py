"""`diarize --live`: turns on standard output, as a stream's audio arrives."""

import json
import os
import select
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import click

from pyannote_bicseg.cli.corpus import check_counts
from pyannote_bicseg.cli.options import PIPELINE_OPTIONS, build_pipeline, refuse, together
from pyannote_bicseg.errors import AudioError, SettingError

OWN_OPTIONS = "latency", "raw"
STREAM_OPTIONS = "latency", "max_speakers", "voices", "names", "per_channel"
SHARED_OPTIONS = "channel", *STREAM_OPTIONS, *PIPELINE_OPTIONS

live_options = together(
    click.option(
        "--live", "is_live", is_flag=True, help="Write turns as the audio arrives, mostly from -."
    ),
    click.option(
        "--latency",
        type=float,
        metavar="S",
        help="With --live, the most seconds before a moment is written.  [default: 2]",
    ),
    click.option(
        "--raw",
        metavar="FORMAT:RATE[:CHANNELS]",
        help="With --live, the stream is bare samples, such as s16le:16000.",
    ),
)


def run(audio: tuple[str, ...], format: str | None, raw: str | None, **options: Any) -> None:
    refuse(
        options.keys() - {*OWN_OPTIONS, *SHARED_OPTIONS}, "--live follows one stream as it comes"
    )
    check_counts(options)
    if len(audio) != 1:
        raise SettingError("--live follows one stream: give - for standard input, or one path")
    if format not in (None, "rttm", "jsonl"):
        raise SettingError(f"--live writes rttm or jsonl, not {format}")
    name = "stdin" if audio[0] == "-" else Path(audio[0]).stem
    with click.open_file(audio[0], "rb") as file, _ended_by_signals(file) as read:
        pipeline = build_pipeline("diarization", **{key: options[key] for key in PIPELINE_OPTIONS})
        for turns in _followed(pipeline, read, raw, name, options):
            if turns:
                click.echo(_spelled(turns, format or "rttm").encode(), nl=False)


def _followed(
    pipeline: Any, read: Callable[[int], bytes], raw: str | None, uri: str, options: dict[str, Any]
) -> Iterator[Any]:
    from pyannote_bicseg.io.live import arriving_blocks
    from pyannote_bicseg.io.track import checked_index

    stream, channel = None, options["channel"]
    given = {key: options[key] for key in STREAM_OPTIONS if options[key] is not None}
    try:
        for rate, block in arriving_blocks(read, raw):
            stream = stream or pipeline.stream(rate, uri=uri, **given)
            if rate != stream.sample_rate:
                raise AudioError(f"the sample rate changes from {stream.sample_rate} to {rate} Hz")
            chosen = (
                slice(None) if channel is None else checked_index("channel", channel, len(block))
            )
            yield stream.feed(block[chosen])
    except AudioError:
        yield stream and stream.close()  # what was heard before the fault
        raise
    yield stream and stream.close()


def _spelled(turns: Any, format: str) -> str:
    from pyannote_bicseg.io.labels import format_labels

    if format == "rttm":
        return format_labels(turns, format)
    lines = (
        {"uri": turns.uri, "start": round(turn.start, 3), "end": round(turn.end, 3), "speaker": who}
        for turn, _, who in turns.itertracks(yield_label=True)
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


@contextmanager
def _ended_by_signals(file: IO[bytes]) -> Iterator[Callable[[int], bytes]]:
    """Give a reader of what has arrived, for which Ctrl-C or a termination is the file's end."""

    def end(*_: object) -> None:
        with Path(os.devnull).open("rb") as nothing, suppress(OSError):
            os.dup2(nothing.fileno(), file.fileno())  # a read that is waiting starts again on this

    def read(size: int) -> bytes:
        # Python would not heed a signal that came just before a read, until that read ended.
        with suppress(OSError):  # not every input can be waited for
            while not select.select([file], [], [], 0.2)[0]:
                pass
        return bytes(getattr(file, "read1", file.read)(size))

    usual = {number: signal.signal(number, end) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield read
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
