"""Give every row its setup and its trial. Nothing later regroups them.

Rows are averaged only if they agree in everything but the trial. No rule here looks at the heading
of a user's own column, or at what its values look like.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

import pandas as pd

from netsm4.records.formats import FORMATS, OWN, SIZES, SPREAD, conditions, own_columns, renaming
from netsm4.records.reading import stacked

Places = Sequence[tuple[str, ...]]

_SAME_RATE = 1.01  # A generator that is asked for one rate twice gives it within this ratio.
_FEWEST_SAMPLES = 20  # Fewer latency rows than this may be a table of setups, with a row each.
# Sweeps and summaries give the same points, so their rows are told apart together.
_PEAKS = ("sweep", "throughput")


def grouped(
    tables: Mapping[str, pd.DataFrame], places: Places, *, one_run: bool = False
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Return the grouped rows, and a line for each column or folder that decided a grouping.

    A row arrives with the position of its place in `places` as its `run`, or with "" if it is the
    package's own. Afterwards, rows that agree in all their `conditions` are of one point.
    """
    found = {kind: rows for kind, rows in tables.items() if FORMATS[kind].results}
    others = {kind: rows.assign(run="") for kind, rows in tables.items() if kind not in found}
    notes = []
    for kind in ("sweep", "latency"):
        if kind in found:
            found[kind], readings = _without_readings(kind, found[kind], places)
            notes += readings
    for family in dict.fromkeys(_PEAKS if kind in _PEAKS else (kind,) for kind in found):
        kinds = [kind for kind in family if kind in found]
        by_file = stacked([_points(kind, found[kind]) for kind in kinds])
        points = by_file.drop(columns="file")
        runs = {} if one_run else _run_names(points, places)
        unused = []
        for kind in kinds:
            rows = found[kind].assign(run=found[kind]["run"].map(defaultdict(str, runs)))
            found[kind] = rows.assign(trial=_trials(kind, rows)) if "trial" in rows else rows
        for column in own_columns(points):
            if not tells_apart(points, column):
                unused += [column.removeprefix(OWN)] * any(points[column])
                continue
            name, values = column.removeprefix(OWN), points[column][points["run"] != ""]
            notes.append(
                f"The column {name} keeps rows apart ({_some(values)}). To average over "
                f"it, give {renaming(name, 'note')}."
            )
        if runs:
            notes.append(
                f"Rows of different runs are kept apart ({_some(pd.Series(runs))}). To average "
                "over them, give --one-run (in Python, one_run=True)."
            )
        if unused:
            notes.append(
                f"Columns of your own that change no result: {', '.join(unused)}. If one holds "
                f"something that we know, such as std, give {renaming('THEIRS', 'OURS')}."
            )
        notes += _files_together(by_file.assign(run=by_file["run"].map(defaultdict(str, runs))))
    return found | others, list(dict.fromkeys(notes))


def _files_together(rows: pd.DataFrame) -> list[str]:
    """Say so if several files give trials of one point, since their names keep nothing apart."""
    files = rows.groupby(list(rows.columns.drop("file")), dropna=False)["file"].transform("nunique")
    shared = rows["file"][files > 1].map(os.path.basename)
    advice = "To keep them apart, give each its own folder, or its own key in a dict"
    return [f"Several files give the same points ({_some(shared)}). {advice}."] * any(files > 1)


