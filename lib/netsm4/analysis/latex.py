"""Write rows as a LaTeX table that any engine compiles, with every row at a readable size."""

import textwrap
import unicodedata
from collections.abc import Collection, Iterator
from itertools import accumulate

import pandas as pd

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


def table(cells: pd.DataFrame, numeric: Collection[str], label: str, caption: str) -> str:
    """Write a float for each page of rows, and for each set of columns that fits across a page."""
    first, *rest = cells.columns
    parts = [[first, *rest]]
    cells = cells.assign(Row=[str(nth + 1) for nth in range(len(cells))])
    longest = {name: max(map(len, [*cells[name], *name.split()])) for name in cells.columns}
    letters = {name: min(count, _WRAP_LETTERS) for name, count in longest.items()}
    widths = pd.Series(letters) + 2  # The space between two columns is as wide as two letters.
    if (width := widths[parts[0]].sum()) > _PAGE_LETTERS:
        room = _PAGE_LETTERS - widths[["Row", first]].sum()
        sets = widths[rest].groupby(_batches(widths[rest], room))
        parts = [["Row", first, *columns.index] for _, columns in sets]
    lines = [r"% Needs \usepackage{graphicx}.", _STACKED]
    for nth, tabular in enumerate(t for p in parts for t in _tabulars(cells[p], letters, numeric)):
        title = [_CONTINUED] if nth else titled(text(caption), f"tab:{label}")
        lines += floating([*title, _FITTED, *tabular], width)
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


def _tabulars(cells: pd.DataFrame, letters: dict, numeric: Collection[str]) -> Iterator[list]:
    """Yield the lines of a tabular for each page of rows. Each column has that many `letters`."""
    sides = {name: "r" if name in (*numeric, "Row") else "l" for name in cells.columns}

    def cell(words: str, name: str, anchor: str = "t") -> str:
        stack = r"\\".join(map(text, textwrap.wrap(words, letters[name])))
        return rf"\stacked{{{anchor}}}{{{sides[name]}}}{{{stack}}}" if r"\\" in stack else stack

    rows = pd.DataFrame({name: cells[name].apply(cell, name=name) for name in sides})
    heights = rows.map(lambda stack: stack.count(r"\\") + 1).max(axis="columns")
    head = [cell(name, name, "b") for name in sides]
    for _, page in rows.groupby(_batches(heights, _PAGE_LINES)):
        top, *body = ("    " + " & ".join(row) + r" \\" for row in (head, *page.to_numpy()))
        ruled = [r"    \hline", top, r"    \hline", *body, r"    \hline"]
        yield [rf"  \begin{{tabular}}{{{''.join(sides.values())}}}", *ruled, r"  \end{tabular}}"]


def _batches(sizes: pd.Series, room: int) -> pd.Series:
    """Number the items so that each batch takes as many of them as fit."""
    used = accumulate(sizes, lambda so_far, size: so_far + size if so_far + size <= room else size)
    return (sizes == list(used)).cumsum()  # A batch starts wherever the sum starts again.
