"""What to call the systems of a comparison."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.io.paths import STDIN


def named(systems: Sequence[str], reference: Path | None = None) -> dict[str, str]:
    """Each system under the name that `Name=path` gives it, or else under a short one."""
    given = [_split(system) for system in systems]
    short = iter(short_names([system for name, system in given if not name], reference))
    pairs = [(name or next(short), system) for name, system in given]
    for name, times in Counter(name for name, _ in pairs).items():
        if times > 1:
            raise SettingError(f"the system {name} is given twice: name each, as in Ours=FOLDER")
    return dict(pairs)


def _split(text: str) -> tuple[str, str]:
    """A name and a path may each hold "=" too, as in lr=0.1, so what exists decides."""
    if "=" not in text or os.path.exists(text):  # noqa: PTH110 (it never raises)
        return "", text
    cuts = [
        (text[:at].strip(), os.path.expanduser(text[at + 1 :].strip()))  # noqa: PTH111
        for at, mark in enumerate(text)
        if mark == "="
    ]
    name, system = next((cut for cut in cuts if os.path.exists(cut[1])), cuts[0])  # noqa: PTH110
    if not name or not system:
        raise SettingError(f"{brief(text)} needs a name before = and a system after it")
    return name, system


def short_names(systems: Sequence[str], reference: Path | None = None) -> list[str]:
    """Name each path by the part that differs from the other paths. Other names stay as given."""
    corpus = _parts(reference) if reference else ()
    paths = {one: _own_parts(_parts(one), corpus) for one in systems if Path(one).exists()}
    head = _shared(paths.values())
    tail = _shared(parts[head:][::-1] for parts in paths.values())
    short = {
        system: "/".join(parts[head : len(parts) - tail]) or parts[-tail - 1]
        for system, parts in paths.items()
    }
    names = [
        "stdin" if Path(system) == STDIN else min(short.get(system, system), system, key=len)
        for system in systems
    ]
    return names if len(set(names)) == len(names) else list(systems)


def _parts(path: str | Path) -> tuple[str, ...]:
    return Path(os.path.abspath(path)).parts  # noqa: PTH100 (a link keeps its own name)


def _own_parts(path: tuple[str, ...], reference: tuple[str, ...]) -> tuple[str, ...]:
    """`path` without the last parts, if the reference has them too: they name the corpus."""
    common = _shared([path, reference])
    of_corpus = {Path(part).stem for part in reference[common:]}
    while len(path) > common + 1 and Path(path[-1]).stem in of_corpus:
        path = path[:-1]
    return path


def _shared(paths: Iterable[Sequence[str]]) -> int:
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))
