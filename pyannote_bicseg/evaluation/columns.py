"""The figures that each task's tables show, and how a user chooses among them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pyannote_bicseg.errors import SettingError, brief
from pyannote_bicseg.evaluation.measures import F_NAME
from pyannote_bicseg.evaluation.tables import Table, percent

LOWER, HIGHER = "↓", "↑"


class Column(NamedTuple):
    heading: str
    figure: str  # its name in JSON and CSV
    better: str = ""
    spell: Callable[[Any], str] = percent


def span(interval: tuple[float, float]) -> str:
    return " to ".join(map(percent, interval))


_count, _share = "{:.0f}".format, "{:.3f}".format

INTERVAL = Column("95% interval", "interval", spell=span)
SPEED = Column("× real time", "times real time", HIGHER, "{:,.0f}".format)
BOUNDARIES = Column("boundaries", "reference boundaries", spell=_count)
RATES = [
    Column("precision", "precision", HIGHER),
    Column("recall", "recall", HIGHER),
    Column("F", F_NAME, HIGHER),
    Column("R", "R-value", HIGHER),
    Column("over-seg.", "over-segmentation"),  # 0 is best
    Column("false-alarm", "false-alarm rate", LOWER),
]
_COUNTS = [BOUNDARIES, Column("detected", "detected boundaries", spell=_count)]
_BY_TASK = {
    "diarization": [
        Column("DER", "diarization error rate", LOWER),
        Column("missed", "missed detection", LOWER),
        Column("false", "false alarm", LOWER),
        Column("confused", "confusion", LOWER),
        Column("JER", "jaccard error rate", LOWER),
        Column("purity", "purity", HIGHER),
        Column("coverage", "coverage", HIGHER),
        Column("speakers", "reference speakers", spell=_count),
        Column("found", "detected speakers", spell=_count),
        Column("count ok", "diarization speaker count accuracy", HIGHER),
        Column("change F", F_NAME, HIGHER),
        Column("R", "R-value", HIGHER),
        Column("ACP", "average cluster purity", HIGHER, _share),
        Column("ASP", "average speaker purity", HIGHER, _share),
        Column("K", "K-measure", HIGHER, _share),
    ],
    "changes": [
        *RATES[:4],
        Column("purity", "segmentation purity", HIGHER),
        Column("coverage", "segmentation coverage", HIGHER),
        *_COUNTS,
    ],
    "phones": [*RATES, *_COUNTS],
}


def columns_of(task: str, plugins: Iterable[str] = ()) -> list[Column]:
    return _BY_TASK[task] + [Column(name, name, spell="{:.4g}".format) for name in plugins]


def headline_of(task: str) -> Column:
    """The figure by which recordings and systems are ranked."""
    return _BY_TASK[task][0] if task == "diarization" else RATES[2]


def choose(typed: str, columns: Sequence[Column]) -> list[Column]:
    """The columns that a list such as "DER,JER" names, by heading or by figure, in its order."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    known = {plain(name): one for one in columns for name in (one.figure, one.heading)}
    if SPEED in columns:
        known.setdefault("speed", SPEED)
    chosen = []
    for name in [name for name in re.split("[,;]", typed) if name.strip()] or [typed]:
        if plain(name) not in known:
            usual = {INTERVAL: "interval", SPEED: "speed"}
            names = ", ".join(usual.get(one, one.heading) for one in columns)
            raise SettingError(f"--columns has no {brief(name.strip())}: choose among {names}")
        chosen.append(known[plain(name)])
    return list(dict.fromkeys(chosen))


def tabulate(
    title: str,
    names: list[str],
    rows: Mapping[tuple[str, ...], Mapping[str, Any]],
    columns: Sequence[Column],
) -> Table:
    """A row of figures for each tuple of `names`, in those columns that some row has.

    Rows that differ only in their "system" are rivals, of which the best are marked.
    """
    columns = [one for one in columns if any(one.figure in row for row in rows.values())]
    cells = [
        [*key, *(one.spell(row[one.figure]) if one.figure in row else "" for one in columns)]
        for key, row in rows.items()
    ]
    rivals: dict[tuple[str, ...], list[int]] = {}
    for number, key in enumerate(rows if "system" in names else ()):
        others = tuple(part for name, part in zip(names, key, strict=True) if name != "system")
        rivals.setdefault(others, []).append(number)
    best = frozenset(
        (numbers[winner], place)
        for place, column in enumerate(columns, len(names))
        for numbers in rivals.values()
        for winner in winners([cells[number][place] for number in numbers], column.better)
    )
    header = [*names, *(one.heading for one in columns)]
    arrows = *[""] * len(names), *(one.better for one in columns)
    return Table(title, header, cells, names=len(names), arrows=arrows, best=best)


def winners(cells: Sequence[str], better: str) -> list[int]:
    """Which figures are the best as they are printed. None is, where all are alike."""
    values = {n: float(cell.replace(",", "")) for n, cell in enumerate(cells) if cell and better}
    if len(set(values.values())) < 2:
        return []
    top = (min if better == LOWER else max)(values.values())
    return [n for n, value in values.items() if value == top]
