"""Read folders of label files, and pair their recordings with audio or with other labels."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyannote.core import Segment, Timeline

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import foreign
from pyannote_bicseg.io.labels.reading import Tiers, read_file, refuse_unused, request, shown
from pyannote_bicseg.io.labels.rows import Labels, NotLabelsError, PhoneLabelsError, Task, extent_of
from pyannote_bicseg.io.labels.rttm import folded
from pyannote_bicseg.io.labels.scale import require_seconds_by_file
from pyannote_bicseg.io.listings import KALDI_AUDIO, read_listing
from pyannote_bicseg.io.paths import AUDIO_SUFFIXES, find_files

# Of files that share a stem, the one whose suffix comes first is read.
_PLAIN = ".lab", ".txt"
_COMPANIONS = ".stm", ".jsonl", ".vtt", ".srt", *foreign.SUFFIXES  # often beside the real labels
_GENERIC = ".json", ".csv", ".tsv", *_PLAIN, *_COMPANIONS  # these may hold anything else, too
_TRANSCRIPTS = *_PLAIN, *_COMPANIONS  # what these are beside a TextGrid or a .phn file
SPEAKER_SUFFIXES = ".rttm", ".textgrid", ".eaf", *_GENERIC, ".phn"
PHONE_SUFFIXES = ".phn", ".textgrid", ".eaf", *_GENERIC, ".rttm"
WORD_SUFFIXES = ".textgrid", ".eaf", ".wrd", *_GENERIC, ".rttm"
_ORDERS = {"phones": PHONE_SUFFIXES, "words": WORD_SUFFIXES}

KALDI_LABELS = "rttm"

Aliases = Mapping[str, list[str]]


@dataclass
class LabelSet:
    """Recordings by name, and the files that were passed over, by cause.

    In a folder, a file of one recording is named by its relative path without the suffix. Any
    other recording is named by its URI.
    """

    recordings: dict[str, Labels] = field(default_factory=dict)
    skipped: dict[str, list[Path]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    is_folder: bool = False

    def add(self, name: str, labels: Labels, aliases: list[str]) -> None:
        if name in self.recordings:
            raise LabelError(f"both {self.recordings[name].path} and {labels.path} label {name}")
        self.recordings[name], self.aliases[name] = labels, aliases

    def add_file(self, file: Path, stem: str, recordings: dict[str, Labels]) -> None:
        if file.suffix.lower() in _COMPANIONS and not self.recordings.keys().isdisjoint(recordings):
            self.skip(file, "other files label its recordings")
            return
        for uri, labels in recordings.items():
            # A table may name its recordings by their audio files.
            name, suffix = os.path.splitext(uri.replace("\\", "/"))  # noqa: PTH122
            aliases = _tails((name if suffix.lower() in AUDIO_SUFFIXES else uri).split("/"))
            if len(recordings) == 1:
                self.add(stem or uri, labels, [uri, *aliases, *path_aliases(file)])
            else:
                self.add(uri, labels, aliases)

    def labels_of(self, name: str, audio: Path, task: Task) -> Labels:
        """The labels of a recording, unless its audio shows that their times are not seconds."""
        labels = self.recordings[name]
        require_seconds_by_file(labels.annotation, lambda: audio, shown(labels.path), task)
        return labels

    def skip(self, file: Path, cause: str) -> None:
        self.skipped.setdefault(cause, []).append(file)

    @property
    def notes(self) -> list[str]:
        """A sentence for each cause to pass files over, and for what was left out of the others."""
        remarks = defaultdict(list)
        for name, labels in self.recordings.items():
            for note in labels.notes:
                alone = self.is_folder or len(self.recordings) == 1
                remarks[note].append(shown(labels.path) + f" ({name})" * (not alone))
        return [
            f"{verb} {first}{f' and {len(more)} more' * bool(more)}: {cause}."
            for verb, causes in (("Passed over", self.skipped), ("In", remarks))
            for cause, (first, *more) in causes.items()
        ]


def read_folder(
    path: str | os.PathLike[str],
    *,
    task: Task = "speakers",
    tier: Tiers = None,
    require_tier: bool = True,
    columns: Mapping[str, str] | None = None,
    suffixes: tuple[str, ...] | None = None,
) -> LabelSet:
    """Read every label file under a folder, or one file. The options are those of `read_labels`.

    `tier` and `columns` may be meant for other files, so the caller calls `refuse_unused`.

    Example:
        for name, labels in read_folder("corpus").recordings.items():
            print(name, labels.annotation.labels())
    """
    root, wanted = Path(path), request(task, tier, require_tier, columns)
    found = LabelSet(is_folder=root.is_dir())
    if not found.is_folder:
        found.add_file(root, "", read_file(root, wanted, suffix=suffixes[0] if suffixes else ""))
        return found
    if not suffixes and (root / KALDI_LABELS).is_file():
        found.add_file(
            root / KALDI_LABELS, "", read_file(root / KALDI_LABELS, wanted, suffix=".rttm")
        )
        for other in find_files(root, (".rttm", ".textgrid", ".eaf")):
            found.skip(other, "the Kaldi folder's rttm is read instead")
        return found
    order = suffixes or _ORDERS.get(task, SPEAKER_SUFFIXES)
    for stem, files in _by_stem(root, order, found):
        for position, file in enumerate(files, 1):
            try:
                recordings = read_file(file, wanted)
            except NotLabelsError as error:
                if file.suffix.lower() not in _GENERIC and not isinstance(error, PhoneLabelsError):
                    raise
                found.skip(file, str(error).removeprefix(f"{file}: "))
                continue
            found.add_file(file, stem, recordings)
            for other in files[position:]:
                found.skip(other, f"the {file.suffix} file of the same name is read instead")
            break
    return found


def _by_stem(root: Path, order: tuple[str, ...], found: LabelSet) -> list[tuple[str, list[Path]]]:
    """The files that share each stem, the best first. Companions come after all others."""
    stems = defaultdict(list)
    for file in find_files(root, order):
        if not file.suffix and not file.exists():
            found.skip(file, "a broken link")
        else:
            stems[file.relative_to(root).with_suffix("").as_posix()].append(file)
    for files in stems.values():
        if len(files) > 1:
            if any(file.suffix.lower() not in _GENERIC for file in files):
                files[:] = [file for file in files if file.suffix.lower() not in _TRANSCRIPTS]
            files.sort(key=lambda file: order.index(file.suffix.lower()))
    return sorted(stems.items(), key=lambda item: item[1][0].suffix.lower() in _COMPANIONS)


def path_aliases(path: Path) -> list[str]:
    """The names that a file may go by: `talk`, `monday/talk`, and so on up its path."""
    return _tails([*Path(os.path.abspath(path)).parent.parts[1:], path.stem])  # noqa: PTH100


def _tails(parts: list[str]) -> list[str]:
    return ["/".join(parts[first:]) for first in range(len(parts))]


def pair(left: Aliases, right: Aliases) -> dict[str, str]:
    """Pair recordings by name, and then by any alias that only one on each side goes by."""
    pairs = {name: name for name in left if name in right}
    taken = set(pairs)
    ours, theirs = _owners(left), _owners(right)
    for alias in sorted(ours.keys() & theirs.keys(), key=lambda alias: (-alias.count("/"), alias)):
        if len(ours[alias]) == len(theirs[alias]) == 1:
            (name,), (other,) = ours[alias], theirs[alias]
            if name not in pairs and other not in taken:
                pairs[name] = other
                taken.add(other)
    return pairs


def _owners(side: Aliases) -> dict[str, set[str]]:
    owners = defaultdict(set)
    for name, aliases in side.items():
        for alias in name, *aliases:
            owners[folded(alias)].add(name)
    return owners


def pair_audio(audio: list[Path], labels: LabelSet) -> dict[Path, str]:
    """Name the recording in `labels` of each audio file that has one.

    One audio file and a file of one recording are paired whatever their names.
    """
    if len(audio) == len(labels.recordings) == 1 and not labels.is_folder:
        return {audio[0]: next(iter(labels.recordings))}
    # Copies of a recording, such as a.wav and a.mp3, share its labels unless they have their own.
    whole = pair({str(file): [file.name] for file in audio}, labels.aliases)
    stems = pair({str(file.with_suffix("")): path_aliases(file) for file in audio}, labels.aliases)
    names = {file: whole.get(str(file)) or stems.get(str(file.with_suffix(""))) for file in audio}
    # Beside sub/a.wav, a.wav has no alias of its own, but it has its place in a mirrored folder.
    if left := [file for file in audio if names[file] is None]:
        root = os.path.commonpath([file.absolute().parent for file in audio])
        places = {str(file.absolute()): file.absolute().relative_to(root) for file in left}
        rest = pair(
            {key: [at.as_posix(), at.with_suffix("").as_posix()] for key, at in places.items()},
            {name: [] for name in labels.recordings.keys() - names.values()},
        )
        names |= {file: rest.get(str(file.absolute())) for file in left}
    return {file: name for file, name in names.items() if name is not None}


def audio_under(folder: Path, labels: LabelSet) -> dict[str, Path]:
    """The audio of each recording that has any in a folder, or in its Kaldi wav.scp."""
    found = {name: path for path, name in pair_audio(find_files(folder), labels).items()}
    if (folder / KALDI_AUDIO).is_file():
        listed = {str(one.uri): one.audio for one in read_listing(folder) if not one.fault}
        ids = pair(labels.aliases, {uri: [] for uri in listed})
        found |= {name: listed[uri] for name, uri in ids.items()}
    return found


def labelled_files(
    folder: str | os.PathLike[str],
    *,
    task: Task = "speakers",
    tier: Tiers = None,
    columns: Mapping[str, str] | None = None,
    on_note: Callable[[str], object] = lambda note: None,
) -> list[dict[str, Any]]:
    """The recordings under `folder` that have both audio and labels, as pyannote's file mappings.

    Each has a `uri`, `audio` and `annotation`, and `annotated` if its label file says what to
    score. `on_note` is told what was passed over or left out.

    Example:
        for file in labelled_files("corpus"):
            print(file["uri"], file["annotation"].labels())
    """
    found = read_folder(folder, task=task, tier=tier, columns=columns)
    audio = audio_under(Path(folder), found) if Path(folder).is_dir() else {}
    files = []
    for name, path in audio.items():
        labels = found.labels_of(name, path, task)
        labels.annotation.uri = name
        files.append({"uri": name, "audio": path, "annotation": labels.annotation})
        if labels.uem is not None or labels.unscored:
            whole = Timeline([Segment(0, extent_of(labels.annotation).end)], uri=name)
            files[-1]["annotated"] = labels.within(whole if labels.uem is None else labels.uem)
        if labels.unscored:
            files[-1]["unscored"] = labels.unscored.get_timeline()
    if not files:
        cause = f"{folder}: found no audio with a label file of the same name."
        raise LabelError(" ".join([cause, *found.notes[:3]]))
    refuse_unused(found.recordings.values(), tier=tier, columns=columns)
    for note in found.notes:
        on_note(note)
    return files
