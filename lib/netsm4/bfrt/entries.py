"""A table entry, by the names that BF Runtime uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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


def place(entry: Entry) -> object:
    """What two entries share if one overwrites the other. Both must have every key field."""
    return entry.table, frozenset(entry.key.items()), entry.priority
