"""Write rows as a LaTeX table that any engine compiles, with every row at a readable size."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

T = TypeVar("T")

# A page holds this much of a table in \small, which is 9 pt in most papers. On a page with a single
# narrow column, such as that of the class article, the widest table shrinks to about 7 pt.
_PAGE_LINES, _PAGE_LETTERS, _COLUMN_LETTERS = 36, 110, 50
_WRAP_LETTERS = 28  # Longer text is wrapped.

_MATH = {
    "≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "≈": r"\approx", "±": r"\pm", "×": r"\times",
    "·": r"\cdot", "−": "-", "→": r"\rightarrow", "←": r"\leftarrow", "°": r"^\circ",
    "µ": r"\mu", "μ": r"\mu", "α": r"\alpha", "β": r"\beta", "τ": r"\tau", "Δ": r"\Delta",
}  # fmt: skip
_SPELT = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    # After a row's end, LaTeX reads [ and * as options.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{mark: rf"\ensuremath{{{name}}}" for mark, name in _MATH.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "ß": r"\ss{}"},
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# XeLaTeX and LuaLaTeX print any other letter. pdfLaTeX would stop at it, so it prints its code.
_ANY_LETTER = r"\providecommand\anyletter[2]{\ifdefined\Umathchar#1\else(U+#2)\fi}"
_FITTED = r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_CONTINUED = r"  \addtocounter{table}{-1}\caption[]{(continued)}\smallskip"
_STACKED = r"\providecommand\stacked[3]{\begin{tabular}[#1]{@{}#2@{}}#3\end{tabular}}"


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    numeric: bool

    @cached_property
    def letters(self) -> int:
        """Count the letters of the widest line, once the heading and long cells are wrapped."""
        return min(max(map(len, [*self.cells, *self.heading.split()])), _WRAP_LETTERS)

    def lines(self, cell: str) -> list[str]:
        return [cell] if len(cell) <= self.letters else textwrap.wrap(cell, self.letters)


def table(columns: Sequence[Column], label: str, caption: str) -> str:
    """Write a float for each page of rows, and for each set of columns that fits across a page."""
    parts = [columns]
    if sum(map(_width, columns)) > _PAGE_LETTERS:
        numbers = Column("Row", [str(nth + 1) for nth in range(len(columns[0].cells))], True)
        room = _PAGE_LETTERS - _width(numbers) - _width(columns[0])
        parts = [[numbers, columns[0], *part] for part in _batches(columns[1:], _width, room)]
    lines = [r"% Needs \usepackage{graphicx}.", _STACKED]
    for nth, tabular in enumerate(tabular for part in parts for tabular in _tabulars(part)):
        title = [_CONTINUED] if nth else titled(text(caption), f"tab:{label}")
        lines += floating([*title, _FITTED, *tabular], sum(map(_width, columns)))
        lines += [r"\clearpage"] * (nth % 10 == 9)  # LaTeX holds only a few dozen waiting floats.
    return document(lines)


def titled(caption: str, label: str) -> list[str]:
    return [rf"  \caption{{{caption}}}\smallskip", *[rf"  \label{{{label}}}"] * bool(label)]


def floating(lines: list[str], letters: int) -> list[str]:
    """Put the lines in a float, which spans both columns of a paper if one is too narrow."""
    kind = "table*" if letters > _COLUMN_LETTERS else "table"
    start = rf"\begin{{{kind}}}\centering\small\setlength{{\tabcolsep}}{{4pt}}"
    return [start, *lines, rf"\end{{{kind}}}"]


def document(lines: list[str]) -> str:
    """Join the lines, after the macro that they need if they hold a rare letter."""
    return "\n".join([*[_ANY_LETTER] * any(r"\anyletter" in line for line in lines), *lines, ""])


def text(words: str) -> str:
    """Turn any text into LaTeX that prints it and does nothing else."""
    return "".join(map(_letter, words))


def _letter(letter: str) -> str:
    if letter in _SPELT or letter.isascii() or not letter.isprintable():
        return _SPELT.get(letter, letter if letter.isprintable() else " ")
    plain, *marks = list(unicodedata.normalize("NFD", letter))
    if plain.isascii() and plain.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{plain}}}"
    return rf"\protect\anyletter{{{letter}}}{{{ord(letter):04X}}}"


def _tabulars(columns: Sequence[Column]) -> Iterator[list[str]]:
    """Yield the lines of a tabular for each page of rows."""
    sides = "".join("r" if column.numeric else "l" for column in columns)

    def line(row: Sequence[list[str]], anchor: str = "t") -> str:
        stacks = (
            (side, r"\\".join(map(text, cell))) for side, cell in zip(sides, row, strict=True)
        )
        cells = (rf"\stacked{{{anchor}}}{{{s}}}{{{c}}}" if r"\\" in c else c for s, c in stacks)
        return "    " + " & ".join(cells) + r" \\"

    head = line([column.lines(column.heading) for column in columns], "b")
    rows = list(zip(*(map(column.lines, column.cells) for column in columns), strict=True))
    for page in _batches(rows, lambda row: max(map(len, row)), _PAGE_LINES):
        body = [r"    \hline", head, r"    \hline", *map(line, page), r"    \hline"]
        yield [rf"  \begin{{tabular}}{{{sides}}}", *body, r"  \end{tabular}}"]


def _width(column: Column) -> int:
    return column.letters + 2  # The space between two columns is as wide as two letters.


def _batches(items: Sequence[T], size: Callable[[T], int], room: int) -> Iterator[list[T]]:
    batch: list[T] = []
    for item in items:
        if batch and sum(map(size, [*batch, item])) > room:
            yield batch
            batch = []
        batch.append(item)
    yield batch
