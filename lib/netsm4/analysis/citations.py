"""Cite raw rows. Each line of a citation names a file and its lines: `run/a.csv:2-7,14`."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd


def of_each_row(rows: pd.DataFrame) -> pd.Series:
    """Cite each raw row by its `file` and `line`."""
    return rows["file"].astype(str).map(cited_name).astype(str) + ":" + rows["line"].astype(str)


def of_each_group(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return each group's `keys`, and the citation of its rows as `origin`."""
    group = rows.groupby(keys, dropna=False).ngroup().to_numpy()
    file, names = pd.factorize(rows["file"], sort=True)
    line = rows["line"].to_numpy(dtype=int)
    order = np.lexsort((line, file, group))
    group, file, line = group[order], file[order], line[order]
    # A run is a stretch of lines that follow one another in one file and one group.
    breaks = (np.diff(group) != 0) | (np.diff(file) != 0) | (np.diff(line) > 1)
    starts = np.flatnonzero(np.r_[True, breaks][: len(line)])
    ends = np.r_[starts[1:], len(line)][: len(starts)] - 1
    runs: dict[int, dict[str, list[range]]] = {}
    for nth, name, first, last in zip(
        group[starts], names[file[starts]], line[starts], line[ends], strict=True
    ):
        runs.setdefault(nth, {}).setdefault(name, []).append(range(first, last + 1))
    firsts = order[np.unique(group, return_index=True)[1]]
    return rows[keys].iloc[firsts].assign(origin=[_text(files) for files in runs.values()])


def parsed(citation: str) -> dict[str, list[range]]:
    """Return the runs of lines that a citation names in each file."""
    files: dict[str, list[range]] = {}
    for part in filter(None, citation.split("\n")):
        name, _, runs = part.rpartition(":")
        ends = (run.split("-") for run in runs.split(","))
        files.setdefault(name, []).extend(range(int(run[0]), int(run[-1]) + 1) for run in ends)
    return files


def cites_any(citation: str, files: Iterable[str]) -> bool:
    """Say whether a citation names one of these files."""
    cited = {part.rpartition(":")[0] for part in citation.split("\n")}
    return not cited.isdisjoint(map(cited_name, files))


def joined(citations: Iterable[Any]) -> str:
    """Join several citations into one. A missing citation cites nothing."""
    files = parsed("\n".join({text for text in citations if isinstance(text, str)}))
    return _text({name: _merged(files[name]) for name in sorted(files)})


def lines(runs: list[range]) -> Iterable[int]:
    return chain.from_iterable(runs)


def first_line(citation: str) -> str:
    """Return `file:line` of the first row, with which a warning begins."""
    name, runs = next(iter(parsed(citation).items()))
    return f"{name}:{runs[0][0]}"


def runs_text(runs: list[range]) -> str:
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def cited_name(file: str) -> str:
    """Remove line breaks from a file's name, since one would end its line of the citation."""
    return file.replace("\n", " ")


def _text(files: dict[str, list[range]]) -> str:
    return "\n".join(f"{cited_name(name)}:{runs_text(runs)}" for name, runs in files.items())


def _merged(runs: list[range]) -> list[range]:
    merged: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        if merged and run.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, run.stop))
        else:
            merged.append(run)
    return merged