def _without_readings(
    kind: str, rows: pd.DataFrame, places: Places
) -> tuple[pd.DataFrame, list[str]]:
    """Empty the columns that were read off at each step of a sweep, or with each sample."""
    own, notes = own_columns(rows), list[str]()
    if not own:
        return rows, notes
    known = [name for name in conditions(kind, rows) if name not in (*own, "run")]
    # The steps of one sweep may lie in several files of a folder. Samples count by their file.
    scope = _of_each_place(rows, map("/".join, places)) if kind == "sweep" else rows["run"]
    trial = rows.groupby([scope, *known, "trial"], dropna=False).ngroup()
    size = trial.groupby(trial).transform("size")

    if kind == "sweep":
        single = _rate_numbers(rows, trial).groupby(trial).transform("nunique") == size
    for name in own:
        distinct = rows[name].groupby(trial).transform("nunique")
        if kind == "latency":
            single = (distinct == size) & (size >= _FEWEST_SAMPLES) & ~_is_a_mean(rows)
        changes = single & (distinct > 1)
        reading = single & changes.groupby(scope).transform("any")
        if reading.any():
            emptied = {name: rows[name].mask(reading, "")}
            rows = rows.drop(columns=name) if reading.all() else rows.assign(**emptied)
            notes.append(
                f"The column {name.removeprefix(OWN)} changes within a trial, so it is a reading "
                f"of each {'step' if kind == 'sweep' else 'sample'} and keeps no rows apart. If it "
                "names setups, give each setup its own trial number."
            )
    return rows, notes


def _is_a_mean(rows: pd.DataFrame) -> pd.Series:
    """Mark the latency rows that give their own spread. Each is a trial, and not a sample."""
    return rows[list(SPREAD)].notna().any(axis="columns")


def _points(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """List the points of each file. An RDMA rate and a round trip are two points."""
    points = rows[[*conditions(kind, rows), "file"]]
    return (
        points.assign(rate=rows["gbps"].notna()) if kind == "rdma" else points
    ).drop_duplicates()


def tells_apart(points: pd.DataFrame, column: str) -> bool:
    """Say whether a column differs between rows that could be averaged or compared."""
    alike = ["source", *(name for name in (*SIZES, "rate") if name in points)]
    return bool((points.groupby(alike, dropna=False)[column].nunique() > 1).any())


def _run_names(points: pd.DataFrame, places: Places) -> dict[str, str]:
    """Name the runs that share a point, after those parts of their places that differ."""
    point = points.groupby([name for name in points if name != "run"], dropna=False).ngroup()
    names = pd.Series("", points.index)
    for parts in zip_longest(*places, fillvalue=""):
        part = _of_each_place(points, parts)
        if (part.groupby([point, names]).nunique() > 1).any():
            names = (part + "/" + names).str.strip("/")
    shared = names[names.groupby(point).transform("nunique") > 1]
    named = names.isin(shared) & (names != "")
    return dict(zip(points["run"][named], names[named], strict=True))


def _trials(kind: str, rows: pd.DataFrame) -> pd.Series:
    """Number the trials of each point from 1, however the files number them."""
    point = rows.groupby(conditions(kind, rows), dropna=False).ngroup()
    if kind not in ("sweep", "latency"):
        return point.groupby(point).cumcount() + 1  # Each row is a whole result.
    trial = rows.groupby([point, "trial"]).ngroup()
    repeat = rows.groupby("file").ngroup()
    if kind == "sweep":  # The second file to offer a rate is a second trial, and so on.
        nth_offer = repeat.groupby([trial, _rate_numbers(rows, trial)]).rank("dense")
        repeat = nth_offer.groupby([trial, repeat]).transform("max")
    else:
        repeat = repeat.mask(_is_a_mean(rows), -1 - rows.index.to_series())
    return rows.groupby([trial, repeat]).ngroup().groupby(point).rank("dense").astype(int)


def _rate_numbers(sweep: pd.DataFrame, trial: pd.Series) -> pd.Series:
    """Number the offered rates of each trial. Rates within 1% of each other share a number."""
    rising = sweep["offered_pps"].sort_values()
    higher = rising > rising.groupby(trial).shift() * _SAME_RATE
    return higher.groupby(trial).cumsum().reindex(sweep.index)


def _of_each_place(rows: pd.DataFrame, texts: Iterable[str]) -> pd.Series:
    """Give each row the text of its place, and the package's own rows none."""
    return rows["run"].map({"": ""} | {str(at): text for at, text in enumerate(texts)}).astype(str)


def _some(values: pd.Series) -> str:
    distinct = [value[:30] or "empty" for value in values.unique()]
    return ", ".join(distinct[:4]) + (f" and {len(distinct) - 4:,} more" if distinct[4:] else "")
