"""Read raw data into one typed table for each kind. Reading handles syntax, and never groups."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path, read_text
from netsm4.records.cells import typed_frame
from netsm4.records.formats import (
    FORMATS,
    Format,
    check_unit,
    formats_with,
    plain_heading,
    renaming,
)
from netsm4.records.sheets import Sheet, in_long_form, read_cells, with_header
from netsm4.records.sources import Data, sources

# The first result of each of these kinds would be lost if it were taken for a user's own column.
_MAIN_KINDS = ("sweep", "throughput", "latency", "rdma", "resources")
_BARE_SAMPLES = (
    "these are numbers with no heading, so say what they are: for example, --set program=NAME "
    "--set payload_bytes=64 --column value=latency_ns (in Python, settings={...} and columns={...})"
)


@dataclass(frozen=True)
class Records:
    """The rows that were read. `records[kind]` gives those of one kind.

    `skipped` names each file that was left out, and why. `sheets` has each table that gave rows.
    """

    tables: Mapping[str, pd.DataFrame]
    skipped: list[str]
    sheets: Sequence[Sheet] = ()

    def __getitem__(self, kind: str) -> pd.DataFrame:
        if kind in self.tables:
            return self.tables[kind]
        return typed_frame(Sheet("", ""), pd.DataFrame(), FORMATS[kind])


def read_paths(
    paths: Data,
    columns: Mapping[str, str] | None = None,
    wide: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> Records:
    """Read every table in the data. `read_evidence` describes the arguments.

    Until the rows are grouped, the `run` of each is the position of its sheet in `sheets`.
    """
    frames: dict[str, list[pd.DataFrame]] = {}
    skipped, read, renames = list[str](), list[Sheet](), _renames(columns)
    for sheet in (with_header(source, renames) for source in sources(paths, skipped)):
        try:
            cells = read_cells(sheet, settings or {})
            cells = in_long_form(sheet, cells, plain_heading(wide)) if wide else cells
            form = _format_of(sheet, list(cells.columns))
        except Netsm4Error as error:
            # A folder may hold tables of other things, but a fault in a table of ours is an error.
            if sheet.named or formats_with(sheet.headings):
                raise
            skipped.append(str(error))
            continue
        if cells.empty:
            skipped.append(f"{sheet.name}: it has a header and no rows")
            continue
        frame = typed_frame(sheet, cells, form).assign(run=str(len(read)))
        frames.setdefault(form.kind, []).append(frame)
        read.append(sheet)
    return Records({kind: stacked(parts) for kind, parts in frames.items()}, skipped, read)


def read_file(path: Paths, columns: Mapping[str, str] | None = None) -> tuple[str, pd.DataFrame]:
    """Return the kind of one CSV, and its rows with the `file` and `line` of each."""
    sheet = with_header(Sheet(str(as_path(path)), read_text(as_path(path))), _renames(columns))
    cells = read_cells(sheet, {})
    form = _format_of(sheet, list(cells.columns))
    return form.kind, typed_frame(sheet, cells, form)


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join several tables. A column of text that one of them lacks is empty in its rows."""
    is_text = pd.api.types.is_string_dtype
    rows = pd.concat([one for one in frames if not one.empty] or frames[:1], ignore_index=True)
    gaps = rows.columns[rows.isna().any()]
    rows = rows.fillna({name: "" for name in gaps if is_text(rows[name].dropna())})
    lacking = {str(name): one[name].dtype for one in frames for name in one if name not in rows}
    return rows.assign(**{name: "" if is_text(kind) else np.nan for name, kind in lacking.items()})


def unused_renames(records: Records, columns: Mapping[str, str]) -> Iterator[str]:
    """Warn of each column that was to be renamed, and that no table has."""
    headings = {plain_heading(cell) for sheet in records.sheets for cell in sheet.header}
    for theirs in (name for name in columns if plain_heading(name) not in headings):
        nearest = get_close_matches(plain_heading(theirs), headings, n=1)
        advice = f"did you mean {nearest[0]}?" if nearest else "check its spelling"
        yield f"no file has a column {theirs}, so nothing was renamed; {advice}"


def _renames(columns: Mapping[str, str] | None) -> dict[str, str]:
    """Put the old and the new headings in plain form, unless a new one would change the unit."""
    renames = {plain_heading(old): plain_heading(new) for old, new in (columns or {}).items()}
    for old, new in renames.items():
        check_unit(old, new)
    return renames


def _format_of(sheet: Sheet, headings: list[str]) -> Format:
    """Find the format that the headings fit, or say what keeps them from fitting one."""
    form = next((form for form in FORMATS.values() if not form.missing(headings)), None)
    if form is None:
        raise sheet.error(sheet.header_line, _what_is_missing(sheet, headings))
    for other in (FORMATS[kind] for kind in _MAIN_KINDS):
        if (result := other.results[0]) in other.named(headings) and result not in form.results:
            lacking = other.missing(headings)
            beside = f"{result} stands beside {form.kind} results; give it a file of its own"
            raise sheet.error(sheet.header_line, _lack(lacking, headings) if lacking else beside)
    names = Counter(form.by_heading[h].name if h in form.by_heading else h for h in headings)
    for name, count in names.items():
        if count > 1 and name != "note":
            fault = f"{count} columns are {name}; rename or remove all but one"
            raise sheet.error(sheet.header_line, fault)
    return form


def _what_is_missing(sheet: Sheet, headings: list[str]) -> str:
    """Name what the nearest format lacks, of those formats whose results the sheet has."""
    if meant := formats_with(headings):
        nearest = max(meant, key=lambda f: len(f.named(headings)) - len(f.missing(headings)))
        return _lack(nearest.missing(headings), headings)
    if not sheet.header_line:
        return _BARE_SAMPLES
    return (
        f"{_lack(['of results, such as gbps or latency_ns'], headings)}. If each system or each "
        'trial has a column, say what they hold: --wide gbps (wide="gbps")'
    )


def _lack(columns: list[str], headings: list[str]) -> str:
    return (
        f"there is no column {', '.join(columns)} (found: {', '.join(headings)[:200] or 'none'}). "
        f"Add it, or rename yours with {renaming('THEIRS', 'OURS')}"
    )
