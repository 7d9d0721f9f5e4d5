"""A match-action table's entries, as the controller writes and reads them."""

from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from netsm4.bfrt.entries import Entry, EntryBlock, Lpm, Match
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported, TableFull
from netsm4.emulator.chips import PIPES
from netsm4.emulator.state.arrays import Array
from netsm4.emulator.state.idle import Idle
from netsm4.emulator.state.images import (
    CELL_BIT,
    DIRECTORY_BYTES,
    GROUP,
    HIT_BIT,
    Image,
    Shape,
    by_mask,
    encoded_rows,
    image,
    range_words,
)
from netsm4.emulator.wasm.code import WORD, ones, word_count
from netsm4.errors import Netsm4Error

if TYPE_CHECKING:
    from netsm4.emulator.state.whole import State


@dataclass(frozen=True)
class KeyField:
    name: str
    width: int
    kind: str  # exact, ternary, lpm, range or atcam_partition_index


@dataclass(frozen=True)
class ActionSpec:
    name: str | None  # None where entries have data and no action, as port metadata do
    parameters: Mapping[str, int]  # widths
    scope: str = "TableAndDefault"


class Row(NamedTuple):
    """An action, by its place in the table's list, and its data."""

    action: int
    data: tuple[int, ...]
    cell: int = 0  # of the table's direct counter, meter or register


Identity = tuple[tuple[Match, ...], int | None]  # the matches and the priority


@dataclass
class _Cells:
    """The cells of a table's direct externs that entries have taken. Its parts share them."""

    taken: int = 0
    returned: list[int] = field(default_factory=list)


