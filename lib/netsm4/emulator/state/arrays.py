"""Indexed cells, of which each pipe has its own: counters, registers, meters and filters.

A direct one has a cell for each entry of its table, and the controller reaches it through them.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import NotSupported
from netsm4.emulator.chips import PIPES
from netsm4.emulator.wasm.code import Number
from netsm4.emulator.wasm.memory import Memory
from netsm4.errors import Netsm4Error

PACKETS, BYTES = "$COUNTER_SPEC_PKTS", "$COUNTER_SPEC_BYTES"
MAX_CELLS = 1 << 25  # a one-bit register that fills a stage has fewer
_FORMATS: dict[int, Any] = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Array:
    """A counter or a register. A cell has an item of `item_bytes` for each value of `initial`.

    An item is stored xor its initial value, so that memory which was never written costs nothing.
    """

    def __init__(
        self, kind: str, name: str, fields: Mapping[str, int], initial: tuple[int, ...]
    ) -> None:
        self.kind, self.name, self.initial = kind, name, initial
        self.fields = fields  # the controller's, with their widths
        self.item_bytes = next(n for n in _FORMATS if 8 * n >= max(fields.values()))
        self.pipes: Sequence[int] = range(PIPES)  # those that a write reaches
        self.parts: list[Array] = []
        self._cell_bytes = self.item_bytes * len(initial)

    def allocate(self, memory: Memory, size: int) -> None:
        """Make room for so many cells in each pipe. A spare one follows, which stays unwritten."""
        self.memory, self.size = memory, size
        self._address = memory.allocate((PIPES * size + 1) * self._cell_bytes)

    def address(self, pipe: Number, index: Number) -> Number:
        return (pipe * self.size + index) * self._cell_bytes + self._address

    @property
    def index_name(self) -> str:
        return f"${self.kind.upper()}_INDEX"

    def divide(self, scopes: Sequence[Sequence[int]]) -> None:
        """Let the controller write each group of pipes apart, through one of `parts`."""
        self.parts = [copy(self) for _ in scopes]
        for part, scope in zip(self.parts, scopes, strict=True):
            part.pipes, part.parts = scope, []

    def reset(self, index: int) -> None:
        for pipe in range(PIPES):
            self.memory.zero(self.address(pipe, index), self._cell_bytes)

    def store(self, index: int, data: Mapping[str, Any]) -> None:
        """Write a register in every pipe, or a counter so that its pipes sum to the value."""
        for at, (name, initial) in enumerate(zip(self.fields, self.initial, strict=True)):
            items = self._items(index, at)
            for pipe in self.pipes if name in data else ():
                items[pipe] = 0 if pipe and self.kind == "Counter" else data[name] ^ initial

    def values(self, index: int, pipe: int | None) -> dict[str, Any]:
        """Read a cell. Over all pipes, a counter is summed and a register is a list."""
        data = {}
        for at, (name, initial) in enumerate(zip(self.fields, self.initial, strict=True)):
            by_pipe = [item ^ initial for item in self._items(index, at)]
            whole = sum(by_pipe) if self.kind == "Counter" else by_pipe
            data[name] = whole if pipe is None else by_pipe[pipe]
        return data

    def modify(self, entry: Entry) -> None:
        self.store(self.index_of(entry), entry.data)

    add = modify

    def delete(self, entry: Entry) -> None:
        raise NotSupported(f"the cells of {self.name} cannot be deleted; modify or clear them")

    def clear(self) -> None:
        for pipe in self.pipes:
            self.memory.zero(self.address(pipe, 0), self.size * self._cell_bytes)

    def default(self) -> None:
        return None

    def get(self, entry: Entry, pipe: int | None) -> Entry:
        return self._entry(self.index_of(entry), pipe)

    def read(self, pipe: int | None) -> list[Entry]:
        return [self._entry(index, pipe) for index in range(self.size)]

    def index_of(self, entry: Entry) -> int:
        index = entry.key.get(self.index_name)
        if not isinstance(index, int) or index >= self.size:
            raise Netsm4Error(f"{self.name} takes a {self.index_name} below {self.size}")
        return index

    def _entry(self, index: int, pipe: int | None) -> Entry:
        return Entry(self.name, {self.index_name: index}, None, self.values(index, pipe))

    def _items(self, index: int, at: int) -> memoryview:
        """Return a view of one item of a cell, in each pipe."""
        cells = self.memory.bytes[self.address(0, index) : self.address(PIPES, 0)]
        return cells.cast(_FORMATS[self.item_bytes])[at :: self.size * len(self.initial)]


class Configured(Array):
    """A meter or a filter, which Python runs. The controller writes a cell's settings.

    `levels` has, by index and pipe, what packets have left in a cell. New settings clear that.
    """

    def __init__(self, kind: str, name: str, defaults: Mapping[str, Any]) -> None:
        super().__init__(kind, name, dict.fromkeys(defaults, 0), ())
        self.defaults, self.byte_adjustment = defaults, 0
        self.levels: dict[int, dict[int, list[int]]] = {}
        self._settings: dict[int, Mapping[str, Any]] = {}

    def reset(self, index: int) -> None:
        self.levels.pop(index, None)
        self._settings.pop(index, None)

    def clear(self) -> None:
        self.levels.clear()
        self._settings.clear()

    def store(self, index: int, data: Mapping[str, Any]) -> None:
        if given := {name: data[name] for name in self.defaults if name in data}:
            self.levels.pop(index, None)
            self._settings[index] = {**self.settings(index), **given}

    def settings(self, index: int) -> Mapping[str, Any]:
        return self._settings.get(index, self.defaults)

    def values(self, index: int, pipe: int | None) -> dict[str, Any]:
        return dict(self.settings(index))
