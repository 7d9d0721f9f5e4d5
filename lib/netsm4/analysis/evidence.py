"""The evidence: all that figures and claims may draw on, reduced to one row for each point."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from netsm4.analysis import builds, citations, pairing, peaks, summaries
from netsm4.analysis.spellings import with_known_names
from netsm4.errors import Netsm4Error
from netsm4.files import DATA
from netsm4.model.validation import validate
from netsm4.programs import named_programs
from netsm4.programs.builds import cipher_name
from netsm4.programs.recorded import builds_of, is_stale_row
from netsm4.programs.timed import untimed_name
from netsm4.records import published, sweeps
from netsm4.records.grouping import grouped
from netsm4.records.impossible import possible_rows
from netsm4.records.reading import Records, read_paths, stacked
from netsm4.records.sources import Data

STALE = " (stale)"  # follows the source of a record whose P4 has changed


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """Tables of points, and an account of how they were made.

    A point has a `source`, an `origin` (its files and lines) and a `setup` (in words, what tells it
    from others). `given` is true if it comes from the user's data.
    """

    records: Records  # the raw rows, grouped
    stale: list[str]  # a warning for each record whose P4 has changed since
    doubts: list[str] = field(default_factory=list)  # impossible rows, and likely typing errors
    texts: dict[str, str] = field(default_factory=dict)  # each file as it was read, in CSV form
    given: dict[str, int] = field(default_factory=dict)  # the rows read from each of the user's
    grouping: list[str] = field(default_factory=list)  # what kept rows apart, and how to undo it

    @cached_property
    def rates(self) -> pd.DataFrame:
        points = summaries.rates(self.records["sweep"], self.trials, self.records["throughput"])
        return self._marked(builds.unfit_marked(points, self.records["resources"]))

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self._marked(summaries.curves(self.records["sweep"]))

    @cached_property
    def latencies(self) -> pd.DataFrame:
        points = summaries.latencies(self.records["latency"])
        return self._marked(builds.unfit_marked(points, self.records["resources"]))

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Return every latency sample, with the setup of its point."""
        return summaries.samples(self.records["latency"], self.latencies)

    @cached_property
    def rdma_rates(self) -> pd.DataFrame:
        return self._marked(summaries.rdma(self.records["rdma"], "gbps"))

    @cached_property
    def round_trips(self) -> pd.DataFrame:
        return self._marked(summaries.rdma(self.records["rdma"], "rtt_us"))

    @cached_property
    def rate_pairs(self) -> pd.DataFrame:
        """Return each encrypted RDMA rate, with the unencrypted one in the column `clear`."""
        return pairing.with_clear(self.rdma_rates, "gbps")

    @cached_property
    def round_trip_pairs(self) -> pd.DataFrame:
        """Return each encrypted round trip, with the unencrypted one in the column `clear`."""
        return pairing.with_clear(self.round_trips, "rtt_us")

    @cached_property
    def keys(self) -> pd.DataFrame:
        return self._marked(summaries.most_keys(self.records["keys"]))

    @cached_property
    def resources(self) -> pd.DataFrame:
        return self._marked(summaries.builds("resources", self.records["resources"]))

    @cached_property
    def loops(self) -> pd.DataFrame:
        points = summaries.builds("loops", self.records["loops"])
        return self._marked(builds.unfit_marked(points, self.records["resources"]))

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """Return every published number, indexed by id."""
        return published.numbers(self.records)

    @cached_property
    def validation(self) -> pd.DataFrame:
        """Compare the model with each published hardware result."""
        return validate(self.records["hardware"], self.numbers, self.records["periods"])

    @cached_property
    def files(self) -> dict[str, int]:
        """Return the rows of each file that was read."""
        names = pd.concat([table["file"] for table in self.records.tables.values()])
        return {str(name): int(count) for name, count in sorted(names.value_counts().items())}

    @cached_property
    def measured_points(self) -> int:
        """Count the points that were measured."""
        tables = [self.rates, self.latencies, self.rdma_rates, self.round_trips]
        tables += [self.keys, self.resources, self.loops]
        return sum(int((points["source"] == "measured").sum()) for points in tables)

    @property
    def skipped(self) -> list[str]:
        """List each file that was left out, with the reason."""
        return self.records.skipped

    @property
    def warnings(self) -> list[str]:
        """Warn of rows to take with care: unsaturated sweeps, impossible rates, stale records."""
        untested = peaks.warnings(self.rates) + pairing.warnings(self.rate_pairs, "gbps")
        untested += pairing.warnings(self.round_trip_pairs, "rtt_us")
        return self.doubts + sweeps.unsaturated(self.trials) + untested + self.stale

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Return each trial of a sweep, with the `file`, `line`, `pps` and `gbps` of its peak."""
        return sweeps.trials(self.records["sweep"])

    def _marked(self, points: pd.DataFrame) -> pd.DataFrame:
        given = [citations.cites_any(origin, self.given) for origin in points["origin"]]
        return points.assign(given=pd.Series(given, points.index, dtype=bool))

    def number(self, name: str) -> float:
        """Return the published number of that id."""
        return float(self.numbers["value"][name])

    def number_origin(self, name: str) -> str:
        """Cite the file and line of that number."""
        return f"{self.numbers['file'][name]}:{self.numbers['line'][name]:.0f}"


def read_evidence(
    paths: Data = (),
    columns: Mapping[str, str] | None = None,
    *,
    ours: bool = False,
    wide: str | None = None,
    settings: Mapping[str, object] | None = None,
    one_run: bool = False,
) -> Evidence:
    """Read your data beside the published numbers. With no data, read the package's own.

    `paths` is a CSV, an .xlsx workbook, a folder or a DataFrame, a list of those, or a dict from a
    run's name to any of them. `columns` maps your headings to ours. `wide` names the result, such
    as "gbps", in a table that has a column for each system or trial. `settings` fills columns that
    a table lacks. `one_run` averages over folders, and `ours` adds the package's own results.
    """
    given = read_paths(paths, columns, wide, settings)
    nothing_given = isinstance(paths, list | tuple) and not paths
    if not given.tables and not nothing_given:
        raise Netsm4Error(f"nothing to analyze: {[*given.skipped, 'there is no CSV in it'][0]}")
    shipped = read_paths([DATA if ours or nothing_given else DATA / "published"])
    names = {one.name: _brief_name(one.name) for one in (*shipped.sources, *given.sources)}
    tables = {
        kind: _in_our_terms(rows, names).assign(run="") for kind, rows in shipped.tables.items()
    }
    mine, doubts, counts = {}, list(given.unused_renames), Counter[str]()
    for kind, rows in given.tables.items():
        rows, hints = with_known_names(rows)
        rows, halved = pairing.one_way(rows) if kind == "rdma" else (rows, [])
        rows = _in_our_terms(
            builds.with_switch_models_apart(rows) if "chip" in rows else rows, names
        )
        mine[kind] = _merged(rows, tables[kind]) if kind in tables else rows
        counts.update(rows["file"].tolist())
        doubts += hints + halved
    mine, grouping = grouped(mine, [source.place for source in given.sources], one_run=one_run)
    for kind, rows in mine.items():
        tables[kind], faults = possible_rows(kind, rows)
        doubts = faults + doubts
    tables, stale = _marked_stale(tables)
    texts = {names[source.name]: source.text for source in (*shipped.sources, *given.sources)}
    return Evidence(Records(tables, given.skipped), stale, doubts, texts, dict(counts), grouping)


def _in_our_terms(rows: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """Give each file and each chip one name, so that grouping can compare them."""
    rows = rows.assign(file=rows["file"].map(names).astype(str))
    return builds.with_one_chip_column(rows) if "chip" in rows else rows


def _merged(given: pd.DataFrame, shipped: pd.DataFrame) -> pd.DataFrame:
    """Add the shipped rows, but not those of which the user has a copy, by file or by id."""
    twice = shipped["file"].isin(given["file"].unique())
    if "id" in shipped:
        twice |= shipped["id"].isin(set(given["id"][given["source"] == "published"]) - {""})
    return stacked([given, shipped[~twice]])


def _brief_name(name: str) -> str:
    """Call the package's files data/..., wherever it is installed."""
    path = Path(name).resolve()
    shipped = path.is_relative_to(DATA) and path.exists()
    return path.relative_to(DATA.parent).as_posix() if shipped else name


def _marked_stale(tables: dict[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Give another source to each record of one of our programs whose P4 has since changed."""
    marked, warnings = dict(tables), []
    for kind in ("resources", "keys", "conformance"):
        if (rows := tables.get(kind)) is None:
            continue
        named = rows["program"].map(cipher_name).map(untimed_name).isin(named_programs())
        ours = rows[named & (rows["p4_sha256"] != "")]
        stale = [index for index, row in ours.to_dict("index").items() if is_stale_row(row)]
        marked[kind] = _stale_where(rows, rows.index.isin(stale))
        warnings += [
            f"{row['file']}:{row['line']}: stale: the P4 of {row['program']} has changed since; "
            "the folder's manifest names the command that remakes it"
            for row in rows.loc[stale].to_dict("records")
        ]
    built = marked["resources"]
    changed = builds_of(built[built["source"].str.endswith(STALE)])
    for kind in tables.keys() & {"stages", "placement", "parser"}:
        marked[kind] = _stale_where(tables[kind], builds_of(tables[kind]).isin(changed))
    return marked, warnings


def _stale_where(rows: pd.DataFrame, stale: Any) -> pd.DataFrame:
    return rows.assign(source=rows["source"].mask(stale, rows["source"] + STALE))