class Table:
    """Takes entries that the schema has checked and made normal.

    `kind` is BF Runtime's. `direct` has the arrays in which each entry owns a cell. Packets see
    the table's image, which their pipe's directory leads to. The directories lie from `address`.

    A table that has been divided keeps its entries in `parts`, each for some of the pipes.
    """

    _OWN: tuple[str, ...] = ("direct", "parts", "_cells", "_stale")  # what a copy must not share

    def __init__(
        self,
        state: "State",
        name: str,
        key: Sequence[KeyField],
        actions: Sequence[ActionSpec],
        size: int,
        default: Row,
        direct: Sequence[Array] = (),
        kind: str = "MatchAction_Direct",
    ) -> None:
        self.name, self.key, self.actions, self.size = name, key, actions, size
        self.direct, self.kind = direct, kind
        self.const_entries = self.const_default = False
        self.has_priority = kind.startswith("MatchAction") and any(
            each.kind in ("ternary", "range", "atcam_partition_index") for each in key
        )
        self.default_row = self._declared_default = default  # Its cell is the first.
        self._rows: dict[Identity, Row] = {}
        self._block: EntryBlock | None = None  # all the entries, until one of them is changed
        self.pipes: Sequence[int] = range(PIPES)
        self.parts: list[Table] = []
        self._cells = _Cells()
        self._numbers = {spec.name: number for number, spec in enumerate(actions)}
        self._stale = state.stale
        self.address = state.memory.allocate(PIPES * DIRECTORY_BYTES)
        for array in direct:
            array.allocate(state.memory, size + 1)
        self.changed()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Table":
        twin = memo[id(self)] = copy(self)
        twin._rows = dict(self._rows)
        vars(twin).update({name: deepcopy(vars(self)[name], memo) for name in self._OWN})
        return twin

    @cached_property
    def shape(self) -> Shape:
        ranges = tuple(at for at, each in enumerate(self.key) if each.kind == "range")
        words = max(sum(map(word_count, each.parameters.values())) for each in self.actions)
        indirect = self.kind.endswith("Selector")  # A group's row has a word of its own.
        return Shape(tuple(each.width for each in self.key), ranges, 8 + 8 * max(words, indirect))

    @property
    def rows(self) -> dict[Identity, Row]:
        if self._block:
            block, self._block = self._block, None
            for entry in block.entries():
                self.add(entry)
        return self._rows

    def changed(self) -> None:
        self._stale.update(dict.fromkeys([self, *self.parts]))

    def divide(self, scopes: Sequence[Sequence[int]]) -> None:
        """Give each group of pipes entries of its own. With no groups, all pipes are alike."""
        if any(table.rows for table in (self, *self.parts)):
            raise Netsm4Error(f"table {self.name} must be empty while its entry scope changes")
        self.clear()
        for part in self.parts:
            part.clear()
            self._stale.pop(part, None)
        self.parts = [copy(self) for _ in scopes]
        for part, scope in zip(self.parts, scopes, strict=True):
            part.pipes, part.parts, part._rows = scope, [], {}
        self.pipes = [pipe for pipe in range(PIPES) if not any(pipe in each for each in scopes)]
        self.changed()

    def image(self) -> Image:
        """Lay the entries out for packets."""
        if self._block:
            return self._block_image(self._block)
        ranked = list(self._rows)
        if self.has_priority:
            ranked.sort(key=itemgetter(1))
        elif any(each.kind == "lpm" for each in self.key):
            ranked.sort(key=lambda each: -sum(m.prefix_len for m in each[0] if isinstance(m, Lpm)))
        matches = [each for each, _ in ranked]
        ranges = [range_words(self.shape, each) for each in matches] if self.shape.ranges else []
        rows, members = self._encoded([*(self._rows[each] for each in ranked), self.default_row])
        return image(self.shape, by_mask(self.shape.widths, matches), rows, ranges, members)

    def add(self, entry: Entry) -> None:
        if isinstance(entry, EntryBlock):
            self._add_block(entry)
        elif entry.key:
            self.insert(self._identity(entry), self._row(entry, "DefaultOnly"), entry.data)
        elif self.const_default:
            raise NotSupported(f"the default action of {self.name} is const; edit the P4")
        else:
            self._set_default(self._row(entry, "TableOnly"), entry.data)

    def insert(self, identity: Identity, row: Row, data: Mapping[str, Any]) -> None:
        rows = self.rows
        if identity in rows:
            raise EntryExists(f"table {self.name} already has an entry with that key; modify it")
        self._check_room(len(rows) + 1)
        if self.direct:
            if not self._cells.returned:
                self._check_room(self._cells.taken + 1)
                self._cells.taken += 1
                self._cells.returned.append(self._cells.taken)
            row = row._replace(cell=self._cells.returned.pop())
            self._start_cell(row.cell, data)
        rows[identity] = row
        self._replaced(None, row)

    def modify(self, entry: Entry) -> None:
        if not entry.key:
            self.add(entry)
            return
        identity = self._present(entry)
        old = self._rows[identity]
        row = self._rows[identity] = self._row(entry, "DefaultOnly")._replace(cell=old.cell)
        for array in self.direct:
            array.store(old.cell, entry.data)
        self._replaced(old, row)

    def delete(self, entry: Entry) -> None:
        if entry.key:
            self._remove(self._present(entry))
        else:
            self._set_default(self._declared_default, {})

    def clear(self) -> None:
        """Remove what the controller added, and restore the P4's default action."""
        self._block = None
        for identity in [] if self.const_entries else list(self._rows):
            self._remove(identity)
        self._set_default(self._declared_default, {})

    def holds(self, block: EntryBlock) -> bool:
        """Say whether the table is just this block, as it was added."""
        return self._block == block

    def get(self, entry: Entry, pipe: int | None) -> Entry | None:
        identity = tuple(entry.key.values()), entry.priority
        row = self.rows.get(identity)
        return row and self._entry(row, *identity, pipe)

    def read(self, pipe: int | None) -> list[Entry]:
        """List the entries. `pipe` matters only to their direct externs."""
        if self._block:
            return list(self._block.entries())
        return [self._entry(row, *identity, pipe) for identity, row in self._rows.items()]

    def default(self) -> Entry | None:
        return self._entry(self.default_row, (), None, None)

    def expired(self) -> list[Entry]:
        """Return the entries whose time to live has run out since this was last asked."""
        cells = {
            cell for array in self.direct if isinstance(array, Idle) for cell in array.expired()
        }
        rows = (item for each in (self, *self.parts) if cells for item in each._rows.items())
        return [self._entry(row, *identity, None) for identity, row in rows if row.cell in cells]

    def _add_block(self, block: EntryBlock) -> None:
        plain = self.kind == "MatchAction_Direct" and not (self.direct or self.const_entries)
        if plain and not self.rows and sum(each.width for each in self.key) <= WORD:
            self._row(next(block.entries()), "DefaultOnly")
            self._check_room(block.count)
            self._block = block
            self.changed()
        else:
            for entry in block.entries():
                self.add(entry)

    def _block_image(self, block: EntryBlock) -> Image:
        number, keys = self._numbers[block.action], [0] * block.count
        for each in self.key:
            pairs = zip(keys, block.key[each.name], strict=True)
            keys = [key << each.width | value for key, value in pairs]
        widths, heads = self.actions[number].parameters, [number | 1 << HIT_BIT] * block.count
        columns = [block.data[name] for name in widths]
        rows = encoded_rows(heads, columns, widths.values(), self.shape.row_bytes)
        rows += self._encoded([self.default_row])[0]
        by_value = zip(keys, range(block.count), strict=True)
        return image(self.shape, {ones(sum(self.shape.widths)): by_value}, rows)

    def _encoded(self, rows: Sequence[Row]) -> tuple[list[bytes], bytes]:
        """Return the rows' bytes, of which the last is the default's, and those of any members."""
        last = len(rows) - 1
        return [self._row_bytes(row, at < last) for at, row in enumerate(rows)], b""

    def _row_bytes(self, row: Row, hit: bool) -> bytes:
        number, low = row.action | hit << HIT_BIT | row.cell << CELL_BIT, WORD
        widths = self.actions[row.action].parameters.values() if row.action != GROUP else [WORD]
        for value, width in zip(row.data, widths, strict=True):
            number, low = number | value << low, low + width + -width % WORD
        return number.to_bytes(self.shape.row_bytes, "little")

    def _check_room(self, entries: int) -> None:
        if entries > self.size and not self.const_entries:
            raise TableFull(
                f"table {self.name} is full at {self.size} entries; "
                "delete some, or raise its size in the P4"
            )

    def _set_default(self, row: Row, data: Mapping[str, Any]) -> None:
        old, self.default_row = self.default_row, row
        self._start_cell(0, data)
        self._replaced(old, row)

    def _start_cell(self, cell: int, data: Mapping[str, Any]) -> None:
        for array in self.direct:
            array.reset(cell)
            array.store(cell, data)

    def _remove(self, identity: Identity) -> None:
        old = self._rows.pop(identity)
        if self.direct:
            self._cells.returned.append(old.cell)
        self._replaced(old, None)

    def _replaced(self, old: Row | None, new: Row | None) -> None:
        self.changed()

    def _identity(self, entry: Entry) -> Identity:
        if self.const_entries:
            raise NotSupported(f"the entries of {self.name} are const; edit the P4")
        return tuple(entry.key.values()), entry.priority

    def _present(self, entry: Entry) -> Identity:
        identity = self._identity(entry)
        if identity not in self.rows:
            raise EntryMissing(f"table {self.name} has no entry with that key and priority")
        return identity

    def _row(self, entry: Entry, barred_scope: str) -> Row:
        number, data = self._numbers.get(entry.action), entry.data
        if number is None:
            raise Netsm4Error(f"an entry of {self.name} needs an action")
        spec = self.actions[number]
        if spec.scope == barred_scope:
            raise Netsm4Error(f"in table {self.name}, {spec.name} is @{spec.scope.lower()}")
        return Row(number, tuple([int(data.get(name, 0)) for name in spec.parameters]))

    def _described(self, row: Row) -> tuple[str | None, dict[str, Any]]:
        spec = self.actions[row.action]
        return spec.name, dict(zip(spec.parameters, row.data, strict=True))

    def _entry(
        self, row: Row, matches: Sequence[Match], priority: int | None, pipe: int | None
    ) -> Entry:
        action, data = self._described(row)
        for array in self.direct:
            summed = array.kind == "Counter" and len(self.pipes) < PIPES  # The cell is one part's.
            data |= array.values(row.cell, None if summed else pipe)
        key = {each.name: match for each, match in zip(self.key, matches, strict=False)}
        return Entry(self.name, key, action, data, priority)
