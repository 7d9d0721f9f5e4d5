"""SM4 with the paper's round of five stages; its P4 is p4src/sm4/paper.p4.j2."""

from dataclasses import dataclass, replace
from typing import Self

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cipher import Slot, key_match
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Suite
from netsm4.programs.framings.in_place import InPlace
from netsm4.programs.sm4.tables import Sm4, lookup_entries
from netsm4.targets import TOFINO1, TOFINO2, Target

BLOCKS, ROUNDS = (1, 2, 4, 8), (1, 2, 3, 4)  # of the configurations that have a name
_COLOURS = {(4, 2): "#0072B2", (2, 2): "#56B4E9", (1, 2): "#CC79A7", (4, 1): "#000000"}


@dataclass(frozen=True, kw_only=True)
class PaperSm4(Sm4):
    skips: bool = True  # whether the last pass may stop short

    template = "sm4/paper.p4.j2"
    lookup_actions = ("into_x0", "set_b", "into_x0", "into_b")  # of tables t0 to t3

    def on(self, target: Target) -> Self:
        """Lay the cipher out for a chip. On Tofino 1, no design that fits needs to skip a round."""
        return replace(self, skips=target != TOFINO1)

    @property
    def idle_slots(self) -> list[Slot]:
        return super().idle_slots if self.skips else []

    def table_entries(self, program: Program) -> list[Entry]:
        return [
            entry
            for slot in self.slots
            for block in range(self.blocks)
            for j, action in enumerate(self.lookup_actions)
            for entry in lookup_entries(
                f"{slot}.block{block}", j, action, sm4.T_TABLES[j], ternary=True
            )
        ]

    @property
    def encrypts(self) -> bool:
        """Tell whether the passes can stop after exactly 32 rounds. If not, it can only compile."""
        return self.skips or not self.rounds % self.rounds_per_pass

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        if not self.encrypts:
            fix = (
                "use --target tofino2"
                if TOFINO2 in program.targets
                else "this build exists only to be compiled"
            )
            raise Netsm4Error(
                f"{program.name} cannot encrypt on {program.target.label}, because it does "
                f"{self.rounds_per_pass} rounds in every pass and cannot stop after "
                f"{self.rounds}; {fix}"
            )
        return [
            Entry(f"{slot}.round_key", key_match(key, mode, done), f"{slot}.add_key", {"rk": rk})
            for mode, round_keys in self.round_keys(program, key)
            for (slot, done), rk in zip(self.schedule, round_keys, strict=True)
        ]


def configuration(blocks: int, rounds_per_gress: int) -> Program:
    """Make the paper's configuration NET-SM4(blocks, rounds_per_gress)."""
    step = max(64, 16 * blocks)
    return Program(
        name=f"sm4-{blocks}x{rounds_per_gress}",
        cipher=PaperSm4(
            blocks=blocks, ingress_rounds=rounds_per_gress, egress_rounds=rounds_per_gress
        ),
        framing=InPlace(),
        payload_sizes=range(step, 385, step),
        suite=Suite.SM4_ECB,
        targets=(TOFINO1, TOFINO2) if blocks == 4 and rounds_per_gress > 1 else (TOFINO1,),
        label=f"NET-SM4({blocks},{rounds_per_gress})",
        colour=_COLOURS.get((blocks, rounds_per_gress), ""),
    )
