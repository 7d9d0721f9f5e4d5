"""Cut a CSV, as a spreadsheet saves it, into a header and columns of text."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from netsm4.errors import Netsm4Error
from netsm4.records.formats import FORMATS, REMARKS, check_unit, plain_heading

MAX_BYTES = 128 * 2**20
MAX_COLUMNS = 256
MAX_TITLE_ROWS = 100
NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null"})  # in place of a number

_SEPARATORS = "\t,;|"
_BLANK = ("", "```")
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[78])")
_ONE_NUMBER_A_LINE = re.compile(r"(?:\s*[\d.,eE+-]+[^\S\n]*\n){2}")
# The name of our column for each heading that any format knows.
_KNOWN = {h: one.name for form in FORMATS.values() for h, one in form.by_heading.items()}


@dataclass(frozen=True)
class Header:
    """The row that names the columns. `headings` are plain, and renamed as the user asked."""

    separator: str
    line: int  # 0 for a file of bare numbers, whose one column is called `value`
    headings: list[str]
    cells: list[str]  # as they are in the file

    @property
    def known(self) -> int:
        """Count the headings that some format knows."""
        return len(_KNOWN.keys() & self.headings)


@dataclass(frozen=True)
class Sheet:
    """The rows under a header, by column. `lines` has each row's line in the file."""

    name: str
    separator: str
    header_line: int
    lines: list[int]
    columns: list[tuple[str, list[str]]]
    as_typed: Sequence[str] = ()  # the headings of the file's own columns, as they are in it

    @property
    def headings(self) -> list[str]:
        return [heading for heading, _ in self.columns]

    def error(self, row: int, message: str) -> Netsm4Error:
        return Netsm4Error(f"{self.name}:{self.lines[row]}: {message}")


def read_text(path: Path) -> str:
    """Read the text of a user's table or log, without a terminal's colour codes."""
    check_size(path, path.stat().st_size)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Netsm4Error(f"{path}: not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)")
    return _TERMINAL_CODE.sub("", text)


def check_size(path: Path, size: int) -> None:
    """Refuse a file that holds more bytes than the limit."""
    if size > MAX_BYTES:
        raise Netsm4Error(f"{path}: larger than {MAX_BYTES >> 20} MiB; split it into several files")


def find_header(name: str | Path, text: str, renames: Mapping[str, str]) -> Header:
    """Find the row and the separator that give the most known headings.

    Of several that give as many, the widest row is taken, and then the first.
    """
    candidates = [Header(",", 1, [], [])]
    for separator in _SEPARATORS:
        with suppress(Netsm4Error):  # The wrong separator, or a fault that `read_sheet` will name.
            for line, cells in islice(_rows(name, text[: 2**20], separator), MAX_TITLE_ROWS + 1):
                candidates.append(Header(separator, line, _headings(cells, renames), cells))
    header = max(candidates, key=lambda one: (one.known, len(one.headings), -one.line))
    if not header.known and _ONE_NUMBER_A_LINE.match(text[:1000] + "\n"):
        return Header("\t", 0, _headings(["value"], renames), ["value"])
    return header


def read_sheet(name: str, text: str, header: Header) -> Sheet:
    """Read every row but empty ones and repeats of the header, which joining files leaves."""
    width = len(header.headings)
    if width > MAX_COLUMNS:
        raise Netsm4Error(f"{name}:{header.line}: more than {MAX_COLUMNS} columns; remove some")
    lines: list[int] = []
    cells: list[str] = []
    last = "".join(header.cells[width - 1 : width])
    for line, row in _rows(name, text, header.separator):
        if line <= header.line:
            continue
        # A full row of data fails these quick tests. Backticks end a table from Markdown.
        if len(row) != width or not width or row[0].strip() in _BLANK or row[-1].endswith(last):
            if "".join(row).strip() in _BLANK:
                continue
            if [row[0].lstrip("\ufeff"), *row[1:width]] == header.cells[:width]:
                continue
            if "".join(row[width:]).strip():
                raise Netsm4Error(
                    f"{name}:{line}: {len(row)} cells under {width} headings; "
                    f"put quotes round any value that holds {header.separator!r}"
                )
            row = (row + [""] * width)[:width]
        lines.append(line)
        cells += map(sys.intern, row)  # Most cells repeat; keep one copy of each.
    columns = [(heading, cells[at::width]) for at, heading in enumerate(header.headings)]
    typed = [
        cell.strip() for cell, named in zip(header.cells, header.headings, strict=False) if named
    ]
    return _without_unnamed(Sheet(name, header.separator, header.line, lines, columns, typed))


