"""The evidence: all that figures and claims may draw on, reduced to one row for each point."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from netsm4.analysis import citations, pairing, summaries
from netsm4.analysis.builds import marked_in_setup, with_chips_named
from netsm4.analysis.spellings import with_known_names
from netsm4.errors import Netsm4Error
from netsm4.files import DATA
from netsm4.model.validation import validate
from netsm4.programs import named_programs
from netsm4.programs.builds import cipher_name
from netsm4.programs.recorded import RECORDS, builds_of, is_stale_row
from netsm4.programs.timed import untimed_name
from netsm4.records import published, sweeps
from netsm4.records.grouping import grouped
from netsm4.records.impossible import possible_rows
from netsm4.records.reading import Records, read_file, read_paths, stacked, unused_renames
from netsm4.records.sources import Data

STALE = " (stale)"  # follows the source of a record whose P4 has changed
# Each table of points that holds means over trials, with the column and the unit of its result.
RESULTS = {
    "rates": ("gbps", "Gbps"),
    "latencies": ("latency_us", "µs"),
    "rdma_rates": ("gbps", "Gbps"),
    "round_trips": ("rtt_us", "µs"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """Tables of points, and an account of how they were made.

    A point has a `source`, an `origin` (its files and lines) and a `setup` (in words, what tells it
    from others). `given` is true if it comes from the user's data.
    """

    records: Records  # the raw rows, grouped
    doubts: list[str]  # impossible rows, likely typing errors, and records whose P4 has changed
    given: dict[str, int]  # the rows read from each of the user's files
    grouping: list[str]  # what kept rows apart, and how to undo it

    @cached_property
    def rates(self) -> pd.DataFrame:
        sweep, summary = self.records["sweep"], self.records["throughput"]
        return self._marked(summaries.rates(sweep, self.trials, summary))

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self._marked(summaries.curves(self.records["sweep"]))

    @cached_property
    def latencies(self) -> pd.DataFrame:
        return self._marked(summaries.latencies(self.records["latency"]))

    @cached_property
    def rdma_rates(self) -> pd.DataFrame:
        return self._marked(pairing.rdma_points(self.records, "gbps"))

    @cached_property
    def round_trips(self) -> pd.DataFrame:
        return self._marked(pairing.rdma_points(self.records, "rtt_us"))

    @cached_property
    def keys(self) -> pd.DataFrame:
        return self._marked(summaries.most_keys(self.records["keys"]))

    @cached_property
    def resources(self) -> pd.DataFrame:
        return self._marked(summaries.builds("resources", self.records["resources"]))

    @cached_property
    def loops(self) -> pd.DataFrame:
        return self._marked(summaries.builds("loops", self.records["loops"]))

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """Return every published number, indexed by id."""
        return published.numbers(self.records).assign(origin=citations.of_each_row)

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
        tables = (getattr(self, name) for name in (*RESULTS, "keys", "resources", "loops"))
        return sum(int((points["source"] == "measured").sum()) for points in tables)

    @property
    def skipped(self) -> list[str]:
        """List each file that was left out, with the reason."""
        return self.records.skipped

    @property
    def warnings(self) -> list[str]:
        """Warn of rows to take with care: unsaturated sweeps, impossible rates, stale records."""
        trips = self.round_trips.drop_duplicates([*pairing.RUN, "unusable"])
        points = stacked([self.rates, pairing.best_rates(self.rdma_rates), trips])
        lines = (
            f"{citations.first_line(row['blamed'])}: {row['unusable']}, so it tests no claim"
            for row in points.query("unusable != '' and source == 'measured'").to_dict("records")
        )
        return [*self.doubts, *sweeps.unsaturated(self.trials), *dict.fromkeys(lines)]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Return each trial of a sweep, with the `file`, `line`, `pps` and `gbps` of its peak."""
        return sweeps.trials(self.records["sweep"])

    @cached_property
    def _unfit(self) -> pd.Index:
        """List the builds that the compiler refuses. A user's record of one outranks ours."""
        compiled = stacked([self.records["resources"], read_file(RECORDS / "resources.csv")[1]])
        by_file = compiled.groupby(["program", "target", "file"], sort=False)["fits"].any()
        fits = by_file.groupby(["program", "target"]).first()
        return fits.index[~fits]

    def _marked(self, points: pd.DataFrame) -> pd.DataFrame:
        """Mark the user's points, and those of a simulated build that the compiler refuses."""
        if (simulated := points["source"].isin(["modelled", "emulated"])).any():
            unfit = simulated & builds_of(points).isin(self._unfit)
            points = marked_in_setup(points, unfit, "does not fit the chip")
        given = points["origin"].map(lambda origin: citations.cites_any(origin, self.given))
        return points.assign(given=given.astype(bool))

    def as_read(self, kind: str) -> pd.DataFrame:
        """Return the rows of a kind that is never averaged, such as `stages`, as points."""
        rows = self.records[kind]
        return rows.assign(origin=citations.of_each_row(rows), setup=rows.get("chip", ""))

    def number(self, name: str) -> float:
        """Return the published number of that id."""
        return float(self.numbers["value"][name])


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
    tables = {kind: with_chips_named(rows).assign(run="") for kind, rows in shipped.tables.items()}
    mine, doubts, counts = {}, list(unused_renames(given, columns or {})), Counter[str]()
    for kind, rows in given.tables.items():
        rows, hints = with_known_names(with_chips_named(rows))
        rows, halved = pairing.one_way(rows) if kind == "rdma" else (rows, [])
        mine[kind] = _merged(rows, tables[kind]) if kind in tables else rows
        counts.update(rows["file"].tolist())
        doubts += hints + halved
    mine, grouping = grouped(mine, [sheet.place for sheet in given.sheets], one_run=one_run)
    for kind, rows in mine.items():
        tables[kind], faults = possible_rows(kind, rows)
        doubts = faults + doubts
    doubts += _mark_stale(tables)
    records = Records(tables, given.skipped, [*shipped.sheets, *given.sheets])
    return Evidence(records, doubts, dict(counts), grouping)


def _merged(given: pd.DataFrame, shipped: pd.DataFrame) -> pd.DataFrame:
    """Add the shipped rows, but not those of which the user has a copy, by file or by id."""
    twice = shipped["file"].isin(given["file"].unique())
    if "id" in shipped:
        twice |= shipped["id"].isin(set(given["id"][given["source"] == "published"]) - {""})
    return stacked([given, shipped[~twice]])


def _mark_stale(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Change the source of each record of our programs whose P4 has changed, and warn of it."""
    warnings = []
    for rows in (rows for rows in tables.values() if "p4_sha256" in rows):
        named = rows["program"].map(cipher_name).map(untimed_name).isin(named_programs())
        ours = rows[named & (rows["p4_sha256"] != "")].to_dict("index")
        stale = rows.index.isin([index for index, row in ours.items() if is_stale_row(row)])
        rows.loc[stale, "source"] += STALE
        warnings += [
            f"{row['file']}:{row['line']}: stale: the P4 of {row['program']} has changed since; "
            "the folder's manifest names the command that remakes it"
            for row in rows.loc[stale].to_dict("records")
        ]
    changed = builds_of(tables["resources"].query("source.str.endswith(@STALE)"))
    for kind in tables.keys() & {"stages", "placement", "parser"}:  # These describe those builds.
        tables[kind].loc[builds_of(tables[kind]).isin(changed), "source"] += STALE
    return warnings
