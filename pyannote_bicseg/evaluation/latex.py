"""Tables as LaTeX that needs no package and fits one column of a two-column paper."""

import math
import re
from collections.abc import Iterator, Mapping

from pyannote_bicseg.evaluation.tables import Summary, Table
from pyannote_bicseg.io.labels.rows import printable

# In points, at the tables' fixed size of 8. The narrowest usual column, ACL's, has 219.
WIDTH = 216
GAP = 6
NAME_WIDTH = 66  # longer names wrap, where the figures need the room
MAX_LINES = 36  # a tabular cannot break across pages

_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {mark: "{" + mark + "}" for mark in "[*"}  # after `\\`, these would be its options
    | {mark: f"${mark}$" for mark in "<>|"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$"}
    | {"→": r"$\rightarrow$", "↓": r"$\downarrow$", "↑": r"$\uparrow$"}
    | {"\n": " ", "\t": " ", '"': r'\texttt{"}'}
)


def lines(summary: Summary) -> Iterator[str]:
    yield r"\begingroup\fontsize{8}{10}\selectfont\raggedright"
    yield rf"\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}"
    for table in summary.tables:
        yield rf"\par\medskip\noindent {_escape(table.title)}\par\nobreak"
        yield from _tabulars(table)
    yield r"\par\medskip"
    yield from map(_breakable, filter(None, [summary.verdict, *summary.statement, *summary.notes]))
    yield r"\par\endgroup"


def _tabulars(table: Table) -> Iterator[str]:
    """A table that is too wide or too long goes on in a further one, which repeats the names."""
    texts = dict(enumerate([table.headings, *table.rows], -1))
    needed = [
        max(_width(row[place] or " ", (n, place) in table.best) for n, row in texts.items())
        for place in range(len(table.header))
    ]
    widths = _with_narrower_names(needed, table.names)
    names, figures = range(table.names), range(table.names, len(widths))
    kinds = "".join(f"p{{{widths[n]:.0f}pt}}" if widths[n] < needed[n] else "l" for n in names)
    heights = {
        number: math.ceil(max(_width(texts[number][n]) / widths[n] for n in names))
        for number in range(len(table.rows))
    }

    def cell(number: int, place: int) -> str:
        text = texts[number][place]
        if widths[place] < needed[place]:
            return r"\raggedright " + _breakable(text, widths[place])
        text = _escape(re.sub(r"-(?=\d)", "−", text) if number >= 0 and place in figures else text)
        return rf"\textbf{{{text}}}" if (number, place) in table.best else text

    room = WIDTH - sum(widths[n] + GAP for n in names) + GAP
    for places in _runs({place: widths[place] + GAP for place in figures}, room):
        for numbers in _runs(heights, MAX_LINES):
            header, *rows = (
                " & ".join(cell(number, place) for place in (*names, *places)) + r" \\"
                for number in (-1, *numbers)
            )
            if table.has_total and len(table.rows) - 1 in numbers:
                rows.insert(-1, r"\hline")
            yield rf"\noindent\begin{{tabular}}{{@{{}}{kinds}{'r' * len(places)}@{{}}}}"
            yield from (r"\hline", header, r"\hline", *rows, r"\hline")
            yield r"\end{tabular}\par\smallskip"


def _with_narrower_names(needed: list[float], names: int) -> list[float]:
    """Names take what the figures leave, unless that is too little for them to be read."""
    left = WIDTH - sum(needed[names:]) - GAP * (len(needed) - 1)
    room = left if left > NAME_WIDTH * names * 2 / 3 else NAME_WIDTH * names
    widths = needed[:names]
    while sum(widths) > room:
        widths[widths.index(max(widths))] -= 1
    return widths + needed[names:]


def _runs(sizes: Mapping[int, float], room: float) -> list[list[int]]:
    """The keys in order, in runs whose sizes fit the room."""
    runs: list[list[int]] = []
    for key in sizes:
        if not runs or sum(sizes[one] for one in (*runs[-1], key)) > room:
            runs.append([])
        runs[-1].append(key)
    return runs


def _width(text: str, bold: bool = False) -> float:
    """At least the width in Computer Modern, which is wider than Times."""

    def points(letter: str) -> float:
        if letter in " .,:;()'fijlt":
            return 3.35 if letter in "t()" else 2.85 if letter in " fj" else 2.4
        if letter.isascii() and (letter.islower() or letter.isdigit()) and letter not in "mw":
            return 4.75 if letter in "bdhnpu" else 4.5 if letter in "kqvxy" else 4.25
        return 4.25 if letter in "↓↑" else 8.75 if letter in "MW" or ord(letter) > 0x2E7F else 7.1

    return sum(map(points, text)) * (1.16 if bold else 1)


def _escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_ESCAPES))


def _breakable(text: str, width: float = WIDTH) -> str:
    """Let a line end within a word that is too wide: after its punctuation, or else anywhere."""

    def pieces(word: str) -> list[str]:
        if _width(word) <= width:
            return [word]
        parts = re.split(r"(?<=[-_/])(?=.)", word)
        return [one for part in parts for one in pieces(part)] if len(parts) > 1 else list(word)

    return " ".join(r"\allowbreak{}".join(map(_escape, pieces(word))) for word in text.split())
