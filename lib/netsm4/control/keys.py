"""Take the steps of a key rotation on one switch. `testbed.rotation` orders them in a lab."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.control.controller import check_room, check_written, place
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key


@dataclass(frozen=True)
class KeyTables:
    """The key tables of the switch behind `client`. `epochs` always maps key ids to epochs."""

    client: Client
    program: Program

    def check_room(self, keys: Iterable[Key]) -> None:
        """Refuse keys that the tables cannot hold all at once."""
        check_room(self.client, self._entries(keys))

    def holds(self, keys: Iterable[Key], epochs: Mapping[int, int]) -> bool:
        """Say whether the switch has these keys, and encrypts with these epochs."""
        return not self.client.unlike(self._entries(keys) + self._epoch_entries(epochs))

    def install(self, keys: Iterable[Key]) -> None:
        """Write keys and read them back. No packet is encrypted with one until it is activated."""
        self._put(self._entries(keys))

    def activate(self, epochs: Mapping[int, int]) -> None:
        """Encrypt new packets with these epochs' keys. It takes one write for each key."""
        self._put(self._epoch_entries(epochs))

    def deactivate(self, epochs: Mapping[int, int]) -> None:
        """Drop the packets that these keys would encrypt."""
        self.client.delete(self._epoch_entries(epochs), missing_ok=True)

    def delete(self, keys: Iterable[Key]) -> None:
        self.client.delete(self._entries(keys), missing_ok=True)

    def _entries(self, keys: Iterable[Key]) -> list[Entry]:
        return [entry for key in keys for entry in self.program.key_entries(key)]

    def _epoch_entries(self, epochs: Mapping[int, int]) -> list[Entry]:
        return [entry for pair in epochs.items() for entry in self.program.epoch_entries(*pair)]

    def _put(self, entries: list[Entry]) -> None:
        self.client.put(entries)
        check_written(self.client, entries)


def can_rotate(program: Program) -> bool:
    """Say whether the program's tables hold two epochs of one key side by side."""
    one, other = (program.key_entries(Key(bytes(program.key_bytes), epoch=e)) for e in (1, 2))
    return set(map(place, one)).isdisjoint(map(place, other))