def with_settings(sheet: Sheet, settings: Mapping[str, object]) -> Sheet:
    """Add each of these columns that the sheet lacks, with the same value in every row."""
    present = {_KNOWN.get(heading, heading) for heading in sheet.headings}
    added = [(plain_heading(n), [str(value)] * len(sheet.lines)) for n, value in settings.items()]
    lacking = [column for column in added if _KNOWN.get(column[0], column[0]) not in present]
    return replace(sheet, columns=sheet.columns + lacking)


def in_long_form(sheet: Sheet, result: str) -> Sheet:
    """Make a row of each filled cell in the unknown columns, all of which hold that result.

    A column's heading is the program. If another column names the program, only the columns whose
    headings have a number hold results, and each is a trial.
    """
    result = plain_heading(result)
    forms = [form for form in FORMATS.values() if form.has_result([result])]
    if not forms:
        raise Netsm4Error(f"a wide table cannot hold {result}; name a result, such as gbps")
    known = REMARKS.union(*(form.by_heading for form in forms))
    has_result = any(form.has_result(sheet.headings) for form in FORMATS.values())
    if has_result or known.isdisjoint(sheet.headings):
        return sheet  # It is in long form already, or it is a table of something else.
    in_the_file = zip(sheet.as_typed, sheet.headings, strict=False)
    labels = {at: typed for at, (typed, heading) in enumerate(in_the_file) if heading not in known}
    holder = "trial" if "program" in sheet.headings else "program"
    if holder == "trial":
        labels = {at: found[0] for at in labels if (found := re.search(r"\d+", labels[at]))}
        numbers = sorted(map(int, labels.values()))
        if not numbers or numbers != list(range(min(numbers[0], 1), numbers[-1] + 1)):
            raise Netsm4Error(
                f"{sheet.name}:{sheet.header_line}: the program is named, so the results must "
                "stand in a column for each trial; number their headings 1, 2, 3 and so on"
            )
    for at in labels:
        check_unit(sheet.headings[at], result)
    kept = [column for at, column in enumerate(sheet.columns) if at not in labels]
    filled = [
        (row, label, cell)
        for at, label in labels.items()
        for row, cell in enumerate(sheet.columns[at][1])
        if cell.strip().casefold() not in NOTHING
    ]
    columns = [(heading, [cells[row] for row, _, _ in filled]) for heading, cells in kept]
    columns += [(holder, [one[1] for one in filled]), (result, [one[2] for one in filled])]
    return replace(sheet, lines=[sheet.lines[row] for row, _, _ in filled], columns=columns)


def _without_unnamed(sheet: Sheet) -> Sheet:
    """Drop empty margins, and the unnamed first column of row numbers that pandas and R write."""
    for at, (name, cells) in enumerate(sheet.columns):
        if name or (at == 0 and all(map(str.isdigit, cells))):
            continue
        for row, cell in enumerate(cells):
            if cell.strip():
                raise sheet.error(row, f"{cell[:40]!r} is under no heading; name column {at + 1}")
    return replace(sheet, columns=[column for column in sheet.columns if column[0]])


def _headings(cells: list[str], renames: Mapping[str, str]) -> list[str]:
    headings = [renames.get(name, name) for name in map(plain_heading, cells)]
    while headings and not headings[-1]:
        headings.pop()
    return headings


def _rows(name: str | Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # A quote left open would swallow the rows below it into one cell.
            if reader.line_num > line and any(
                part.count(separator) >= len(row) - 1 > 0
                for cell in row
                for part in cell.split("\n")[1:]
            ):
                raise csv.Error("rows inside a quoted cell")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise Netsm4Error(f"{name}:{line}: {error}; close the quote on this line") from None
