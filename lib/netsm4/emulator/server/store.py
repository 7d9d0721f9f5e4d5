"""What the server asks of whatever holds a table's entries."""

from typing import Protocol

from netsm4.bfrt.entries import Entry


class Store(Protocol):
    """The switch holds the P4's tables, and other stores hold most of the chip's own."""

    def add(self, entry: Entry) -> None: ...
    def modify(self, entry: Entry) -> None: ...
    def delete(self, entry: Entry) -> None: ...
    def clear(self, table: str) -> None: ...

    def read(self, table: str) -> list[Entry]:
        """List every entry but the default."""

    def get(self, entry: Entry) -> Entry | None:
        """Find the entry with this key, or the default entry if the key is empty."""
        return next((each for each in self.read(entry.table) if each.key == entry.key), None)
