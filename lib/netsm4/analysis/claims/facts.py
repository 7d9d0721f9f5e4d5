"""The evidence as one claim sees it: one source and one setup, so that unlike rows never mix."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pandas as pd

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.model.parameters import FRONT_GBPS
from netsm4.model.ports import Cost

Row = Mapping[Any, Any]

_TOFINO_1 = re.compile(r"(intel|barefoot)?\W*(tofino|tf)[\W_]*1?|", re.IGNORECASE)
_TRIED = range(64, 385, 64)  # the payloads of NET-SM4's experiments


class SeveralSetups(Exception):
    """The rows that a claim needs come from these setups; judge it in each."""


@dataclass(frozen=True)
class Facts:
    """A look-up raises `Skipped` if it finds nothing.

    `notes` gathers what a reader should know of the result, and `left_out` the rows not used.
    """

    evidence: Evidence
    source: str
    setup: str | None = None
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def rates(self, program: str, loop_ports: int | None = 1, unit: str = "gbps") -> pd.Series:
        """Peak throughput by payload. A sweep that never saturated decides nothing."""
        equal = {} if loop_ports is None else {"loop_ports": loop_ports}
        rows = self.rows("rates", program, **equal)
        if bounds := [row["payload_bytes"] for row in rows if not row["saturated"]]:
            self.left_out.append(f"The sweep of {program} never saturates at {_sizes(bounds)}.")
        ports = {None: "", 1: " on one loop port"}.get(loop_ports, f" on {loop_ports} loop ports")
        peaks = [row for row in rows if row["saturated"]]
        return self.by_size(peaks, unit, f"throughput of {program}{ports}")

    def rate(self, program: str, size: int, loop_ports: int = 1, unit: str = "gbps") -> float:
        return self.at(self.rates(program, loop_ports, unit), size)

    def latencies(self, program: str) -> pd.Series:
        """Mean latency on one loop port by payload, in microseconds."""
        rows = self.rows("latencies", program, loop_ports=1)
        return self.by_size(rows, "latency_us", f"latency of {program} on one loop port")

    def passes(self, program: str) -> pd.Series:
        """Passes by payload."""
        return self.by_size(self._counted(program), "passes", f"counted passes of {program}")

    def cost(self, program: str, size: int) -> Cost:
        rows = [row for row in self._counted(program) if row["payload_bytes"] == size]
        return Cost.of(self.one_setup(rows, f"counted passes of {program} at {size} B")[0])

    def loops(self, program: str, size: int) -> int:
        return self.cost(program, size).loops

    def resource(self, program: str, column: str) -> float:
        rows = [row for row in self.rows("resources", program) if pd.notna(row[column])]
        return float(self.one_setup(rows, f"{column} of {program}")[0][column])

    def most_keys(self, program: str) -> Row:
        """The `keys` that a program holds, and the `limit` that stops more."""
        return self.one_setup(self.rows("keys", program), f"keys of {program}")[0]

    def tables(self, program: str, pattern: str) -> float:
        """How many of the tables that the compiler placed have such a name."""
        return len({(row["gress"], row["table"]) for row in self._placed(program, pattern)})

    def round_stages(self, program: str) -> float:
        """How many stages of ingress hold a table of its first round."""
        placed = self._placed(program, "round0")
        return len({row["stage"] for row in placed if row["gress"] == "ingress"})

    def beside(self, *series: pd.Series) -> list[pd.Series]:
        """The series at the payloads that all of them have, of those that NET-SM4 tried."""
        sizes = [size for size in _TRIED if all(size in one.index for one in series)]
        if not sizes:
            names = " and ".join(str(one.name) for one in series)
            raise Skipped(f"no multiple of 64 B with {names}")
        if len(sizes) < len(_TRIED):
            self.notes.append(f"Judged only at {_sizes(sizes)}.")
        return [one.reindex(sizes) for one in series]

    def at(self, series: pd.Series, size: int) -> float:
        if size not in series.index:
            raise Skipped(f"no {series.name} at {size} B")
        return float(series[size])

    def rows(self, table: str, program: str, **equal: float) -> list[Row]:
        """This source's rows of a program. The papers' switch is a Tofino 1 at 100 Gbps a port."""
        rows = [
            row
            for row in _by_program(self.evidence, table).get(program, [])
            if row["source"] == self.source and equal.items() <= row.items()
        ]
        if program.startswith(("nic-", "host-")):
            return rows
        if others := sorted({row["setup"] for row in rows if not _like_the_papers(row)}):
            self.left_out.append(f"Another kind of switch decides nothing: {'; '.join(others)}.")
        return [row for row in rows if _like_the_papers(row)]

    def one_setup(self, rows: list[Row], what: str) -> list[Row]:
        setups = sorted({row["setup"] for row in rows})
        if len(setups) > 1 and self.setup is None:
            raise SeveralSetups(*setups)
        if len(setups) > 1:
            rows = [row for row in rows if row["setup"] == self.setup]
        if not rows:
            raise Skipped(f"no {what}")
        if self.source == "measured" and rows[0]["setup"]:
            self.notes.append(f"Setup: {rows[0]['setup']}.")
        return rows

    def by_size(self, rows: list[Row], column: str, what: str) -> pd.Series:
        values = {row["payload_bytes"]: row[column] for row in self.one_setup(rows, what)}
        return pd.Series(dict(sorted(values.items())), name=what)

    def _placed(self, program: str, pattern: str) -> list[Row]:
        if not (rows := self.rows("placement", program)):
            raise Skipped(f"no placement of {program}")
        return [row for row in rows if re.search(pattern, row["table"])]

    def _counted(self, program: str) -> list[Row]:
        """The model is fed by counts of any source."""
        if self.source == "modelled":
            return _by_program(self.evidence, "loops").get(program, [])
        return self.rows("loops", program)


@lru_cache(maxsize=16)
def _by_program(evidence: Evidence, table: str) -> dict[str, list[Row]]:
    """Plain rows, since hundreds of small look-ups in a frame take seconds."""
    found: dict[str, list[Row]] = {}
    raw = table in ("stages", "placement")
    for row in (evidence.records[table] if raw else getattr(evidence, table)).to_dict("records"):
        found.setdefault(row["program"], []).append(row)
    return found


def _like_the_papers(row: Row) -> bool:
    speed = row.get("port_gbps", FRONT_GBPS.value)
    return speed == FRONT_GBPS.value and bool(_TOFINO_1.fullmatch(row.get("chip", "")))


def _sizes(sizes: Iterable[float]) -> str:
    return ", ".join(f"{size:g}" for size in sorted(set(sizes))) + " B"
