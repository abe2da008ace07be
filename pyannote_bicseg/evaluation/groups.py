"""Break a score down: by groups of recordings, and by the classes of phone that meet."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path

import numpy as np

from pyannote_bicseg.errors import LabelError, SettingError
from pyannote_bicseg.evaluation.conventions import Conventions
from pyannote_bicseg.evaluation.corpus import Case, PathLike
from pyannote_bicseg.intervals import INSTANT
from pyannote_bicseg.io.labels.text import read_text
from pyannote_bicseg.metrics.boundaries import to_match
from pyannote_bicseg.metrics.matching import Counts, match

OTHER, SILENCE = "other", "silence"
GROUPINGS = {
    "folder": r"^(.*)/",
    "sex": r"(?i)(?:^|[/_-])([fm])[a-z]{3}\d[/_-]",  # TIMIT's speakers, such as FCJF0
}
_TIMIT = {
    "stop": "b d g p t k dx q bcl dcl gcl pcl tcl kcl",
    "fricative": "s sh z zh f th v dh jh ch",
    "nasal": "m n ng em en eng nx",
    "vowel": "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h",
    "semivowel": "l r w y hh hv el",
    SILENCE: "pau epi h# sil sp pause",
}
TIMIT_CLASSES = {phone: name for name, phones in _TIMIT.items() for phone in phones.split()}


def read_map(path: PathLike) -> dict[str, str]:
    """Read two columns, parted by a tab, a semicolon, a comma or spaces."""
    table = {}
    try:
        for number, line in enumerate(read_text(Path(path)).split("\n"), 1):
            if not (line := line.strip().rstrip(",;\t")):
                continue
            separator = next((mark for mark in "\t;," if mark in line[1:]), None)
            cells = [cell.strip().strip('"') for cell in line.rsplit(separator, 1)]
            if len(cells) != 2:
                raise LabelError(f"line {number}: a row needs two columns")
            table[cells[0]] = cells[1]
    except LabelError as error:
        raise LabelError(f"{path}: {error}") from None
    return table


def group(names: Iterable[str], by: PathLike | Mapping[str, str]) -> dict[str, list[str]]:
    """Sort recordings by one of `GROUPINGS`, by what a regular expression captures in their names,
    or by a map (or its file) from a recording or one of its folders to its group."""
    if not isinstance(by, Mapping) and by not in GROUPINGS and Path(by).is_file():
        by = read_map(by)
    groups: dict[str, list[str]] = {}
    for name in names:
        if isinstance(by, Mapping):
            keys = name, *reversed(name.split("/")), *map(str, Path(name).parents)
            found = next((by[key] for key in keys if key in by), OTHER)
        else:
            try:
                hit = re.search(GROUPINGS.get(str(by), str(by)), name)
            except re.error as error:
                raise SettingError(f"{by} is no file and no regular expression: {error}") from None
            found = hit[hit.lastindex or 0] if hit else OTHER
        groups.setdefault(found, []).append(name)
    if set(groups) == {OTHER}:
        raise SettingError(f"the grouping fits none of the recordings, such as {groups[OTHER][0]}")
    return dict(sorted(groups.items()))


def class_pairs(
    cases: Iterable[Case], conventions: Conventions, classes: Mapping[str, str] | None = None
) -> dict[tuple[str, str], Counts]:
    """The reference boundaries between each two classes, and those found; the commonest first.

    Unlabelled time is silence. With no `classes`, labels that are not TIMIT's give no pairs.
    """
    references: Counter[tuple[str, str]] = Counter()
    hits: Counter[tuple[str, str]] = Counter()
    for case in cases:
        stretches, detections = to_match(*case.turns, "edges")
        reference, times = case.turns[0], stretches[:, 0]
        found, _ = match(times, detections, conventions.tolerances[0], lenient=conventions.lenient)
        kinds = np.array([*(_class_of(str(name), classes) for name in reference.names), SILENCE])
        labels, ends = np.append(reference.labels, -1), np.append(reference.ends, np.inf)
        sides = []
        for moments in times - 2 * INSTANT, times + 2 * INSTANT:
            index = np.searchsorted(reference.starts, moments) - 1
            sides.append(kinds[np.where(ends[index] > moments, labels[index], -1)].tolist())
        references.update(pairs := list(zip(*sides, strict=True)))
        hits.update(compress(pairs, found))
    unknown = sum(size for pair, size in references.items() if OTHER in pair)
    if classes is None and unknown > 0.05 * references.total():
        return {}
    return {pair: Counts(size, found=hits[pair]) for pair, size in references.most_common()}


def _class_of(label: str, classes: Mapping[str, str] | None) -> str:
    if classes is None:  # aligners write ARPAbet in capitals, with the stress as a digit
        return TIMIT_CLASSES.get(label.lower().rstrip("012"), OTHER)
    return classes.get(label, OTHER)
