"""Find the entry that each packet's key hits."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_

import numpy as np

from netsm4.bfrt.entries import Lpm, Match, Range, Ternary
from netsm4.emulator.columns import WORD, Column, concatenate, ones, settle, to_ints

_DIRECT_BITS = 16  # keys that differ only within so many adjacent bits index an array
_SEARCHED_MASKS = 16  # with more masks than this, looking up each distinct key is quicker


class Lookup:
    """Entries, best first, grouped by mask. A miss gives the number of entries."""

    def __init__(self, widths: Sequence[int], entries: Sequence[Sequence[Match]]) -> None:
        self._widths = widths
        self._miss = len(entries)
        self._by_mask: dict[int, dict[int, list[int]]] = {}
        self._ranges: dict[int, list[tuple[int, Range]]] = {}
        for row, matches in enumerate(entries):
            value = mask = 0
            for position, (match, width) in enumerate(zip(matches, widths, strict=True)):
                value, mask = value << width, mask << width
                if isinstance(match, Range):
                    self._ranges.setdefault(row, []).append((position, match))
                elif isinstance(match, Ternary):
                    value, mask = value | match.value, mask | match.mask
                elif isinstance(match, Lpm):
                    value |= match.value
                    mask |= ones(match.prefix_len) << width - match.prefix_len
                else:
                    value, mask = value | match, mask | ones(width)
            self._by_mask.setdefault(mask, {}).setdefault(value, []).append(row)
        cared = reduce(or_, self._by_mask, 0)
        self._low = max((cared & -cared).bit_length() - 1, 0)
        self._span = cared.bit_length() - self._low
        self._searchable = (
            sum(widths) <= WORD and not self._ranges and len(self._by_mask) <= _SEARCHED_MASKS
        )

    def rows(self, key: Sequence[Column]) -> Column:
        if all(isinstance(column, int) for column in key) or not self._miss:
            return self._row(key) if self._miss else 0
        if self._searchable:
            packed = concatenate(list(zip(key, self._widths, strict=True)))
            if self._span <= _DIRECT_BITS:
                return self._direct.take((packed >> self._low & ones(self._span)).view(np.int64))
            return self._search(packed)
        key = [settle(column) for column in key]
        if all(isinstance(column, int) for column in key):
            return self._row(key)
        keys = list(zip(*map(to_ints, key), strict=False))
        found = {each: self._row(each) for each in set(keys)}
        return np.array([found[each] for each in keys], np.int64)

    def _row(self, key: Sequence[int]) -> int:
        packed, best = 0, self._miss
        for value, width in zip(key, self._widths, strict=True):
            packed = packed << width | value
        for mask, by_value in self._by_mask.items():
            for row in by_value.get(packed & mask, ()):
                if row >= best:
                    break
                if row not in self._ranges or all(
                    span.low <= key[position] <= span.high for position, span in self._ranges[row]
                ):
                    best = row
        return best

    @cached_property
    def _sorted(self) -> list[tuple[int, np.ndarray, np.ndarray]]:
        return [
            (
                mask,
                np.array(sorted(by_value), np.uint64),
                np.array([by_value[value][0] for value in sorted(by_value)], np.int64),
            )
            for mask, by_value in self._by_mask.items()
        ]

    def _search(self, packed: np.ndarray) -> np.ndarray:
        best = np.full(len(packed), self._miss, np.int64)
        for mask, values, rows in self._sorted:
            wanted = packed & mask
            at = values.searchsorted(wanted).clip(max=len(values) - 1)
            best = np.minimum(best, np.where(values[at] == wanted, rows[at], self._miss))
        return best

    @cached_property
    def _direct(self) -> np.ndarray:
        return self._search(np.arange(1 << self._span, dtype=np.uint64) << self._low)
