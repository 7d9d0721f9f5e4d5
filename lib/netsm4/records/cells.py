"""Convert a sheet's text to the typed columns of its format."""

import unicodedata
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from netsm4.records import numerals
from netsm4.records.formats import CITATION, OWN, REMARKS, SPREAD, Column, Format
from netsm4.records.sheets import NOTHING, Sheet
from netsm4.records.writing import unguarded
from netsm4.targets import tofino_in

NUMERIC = ("whole", "number")
FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "on", "encrypted", "wahr", "vrai"), True),
    **dict.fromkeys(
        ("false", "no", "n", "0", "0.0", "off", "unencrypted", "falsch", "faux"), False
    ),
}
_SUMMARIES = frozenset({"total", "totals", "grand total", "sum", "average", "mean"})


@dataclass(frozen=True)
class _Cells:
    """A column as its distinct texts, which is what makes a million samples quick to read.

    `codes` gives each row's text. `plain` has all their values under the decimal mark that fits,
    if they are nothing but digits and one mark.
    """

    codes: np.ndarray
    texts: list[str]
    plain: dict[str, np.ndarray] = field(default_factory=dict)


def typed_frame(sheet: Sheet, form: Format) -> pd.DataFrame:
    """Return every column of the format, the user's own, and where each row came from."""
    given = {}
    for heading, texts in sheet.columns:
        column = form.column(heading)
        if heading == "target" and any(texts) and not any(map(tofino_in, set(texts))):
            column = None  # It holds a host or a rate, since it names no chip.
        column = column or Column(heading if heading in REMARKS else OWN + heading).optional("")
        given[column] = _distinct(texts, column)
    proved: set[str] = set()
    for column, cells in given.items():
        if column.type in NUMERIC:
            proved.update(islice(numerals.decimal_marks(cells.texts), 1 if cells.plain else None))
    absent = _Cells(np.zeros(len(sheet.lines), dtype=np.intp), [""] if sheet.lines else [])
    typed = {}
    for name, column in {column.name: column for column in (*form.columns, *given)}.items():
        values = _typed_column(sheet, column, given.get(column, absent), proved)
        typed[name] = values if column.scale == 1 else (values * column.scale).round(9)
    lines = np.array(sheet.lines, dtype=np.int64)
    frame = pd.DataFrame(typed).assign(file=sheet.name, line=lines, run="")
    if form.one_of:
        for row in np.flatnonzero(frame[list(form.one_of)].isna().all(axis="columns"))[:1]:
            raise sheet.error(row, f"no {' or '.join(form.one_of)}; fill it in or remove the row")
    if "trial" in frame:
        for name in (column.name for column in given if column.name in CITATION):
            frame[OWN + name] = frame[name].where(frame["source"] == "measured", "")
    if "std" in frame:
        _convert_spread(sheet, frame, [column for column in given if column.name in form.results])
    if form.kind == "throughput":
        gbps_per_pps = frame["payload_bytes"] * 8 / 1e9
        frame["gbps"] = frame["gbps"].fillna(frame["pps"] * gbps_per_pps)
        frame["pps"] = frame["pps"].fillna(frame["gbps"] / gbps_per_pps)
    return frame


def _convert_spread(sheet: Sheet, frame: pd.DataFrame, results: list[Column]) -> None:
    """Bring a mean's deviation or interval from the unit of the file's result into ours."""
    spread = list(SPREAD)
    for row in np.flatnonzero(frame[spread].notna().any(axis="columns"))[:1]:
        if len(results) > 1:
            names = " or of ".join(result.name for result in results)
            raise sheet.error(row, f"the spread could be that of {names}; keep only one of them")
        (result,) = results
        for row in np.flatnonzero(
            (frame["low"] > frame[result.name] / result.scale * (1 + 1e-9))
            | (frame["high"] < frame[result.name] / result.scale * (1 - 1e-9))
        )[:1]:
            raise sheet.error(row, "low and high must be the ends of an interval round the mean")
        to_gbps = frame["payload_bytes"] * 8 / 1e9 if result.name == "pps" else 1
        frame[spread] = frame[spread].mul(result.scale * to_gbps, axis="index")


def _distinct(cells: list[str], column: Column) -> _Cells:
    codes, distinct = pd.factorize(np.array(cells, dtype=object))
    texts = [cell.strip() for cell in distinct]
    if column.type == "number" and not column.positive:
        for mark in ".,":
            if (values := numerals.plain_values(texts, mark)) is not None:
                return _Cells(codes, texts, {mark: values})
    if column.type in NUMERIC:
        texts = [numerals.bare(text, column) for text in texts]
    return _Cells(codes, texts)


def _typed_column(sheet: Sheet, column: Column, cells: _Cells, proved: set[str]) -> pd.Series:
    for mark, plain in cells.plain.items():
        if proved == {mark} or all(map(str.isdigit, cells.texts)):
            return pd.Series(plain[cells.codes])
    if (
        column.name.startswith(OWN)
        and (words := "".join(cells.texts)).isascii()
        and "'" not in words
    ):
        return pd.Series(np.array(cells.texts, dtype=object)[cells.codes], dtype=str)
    values = []
    for code, text in enumerate(cells.texts):
        try:
            values.append(read_cell(text, column, proved, sheet.separator))
        except ValueError as fault:
            row = int(np.argmax(cells.codes == code))
            shown = repr(text[:40]) if text else "empty"
            raise sheet.error(row, f"{column.name} is {shown}, {fault}") from None
    return pd.Series(values, dtype=_dtype(column)).take(cells.codes).reset_index(drop=True)


def _dtype(column: Column) -> type:
    if column.type == "whole" and not (column.may_be_empty and column.default is None):
        return np.int64
    return {"whole": np.float64, "number": np.float64, "flag": bool}.get(column.type, str)


def read_cell(text: str, column: Column, proved: set[str], separator: str) -> Any:
    """Read one cell. A ValueError completes the sentence "COLUMN is CELL, ..."."""
    if not text or (column.type in NUMERIC and text in NOTHING):
        if column.may_be_empty:
            return column.default
        raise ValueError("but every row needs it; fill it in or remove the row")
    if column.type in NUMERIC:
        return numerals.parse(text, column, proved, separator)
    if column.type == "flag":
        if text.casefold() not in FLAGS:
            raise ValueError("which is neither true nor false; write one of those")
        return FLAGS[text.casefold()]
    if column.choices:
        choice = text.casefold().replace("modeled", "modelled")
        if choice not in column.choices:
            raise ValueError(f"which is unknown; write one of {', '.join(column.choices)}")
        return choice
    if column.type == "target" and (chip := tofino_in(text)):
        return chip
    if column.type == "program" and text.casefold().rstrip(":") in _SUMMARIES:
        raise ValueError("which sums up other rows; remove the row, or name a program")
    return unicodedata.normalize("NFC", unguarded(text))
