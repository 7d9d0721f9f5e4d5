"""Entry handles: numbers by which a controller can read an entry without giving its key."""

from netsm4.bfrt.entries import Entry, place
from netsm4.bfrt.refusals import EntryMissing
from netsm4.bfrt.schema import Table

_INDEXED = ("Counter", "Register", "Meter", "Lpf", "Wred")  # A cell's handle is its index.


class Handles:
    """The entries' handles. Each is given out when first asked for, and a default entry's is 1."""

    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}
        self._entries: dict[tuple[str, int], tuple[Entry, int | None]] = {}

    def number(self, table: Table, entry: Entry, pipe: int | None) -> int:
        """Return the handle of an entry that is in one pipe or, with None, in all."""
        (first, *_) = entry.key.values()
        if table.kind in _INDEXED and isinstance(first, int):
            return first
        number = self._numbers.setdefault((place(entry), pipe), len(self._numbers) + 2)
        self._entries[table.name, number] = entry, pipe
        return number

    def entry(self, table: Table, number: int) -> tuple[Entry, int | None]:
        """Return the key that a handle stands for, and its pipe."""
        if table.kind in _INDEXED:
            return Entry(table.name, dict.fromkeys(table.key, number), None), None
        if number == 1 and table.kind.startswith("Match"):
            return Entry(table.name, {}, None), None
        if (table.name, number) not in self._entries:
            raise EntryMissing(f"table {table.name} has no entry with the handle {number}")
        return self._entries[table.name, number]
