"""A cipher: its rounds as P4 controls, its lookup tables, and the entries of a key."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from netsm4.bfrt.entries import Entry, Match
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.targets import Target

if TYPE_CHECKING:
    from netsm4.programs.common.program import Program


@dataclass(frozen=True, kw_only=True)
class Cipher(ABC):
    key_bytes: int
    decrypts: bool = True

    template: ClassVar[str]  # its P4, which a framing includes

    def on(self, target: Target) -> Self:
        """Lay the cipher out for that chip."""
        return self

    def table_entries(self, program: Program) -> list[Entry]:
        """Make the entries of the lookup tables that do not depend on a key."""
        return []

    @abstractmethod
    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        """Make the entries that install one key. Deleting them removes the key."""


class Slot(NamedTuple):
    """A place for one round in a pass: the instance `round{number}` of a gress."""

    gress: str
    number: int

    def __str__(self) -> str:
        return f"{self.gress}.round{self.number}"


@dataclass(frozen=True, kw_only=True)
class BlockCipher(Cipher):
    """Works on a group of 16-byte blocks at once. Its P4 and its entries both follow `slots`."""

    rounds: int
    blocks: int = 1
    ingress_rounds: int = 1
    egress_rounds: int = 0
    first_slot: int = 0  # where a group's first round runs, if the framing needs the slots before

    @property
    def slots(self) -> list[Slot]:
        """List the slots in the order in which a pass meets them."""
        counts = {"Ingress": self.ingress_rounds, "Egress": self.egress_rounds}
        return [Slot(gress, number) for gress, count in counts.items() for number in range(count)]

    @property
    def schedule(self) -> list[tuple[Slot, int]]:
        """List each round's slot, with the number of rounds that earlier passes have done."""
        slots = self.slots
        places = [(self.first_slot + i) % len(slots) for i in range(self.rounds)]
        return [(slots[place], max(i - place, 0)) for i, place in enumerate(places)]

    @property
    def rounds_per_pass(self) -> int:
        return self.ingress_rounds + self.egress_rounds

    @property
    def passes_per_group(self) -> int:
        return len({done for _, done in self.schedule})

    @property
    def closing_slot(self) -> Slot:
        """Return the slot in which a group's last round runs."""
        return self.schedule[-1][0]

    @property
    def idle_slots(self) -> list[Slot]:
        """List the slots that a group's last pass skips, because its rounds are done."""
        return self.slots[self.slots.index(self.closing_slot) + 1 :]

    @property
    def last_round(self) -> int:
        """Return the value of the ENC header's `round` during a group's last pass."""
        return self.schedule[-1][1]


def key_match(key: Key, mode: Mode, rounds_done: int) -> dict[str, Match]:
    """Make the match fields of an entry in a table of round keys."""
    return {
        "hdr.enc.switch_id": key.switch_id,
        "hdr.enc.epoch": key.epoch,
        "hdr.enc.mode": int(mode),
        "hdr.enc.round": rounds_done,
    }
