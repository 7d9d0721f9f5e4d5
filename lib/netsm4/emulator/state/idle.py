"""What a table with `idle_timeout` knows of each entry: whether and when it was last hit."""

from collections.abc import Mapping
from typing import Any

from netsm4.emulator.state.arrays import Array
from netsm4.emulator.variables import NOW
from netsm4.emulator.wasm.code import Cell, Code, Number, sequence, store

TTL, HIT_STATE = "$ENTRY_TTL", "$ENTRY_HIT_STATE"
STATES = ("ENTRY_IDLE", "ENTRY_ACTIVE")
_NS_PER_MS = 1_000_000
_SINCE, _HIT = 0, 8  # the items of a cell, which all pipes share


class Idle(Array):
    """A read gives the milliseconds that an entry has left, and whether it was hit lately.

    Lately means between the last two calls of `poll`. An entry with no TTL never expires.
    """

    def __init__(self, name: str) -> None:
        super().__init__("Idle", name, {TTL: 64, HIT_STATE: 64}, (0, 0))
        self._ttl: dict[int, int] = {}
        self._polled: set[int] = set()
        self._reported: dict[int, int] = {}  # by cell, the deadline that has been reported

    def touching(self, index: Number) -> Code:
        """Return the code that marks an entry as hit now."""
        address = self.address(0, index)
        return sequence(store(address, NOW, _SINCE), store(address, 1, _HIT))

    def reset(self, index: int) -> None:
        self.store(index, {TTL: 0, HIT_STATE: STATES[0]})

    def store(self, index: int, data: Mapping[str, Any]) -> None:
        if TTL in data:
            self.memory[self._cell(index, _SINCE)] = self.memory[NOW]
            self._ttl.pop(index, None)
            if data[TTL]:
                self._ttl[index] = data[TTL] * _NS_PER_MS
        if HIT_STATE in data:
            self.memory[self._cell(index, _HIT)] = 0
            (self._polled.add if data[HIT_STATE] == STATES[1] else self._polled.discard)(index)

    def values(self, index: int, pipe: int | None) -> dict[str, Any]:
        left = max(self._deadline(index) - self.memory[NOW], 0)
        return {TTL: -(-left // _NS_PER_MS), HIT_STATE: STATES[index in self._polled]}

    def poll(self) -> None:
        hits = self.memory.bytes[self.address(0, 0) + _HIT : self.address(1, 0) : self._cell_bytes]
        self._polled = {index for index, hit in enumerate(hits) if hit}
        for index in self._polled:
            hits[index] = 0

    def expired(self) -> set[int]:
        """Return the cells whose time has run out since this was last asked."""
        deadlines = {index: self._deadline(index) for index in self._ttl}
        due = dict(item for item in deadlines.items() if item[1] <= self.memory[NOW])
        new, self._reported = due.items() - self._reported.items(), due
        return {index for index, _ in new}

    def _deadline(self, index: int) -> int:
        return self.memory.number(self.address(0, index) + _SINCE, 8) + self._ttl.get(index, 0)

    def _cell(self, index: int, item: int) -> Cell:
        return Cell(self.address(0, index) + item)
