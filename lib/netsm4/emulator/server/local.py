"""A client of a software switch that runs in this process."""

from itertools import groupby

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry, EntryBlock
from netsm4.emulator.server.driver_copy import counted_fields
from netsm4.emulator.switch import Switch

_BULK = 1024  # entries. Only a P4 table is given so many at once.


class LocalClient(Client):
    """A client whose large writes skip gRPC, which would take a minute for a million entries."""

    def __init__(self, address: str, switch: Switch) -> None:
        super().__init__(address, switch.name)
        self._switch = switch

    def _put(self, entries: list[Entry]) -> None:
        if not (isinstance(entries[0], EntryBlock) or len(entries) >= _BULK):
            super()._put(entries)
            return
        # The server must see what is written to counters and registers, for its own copy of them.
        counted = {table.name for table in self.schema.tables.values() if counted_fields(table)}
        for is_counted, run in groupby(entries, lambda entry: entry.table in counted):
            (super()._put if is_counted else self._switch.put)(list(run))

    def _holds(self, block: EntryBlock) -> bool:
        first = next(block.entries())
        return self._switch.holds(block) or bool(self._switch.get(first) and super()._holds(block))
