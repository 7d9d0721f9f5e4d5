"""Lay a table's entries out in memory, in the form in which translate/lookups.py searches them.

A row is a word with the action's number, whether the row is a hit, and the cell of the direct
externs. The action's data follow. There are two ways to find a packet's row:

- If the entries look at few bits of the key, there is a row for every value of those bits, and one
  multiplication gathers the bits into the row's number.
- Otherwise there is a hash table for each distinct mask, and the best row of any of them wins.
"""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, repeat
from operator import or_
from typing import Any, NamedTuple

from netsm4.bfrt.entries import Lpm, Match, Ternary
from netsm4.emulator.wasm.code import WORD, Number, ones, split, word_count

HIT_BIT, CELL_BIT = 16, 32  # where these begin in a row's first word
GROUP = ones(HIT_BIT)  # no action: the data are the first of a selector's rows, and their number
SHORT_KEY_BITS = 8  # A key of at most so many bits is always the number of its row.

# A table's directory has these words, at the fixed address that its code knows.
START, ROWS, MASKS, MISS, CARED, MULTIPLIER, SHIFT = range(0, 56, 8)
DIRECTORY_BYTES = 64  # Each pipe has one.
# A hash table is these words and then its mask. A bucket is two offsets of 32 bits, between which
# lie its candidates, best first. A candidate is its row's number, its key, and its ranges' ends.
BEST, BUCKETS, BUCKET_SHIFT, MASK = range(0, 32, 8)

_FEW_ROWS = 1024  # An array may have so many rows, and four more for each entry.
_GOLDEN = 0x9E3779B97F4A7C15

Keys = Mapping[int, Iterable[tuple[int, int]]]  # by mask: each entry's value and row, best first


class Shape(NamedTuple):
    """What the code knows of a table before it has any entries."""

    widths: tuple[int, ...]  # of the key's fields
    ranges: tuple[int, ...]  # the fields that match by range
    row_bytes: int

    @property
    def is_short(self) -> bool:
        return sum(self.widths) <= SHORT_KEY_BITS and not self.ranges


class Image(NamedTuple):
    """A table's bytes, which can lie anywhere. The offsets count from their start."""

    data: bytes
    rows: int
    masks: int = 0
    miss: int = 0  # the default's row
    cared: int = 0
    multiplier: int = 0
    shift: int = 0  # 0 if the table is hashed

    def directory(self, address: int) -> bytes:
        return struct.pack("<7Q", address, address + self.rows, address + self.masks, *self[3:])


def hashed(words: Sequence[Number]) -> Number:
    """Mix a key into the highest bits of one word."""
    mixed: Number = 0
    for word in words:
        mixed = (mixed + word) * _GOLDEN & ones(WORD)
    return mixed


def encoded_rows(
    head: Iterable[int], columns: Sequence[Sequence[int]], widths: Iterable[int], size: int
) -> list[bytes]:
    """Return rows of one action, from their first words and a column for each parameter."""
    numbers, low = head, WORD
    for column, width in zip(columns, widths, strict=True):
        numbers = [number | value << low for number, value in zip(numbers, column, strict=True)]
        low += WORD * word_count(width)
    return [number.to_bytes(size, "little") for number in numbers]


def by_mask(widths: Sequence[int], entries: Iterable[Sequence[Match]]) -> Keys:
    """Join each entry's matches into one value and one mask, in which a range has no bits."""
    keys: dict[int, list[tuple[int, int]]] = {}
    fields = [(width, ones(width)) for width in widths]
    for row, matches in enumerate(entries):
        value = mask = 0
        for match, (width, full) in zip(matches, fields, strict=True):
            value, mask = value << width, mask << width
            if isinstance(match, int):
                value, mask = value | match, mask | full
            elif isinstance(match, Ternary):
                value, mask = value | match.value, mask | match.mask
            elif isinstance(match, Lpm):
                value, mask = value | match.value, mask | full ^ full >> match.prefix_len
        keys.setdefault(mask, []).append((value, row))
    return keys


def range_words(shape: Shape, matches: Sequence[Any]) -> list[int]:
    """Return the words of the low and the high end of each of an entry's ranges."""
    ends = ((end, at) for at in shape.ranges for end in (matches[at].low, matches[at].high))
    return [word for end, at in ends for word in split(end, shape.widths[at])]


def image(
    shape: Shape,
    keys: Keys,
    rows: Sequence[bytes],
    ranges: Sequence[Sequence[int]] = (),
    members: bytes = b"",
) -> Image:
    """Lay out a table. `rows` are best first, and the default's is the last.

    `ranges` has each row's `range_words`, and `members` are the rows of a selector's groups.
    """
    width, miss = sum(shape.widths), len(rows) - 1
    cared = ones(width) if shape.is_short else reduce(or_, keys, 0)
    small = len(keys) << cared.bit_count() <= _FEW_ROWS + 4 * miss
    if shape.is_short or (small and width <= WORD and not ranges):
        multiplier, shift, values = _gathering(cared)
        if values:
            best = [miss] * len(values)
            for mask, entries in keys.items():
                found = dict(reversed(list(entries)))
                best = list(
                    map(min, best, map(found.get, [v & mask for v in values], repeat(miss)))
                )
            array = members + b"".join([rows[row] for row in best])
            return Image(array, len(members), cared=cared, multiplier=multiplier, shift=shift)

    data, tables = bytearray(members + b"".join(rows)), []
    for mask, entries in keys.items():
        tables += [*_hash_table(data, list(entries), width, ranges), *split(mask, width)]
    return Image(bytes(data + _words([*tables, miss])), len(members), len(data), miss)


@lru_cache(maxsize=64)
def _gathering(cared: int) -> tuple[int, int, list[int]]:
    """Return a multiplier and a shift that number the values of these bits, and those values.

    There are no values if the multiplier, which moves each run of bits to the top, confuses two.
    """
    multiplier, top, values = 0, WORD, [0]
    for run in re.finditer("1+", f"{cared:064b}"):
        multiplier |= 1 << top - (WORD - run.start())
        top -= len(run[0])
    for bit in (1 << at for at in range(WORD) if cared >> at & 1):
        values += [value | bit for value in values]
    shift = min(top, WORD - 1)
    numbered = {(value * multiplier & ones(WORD)) >> shift: value for value in values}
    if len(numbered) < len(values):
        return 0, 0, []
    return multiplier, shift, [numbered[number] for number in range(len(values))]


def _hash_table(
    data: bytearray, entries: list[tuple[int, int]], width: int, ranges: Sequence[Sequence[int]]
) -> tuple[int, int, int]:
    """Add one mask's candidates and buckets to `data`, and return its BEST, BUCKETS and shift."""
    bits = len(entries).bit_length() + 1
    buckets = [b""] * (1 << bits)
    for value, row in entries:
        words = split(value, width)
        ends = ranges[row] if ranges else ()
        buckets[hashed(words) >> WORD - bits] += _words([row, *words, *ends])
    offsets = list(accumulate(map(len, buckets), initial=len(data)))
    data += b"".join(buckets)
    data += struct.pack(f"<{len(offsets)}I4x", *offsets)
    return entries[0][1], offsets[-1], WORD - bits


def _words(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}Q", *numbers)
