"""ECB in five passes a group; answers p4src/sm4/fast.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.programs.common.in_place import InPlaceProgram
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode, Suite
from netsm4.programs.sm4 import fast_round


@dataclass(frozen=True, kw_only=True)
class FastSm4(InPlaceProgram):
    name: str = "sm4-fast"
    key_bytes: int = 16
    payload_sizes: range = range(64, 385, 64)
    keys: int = 1024
    blocks: int = fast_round.BLOCKS
    rounds: int = sm4.ROUNDS
    rounds_per_pass: int = len(fast_round.SLOTS)

    template = "sm4/fast.p4.j2"
    suite = Suite.SM4_ECB
    closing_slot = 0  # the egress round that is a group's 32nd
    opening_stage = 2

    def table_entries(self) -> list[Entry]:
        return fast_round.table_entries()

    def key_entries(self, key: Key) -> list[Entry]:
        return [
            entry
            for mode in key.modes
            for entry in fast_round.key_entries(
                key, mode, sm4.round_keys(key.secret, decrypt=mode is Mode.DECRYPT)
            )
        ]
