"""The evidence as one claim sees it: one source and one setup, so that unlike rows never mix."""

import re
from dataclasses import dataclass, field

import pandas as pd

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.model.parameters import FRONT_GBPS
from netsm4.model.ports import Cost

_TOFINO_1 = re.compile(r"(intel|barefoot)?\W*(tofino|tf)[\W_]*1?|", re.IGNORECASE)


class SeveralSetups(Exception):
    """The rows that a claim needs come from these setups; judge it in each."""


@dataclass(frozen=True)
class Facts:
    """A look-up raises `Skipped` if it finds nothing. `notes` gathers what a reader should know."""

    evidence: Evidence
    source: str
    setup: str | None = None
    notes: list[str] = field(default_factory=list)

    def rates(self, program: str, loop_ports: int = 1, unit: str = "gbps") -> pd.Series:
        """Peak throughput by payload. A sweep that never saturated decides nothing."""
        rows = self.rows(self.evidence.rates, program, loop_ports=loop_ports)
        if not rows["saturated"].all():
            sizes = _sizes(rows["payload_bytes"][~rows["saturated"].astype(bool)])
            self.note(f"The sweep of {program} never saturates at {sizes}, and is left out.")
        rows = rows[rows["saturated"].astype(bool)]
        ports = f"{loop_ports} loop port{'' if loop_ports == 1 else 's'}"
        return self.by_size(rows, unit, f"throughput of {program} on {ports}")

    def rate(self, program: str, size: int, loop_ports: int = 1, unit: str = "gbps") -> float:
        return self.at(self.rates(program, loop_ports, unit), size)

    def latencies(self, program: str) -> pd.Series:
        """Mean latency on one loop port by payload, in microseconds."""
        rows = self.rows(self.evidence.latencies, program, loop_ports=1)
        return self.by_size(rows, "latency_us", f"latency of {program} on one loop port")

    def counts(self, program: str, column: str) -> pd.Series:
        """A column of loops.csv by payload. The model is fed by counts of any source."""
        loops = self.evidence.loops
        if self.source == "modelled":
            loops = loops.assign(source="modelled")
        return self.by_size(self.rows(loops, program), column, f"counted passes of {program}")

    def count(self, program: str, size: int, column: str) -> float:
        return self.at(self.counts(program, column), size)

    def loops(self, program: str, size: int) -> float:
        return self.count(program, size, "passes") - 1

    def cost(self, program: str, size: int) -> Cost:
        names = ("passes", "resubmits", "frame_bytes", "loop_frame_bytes", "link_frame_bytes")
        counts = {name: self.count(program, size, name) for name in names}
        return Cost.of({"payload_bytes": size, **counts})

    def resource(self, program: str, column: str) -> float:
        rows = self.rows(self.evidence.resources, program).dropna(subset=column)
        return float(self.one_setup(rows, f"{column} of {program}")[column].iloc[0])

    def keys(self, program: str) -> float:
        row = self.one_setup(self.rows(self.evidence.keys, program), f"keys of {program}").iloc[0]
        if row["limit"]:
            self.note(f"What stops {program}: {row['limit'].rstrip('.')}.")
        return float(row["keys"])

    def tables(self, program: str, pattern: str) -> float:
        """How many of the tables that the compiler placed have such a name."""
        names = self.rows(self.evidence.placement, program).drop_duplicates(["gress", "table"])
        if names.empty:
            raise Skipped(f"no placement of {program}")
        return float(names["table"].str.contains(pattern).sum())

    def beside(self, *series: pd.Series) -> list[pd.Series]:
        """The series at the payloads that all of them have, of those that NET-SM4 tried."""
        sizes = sorted(
            set.intersection(*(set(one.index) for one in series)) & set(range(64, 385, 64))
        )
        if not sizes:
            raise Skipped(f"no payload in common: {' and '.join(str(one.name) for one in series)}")
        self.note(f"Judged at {_sizes(pd.Series(sizes))}.")
        return [one[sizes] for one in series]

    def at(self, series: pd.Series, size: int) -> float:
        if size not in series.index:
            raise Skipped(f"no {series.name} at {size} B")
        return float(series[size])

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def rows(self, points: pd.DataFrame, program: str, **equal: int) -> pd.DataFrame:
        """This source's rows of a program. A paper's switch is a Tofino 1 with 100 Gbps ports."""
        rows = points[(points["source"] == self.source) & (points["program"] == program)]
        for column, value in equal.items():
            rows = rows[rows[column] == value]
        if "chip" not in rows or program.startswith(("nic-", "host-")):
            return rows
        alike = rows["chip"].map(lambda chip: bool(_TOFINO_1.fullmatch(chip))).astype(bool)
        if "port_gbps" in rows:
            alike &= rows["port_gbps"] == FRONT_GBPS.value
        if not alike.all():
            others = "; ".join(sorted(set(rows["setup"][~alike])))
            self.note(f"Rows from another switch than the paper's are left out: {others}.")
        return rows[alike]

    def one_setup(self, rows: pd.DataFrame, what: str) -> pd.DataFrame:
        setups = sorted(set(rows["setup"]))
        if len(setups) > 1 and self.setup is None:
            raise SeveralSetups(*setups)
        if len(setups) > 1:
            rows = rows[rows["setup"] == self.setup]
        if rows.empty:
            raise Skipped(f"no {what}")
        if self.source == "measured" and (setup := rows["setup"].iloc[0]):
            self.note(f"Setup: {setup}.")
        return rows

    def by_size(self, rows: pd.DataFrame, column: str, what: str) -> pd.Series:
        rows = self.one_setup(rows, what)
        return rows.set_index("payload_bytes")[column].sort_index().rename(what)


def _sizes(sizes: pd.Series) -> str:
    return ", ".join(f"{size:g}" for size in sorted(set(sizes))) + " B"
