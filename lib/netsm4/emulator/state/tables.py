"""A match-action table: its entries, and the index that is rebuilt after a write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from netsm4.bfrt.entries import Entry, Lpm, Match
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported, TableFull
from netsm4.emulator.columns import from_ints
from netsm4.emulator.state.lookup import Lookup
from netsm4.errors import Netsm4Error


@dataclass(frozen=True)
class KeyField:
    name: str
    width: int
    kind: str  # exact, ternary, lpm or range


@dataclass(frozen=True)
class ActionSpec:
    name: str | None  # None for port metadata, which has data and no action
    parameters: Mapping[str, int]  # widths
    scope: str = "TableAndDefault"


@dataclass(frozen=True, slots=True)
class Row:
    """An action, by its place in the table's list, with its data and its direct counter."""

    action: int
    data: tuple[int, ...]
    counts: dict[str, int] = field(default_factory=dict)


Identity = tuple[tuple[Match, ...], int | None]  # the matches and the priority


class Index:
    """The rows as packets see them: best first, and the default last."""

    def __init__(self, table: "Table") -> None:
        def rank(identity: Identity) -> int:
            matches, priority = identity
            if priority is not None:
                return priority
            return -sum(match.prefix_len for match in matches if isinstance(match, Lpm))

        exact = all(each.kind == "exact" for each in table.key)
        ranked = list(table.rows) if exact else sorted(table.rows, key=rank)
        self.rows = [*(table.rows[identity] for identity in ranked), table.default_row]
        self.lookup = Lookup([each.width for each in table.key], [each[0] for each in ranked])
        self._specs = table.actions

    @cached_property
    def actions(self) -> np.ndarray:
        return np.array([row.action for row in self.rows], np.uint64)

    @cached_property
    def data(self) -> list[list[np.ndarray]]:
        """By action and parameter, the value in each row; 0 in the rows of other actions."""
        return [
            [
                from_ints([row.data[at] if row.action == action else 0 for row in self.rows], width)
                for at, width in enumerate(spec.parameters.values())
            ]
            for action, spec in enumerate(self._specs)
        ]


class Table:
    """Takes entries that the schema has checked and made normal."""

    def __init__(
        self,
        name: str,
        key: Sequence[KeyField],
        actions: Sequence[ActionSpec],
        size: int,
        default: Row,
        counted: Sequence[str] = (),
    ) -> None:
        self.name, self.key, self.actions, self.size = name, key, actions, size
        self.counted = counted  # the data fields of its direct counter
        self.const_entries = self.const_default = False
        self.has_priority = any(each.kind in ("ternary", "range") for each in key)
        self.rows: dict[Identity, Row] = {}
        self.default_row = default
        self._declared_default = replace(default, counts={})
        self._numbers = {spec.name: number for number, spec in enumerate(actions)}
        self._index: Index | None = None

    @property
    def index(self) -> Index:
        if self._index is None:
            self._index = Index(self)
        return self._index

    def add(self, entry: Entry) -> None:
        if not entry.key:
            if self.const_default:
                raise NotSupported(f"the default action of {self.name} is const; edit the P4")
            self.default_row, self._index = self._row(entry, "TableOnly"), None
            return
        identity = self._identity(entry)
        if identity in self.rows:
            raise EntryExists(f"table {self.name} already has an entry with that key; modify it")
        if len(self.rows) >= self.size:
            raise TableFull(
                f"table {self.name} is full at {self.size} entries; "
                "delete some, or raise its size in the P4"
            )
        self.rows[identity], self._index = self._row(entry, "DefaultOnly"), None

    def modify(self, entry: Entry) -> None:
        if not entry.key:
            self.add(entry)
            return
        identity, row = self._present(entry), self._row(entry, "DefaultOnly")
        self.rows[identity] = replace(row, counts=self.rows[identity].counts | row.counts)
        self._index = None

    def delete(self, entry: Entry) -> None:
        if entry.key:
            del self.rows[self._present(entry)]
        else:
            self.default_row = replace(self._declared_default, counts={})
        self._index = None

    def clear(self) -> None:
        """Remove what the controller added, and restore the P4's default action."""
        if not self.const_entries:
            self.rows.clear()
        self.delete(Entry(self.name, {}, None))

    def read(self, pipe: int | None) -> list[Entry]:
        """All pipes hold the same entries, so `pipe` changes nothing."""
        return [self._entry(row, *identity) for identity, row in self.rows.items()]

    def default(self) -> Entry:
        return self._entry(self.default_row, (), None)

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
        number, data = self._numbers[entry.action], entry.data
        spec = self.actions[number]
        if spec.scope == barred_scope:
            raise Netsm4Error(f"in table {self.name}, {spec.name} is @{spec.scope.lower()}")
        counts = {name: data[name] for name in self.counted if name in data}
        return Row(number, tuple([int(data.get(name, 0)) for name in spec.parameters]), counts)

    def _entry(self, row: Row, matches: Sequence[Match], priority: int | None) -> Entry:
        spec = self.actions[row.action]
        data = dict(zip(spec.parameters, row.data, strict=True))
        data |= {name: row.counts.get(name, 0) for name in self.counted}
        key = {each.name: match for each, match in zip(self.key, matches, strict=False)}
        return Entry(self.name, key, spec.name, data, priority)
