"""Audio and video files that FFmpeg's libraries read: how to open one, and which tracks count."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import PurePath
from typing import IO

from av.container import InputContainer
from av.stream import Disposition

from pyannote_bicseg.errors import AudioError
from pyannote_bicseg.io.channels import resampled, side_by_side, to_float
from pyannote_bicseg.io.decoder import Decoder, open_container
from pyannote_bicseg.io.paths import TELEPHONE_FORMATS
from pyannote_bicseg.io.track import Blocks, Track, checked_index, checked_rate
from pyannote_bicseg.io.window import read_at
from pyannote_bicseg.threads import made_ahead

ALONE, AT_ONCE = 32, 64  # blocks: before a thread decodes, and what it then decodes ahead
ROLES = {
    Disposition.comment: "a commentary",
    Disposition.dub: "a dub",
    Disposition.karaoke: "a karaoke version",
    Disposition.hearing_impaired: "a version for the hard of hearing",
    Disposition.visual_impaired | Disposition.descriptions: "an audio description",
}
_HEADER = re.compile(
    rb"RIFF|RF64|FORM|\.snd|NIST_1A|fLaC|OggS|ID3[\2-\4]|#!AMR|....ftyp", re.DOTALL
)
_BARE_SAMPLES = re.compile(r"[suf]\d+([lb]e)?")  # FFmpeg's names for them


@contextmanager
def open_track(
    file: IO[bytes], choice: object, notes: list[str], *, ignore_wav_size: bool
) -> Iterator[Track]:
    """Open the audio track numbered `choice`, or else all that count as the channels of one."""
    format, options = None, {"ignore_length": "1"} if ignore_wav_size else {}
    suffix = PurePath(str(getattr(file, "name", ""))).suffix.lower()
    if suffix in TELEPHONE_FORMATS and not _HEADER.match(read_at(file, 0, 8)):
        format, rate = TELEPHONE_FORMATS[suffix]
        if format != "g722":  # it has only one rate, and PyAV warns of an unused option
            options["sample_rate"] = str(rate)
    with ExitStack() as stack:
        container = stack.enter_context(open_container(file, format, **options))
        if format is None and _BARE_SAMPLES.fullmatch(container.format.name):
            raise AudioError("it has no header to give its sample rate: save it as WAV")
        first, *others = chosen = _chosen_tracks(container, choice, notes)
        decoders = [Decoder(file, container, first, notes)]
        for number in others:  # each is read at its own pace, however the file interleaves them
            again = stack.enter_context(open_container(file, format, **options))
            decoders.append(Decoder(file, again, number, notes))
        rate = checked_rate(max(decoder.context.rate for decoder in decoders))
        blocks = _together(dict(zip(chosen, decoders, strict=True)), rate)
        blocks = stack.enter_context(closing(made_ahead(blocks, alone=ALONE, at_once=AT_ONCE)))
        claimed = max(decoder.claimed for decoder in decoders)
        yield Track(rate, claimed, blocks, _subtype(decoders[0]))


def _subtype(decoder: Decoder) -> str:
    """Lossy codings decode to floats too, but hold no more than 16 bits do."""
    if decoder.context.codec.name.startswith("pcm_f"):
        return "FLOAT"
    format = decoder.context.format
    return "PCM_24" if format and format.name.startswith(("s32", "s64")) else "PCM_16"


def _chosen_tracks(container: InputContainer, choice: object, notes: list[str]) -> list[int]:
    tracks = list(container.streams.audio)
    numbers = [checked_index("track", choice, len(tracks))] if tracks and choice is not None else []
    usable = [n for n in numbers or range(len(tracks)) if tracks[n].cctx is not None]
    if not usable:
        raise AudioError("it holds no audio track that can be decoded")
    if numbers:
        return usable

    roles = {
        n: role for n in usable for flags, role in ROLES.items() if tracks[n].disposition & flags
    }
    main = min(usable, key=lambda n: (n in roles, not tracks[n].disposition & Disposition.default))
    left_out = {n: role for n, role in roles.items() if n != main}
    languages = {n: tracks[n].language or "und" for n in usable if n not in left_out}
    if len(set(languages.values()) - {"und"}) > 1:
        left_out |= {
            n: f"in another language ({_legible(language)})"
            for n, language in languages.items()
            if language != languages[main]
        }
    for n in range(len(tracks)):
        if n not in usable:
            notes.append(f"left out track {n}, which cannot be decoded")
        elif n in left_out:
            notes.append(f"left out track {n}, {left_out[n]}; --track {n} reads it")
    return [n for n in usable if n not in left_out]


def _legible(tag: str) -> str:
    """A tag may hold any bytes, and those that are not UTF-8 come as lone surrogates."""
    return "".join(letter if letter.isprintable() else "?" for letter in tag)


def _together(decoders: dict[int, Decoder], rate: int) -> Blocks:
    def floats(number: int) -> Blocks:
        try:
            for own_rate, block in decoders[number].blocks():
                yield checked_rate(own_rate), to_float(block)
        except AudioError as error:
            raise AudioError(f"track {number}: {error}; --track reads one alone") from error

    if len(decoders) == 1:
        return next(iter(decoders.values())).blocks()
    tracks = [resampled(floats(number), rate) for number in decoders]
    channels = [decoder.context.channels for decoder in decoders.values()]
    return ((rate, block) for block in side_by_side(tracks, channels))
