"""Lists of recordings: plain paths, Kaldi's wav.scp, NeMo's manifests and Lhotse's recordings."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pyannote_bicseg.errors import LabelError, brief
from pyannote_bicseg.io.labels import jsonfile
from pyannote_bicseg.io.labels.reading import shown
from pyannote_bicseg.io.labels.text import decoded, read_bytes
from pyannote_bicseg.io.labels.times import read_time
from pyannote_bicseg.io.track import WHOLE, Excerpt

KALDI_AUDIO, KALDI_COUNTS = "wav.scp", "reco2num_spk"
COMMAND = "its audio comes from a command, which we never run: list the audio file itself"
SAME_TIMES = "Resample", "Volume"  # Lhotse's transforms that we may pass over


class Listed(NamedTuple):
    """A recording with what its list says of it. With a `fault`, it cannot be read."""

    audio: Path
    uri: str | None = None
    excerpt: Excerpt = WHOLE
    num_speakers: int | None = None
    channel: int | None = None
    fault: str = ""


def read_listing(path: Path) -> list[Listed]:
    """Read a list, or the wav.scp of a Kaldi folder. The path "-" is standard input."""
    path = path / KALDI_AUDIO if path.is_dir() else path
    try:
        text = decoded(read_bytes(path))
        if ".json" in path.name.lower() or re.match(r"\s*(?:\{|\[\s*[{\]])", text):
            listed = list(_from_json(jsonfile.parse(text), path.parent))
        else:
            lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
            is_scp = ".scp" in path.name.lower() or _has_ids(lines, path.parent)
            listed = list((_from_scp if is_scp else _from_paths)(lines, path.parent))
        if not listed:
            raise LabelError("it lists no recordings")
    except LabelError as error:
        raise LabelError(f"{shown(path)}: {error}") from None
    return listed


def _located(name: str, folder: Path) -> Path:
    """A path from the working directory, as Kaldi has it, or else from the list's own folder."""
    name = os.path.expanduser(name[1:-1] if re.fullmatch("\".*\"|'.*'", name) else name)  # noqa: PTH111
    return (
        folder / name
        if not os.path.lexists(name) and os.path.lexists(folder / name)
        else Path(name)
    )


def _has_ids(lines: list[str], folder: Path) -> bool:
    """Whether a list is a wav.scp under another name, and not of paths with spaces."""
    rests = [line.split(maxsplit=1)[-1] for line in lines]
    return not any(os.path.lexists(_located(line, folder)) for line in lines) and any(
        rest.endswith("|") or os.path.lexists(_located(rest, folder)) for rest in rests
    )


def _from_paths(lines: list[str], folder: Path) -> Iterator[Listed]:
    return (Listed(_located(line, folder)) for line in lines)


def _from_scp(lines: list[str], folder: Path) -> Iterator[Listed]:
    counts = {}
    if (file := folder / KALDI_COUNTS).is_file():
        counts = dict(map(_id_and_rest, filter(str.strip, decoded(read_bytes(file)).split("\n"))))
    for uri, rest in map(_id_and_rest, lines):
        if not rest:
            raise LabelError(f"the line {brief(uri)} must be an id and then a path")
        if rest.endswith("|") or rest.startswith("|"):
            yield Listed(Path(uri), uri, fault=COMMAND)
        else:
            count = _count(counts.get(uri), f"{KALDI_COUNTS}: {uri}")
            yield Listed(_located(rest, folder), uri, num_speakers=count)


def _id_and_rest(line: str) -> tuple[str, str]:
    uri, *rest = line.strip().split(maxsplit=1)
    return uri, "".join(rest)


def _from_json(document: Any, folder: Path) -> Iterator[Listed]:
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        fields, where = entry if isinstance(entry, dict) else {}, f"entry {number}"
        if isinstance(fields.get("audio_filepath"), str):
            yield _from_nemo(fields, folder, where)
        elif isinstance(fields.get("sources"), list) and isinstance(fields.get("id"), str):
            yield _from_lhotse(fields, folder, where)
        elif fields.keys() & {"recording", "recording_id", "tracks"}:
            raise LabelError("these are Lhotse's cuts or supervisions: give its recordings")
        else:
            raise LabelError(f"{where} has neither NeMo's audio_filepath nor Lhotse's sources")


def _from_nemo(fields: dict[str, Any], folder: Path, where: str) -> Listed:
    offset, duration = (
        read_time(str(fields.get(key) or 0), key, where) for key in ("offset", "duration")
    )
    if min(offset, duration) < 0:
        raise LabelError(f"{where}: the offset and the duration cannot be negative")
    return Listed(
        _located(fields["audio_filepath"], folder),
        str(fields["uniq_id"]) if fields.get("uniq_id") else None,
        Excerpt(offset, offset + (duration or math.inf)),
        _count(fields.get("num_speakers"), where),
    )


def _from_lhotse(fields: dict[str, Any], folder: Path, where: str) -> Listed:
    uri, sources = fields["id"], fields["sources"]
    try:
        kinds = {source["type"] for source in sources}
        moving = [t["name"] for t in fields.get("transforms") or () if t["name"] not in SAME_TIMES]
        if kinds != {"file"}:
            fault = COMMAND if "command" in kinds else "its audio is not in a file: save it in one"
        elif len(sources) > 1:
            fault = "its channels are in several files: join them in one"
        elif moving:
            fault = f"we do not apply its transform {moving[0]}: list the original recording"
        else:
            held, used = sources[0].get("channels") or [], fields.get("channel_ids") or []
            channel = held.index(used[0]) if len(used) == 1 < len(held) else None
            return Listed(_located(sources[0]["source"], folder), uri, channel=channel)
    except (KeyError, TypeError, ValueError):
        raise LabelError(f"{where}: its sources are not as Lhotse writes them") from None
    return Listed(Path(uri), uri, fault=fault)


def _count(value: object, where: str) -> int | None:
    if value in (None, "", "-"):
        return None
    if not (found := re.fullmatch(r"([1-9]\d{0,5})(?:\.0)?", str(value))):
        raise LabelError(f"{where}: the number of speakers must be 1 or more, not {brief(value)}")
    return int(found[1])
