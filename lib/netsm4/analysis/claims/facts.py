"""Look up evidence for one claim, in one source and one setup, so that unlike rows never mix."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from netsm4.analysis import builds
from netsm4.analysis.claims.scenarios import NOMINAL, Scenario
from netsm4.analysis.claims.spans import UNKNOWN, Span, combined, every
from netsm4.analysis.evidence import STALE, Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.model.parameters import FRONT_GBPS
from netsm4.model.ports import Cost
from netsm4.records.formats import NOT_IN_A_SWITCH
from netsm4.records.sweeps import why_no_peak

Row = Mapping[Any, Any]

MOST_SETUPS = 40
_PAPERS_SIZES = range(64, 385, 64)  # the payloads of NET-SM4's experiments


@dataclass(frozen=True)
class Series:
    """One quantity by payload size. `name` says which, such as "latency of sm4-4x2"."""

    name: str
    values: dict[int, Span]


@dataclass
class Trail:
    """The rows, setups and notes that the look-ups for one result have gathered."""

    rows: list[Row] = field(default_factory=list)  # those that the result rests on
    cited: list[str] = field(default_factory=list)  # those that only a note or a constant uses
    notes: list[str] = field(default_factory=list)  # what a reader should know of the result
    left_out: list[str] = field(default_factory=list)  # why some rows were not used
    missing: list[str] = field(default_factory=list)  # what was not measured at some payloads
    setups: list[str] = field(default_factory=list)  # those that the first look-up found
    untested: str = ""  # why the result cannot decide the claim, whatever its value
    unknown: str = ""  # what gives the result a range, if more trials would not narrow it

    @property
    def points(self) -> list[Row]:
        """List the rows, and the unencrypted run of each that has one."""
        return [*self.rows, *(row["baseline"] for row in self.rows if "baseline" in row)]


@dataclass(frozen=True)
class Facts:
    """A look-up names a design, and raises `Skipped` if it finds nothing.

    It takes the design's as-published build if that has rows, and otherwise the hardened one.
    """

    evidence: Evidence
    source: str
    nth_setup: int = 0
    scenario: Scenario = NOMINAL
    only_hardened: bool = False
    trail: Trail = field(default_factory=Trail)

    @property
    def hardened(self) -> "Facts":
        """Return the same facts for the hardened builds."""
        return replace(self, only_hardened=True)

    @contextmanager
    def aside(self, source: str) -> Iterator["Facts"]:
        """Look up rows that only a note uses. They are cited, and without them there is no note."""
        other = Facts(self.evidence, source)
        with suppress(Skipped):
            yield other
            self.trail.cited += [row["origin"] for row in other.trail.rows]

    def note(self, sentence: str) -> None:
        """Say this beside the verdict."""
        self.trail.notes.append(sentence)

    def number(self, name: str) -> float:
        """Return the published number of that id."""
        self.trail.cited.append(self.evidence.numbers.origin[name])
        return self.evidence.number(name)

    def rates(self, design: str, loop_ports: int | None = 1, unit: str = "gbps") -> Series:
        """Return the peak throughput at each payload."""
        return self._series(*self._peaks(design, loop_ports), "gbps", unit)

    def rate(self, design: str, size: int, loop_ports: int | None = 1, unit: str = "gbps") -> Span:
        rows, what = self._peaks(design, loop_ports)
        rows = [row for row in rows if row["payload_bytes"] == size]
        return self._series(rows, f"{what} at {size} B", "gbps", unit).values[size]

    def latencies(self, design: str) -> Series:
        """Return the mean latency on one loop port at each payload, in microseconds."""
        rows = self.rows("latencies", design, loop_ports=1)
        return self._series(rows, f"latency of {design} on one loop port", "latency_us")

    def passes(self, design: str) -> Series:
        """Return the number of passes at each payload."""
        return self._series(self._loop_rows(design), f"counted passes of {design}", "passes")

    def cost(self, design: str, size: int) -> Cost:
        rows = [row for row in self._loop_rows(design) if row["payload_bytes"] == size]
        row = self.take(rows, f"counted passes of {design} at {size} B")[0]
        return self.scenario.cost(row["program"], Cost.of(row))

    def loops(self, design: str, size: int) -> int:
        return self.cost(design, size).loops

    def resource(self, design: str, column: str) -> float:
        rows = [row for row in self.rows("resources", design) if pd.notna(row.get(column))]
        return float(self.take(rows, f"{column} of {design}")[0][column])

    def tables(self, design: str, pattern: str) -> float:
        """Count the tables that the compiler placed whose names match the pattern."""
        return len({(row["gress"], row["table"]) for row in self._placed(design, pattern)})

    def round_stages(self, design: str) -> float:
        """Count the stages of ingress that hold a table of the first round."""
        return len({row["stage"] for row in self._placed(design, "round0", gress="ingress")})

    def at_each_size(
        self, *series: Series, sizes: Sequence[int] = _PAPERS_SIZES
    ) -> dict[int, list[Span]]:
        """Line the series up at the paper's payloads. One that was not measured is `UNKNOWN`."""
        if not any(all(size in one.values for one in series) for size in sizes):
            names = " and ".join(one.name for one in series)
            raise Skipped(f"no payload of the paper's with {names}")
        for one in series:
            if lacking := [size for size in sizes if size not in one.values]:
                self.trail.missing.append(f"the {one.name} at {_sizes(lacking)}")
        self.trail.rows[:] = [row for row in self.trail.rows if row["payload_bytes"] in sizes]
        return {size: [one.values.get(size, UNKNOWN) for one in series] for size in sizes}

    def fall(self, *series: Series, sizes: Sequence[int] = _PAPERS_SIZES) -> Span:
        """Say whether each series falls as the payload grows."""
        curves = zip(*self.at_each_size(*series, sizes=sizes).values(), strict=True)
        return every(first > later for curve in curves for first, later in combinations(curve, 2))

    def rows(self, table: str, design: str, **equal: Any) -> list[Row]:
        """Return this source's rows of a design, on the papers' kind of switch."""
        found = _by_program(self.evidence, table)
        rows = found.get(design, [])
        if not self.only_hardened:
            # A stale record of the right build is better than a current one of the other.
            source = self.source.removesuffix(STALE)
            paper = found.get(builds.as_published(design), [])
            if any(row["source"].removesuffix(STALE) == source for row in paper):
                rows = paper
        rows = [r for r in rows if r["source"] == self.source and equal.items() <= r.items()]
        if design.startswith(NOT_IN_A_SWITCH):
            return rows
        if self.source == "measured" and (
            others := sorted({row["setup"] for row in rows if not _like_the_papers(row)})
        ):
            self.trail.left_out.append(
                "Only a Tofino 1 with 100 Gbps ports tests this, so other rows were left out "
                f"({'; '.join(others)})."
            )
        return [row for row in rows if _like_the_papers(row)]

    def take(self, rows: list[Row], what: str) -> list[Row]:
        """Keep the rows of the one setup in which the claim is being judged."""
        setups = self.trail.setups or sorted({row["setup"] for row in rows})
        if len(setups) > MOST_SETUPS:
            self.trail.left_out.append(f"More than {MOST_SETUPS} setups are too many to judge.")
            raise Skipped(f"no {what} in few enough setups")
        self.trail.setups, setup = setups, setups[self.nth_setup] if setups else ""
        if not (rows := [row for row in rows if row["setup"] == setup]):
            raise Skipped(f"no {what}" + (f" in the setup {setup}" if setup else ""))
        if self.source == "measured" and setup:
            self.note(f"The setup is “{setup}”.")
        self.trail.rows += rows
        return rows

    def beside(self, design: str, size: int, column: str, loop_ports: int | None = None) -> Span:
        """Return `gbps` or `latency_us` on other equipment, in the run of the rows used before."""
        if column == "gbps":
            rows, what = self._peaks(design, loop_ports)
        else:
            rows, what = self.rows("latencies", design), f"latency of {design}"
        run = self.trail.rows[0]["own_setup"]
        rows = [row for row in rows if (row["payload_bytes"], row["own_setup"]) == (size, run)]
        if not rows:
            raise Skipped(f"no {what} at {size} B from the same run")
        self.trail.rows += rows
        spans = [Span.of_point(row, column) for row in rows]
        return Span(spans[0].value, combined(np.min, spans).low, combined(np.max, spans).high)

    def _peaks(self, design: str, loop_ports: int | None) -> tuple[list[Row], str]:
        """Return the rates that are true peaks, and words for them."""
        equal = {} if loop_ports is None else {"loop_ports": loop_ports}
        rows = self.rows("rates", design, **equal)
        bounds = [(why_no_peak(row), row["payload_bytes"]) for row in rows if not row["saturated"]]
        for why in dict(bounds):
            sizes = _sizes(size for its, size in bounds if its == why)
            self.trail.left_out.append(f"The sweep of {rows[0]['program']} {why} at {sizes}.")
        ports = {None: "", 1: " on one loop port"}.get(loop_ports, f" on {loop_ports} loop ports")
        return [row for row in rows if row["saturated"]], f"throughput of {design}{ports}"

    def _series(self, rows: list[Row], what: str, column: str, unit: str = "") -> Series:
        """Make a series of `column`, or of the column `unit` that is proportional to it."""
        values = {}
        for row in self.take(rows, what):
            factor = self._scale(row, column) * row[unit or column] / row[column]
            values[int(row["payload_bytes"])] = Span.of_point(row, column) * factor
        return Series(what, values)

    def _scale(self, row: Row, column: str) -> float:
        """Return what the scenario multiplies a modelled row by."""
        if self.scenario is NOMINAL or self.source != "modelled":
            return 1
        for counted in _by_program(self.evidence, "loops").get(row["program"], []):
            if (counted["payload_bytes"], counted["chip"]) == (row["payload_bytes"], row["chip"]):
                return self.scenario.scale(row, column, Cost.of(counted))
        return 1

    def _placed(self, design: str, pattern: str, **equal: str) -> list[Row]:
        if not (rows := self.rows("placement", design, **equal)):
            raise Skipped(f"no placement of {design}")
        named = [row for row in rows if re.search(pattern, row["table"])]
        return named and self.take(named, f"table of {design}")

    def _loop_rows(self, design: str) -> list[Row]:
        """Return the counted passes. The model is fed by counts of any source."""
        if self.source != "modelled":
            return self.rows("loops", design)
        sources = (replace(self, source=source) for source in ("emulated", "measured"))
        return next(filter(None, (facts.rows("loops", design) for facts in sources)), [])


@lru_cache(maxsize=16)
def _by_program(evidence: Evidence, table: str) -> dict[str, list[Row]]:
    """Convert a table to plain rows, since hundreds of small look-ups in a frame take seconds."""
    rows = getattr(evidence, table) if hasattr(Evidence, table) else evidence.as_read(table)
    found: dict[str, list[Row]] = {}
    for row in rows.to_dict("records"):
        found.setdefault(row["program"], []).append(row)
    return found


def _like_the_papers(row: Row) -> bool:
    return row.get("port_gbps", FRONT_GBPS.value) == FRONT_GBPS.value and not row["chip"]


def _sizes(sizes: Iterable[float]) -> str:
    return ", ".join(f"{size:g}" for size in sorted(set(sizes))) + " B"
