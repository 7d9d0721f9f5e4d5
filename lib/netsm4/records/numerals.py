"""Read numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from netsm4.records.formats import Column

_LARGEST = 2**53
# The minus sign, and the full-width forms that Chinese and Japanese keyboards type.
_TO_ASCII = {0x2212: ord("-"), **{0xFEE0 + code: code for code in range(0x21, 0x7F)}}
_OTHER = {".": ",", ",": "."}
_SPACED = re.compile(r"(?<=\d)[ '’_\u00a0\u202f\u2009](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_WITH_DECIMAL_MARK = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{mark}\d*)?|\{mark}\d+)"
        r"(?:e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in _OTHER.items()
}


def bare(cell: str, column: Column) -> str:
    """Return a number without its unit, or the spaces between its thousands."""
    text = cell.translate(_TO_ASCII).casefold()
    for unit in column.units:
        if text.endswith(unit):
            text = text.removesuffix(unit).rstrip()
    return _SPACED.sub("", text)


def plain_values(texts: list[str], mark: str) -> np.ndarray | None:
    """Convert all values at once, if each text is digits with at most this decimal mark."""
    joined = "\n".join(texts)
    if not set(joined) <= set(f"0123456789\n{mark}") or joined.count("\n") != len(texts) - 1:
        return None
    try:
        values = np.array(joined.replace(mark, ".").split("\n"), dtype=np.float64)
    except ValueError:
        return None
    return values if values.max() <= _LARGEST else None


def decimal_marks(texts: Iterable[str]) -> Iterator[str]:
    """Yield the decimal mark of each number that can be read in only one way."""
    for text in texts:
        if not text.isdigit() and not _EITHER.fullmatch(text):
            fitting = [mark for mark, form in _WITH_DECIMAL_MARK.items() if form.fullmatch(text)]
            if len(fitting) == 1:
                yield fitting[0]


def parse(text: str, column: Column, proved: set[str], separator: str) -> float:
    """Read a bare number. A ValueError completes the sentence "COLUMN is CELL, ..."."""
    if either := _EITHER.fullmatch(text):
        mark = either[1]
        marks = [mark if _is_decimal(text, mark, column, proved, separator) else _OTHER[mark]]
    else:
        marks = [".", ","]
    for mark in marks:
        if _WITH_DECIMAL_MARK[mark].fullmatch(text):
            return _checked(float(text.replace(_OTHER[mark], "").replace(mark, ".")), column)
    raise ValueError("which is not a number; correct it")


def _is_decimal(text: str, mark: str, column: Column, proved: set[str], separator: str) -> bool:
    """Say whether the mark in a number such as 7,365 or 7.365 is its decimal mark.

    A file has one decimal mark, which its other numbers may prove. DataFrames and workbooks arrive
    with commas between their cells, so a point in such a file never separates thousands.
    """
    if column.type == "whole" and not text.endswith("000"):
        return False
    if len(proved) == 1 and (mark in proved or mark != "." or separator != ","):
        return mark in proved
    # Semicolons are used with either mark, but no share and no rate in Gbps runs into thousands.
    small = not {"gbps", "%"}.isdisjoint(column.units)
    if not proved and (small if separator == ";" else mark == "."):
        return True
    raise ValueError(
        f"which is ambiguous; write {text.replace(mark, '')} if it is thousands, or {text}0 if not"
    )


def _checked(value: float, column: Column) -> float:
    if value < 0 or (value == 0 and column.positive):
        least = "above 0" if column.positive else "0 or more"
        raise ValueError(f"which is {'negative' if value else 'zero'}; it must be {least}")
    if not math.isfinite(value) or value > _LARGEST:
        raise ValueError("which is too large; correct it")
    if column.type == "whole" and not value.is_integer():
        raise ValueError("which is not a whole number; correct it")
    return value
