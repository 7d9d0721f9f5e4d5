"""A table entry, by the names that BF Runtime uses."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True, slots=True)
class Ternary:
    value: int
    mask: int


@dataclass(frozen=True, slots=True)
class Lpm:
    value: int
    prefix_len: int


@dataclass(frozen=True, slots=True)
class Range:
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class Fresh:
    """Action data that whoever loads the entry draws at random, each time, and never stores."""

    bits: int


Match = int | Ternary | Lpm | Range


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of a table.

    `table` and `action` are the compiler's names without the pipeline's, such as
    `Ingress.routing.route`. A ternary or range field left out of `key` matches anything. The
    lowest `priority` wins. An empty `key` sets the default action. `action` is None for a table
    that has none: port metadata, a register or a counter.

    A P4 table's `data` are whole numbers or `Fresh`. The chip's fixed tables also take text,
    booleans and bytes, and a register read from every pipe gives a list, one number for each.
    """

    table: str
    key: Mapping[str, Match]
    action: str | None
    data: Mapping[str, Any] = field(default_factory=dict, repr=False)  # may hold keys
    priority: int | None = None

    @property
    def count(self) -> int:
        return 1

    def entries(self) -> Iterator["Entry"]:
        yield self


@dataclass(frozen=True, slots=True)
class EntryBlock(Entry):
    """Many exact entries of one table and action. Each field is a tuple with a number for each.

    In a list of entries, one block stands for all of its entries, and takes far less time and
    memory.
    """

    key: Mapping[str, Any] = field(repr=False)

    @property
    def count(self) -> int:
        return len(next(iter(self.key.values())))

    def entries(self) -> Iterator[Entry]:
        names, size = [*self.key, *self.data], len(self.key)
        for values in zip(*self.key.values(), *self.data.values(), strict=True):
            pairs = list(zip(names, values, strict=True))
            yield Entry(self.table, dict(pairs[:size]), self.action, dict(pairs[size:]))


def expanded(entries: Iterable[Entry]) -> list[Entry]:
    """Return the same entries, with each EntryBlock replaced by its single entries."""
    return [each for entry in entries for each in entry.entries()]


def drawn(entry: Entry) -> Entry:
    """Return the entry with a new random number in place of each Fresh value."""
    if Fresh not in map(type, entry.data.values()):
        return entry
    fresh = {n: secrets.randbits(v.bits) for n, v in entry.data.items() if isinstance(v, Fresh)}
    return replace(entry, data={**entry.data, **fresh})


def place(entry: Entry) -> object:
    """Return what two entries share if one overwrites the other. Both need every key field."""
    return entry.table, frozenset(entry.key.items()), entry.priority
