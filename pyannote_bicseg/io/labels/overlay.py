"""Tell from the rows of a table whether a column parts them into recordings."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from pyannote_bicseg.io.labels.rows import Row, join

# People in one room overlap in up to a third of their speech. Recordings laid on top of each other
# overlap in most of theirs.
OF_THE_SHORTER = 0.4
OF_ALL = 0.2


def parts_recordings(values: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether the rows of each of a column's `values` look like a recording of their own."""
    count = len(set(values))
    if count < 2 or "" in values:
        return False
    labels = [row.label for row in rows]
    each = _seconds(values, rows)
    total = sum(each)
    if count == len(rows):  # an id or a text, unless speakers talk over themselves
        return all(labels) and total - sum(_seconds(labels, rows)) > OF_ALL * total
    shared = total - sum(_seconds([""] * len(rows), rows))
    heavy = shared > OF_THE_SHORTER * (total - max(each))
    blocks = [
        [rows[n].start for n in block] for _, block in groupby(range(len(rows)), values.__getitem__)
    ]
    if len(blocks) > count or not any(later[0] < first[-1] for first, later in pairwise(blocks)):
        return heavy and shared > OF_ALL * total
    # Time starts anew with each value. It also does in a table that is sorted by speaker.
    of_the_speaker = len(set(zip(labels, values, strict=True))) == len(set(labels))
    return heavy or not of_the_speaker


def _seconds(keys: Sequence[str], rows: Sequence[Row]) -> list[float]:
    """The time that the rows of each key cover."""
    covered = dict.fromkeys(keys, 0.0)
    for row in join([Row(row.start, row.end, key) for key, row in zip(keys, rows, strict=True)]):
        covered[row.label] += row.end - row.start
    return list(covered.values())
