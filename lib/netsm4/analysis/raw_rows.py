"""The report's folder raw/: a copy of each CSV that was read, and pages of the rows behind each
point and each verdict."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import PurePath
from typing import Any

from netsm4.analysis import citations
from netsm4.analysis.evidence import RESULTS, Evidence
from netsm4.analysis.templates import rendered
from netsm4.records.sheets import Sheet
from netsm4.records.writing import guarded

Point = tuple[str, Mapping[Any, str], str]  # its anchor, its values by heading, and its citation

FOLDER = "raw"
MOST_LINES = 200  # that a page prints of one file for one point; it names all, and the copy has all

_MAYBE_A_FORMULA = re.compile(r"""(?:^|[,;\t|])[\s"']*[=+\-@]""", re.MULTILINE)


class RawRows:
    """The files that were read, and the arithmetic that leads from their rows to each point.

    `addresses` says where each file's copy is, from the report's page. `copies` has their texts by
    address, and in these every row keeps the line that it had in its file.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.addresses: dict[str, str] = {}
        self.copies: dict[str, str] = {}
        self._files: dict[str, dict[str, Any]] = {}
        taken: set[str] = set()  # Windows and macOS ignore the letter case of a file's name.
        for name, sheet in {sheet.name: sheet for sheet in evidence.records.sheets}.items():
            address = next(a for a in _addresses(name) if a.casefold() not in taken)
            self.addresses[name] = address
            taken.add(address.casefold())
            text = self.copies[address] = _without_formulas(sheet)
            lines = ["", *text.split("\n")]
            self._files[name] = {"lines": lines, "header": lines[sheet.header_line], "peaks": {}}
        for peak in evidence.trials.to_dict("records"):
            self._files[peak["file"]]["peaks"][peak["line"]] = peak
        self._means: dict[str, list[tuple]] = {}
        for table, (result, unit) in RESULTS.items():
            for origin, each, mean in getattr(evidence, table)[["origin", "each", result]].values:
                self._means.setdefault(origin, []).append((each, mean, unit))

    def page(self, name: str, title: str, back: str, points: Iterable[Point]) -> dict[str, str]:
        """Write a page with a section for each point, and return it by its address."""
        sections = [
            (anchor, values, self._excerpts(citation), self._means.get(citation, ()))
            for anchor, values, citation in points
            if citation
        ]
        values = {"menu": {f"../{back}": "Back to the report"}, "addresses": self.addresses}
        text = rendered("raw_rows.html.j2", title=title, most=MOST_LINES, points=sections, **values)
        return {f"{FOLDER}/{name}.html": text}

    def _excerpts(self, citation: str) -> Iterator[dict[str, Any]]:
        for name, runs in citations.by_file(citation).items():
            numbers = list(islice(citations.lines(runs), MOST_LINES + 1))
            peaks = self._files[name]["peaks"]
            own = {n: peaks[n] for n in citations.lines(runs) if n in peaks} if peaks else {}
            yield self._files[name] | {"name": name, "numbers": numbers, "runs": runs, "peaks": own}


def _addresses(name: str) -> Iterator[str]:
    """Yield the end of a path in letters that any system takes, then the same with a number."""
    path = PurePath(name)
    folders = [part for part in path.parent.parts[bool(path.anchor) :] if part != ".."]
    kept = folders[-2:] if name.startswith("data/") else folders[-1:]
    stem = "/".join(re.sub(r"[^\w-]+", "-", part)[:60] for part in (FOLDER, *kept, path.stem))
    yield f"{stem}.csv"
    yield from (f"{stem}-{number}.csv" for number in count(2))


def _without_formulas(sheet: Sheet) -> str:
    """Return the same lines, in which no cell is one that a spreadsheet would run."""
    if not _MAYBE_A_FORMULA.search(sheet.text):
        return sheet.text
    safe = io.StringIO()
    rows = csv.reader(io.StringIO(sheet.text), delimiter=sheet.separator, skipinitialspace=True)
    writer = csv.writer(safe, delimiter=sheet.separator, lineterminator="\n")
    writer.writerows(map(guarded, row) for row in rows)
    return safe.getvalue()
