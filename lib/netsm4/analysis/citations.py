"""Cite raw rows. Each line of a citation names a file and its lines: `run/a.csv:2-7,14`.

Two citations become one with a line break between them.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def of_each_row(rows: pd.DataFrame) -> pd.Series:
    """Cite each raw row by its `file` and `line`."""
    return rows["file"].astype(str) + ":" + rows["line"].astype(str)


def of_each_group(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return each group's `keys`, and the citation of its rows as `origin`."""
    files = rows.groupby([*keys, "file"], dropna=False)["line"].agg(runs).reset_index()
    groups = files.assign(origin=of_each_row(files)).groupby(keys, dropna=False, as_index=False)
    return groups.agg(origin=("origin", "\n".join))


def runs(lines: ArrayLike) -> str:
    """Write line numbers in order, with each unbroken run of them as `first-last`."""
    ordered = np.unique(np.asarray(lines))
    gaps = np.diff(ordered) > 1
    firsts, lasts = ordered[1:][gaps].tolist(), ordered[:-1][gaps].tolist()
    ends = zip([ordered[0], *firsts], [*lasts, ordered[-1]], strict=True)
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in ends)


def lines(spans: str) -> Iterator[int]:
    """Yield the line numbers that `runs` wrote."""
    for first, _, last in (span.partition("-") for span in spans.split(",")):
        yield from range(int(first), int(last or first) + 1)


def by_file(citation: str) -> dict[str, str]:
    """Return the runs of lines that a citation names in each file."""
    files: dict[str, list[str]] = {}
    for name, _, spans in sorted({part.rpartition(":") for part in citation.split("\n") if part}):
        files.setdefault(name, []).append(spans)
    return {n: runs([*lines(",".join(each))]) if each[1:] else each[0] for n, each in files.items()}


def joined(citations: Iterable[Any]) -> str:
    """Join several citations into one, with a line for each file. A missing one cites nothing."""
    files = by_file("\n".join(text for text in citations if isinstance(text, str)))
    return "\n".join(map(":".join, files.items()))


def cites_any(citation: str, files: Iterable[str]) -> bool:
    """Say whether a citation names one of these files."""
    return not {part.rpartition(":")[0] for part in citation.split("\n")}.isdisjoint(files)


def first_line(citation: str) -> str:
    """Return `file:line` of the first row, with which a warning begins."""
    return next(f"{name}:{next(lines(spans))}" for name, spans in by_file(citation).items())
