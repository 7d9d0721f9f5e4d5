"""Turn files, folders, workbooks and DataFrames into texts in CSV form."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.files import DATA, as_path, check_size, read_text
from netsm4.outputs import is_result
from netsm4.records.sheets import Sheet

_One = str | os.PathLike[str] | pd.DataFrame
Data = _One | Iterable[_One] | Mapping[str, _One | Iterable[_One]]

_TABLES = (".csv", ".tsv", ".xlsx")
_OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")
_LOGS = (".log", ".txt", ".out")


def sources(data: Data, skipped: list[str]) -> Iterator[Sheet]:
    """Yield each table in the data once, and add each file that is left out to `skipped`."""
    entries: Mapping[Any, Any] = data if isinstance(data, Mapping) else {"": data}
    for key, entry in entries.items():
        items = [entry] if isinstance(entry, str | os.PathLike | pd.DataFrame) else list(entry)
        seen: set[Path] = set()
        for number, item in enumerate(items, 1):
            if isinstance(item, pd.DataFrame):
                name = f"{key} DataFrame {number if len(items) > 1 else ''}".strip()
                yield Sheet(name, _frame_text(item), (str(key), "DataFrame"))
            elif isinstance(item, str | os.PathLike):
                yield from _files(as_path(item), str(key), seen, skipped)
            else:
                raise Netsm4Error(f"cannot read a {type(item).__name__}; give paths or DataFrames")


def _files(top: Path, key: str, seen: set[Path], skipped: list[str]) -> Iterator[Sheet]:
    if not top.exists():
        raise Netsm4Error(f"{top}: no such file or folder; name a CSV or a folder of them")
    for path in sorted(filter(Path.is_file, top.rglob("*"))) if top.is_dir() else [top]:
        named, suffix = path == top, path.suffix.lower()
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(top).parts)
        wanted = named or suffix in (*_TABLES, *_OTHER_WORKBOOKS, *_LOGS)
        if hidden or not wanted or path.resolve() in seen:
            continue
        seen.add(path.resolve())
        if reason := _reason_to_skip(path, named):
            skipped.append(f"{path}: {reason}")
            continue
        whole, name = path.resolve(), str(path).replace("\n", " ")  # A citation is one line.
        if whole.is_relative_to(DATA):  # It is data/..., wherever the package is installed.
            name = whole.relative_to(DATA.parent).as_posix()
        folders = whole.parent.parts[::-1]
        texts = _sheet_texts(path) if suffix == ".xlsx" else {"": read_text(path)}
        for sheet, text in texts.items():
            if len(texts) == 1:
                yield Sheet(name, text, (key, *folders), named)
            else:
                yield Sheet(f"{name}[{sheet}]", text, (key, sheet, *folders), named=False)


def _reason_to_skip(path: Path, named: bool) -> str:
    suffix = path.suffix.lower()
    if suffix == ".csv" and is_result(path):
        return "this is part of an earlier report; to read it as data, copy it under another name"
    if suffix in _OTHER_WORKBOOKS:
        return "this kind of workbook cannot be read; save it as .xlsx or as CSV UTF-8"
    if suffix in _LOGS and not named:
        return "this is not a CSV; `netsm4 import` turns a log into one"
    if suffix == ".xlsx" and not named and path.with_suffix(".csv").exists():
        return "the CSV of the same name is read instead, so that no row counts twice"
    return ""


def _frame_text(frame: pd.DataFrame) -> str:
    """Write a DataFrame as CSV. Its index becomes columns, unless it only numbers the rows."""
    if frame.columns.nlevels > 1:
        raise Netsm4Error("the DataFrame has several levels of columns; give each column one name")
    names = [name or f"index {nth}" for nth, name in enumerate(frame.index.names, 1)]
    labelled = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    return frame.to_csv(index=labelled, index_label=names, lineterminator="\n")


def _sheet_texts(path: Path) -> dict[str, str]:
    """Write each visible sheet of a workbook as CSV, with each row on the line of its number."""
    import openpyxl

    texts = {}
    try:
        with ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(map(_shown, row) for row in sheet.rows)
            texts[sheet.title] = text.getvalue()
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise Netsm4Error(f"{path}: this is not a readable .xlsx workbook; save it again") from None
    return texts


def _shown(cell: Any) -> str:
    """Return a cell's value as text. A spreadsheet stores 10% as 0.1."""
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        return f"{cell.value * 100:.12g}%"
    return "" if cell.value is None else str(cell.value).replace("\n", " ")
