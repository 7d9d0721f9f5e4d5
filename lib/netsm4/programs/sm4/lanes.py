"""SM4's rounds on the two lanes of CCM; its P4 is p4src/sm4/lanes.p4.j2."""

from dataclasses import dataclass, replace
from typing import Self

from netsm4.bfrt.entries import Entry, Ternary
from netsm4.ciphers import sm4
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.framings.esp.layout import key_match
from netsm4.programs.sm4.fast import FastSm4
from netsm4.targets import Target

# CCM's first byte, for a 16-byte ICV and a 4-byte count: of B0, and of a counter block.
_B0_FLAGS, _COUNTER_FLAGS = b"\x7b", b"\x03"


@dataclass(frozen=True, kw_only=True)
class TwoLaneSm4(FastSm4):
    template = "sm4/lanes.p4.j2"

    blocks: int = 2

    def on(self, target: Target) -> Self:
        """Lay the rounds out. CCM takes the place of ingress's rounds on a block's first pass."""
        ingress, egress = (4, 8) if target.stages >= 16 else (3, 6)
        return replace(self, ingress_rounds=ingress, egress_rounds=egress, first_slot=ingress)

    def table_entries(self, program: Program) -> list[Entry]:
        """Make the lookups. Those of ingress are met on every pass, and match only if wanted."""
        return [
            replace(entry, key={**entry.key, "wanted": Ternary(1, 1)})
            if entry.table.startswith("Ingress")
            else entry
            for entry in super().table_entries(program)
        ]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        entries, opening = [], "Ingress.ccm.opening"
        salt = key.secret[self.key_bytes :]
        for mode, rk in self.round_keys(program, key):
            in_advance, keys = 0, []
            for i, k in reversed(list(enumerate(sm4.folded_keys(rk)))):
                passes, number = divmod(self.first_slot + i, self.rounds_per_pass)
                slot = self.slots[number]
                # A key takes in those of the egress rounds that follow it: see lanes.p4.j2.
                data = {"k": k ^ in_advance}
                in_advance = data["k"] if slot.gress == "Egress" else 0
                # Ingress counts the pass when it ends, so egress sees one more.
                match = key_match(key, mode, passes + (slot.gress == "Egress"))
                keys.append(Entry(f"{slot}.round_key", match, f"{slot}.add_key", data))
            first = {"rk0": rk[0], "rk1": rk[1], "rk2": rk[2] ^ in_advance}
            first["ctr0"] = int.from_bytes(_COUNTER_FLAGS + salt) ^ rk[0]
            for passes, word in ((0, int.from_bytes(_B0_FLAGS + salt)), (self.passes_per_group, 0)):
                match, data = key_match(key, mode, passes), first | {"mac0": word ^ rk[0]}
                entries.append(Entry(f"{opening}.first_keys", match, f"{opening}.add_keys", data))
            entries += reversed(keys)
        return entries
