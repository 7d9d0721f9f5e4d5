"""Read numbers as people write them, with a decimal point or a decimal comma."""

import re

from netsm4.records.formats import Column

_LARGEST = 2**53
# The minus sign, and the full-width forms that Chinese and Japanese keyboards type.
_TO_ASCII = {0x2212: ord("-"), **{0xFEE0 + code: code for code in range(0x21, 0x7F)}}
_OTHER = {".": ",", ",": "."}
_SPACED = re.compile(r"[ '’_\u00a0\u202f\u2009](?<=\d.)(?=\d{3}(?!\d))")
_ONE_GROUP = r"^[+-]?[1-9]\d{0,2}([.,])\d{3}"
_EITHER = re.compile(_ONE_GROUP + "$", re.MULTILINE)  # as in 7,365
# These marks can only separate thousands, as in 1,234,567 or before the comma of 1.234,5.
_THOUSANDS = re.compile(_ONE_GROUP + r"(?!$)(?:\1\d{3})*(?=$|(?!\1)[.,])", re.MULTILINE)
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?", re.ASCII)


def bare(cells: list[str], column: Column) -> list[str]:
    """Return the numbers without their unit, or the spaces between their thousands."""
    text = "".join(cell.replace("\n", " ").strip() + "\n" for cell in cells)
    text = _SPACED.sub("", text.translate(_TO_ASCII).casefold())
    for unit in column.units:
        text = text.replace(f"{unit}\n", "\n")
    return [line.rstrip() for line in text.split("\n")[:-1]]


def decimal_marks(numbers: list[str]) -> set[str]:
    """Return the decimal marks of those bare numbers that can be read in only one way."""
    parts = _THOUSANDS.split(_EITHER.sub("", "\n".join(numbers)))
    rest, thousands = "".join(parts[::2]), parts[1::2]
    return {mark for mark in ".," if mark in rest or _OTHER[mark] in thousands}


def parse(text: str, column: Column, proved: set[str], separator: str) -> float:
    """Read a bare number. A ValueError completes the sentence "COLUMN is CELL, ..."."""
    either = _EITHER.match(text)
    grouped = either or _THOUSANDS.match(text)
    if grouped and not (either and _is_decimal(text, either[1], column, proved, separator)):
        text = grouped[0].replace(grouped[1], "") + text[grouped.end() :]
    if not _NUMBER.fullmatch(text):
        raise ValueError("which is not a number; correct it")
    value = float(text.replace(",", "."))
    if value < 0 or (value == 0 and column.positive):
        least = "above 0" if column.positive else "0 or more"
        raise ValueError(f"which is {'negative' if value else 'zero'}; it must be {least}")
    if value > _LARGEST:
        raise ValueError("which is too large; correct it")
    if column.type == "whole" and not value.is_integer():
        raise ValueError("which is not a whole number; correct it")
    return value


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
