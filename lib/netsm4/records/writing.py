"""CSVs that are the same on every run and system, and whose text stays text in a spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netsm4.files import Paths, as_path
from netsm4.outputs import write_files

Rows = pd.DataFrame | Iterable[Mapping[str, Any]]

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?", re.ASCII)


def write_csv(
    path: Paths, rows: Rows, columns: Sequence[str] | None = None, *, by: str = "write_csv"
) -> None:
    """Write rows whole or not at all. `columns` defaults to every key, in order of appearance.

    A file is replaced only if it was written with the same `by`, and has not changed since.
    """
    path = as_path(path)
    write_files(path.parent, {path.name: csv_text(rows, columns)}, by)


def csv_text(rows: Rows, columns: Sequence[str] | None = None) -> str:
    """Return the text that `write_csv` would write."""
    table = pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else map(dict, rows), dtype=object)
    table = table if columns is None else table.reindex(columns=list(columns))
    return table.map(_cell).rename(columns=_cell).to_csv(index=False, lineterminator="\n")


def guarded(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """Remove the apostrophe that kept a spreadsheet from running a text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        # Ten digits hide the last bits, in which processors differ.
        return f"{float(f'{value + 0.0:.10g}'):.15g}"
    return guarded(str(value).replace("\r\n", "\n").replace("\r", "\n"))
