"""The report's folder raw/: a copy of each CSV that was read, and pages of the rows behind each
point and each verdict."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from netsm4.analysis import citations
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.templates import rendered
from netsm4.records.sheets import find_header
from netsm4.records.writing import guarded

Point = tuple[str, Mapping[Any, str], str]  # its anchor, its values by heading, and its citation

FOLDER = "raw"
MOST_LINES = 200  # that a page prints of one file for one point; it names all, and the copy has all

_MAYBE_A_FORMULA = re.compile(r"""(?:^|[,;\t|])[\s"']*[=+\-@]""", re.MULTILINE)


@dataclass(frozen=True)
class _Copy:
    address: str  # relative to the folder
    text: str
    lines: list[str]
    header: int


class RawRows:
    """The files that were read, and the arithmetic that leads from their rows to each point."""

    def __init__(self, evidence: Evidence) -> None:
        trials = evidence.trials
        self._peaks = dict(zip(citations.of_each_row(trials), trials.itertuples(), strict=True))
        self._means = _means(evidence)
        self._copies: dict[str, _Copy] = {}
        taken: set[str] = set()
        for name, text in evidence.texts.items():
            address = next(a for a in _addresses(name) if a.casefold() not in taken)
            taken.add(address.casefold())
            header = find_header(Path(name), text, {})
            text = _without_formulas(text, header.separator)
            self._copies[citations.cited_name(name)] = _Copy(
                address, text, text.split("\n"), header.line
            )

    def address(self, name: str) -> str:
        """Return the address of a file's copy, from the report's page."""
        return f"{FOLDER}/{self._copies[citations.cited_name(name)].address}"

    def copies(self) -> dict[str, str]:
        """Return each copy by its address. Every row keeps the line that it had in its file."""
        return {f"{FOLDER}/{copy.address}": copy.text for copy in self._copies.values()}

    def page(self, name: str, title: str, back: str, points: Iterable[Point]) -> dict[str, str]:
        """Write a page with a section for each point, and return it by its address."""
        sections = [
            (anchor, values, self._excerpts(citation), self._means.get(citation, ()))
            for anchor, values, citation in points
            if citation
        ]
        text = rendered("raw_rows.html.j2", title=title, back=back, sections=sections)
        return {f"{FOLDER}/{name}.html": text}

    def _excerpts(self, citation: str) -> Iterator[dict[str, object]]:
        for name, runs in citations.parsed(citation).items():
            numbers = list(citations.lines(runs))
            yield {
                "name": name,
                "original": self._copies[name],
                "runs": citations.runs_text(runs).replace(",", ", "),
                "numbers": numbers[:MOST_LINES],
                "more": len(numbers) - MOST_LINES,
                "peaks": {n: peak for n in numbers if (peak := self._peaks.get(f"{name}:{n}"))},
            }


def _means(evidence: Evidence) -> dict[str, list[str]]:
    """Write how the trials of each point become its mean, by the point's citation."""
    means: dict[str, list[str]] = {}
    for points, result, unit in (
        (evidence.rates, "gbps", "Gbps"),
        (evidence.latencies, "latency_us", "µs"),
        (evidence.rdma_rates, "gbps", "Gbps"),
        (evidence.round_trips, "rtt_us", "µs"),
    ):
        for origin, each, mean in points[["origin", "each", result]].to_numpy():
            if len(each) > 1:
                terms = " + ".join(f"{value:.5g}" for value in each[:MOST_LINES])
                terms += " + …" * (len(each) > MOST_LINES)
                means.setdefault(origin, []).append(f"({terms}) / {len(each)} = {mean:.5g} {unit}")
    return means


def _addresses(name: str) -> Iterator[str]:
    """Yield the end of a path in letters that any system takes, then the same with a number."""
    path = PurePath(name)
    folders = [part for part in path.parent.parts[bool(path.anchor) :] if part != ".."]
    kept = folders[-2:] if name.startswith("data/") else folders[-1:]
    stem = "/".join(re.sub(r"[^\w-]+", "-", part)[:60] for part in (*kept, path.stem))
    yield f"{stem}.csv"
    yield from (f"{stem}-{number}.csv" for number in count(2))


def _without_formulas(text: str, separator: str) -> str:
    """Return the same lines, in which no cell is one that a spreadsheet would run."""
    if not _MAYBE_A_FORMULA.search(text):
        return text
    safe = io.StringIO()
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    writer = csv.writer(safe, delimiter=separator, lineterminator="\n")
    writer.writerows(map(guarded, row) for row in rows)
    return safe.getvalue()
