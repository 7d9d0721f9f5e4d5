"""SM4 with a round of three stages; its P4 is p4src/sm4/fast.p4.j2."""

from dataclasses import dataclass, replace
from typing import Self

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.programs.common.cipher import Slot, key_match
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.sm4.tables import Sm4, lookup_entries
from netsm4.targets import Target

_STAGES = 3  # of a round, and of what ingress does before its first


@dataclass(frozen=True, kw_only=True)
class FastSm4(Sm4):
    template = "sm4/fast.p4.j2"

    def on(self, target: Target) -> Self:
        rounds = target.stages // _STAGES
        return replace(self, ingress_rounds=rounds - 1, egress_rounds=rounds)

    @property
    def kinds(self) -> dict[Slot, str]:
        """Name the P4 control in each slot."""
        kinds = {slot: f"{slot.gress}Round" for slot in self.slots}
        return kinds | {self.slots[-1]: "LastEgressRound"} | {self.closing_slot: "ClosingRound"}

    @property
    def closing_stages(self) -> list[int]:
        """List the stages after the 32nd round that hold no lookups."""
        start, end = _STAGES * (self.closing_slot.number + 1), _STAGES * self.egress_rounds
        return [*range(start + _STAGES - 1, end, _STAGES), end, end + 1]

    def table_entries(self, program: Program) -> list[Entry]:
        return [
            entry
            for slot in self.slots
            for block in range(self.blocks)
            for j, values in enumerate(sm4.F_TABLES)
            for entry in lookup_entries(
                f"{slot}.block{block}", j, f"f{j}", values, ternary=slot.gress == "Ingress"
            )
        ]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        entries, opening, last = [], "Ingress.opening", self.slots[-1]
        for mode, rk in self.round_keys(program, key):
            first = {"rk0": rk[0], "rk1": rk[1], "rk2": rk[2]}
            match = key_match(key, mode, 0)
            entries.append(Entry(f"{opening}.first_keys", match, f"{opening}.add_keys", first))
            for i, ((slot, done), k) in enumerate(
                zip(self.schedule, sm4.folded_keys(rk), strict=True)
            ):
                data = {"k": k, "next_round": i + 1} if slot == last else {"k": k}
                match = key_match(key, mode, done)
                entries.append(Entry(f"{slot}.round_key", match, f"{slot}.add_key", data))
        return entries
