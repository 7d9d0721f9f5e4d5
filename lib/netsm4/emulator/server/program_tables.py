"""The tables that the `Switch` holds, as the driver shows them in one pipe or in all."""

from dataclasses import dataclass, replace

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.schema import Table
from netsm4.emulator.server.driver_copy import DriverCopy, counted_fields
from netsm4.emulator.switch import Switch

_SORTED = ("PortMetadata", "MirrorCfg")  # The driver lists these by key, and others as added.


@dataclass(frozen=True)
class ProgramTables:
    """One table. With `from_hw`, a read passes over the driver's copy, and refreshes it."""

    switch: Switch
    copy: DriverCopy
    table: Table
    pipe: int | None = None
    from_hw: bool = False

    def add(self, entry: Entry) -> None:
        self.switch.add(entry, self.pipe)
        self._refresh(entry)

    def modify(self, entry: Entry) -> None:
        self.switch.modify(entry, self.pipe)
        if any(field.name in entry.data for field in counted_fields(self.table)) or not entry.key:
            self._refresh(entry)

    def delete(self, entry: Entry) -> None:
        self.switch.delete(entry, self.pipe)
        self._refresh(entry)

    def reset(self, entry: Entry) -> None:
        self.switch.reset(entry)
        self._refresh(entry)

    def clear(self, table: str) -> None:
        self.switch.clear(table, self.pipe)
        if self.pipe is None:
            self.copy.forget(self.table)
        elif counted_fields(self.table):
            self.sync()

    def get(self, entry: Entry) -> Entry | None:
        """Read the entry with this key, or the default entry if the key is empty."""
        if entry.key and self.pipe is not None and self.table.kind.startswith("Match"):
            firsts = [min(scope) for scope in self.switch.scopes(self.table.name)]
            if not (self.from_hw or self.pipe in firsts):
                return None  # The driver keeps an entry under the pipe that it was written to.
        found = self._seen(list(filter(None, [self.switch.get(entry, self.pipe)])))
        return found[0] if found else None

    def read(self, table: str) -> list[Entry]:
        entries = self._seen(self.switch.read(table, self.pipe))
        if self.table.kind in _SORTED:
            entries.sort(key=lambda entry: list(entry.key.values()))
        return entries

    def by_scope(self) -> list["ProgramTables"]:
        """Split a view of all pipes into one for each scope that has entries of its own."""
        scopes = self.switch.scopes(self.table.name)
        if self.pipe is not None or not scopes or self.table.kind in ("Counter", "Register"):
            return [self]
        return [replace(self, pipe=min(scope)) for scope in scopes]

    def sync(self) -> None:
        for view in replace(self, pipe=None, from_hw=True).by_scope():
            view.read(self.table.name)
            if self.table.kind.startswith("Match"):
                view.get(Entry(self.table.name, {}, None))

    def _refresh(self, entry: Entry) -> None:
        if counted_fields(self.table):
            scopes = self.switch.scopes(self.table.name) if self.table.kind == "Register" else []
            for pipe in next((scope for scope in scopes if self.pipe in scope), [self.pipe]):
                replace(self, pipe=pipe, from_hw=True).get(entry)

    def _seen(self, entries: list[Entry]) -> list[Entry]:
        if not self.from_hw:
            return self.copy.recalled(self.table, entries, self.pipe)
        self.copy.remember(self.table, entries, self.pipe)
        return entries
