"""Read raw data into one typed table for each kind. Reading handles syntax, and never groups."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path
from netsm4.records import sheets
from netsm4.records.cells import typed_frame
from netsm4.records.formats import FORMATS, Format, check_unit, plain_heading, renaming
from netsm4.records.sheets import Sheet
from netsm4.records.sources import Data, Source, sources

# Results that would be lost if they were taken for a user's own column.
_TELLING = {
    "received_pps": "sweep",
    "gbps": "throughput",
    "latency_ns": "latency",
    "rtt_us": "rdma",
    "sram": "resources",
}
_BARE_SAMPLES = (
    "these are numbers with no heading, so say what they are: for example, --set program=NAME "
    "--set payload_bytes=64 --column value=latency_ns (in Python, settings={...} and columns={...})"
)


@dataclass(frozen=True)
class Records:
    """The rows that were read. `records[kind]` gives those of one kind.

    `skipped` names each file that was left out, and why. `unused_renames` has a warning for each
    column that was to be renamed and that no file has. `sources` has each file that gave rows.
    """

    tables: Mapping[str, pd.DataFrame]
    skipped: list[str]
    unused_renames: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    def __getitem__(self, kind: str) -> pd.DataFrame:
        if kind in self.tables:
            return self.tables[kind]
        return typed_frame(Sheet("", ",", 0, [], []), FORMATS[kind])


def read_paths(
    paths: Data,
    columns: Mapping[str, str] | None = None,
    wide: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> Records:
    """Read every table in the data. `read_evidence` describes the arguments.

    Until the rows are grouped, the `run` of each is the position of its source in `sources`.
    """
    renames = dict(_rename(theirs, ours) for theirs, ours in (columns or {}).items())
    frames: dict[str, list[pd.DataFrame]] = {}
    skipped, read, headings = list[str](), list[Source](), set[str]()
    for source in sources(paths, skipped):
        header = sheets.find_header(source.name, source.text, renames)
        headings.update(map(plain_heading, header.cells))
        try:
            sheet = sheets.read_sheet(source.name, source.text, header)
            sheet = sheets.with_settings(sheet, settings or {})
            sheet = sheets.in_long_form(sheet, wide) if wide else sheet
            form = _format_of(sheet)
        except Netsm4Error as error:
            # A folder may hold tables of other things, but a fault in a table of ours is an error.
            has_result = any(form.has_result(header.headings) for form in FORMATS.values())
            if source.named or has_result:
                raise
            skipped.append(str(error))
            continue
        if sheet.lines:
            frame = typed_frame(sheet, form).assign(run=str(len(read)))
            frames.setdefault(form.kind, []).append(frame)
            read.append(source)
        else:
            skipped.append(f"{source.name}: it has a header and no rows")
    tables = {kind: stacked(parts) for kind, parts in frames.items()}
    return Records(tables, skipped, list(_unused_renames(columns or {}, headings)), read)


def read_file(path: Paths, columns: Mapping[str, str] | None = None) -> tuple[str, pd.DataFrame]:
    """Return the kind of one CSV, and its rows with the `file` and `line` of each."""
    name, text = str(as_path(path)), sheets.read_text(as_path(path))
    renames = dict(_rename(theirs, ours) for theirs, ours in (columns or {}).items())
    sheet = sheets.read_sheet(name, text, sheets.find_header(name, text, renames))
    form = _format_of(sheet)
    return form.kind, typed_frame(sheet, form)


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join several tables. A column of text that one of them lacks is empty in its rows."""
    is_text = pd.api.types.is_string_dtype
    rows = pd.concat([one for one in frames if not one.empty] or frames[:1], ignore_index=True)
    gaps = rows.columns[rows.isna().any()]
    rows = rows.fillna({name: "" for name in gaps if is_text(rows[name].dropna())})
    lacking = {str(name): one[name].dtype for one in frames for name in one if name not in rows}
    return rows.assign(**{name: "" if is_text(kind) else np.nan for name, kind in lacking.items()})


def _unused_renames(columns: Mapping[str, str], headings: set[str]) -> Iterator[str]:
    for theirs in columns:
        if (heading := plain_heading(theirs)) not in headings:
            nearest = get_close_matches(heading, headings, n=1)
            advice = f"did you mean {nearest[0]}?" if nearest else "check its spelling"
            yield f"no file has a column {theirs}, so nothing was renamed; {advice}"


def _rename(theirs: str, ours: str) -> tuple[str, str]:
    """Return both headings in plain form, unless the new name would change the unit."""
    old, new = plain_heading(theirs), plain_heading(ours)
    check_unit(old, new)
    return old, new


def _format_of(sheet: Sheet) -> Format:
    where, headings = f"{sheet.name}:{sheet.header_line or 1}", sheet.headings
    fitting = [form for form in FORMATS.values() if not form.missing(headings)]
    if not fitting:
        raise _what_is_missing(where, sheet)
    form = fitting[0]
    for result, kind in _TELLING.items():
        if result in FORMATS[kind].named(headings) and result not in form.results:
            if lacking := FORMATS[kind].missing(headings):
                raise _no_column(where, lacking, headings)
            raise Netsm4Error(
                f"{where}: {result} stands beside {form.kind} results; give it a file of its own"
            )
    names = Counter((column.name if (column := form.column(h)) else h) for h in headings)
    for name, count in names.items():
        if count > 1 and name != "note":
            raise Netsm4Error(f"{where}: {count} columns are {name}; rename or remove all but one")
    return form


def _what_is_missing(where: str, sheet: Sheet) -> Netsm4Error:
    """Name what the nearest format lacks, of those formats whose results the sheet has."""
    headings = sheet.headings

    def nearness(form: Format) -> int:
        needed = sum(column.required for column in form.columns) + bool(form.one_of)
        return needed - 2 * len(form.missing(headings))

    if meant := [form for form in FORMATS.values() if form.has_result(headings)]:
        return _no_column(where, max(meant, key=nearness).missing(headings), headings)
    if not sheet.header_line:
        return Netsm4Error(f"{where}: {_BARE_SAMPLES}")
    return Netsm4Error(
        f"{_no_column(where, ['of results, such as gbps or latency_ns'], headings)}. If each "
        'system or each trial has a column, say what they hold: --wide gbps (wide="gbps")'
    )


def _no_column(where: str, lacking: list[str], headings: list[str]) -> Netsm4Error:
    found = ", ".join(headings)[:200] or "none"
    return Netsm4Error(
        f"{where}: there is no column {', '.join(lacking)} (found: {found}). Add it, or rename "
        f"yours with {renaming('THEIRS', 'OURS')}"
    )
