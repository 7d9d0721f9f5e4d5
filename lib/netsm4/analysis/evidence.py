"""All that figures and claims may draw on: raw CSVs, read and reduced to one row a point."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from netsm4.analysis import summaries
from netsm4.errors import Netsm4Error
from netsm4.files import DATA
from netsm4.model.validation import validate
from netsm4.programs import PROGRAMS
from netsm4.programs.recorded import is_stale
from netsm4.records import published, sweeps
from netsm4.records.formats import FORMATS
from netsm4.records.reading import Records, read_paths

STALE = " (stale)"  # follows the source of a record whose P4 has changed


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows have a `source`, an `origin` (file and lines) and a `setup` (unusual conditions).

    `skipped` names the files that were left out, and `warnings` the rows to take with care.
    """

    rates: pd.DataFrame
    curves: pd.DataFrame
    latencies: pd.DataFrame
    rdma_rates: pd.DataFrame
    round_trips: pd.DataFrame
    keys: pd.DataFrame
    resources: pd.DataFrame
    loops: pd.DataFrame
    stages: pd.DataFrame
    placement: pd.DataFrame
    conformance: pd.DataFrame
    numbers: pd.DataFrame
    periods: pd.DataFrame
    validation: pd.DataFrame
    files: Mapping[str, int]
    skipped: list[str]
    warnings: list[str]

    def number(self, name: str) -> float:
        """The published number of that id."""
        return float(self.numbers["value"][name])


def read_evidence(
    paths: Iterable[Path | str] = (),
    columns: Mapping[str, str] | None = None,
    *,
    ours: bool = False,
) -> Evidence:
    """Read files and folders beside the published numbers; with none, the package's own data.

    `ours` adds the package's modelled and compiler rows. `columns` renames theirs to ours.
    """
    paths = list(paths)
    given = read_paths(paths, columns)
    if paths and not given.tables:
        reason = given.skipped[0] if given.skipped else f"{paths[0]}: no CSV in it"
        raise Netsm4Error(f"nothing to analyze: {reason}")
    shipped = read_paths([DATA if ours or not paths else DATA / "published"])
    tables = {kind: _merged(given[kind], shipped[kind]) for kind in FORMATS}
    tables, stale = _marked_stale(tables)
    records = Records(tables, given.skipped)
    trials, numbers = sweeps.trials(records["sweep"]), published.numbers(records)
    files = pd.concat([table["file"] for table in tables.values()]).value_counts().sort_index()
    return Evidence(
        rates=summaries.rates(trials, records["throughput"]),
        curves=summaries.curves(records["sweep"]),
        latencies=summaries.latencies(records["latency"]),
        rdma_rates=summaries.rdma(records["rdma"], "gbps"),
        round_trips=summaries.rdma(records["rdma"], "rtt_us"),
        keys=summaries.most_keys(records["keys"]),
        resources=summaries.builds("resources", records["resources"]),
        loops=summaries.builds("loops", records["loops"]),
        stages=records["stages"],
        placement=records["placement"],
        conformance=records["conformance"],
        numbers=numbers,
        periods=records["periods"],
        validation=validate(records["hardware"], numbers, records["periods"]),
        files={str(name): int(count) for name, count in files.items()},
        skipped=given.skipped,
        warnings=sweeps.unsaturated(trials) + stale,
    )


def _merged(given: pd.DataFrame, shipped: pd.DataFrame) -> pd.DataFrame:
    """A shipped row gives way to the user's copy of it: the same file, or the same published id."""
    given, shipped = _briefly_named(given), _briefly_named(shipped)
    twice = shipped["file"].isin(given["file"].unique())
    if "id" in shipped and not shipped.empty:
        cited = given[given["source"] == "published"]
        twice |= shipped["id"].isin(set(cited["id"]) - {""})
    return summaries.stacked([given, shipped[~twice]])


def _briefly_named(rows: pd.DataFrame) -> pd.DataFrame:
    """Call the package's files data/..., wherever it is installed."""
    paths = {name: Path(name).resolve() for name in rows["file"].unique()}
    names = {
        name: path.relative_to(DATA.parent).as_posix()
        for name, path in paths.items()
        if path.is_relative_to(DATA)
    }
    return rows.assign(file=rows["file"].replace(names))


def _marked_stale(tables: dict[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Give another source to each record of one of our programs whose P4 has since changed."""
    marked, warnings = dict(tables), []
    for kind in ("resources", "keys", "conformance"):
        rows = tables[kind]
        ours = rows[rows["program"].isin(PROGRAMS) & (rows["p4_sha256"] != "")]
        stale = [
            index
            for index, row in ours.to_dict("index").items()
            if is_stale(row["program"], row["p4_sha256"], _keys_of(row))
        ]
        marked[kind] = _stale_where(rows, rows.index.isin(stale))
        warnings += [
            f"{row['file']}:{row['line']}: stale: the P4 of {row['program']} has changed since; "
            "the folder's manifest names the command that remakes it"
            for row in rows.loc[stale].to_dict("records")
        ]
    built = marked["resources"]
    changed = built["program"][built["source"].str.endswith(STALE)]
    for kind in ("stages", "placement"):
        marked[kind] = _stale_where(tables[kind], tables[kind]["program"].isin(changed))
    return marked, warnings


def _keys_of(row: Mapping[Any, Any]) -> int | None:
    return None if pd.isna(row.get("keys")) else int(row["keys"])


def _stale_where(rows: pd.DataFrame, stale: Any) -> pd.DataFrame:
    return rows.assign(source=rows["source"].mask(stale, rows["source"] + STALE))
