"""Find the transcripts in a folder, under the names by which they pair with audio."""

import os
import re
from collections import defaultdict
from pathlib import Path

from pyannote.core import Annotation

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels import Labels
from pyannote_bicseg.io.labels.folders import LabelSet, path_aliases
from pyannote_bicseg.io.paths import AUDIO_SUFFIXES, find_files

SUFFIXES = ".json", ".jsonl", ".srt", ".vtt"  # of files that share a name, the first is read

_LANGUAGE = re.compile(r"\.[a-z]{2,3}(?:-\w{2,4})?")


def find_transcripts(root: Path) -> LabelSet:
    """The transcripts under a folder, or one file. Only the `path` of each is filled in."""
    found = LabelSet(is_folder=root.is_dir())
    by_stem = defaultdict(list)
    for file in find_files(root, SUFFIXES) if found.is_folder else [root]:
        if file.suffix or not found.is_folder:
            by_stem[file.with_suffix("")].append(file)
    if not by_stem:
        raise LabelError(f"{root}: found no transcript: no file ends in {', '.join(SUFFIXES)}")
    for stem, files in by_stem.items():
        if len(files) > 1:
            files.sort(key=lambda file: (_lacks_text(file), SUFFIXES.index(file.suffix.lower())))
        aliases = path_aliases(files[0])
        # whisper.cpp writes talk.wav.json, and subtitles are often named talk.en.vtt.
        is_tagged = stem.suffix.lower() in AUDIO_SUFFIXES or _LANGUAGE.fullmatch(stem.suffix)
        if is_tagged and stem.with_suffix("") not in by_stem:
            aliases += path_aliases(stem)
        name = stem.relative_to(root).as_posix() if found.is_folder else stem.name
        found.add(name, Labels(Annotation(), path=files[0]), aliases)
    return found


def _lacks_text(file: Path) -> bool:
    """Whether this is JSON of another kind, such as labels."""
    if file.suffix.lower() != ".json" or not os.access(file, os.R_OK):
        return False
    return not re.search(rb'"(?:text|word)"', file.read_bytes())
