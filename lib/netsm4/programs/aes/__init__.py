"""P4-AES: encryption by lookup tables that hold the key; answers p4src/aes/."""

from dataclasses import dataclass
from itertools import product

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import aes
from netsm4.programs.common.in_place import InPlaceProgram
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode, Suite


@dataclass(frozen=True, kw_only=True)
class Aes(InPlaceProgram):
    payload_sizes: range = range(16, 385, 16)
    keys: int = 4  # so that the driver, whose hash tables never fill, takes an old and a new one
    blocks: int = 1

    template = "aes/aes.p4.j2"
    suite = Suite.AES_ECB
    decrypts = False

    def table_entries(self) -> list[Entry]:
        return []

    def key_entries(self, key: Key) -> list[Entry]:
        if Mode.ENCRYPT not in key.modes:
            return []
        round_keys = aes.round_keys(key.secret)
        entries = []
        for number, column, row in product(range(self.rounds), range(4), range(4)):
            slot = number % self.rounds_per_pass
            lookup = f"Ingress.round{slot}.byte{4 * column + row}"
            table, action = f"{lookup}.scrambled", f"{lookup}.found"
            match = {"switch_id": key.switch_id, "epoch": key.epoch, "round": number - slot}
            entries += [
                Entry(table, match | {"a": a}, action, {"value": value})
                for a, value in enumerate(aes.scrambled_table(round_keys, number, column, row))
            ]
        return entries


PROGRAMS: tuple[Program, ...] = tuple(
    Aes(name=f"aes-{8 * size}{suffix}", key_bytes=size, rounds=rounds, rounds_per_pass=per_pass)
    for suffix, per_pass in (("", 2), ("-1round", 1))
    for size, rounds in aes.ROUNDS.items()
)
