"""Counter mode with the three-stage round; answers p4src/sm4/ctr.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.programs.common.site import Key
from netsm4.programs.common.stream import StreamProgram
from netsm4.programs.common.wire import Suite
from netsm4.programs.sm4 import fast_round

_FIRST_SLOT = 1  # the counter blocks are made where slot 0 would run


@dataclass(frozen=True, kw_only=True)
class CtrSm4(StreamProgram):
    name: str = "sm4-ctr"
    key_bytes: int = 16
    keys: int = 1024
    rounds: int = sm4.ROUNDS
    turn_round: int = len(fast_round.SLOTS) - _FIRST_SLOT

    template = "sm4/ctr.p4.j2"
    suite = Suite.SM4_CTR
    closing_slot = 1  # the egress round that is a group's 32nd
    last_round = 4 * len(fast_round.SLOTS) - _FIRST_SLOT
    opening_stage = 5

    def table_entries(self) -> list[Entry]:
        return fast_round.table_entries()

    def key_entries(self, key: Key) -> list[Entry]:
        rk = sm4.round_keys(key.secret)  # both directions encrypt the counter
        return [
            entry
            for mode in key.modes
            for entry in fast_round.key_entries(key, mode, rk, first_slot=_FIRST_SLOT)
        ]
