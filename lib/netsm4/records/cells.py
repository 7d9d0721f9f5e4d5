"""Convert a sheet's text to the typed columns of its format."""

import unicodedata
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
_DTYPES = {"whole": np.int64, "number": np.float64, "flag": bool}


def typed_frame(sheet: Sheet, cells: pd.DataFrame, form: Format) -> pd.DataFrame:
    """Return every column of the format, the user's own, and where each row came from.

    Each distinct text of a column is read once, which makes a million samples quick to read.
    """
    given, proved = {}, set[str]()
    for heading, texts in cells.items():
        codes, distinct = pd.factorize(texts.to_numpy())
        column = _column(str(heading), distinct, form)
        given[column] = codes, bare(list(distinct), column)
        if column.type in NUMERIC:
            proved |= numerals.decimal_marks(given[column][1])
    typed, absent = {}, (np.zeros(len(cells), dtype=np.intp), [""] if len(cells) else [])
    for name, column in {column.name: column for column in (*form.columns, *given)}.items():
        (codes, words), values = given.get(column, absent), []
        for code, text in enumerate(words):
            try:
                values.append(read_cell(text, column, proved, sheet.separator))
            except ValueError as fault:
                line, shown = cells.index[codes == code][0], repr(text[:40]) if text else "empty"
                raise sheet.error(line, f"{name} is {shown}, {fault}") from None
        has_gaps = column.may_be_empty and column.default is None
        dtype = np.float64 if has_gaps else _DTYPES.get(column.type, str)
        typed[name] = pd.Series(values, dtype=dtype).array[codes]
    frame = pd.DataFrame(typed).assign(file=sheet.name, line=cells.index.astype(np.int64), run="")
    if form.one_of:
        empty = frame[list(form.one_of)].isna().all(axis="columns")
        for line in frame["line"][empty]:
            raise sheet.error(line, f"no {' or '.join(form.one_of)}; fill it in or remove the row")
    if "trial" in frame:
        for name in (column.name for column in given if column.name in CITATION):
            frame[OWN + name] = frame[name].where(frame["source"] == "measured", "")
    if "std" in frame and (spread := frame[list(SPREAD)].notna().any(axis="columns")).any():
        results = [column for column in given if column.name in form.results]
        frame[list(SPREAD)] = _spread_in_our_unit(sheet, frame[spread], results)
    if form.kind == "throughput":
        gbps_per_pps = frame["payload_bytes"] * 8 / 1e9
        frame["gbps"] = frame["gbps"].fillna(frame["pps"] * gbps_per_pps)
        frame["pps"] = frame["pps"].fillna(frame["gbps"] / gbps_per_pps)
    return frame


def _column(heading: str, texts: np.ndarray, form: Format) -> Column:
    """Find a heading's column. A `target` that names no chip holds a host or a rate."""
    names_no_chip = heading == "target" and any(texts) and not any(map(tofino_in, texts))
    if heading in form.by_heading and not names_no_chip:
        return form.by_heading[heading]
    return Column(heading if heading in REMARKS else OWN + heading).optional("")


def _spread_in_our_unit(sheet: Sheet, rows: pd.DataFrame, results: list[Column]) -> pd.DataFrame:
    """Convert each mean's deviation or interval, which has the unit of the file's result."""
    result, *others = results
    if others:
        fault = f"the spread could be that of {result.name} or of {others[0].name}"
        raise sheet.error(rows["line"].iloc[0], f"{fault}; keep only one of them")
    mean = rows[result.name] / result.scale
    outside = (rows["low"] > mean * (1 + 1e-9)) | (rows["high"] < mean * (1 - 1e-9))
    for line in rows["line"][outside]:
        raise sheet.error(line, "low and high must be the ends of an interval round the mean")
    to_gbps = rows["payload_bytes"] * 8 / 1e9 if result.name == "pps" else 1
    return rows[list(SPREAD)].mul(result.scale * to_gbps, axis="index")


def bare(cells: list[str], column: Column) -> list[str]:
    """Strip the spaces from each cell, and the unit too if the column holds numbers."""
    return numerals.bare(cells, column) if column.type in NUMERIC else list(map(str.strip, cells))


def read_cell(text: str, column: Column, proved: set[str], separator: str) -> Any:
    """Read one bare cell. A ValueError completes the sentence "COLUMN is CELL, ..."."""
    if not text or (column.type in NUMERIC and text in NOTHING):
        if column.may_be_empty:
            return column.default
        raise ValueError("but every row needs it; fill it in or remove the row")
    if column.type in NUMERIC:
        value = numerals.parse(text, column, proved, separator)
        return value if column.scale == 1 else round(value * column.scale, 9)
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
