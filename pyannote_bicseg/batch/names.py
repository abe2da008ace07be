"""Find the recordings among files and folders, and give each a name that no other has."""

# Names come from paths as typed, with links unresolved, and strings are far quicker than Paths.
# ruff: noqa: PTH100, PTH112, PTH120, PTH122

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TypeVar

from pyannote_bicseg.io.labels.rttm import folded
from pyannote_bicseg.io.paths import find_files

K = TypeVar("K")

LONGEST_NAME = 150  # bytes, which leaves room for times and suffixes within a disk's 255

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"\\|?*]|^[. ]|[. ]$|^$')


def name_recordings(inputs: Iterable[Path]) -> dict[Path, str]:
    """Name each recording by its path within its input, without the suffix.

    Names that would clash take in the folders above, then the suffix, and at last a number.
    A folder that holds no recording stands for itself, so that it can be reported.
    """
    found: dict[str, tuple[Path, str]] = {}
    for given in inputs:
        is_folder = os.path.isdir(given)
        for path in (is_folder and find_files(given)) or [given]:
            base = given if is_folder and path != given else path.parent
            found.setdefault(os.path.abspath(path), (path, os.path.abspath(base)))

    tops = {top: top for _, top in found.values()}
    while True:
        names = {
            file: os.path.splitext(file.removeprefix(tops[top]))[0].replace(os.sep, "/").strip("/")
            for file, (_, top) in found.items()
        }
        rivals = defaultdict(set)
        for file, (_, top) in found.items():
            rivals[folded(names[file])].add(top)
        raised = {
            top: os.path.dirname(tops[top])
            for group in rivals.values()
            if len({tops[top] for top in group}) > 1
            for top in group
        }
        if raised.items() <= tops.items():
            break
        tops |= raised

    uses = Counter(map(folded, names.values()))
    return numbered(
        {
            path: names[file] + (path.suffix if uses[folded(names[file])] > 1 else "")
            for file, (path, _) in found.items()
        }
    )


def stream_uris(names: dict[Path, str]) -> dict[Path, str]:
    """URIs for recordings that share a stream: each one's stem, or its name if stems repeat."""
    uses = Counter(folded(path.stem) for path in names)
    return numbered(
        {path: path.stem if uses[folded(path.stem)] == 1 else name for path, name in names.items()}
    )


def as_file_name(name: str) -> str:
    """An id or a label as a relative path that any disk takes, and that stays in its folder."""
    parts = (part.encode(errors="replace")[:LONGEST_NAME] for part in name.split("/"))
    return "/".join(_FORBIDDEN.sub("_", part.decode(errors="ignore")) for part in parts)


def numbered(names: dict[K, str]) -> dict[K, str]:
    """Add a number to each name that an earlier one would clash with."""
    taken = set()
    for path, name in names.items():
        numbers = count(2)
        while folded(names[path]) in taken:
            names[path] = f"{name}~{next(numbers)}"
        taken.add(folded(names[path]))
    return names
