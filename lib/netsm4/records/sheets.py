"""Cut a CSV, as a spreadsheet saves it, into a header and columns of text."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.records.formats import FORMATS, REMARKS, check_unit, formats_with, plain_heading

MAX_COLUMNS = 256
MAX_TITLE_ROWS = 100
NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null"})  # in place of a number

_SEPARATORS = "\t,;|"
_ONE_NUMBER_A_LINE = re.compile(r"(?:\s*[\d.,eE+-]+[^\S\n]*\n){2}")
# The name of our column for each heading that any format knows.
_KNOWN = {h: one.name for form in FORMATS.values() for h, one in form.by_heading.items()}


@dataclass(frozen=True)
class Sheet:
    """One table as CSV text. `with_header` fills in the fields that say where its header is.

    `place` says where it came from, with the most telling name first: its key in a dict, its sheet,
    its folder, that folder's parent, and so on. `named` is false for a table that was merely found
    in a folder or a workbook.
    """

    name: str
    text: str
    place: tuple[str, ...] = ()
    named: bool = True
    separator: str = ","
    header_line: int = 1  # 0 for a file of bare numbers, whose one column is called `value`
    header: Sequence[str] = ()  # as it is in the file
    headings: Sequence[str] = ()  # in plain form, and renamed as the user asked

    def error(self, line: int, message: str) -> Netsm4Error:
        return Netsm4Error(f"{self.name}:{line or 1}: {message}")


def with_header(sheet: Sheet, renames: Mapping[str, str]) -> Sheet:
    """Find the row and the separator that give the most known headings.

    Of several that give as many, the widest row is taken, and then the first.
    """

    def headed(separator: str, line: int, row: list[str]) -> Sheet:
        headings = [renames.get(name, name) for name in map(plain_heading, row)]
        while headings and not headings[-1]:
            headings.pop()
        return replace(sheet, separator=separator, header_line=line, header=row, headings=headings)

    def rank(one: Sheet) -> tuple[int, int, int]:
        return len(_KNOWN.keys() & one.headings), len(one.headings), -one.header_line

    candidates = [sheet]
    for separator in _SEPARATORS:
        rows = _rows(replace(sheet, text=sheet.text[: 2**20], separator=separator))
        with suppress(Netsm4Error):  # The wrong separator, or a fault that `read_cells` will name.
            candidates.extend(headed(separator, *row) for row in islice(rows, MAX_TITLE_ROWS + 1))
    best = max(candidates, key=rank)
    bare = not rank(best)[0] and _ONE_NUMBER_A_LINE.match(sheet.text[:1000] + "\n")
    return headed("\t", 0, ["value"]) if bare else best


def read_cells(sheet: Sheet, settings: Mapping[str, object]) -> pd.DataFrame:
    """Return the text under the header, indexed by line. `settings` fill the columns it lacks.

    Empty rows are left out, and so are repeats of the header, which joining files leaves.
    """
    width = len(sheet.headings)
    if width > MAX_COLUMNS:
        raise sheet.error(sheet.header_line, f"more than {MAX_COLUMNS} columns; remove some")
    lines, flat, header = list[int](), list[str](), "".join(sheet.header).strip()
    for line, row in _rows(sheet):
        # Backticks end a table from Markdown.
        if line <= sheet.header_line or "".join(row).strip().strip("\ufeff`") in ("", header):
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                fix = f"put quotes round any value that holds {sheet.separator!r}"
                raise sheet.error(line, f"{len(row)} cells under {width} headings; {fix}")
            row = (row + [""] * width)[:width]
        lines.append(line)
        flat += map(sys.intern, row)  # Most cells repeat; keep one copy of each.
    cells = pd.DataFrame({at: flat[at::width] for at in range(width)}, lines, dtype=object)
    # Empty margins have no heading, and nor have the row numbers that pandas and R write first.
    for at in (at for at, heading in enumerate(sheet.headings) if not heading):
        filled = [(line, text) for line, text in zip(lines, cells[at], strict=True) if text.strip()]
        if filled and (at or not all(text.isdigit() for _, text in filled)):
            line, text = filled[0]
            raise sheet.error(line, f"{text[:40]!r} is under no heading; name column {at + 1}")
        del cells[at]
    cells = cells.rename(columns=dict(enumerate(sheet.headings)))
    present = {_KNOWN.get(heading, heading) for heading in sheet.headings}
    for name, value in zip(map(plain_heading, settings), settings.values(), strict=True):
        if _KNOWN.get(name, name) not in present:
            cells.insert(cells.shape[1], name, str(value), allow_duplicates=True)
    return cells


def in_long_form(sheet: Sheet, cells: pd.DataFrame, result: str) -> pd.DataFrame:
    """Make a row of each filled cell in the unknown columns, all of which hold that result.

    A column's heading is the program. If another column names the program, only the columns whose
    headings have a number hold results, and each is a trial.
    """
    if not (forms := formats_with([result])):
        raise Netsm4Error(f"a wide table cannot hold {result}; name a result, such as gbps")
    known = REMARKS.union(*(form.by_heading for form in forms))
    if formats_with(cells.columns) or known.isdisjoint(cells.columns):
        return cells  # It is in long form already, or it is a table of something else.
    as_typed = enumerate(filter(None, map(str.strip, sheet.header)))
    labels = {at: typed for at, typed in as_typed if cells.columns[at] not in known}
    holder = "trial" if "program" in cells else "program"
    if holder == "trial":
        labels = {at: found[0] for at in labels if (found := re.search(r"\d+", labels[at]))}
        numbers = sorted(map(int, labels.values()))
        if not numbers or numbers != list(range(min(numbers[0], 1), numbers[-1] + 1)):
            raise sheet.error(
                sheet.header_line,
                "the program is named, so the results must stand in a column for each trial; "
                "number their headings 1, 2, 3 and so on",
            )
    kept, parts = cells.iloc[:, [at not in labels for at in range(cells.shape[1])]], []
    for at, label in labels.items():
        check_unit(cells.columns[at], result)
        filled = [text.strip().casefold() not in NOTHING for text in cells.iloc[:, at]]
        added = pd.DataFrame({holder: label, result: cells.iloc[:, at]})
        parts.append(pd.concat([kept, added], axis="columns").loc[filled])
    return pd.concat(parts or [cells])


def _rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line on which it starts."""
    reader = csv.reader(io.StringIO(sheet.text), delimiter=sheet.separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # A quote left open would swallow the rows below it into one cell.
            if reader.line_num > line and any(
                part.count(sheet.separator) >= len(row) - 1 > 0
                for cell in row
                for part in cell.split("\n")[1:]
            ):
                raise csv.Error("rows inside a quoted cell")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise sheet.error(line, f"{error}; close the quote on this line") from None
