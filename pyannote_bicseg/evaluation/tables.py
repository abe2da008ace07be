"""What reports and comparisons show people: tables of text, ready for any markup."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Table(NamedTuple):
    """Rows of cells. The first `names` columns say what a row is, and the rest hold its figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    has_total: bool = False
    names: int = 1
    arrows: tuple[str, ...] = ()  # which way is better in each column: "↓", "↑" or ""
    best: frozenset[tuple[int, int]] = frozenset()  # (row, column)

    @property
    def headings(self) -> list[str]:
        """The header with its arrows."""
        arrows = self.arrows or [""] * len(self.header)
        return [f"{text} {arrow}".strip() for text, arrow in zip(self.header, arrows, strict=True)]


@dataclass
class Summary:
    """One result in its three shapes: tables for people, flat records for CSV, and JSON."""

    statement: list[str]
    notes: list[str]
    content: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    verdict: str = ""


def percent(fraction: float) -> str:
    return f"{100 * fraction:z.1f}"
