"""The paper's four configurations; answers p4src/sm4/paper.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.errors import Netsm4Error
from netsm4.programs.common.in_place import InPlaceProgram
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode, Suite
from netsm4.programs.sm4.tables import key_match, lookup_entries

BLOCKS, ROUNDS = (1, 2, 4, 8), (1, 2, 3, 4)  # of the configurations that have a name
_LOOKUP_ACTIONS = ("into_x0", "set_b", "into_x0", "into_b")


@dataclass(frozen=True, kw_only=True)
class PaperSm4(InPlaceProgram):
    key_bytes: int = 16
    keys: int = 1024
    rounds: int = sm4.ROUNDS

    template = "sm4/paper.p4.j2"
    suite = Suite.SM4_ECB

    @property
    def round_controls(self) -> list[str]:
        """The instances of `Round`, in the order in which a pass meets them."""
        slots = range(self.rounds_per_pass // 2)
        return [f"{gress}.round{slot}" for gress in ("Ingress", "Egress") for slot in slots]

    def table_entries(self) -> list[Entry]:
        return [
            entry
            for control in self.round_controls
            for block in range(self.blocks)
            for j, action in enumerate(_LOOKUP_ACTIONS)
            for entry in lookup_entries(
                f"{control}.block{block}", j, action, sm4.T_TABLES[j], ternary=True
            )
        ]

    def key_entries(self, key: Key) -> list[Entry]:
        if self.rounds % self.rounds_per_pass:
            raise Netsm4Error(
                f"{self.name} cannot encrypt: SM4's {self.rounds} rounds are no multiple of its "
                f"{self.rounds_per_pass} a pass; it can only be compiled"
            )
        controls = self.round_controls
        entries = []
        for mode in key.modes:
            for i, rk in enumerate(sm4.round_keys(key.secret, decrypt=mode is Mode.DECRYPT)):
                slot = i % self.rounds_per_pass
                match = key_match(key, mode, i - slot)
                control = controls[slot]
                entries.append(
                    Entry(f"{control}.round_key", match, f"{control}.add_key", {"rk": rk})
                )
        return entries


def configuration(blocks: int, rounds_per_gress: int) -> PaperSm4:
    """The paper's NET-SM4(blocks, rounds_per_gress)."""
    name = f"sm4-{blocks}x{rounds_per_gress}"
    step = max(64, 16 * blocks)
    return PaperSm4(
        name=name,
        blocks=blocks,
        rounds_per_pass=2 * rounds_per_gress,
        payload_sizes=range(step, 385, step),
    )
