"""SM4 in four passes a group, with tables on 16 bits; its P4 is p4src/sm4/wide.p4.j2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from netsm4.bfrt.entries import Entry, EntryBlock, Ternary
from netsm4.ciphers import sm4
from netsm4.programs.common.cipher import Slot, key_match
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.sm4.tables import Sm4, lookup_entries


@dataclass(frozen=True, kw_only=True)
class WideSm4(Sm4):
    ingress_rounds: int = 4
    egress_rounds: int = 4

    template = "sm4/wide.p4.j2"

    @property
    def kinds(self) -> dict[Slot, str]:
        """Name the P4 control of the round in each slot."""
        kinds = ("Ternary", "Wide", "Wide", "Wide", "Exact", "Exact", "Ternary", "Closing")
        return dict(zip(self.slots, kinds, strict=True))

    def table_entries(self, program: Program) -> list[Entry]:
        return [*self._byte_entries(), *self._wide_entries()]

    def _byte_entries(self) -> Iterator[Entry]:
        for slot, kind in self.kinds.items():
            for block in (f"{slot}.block{b}" for b in range(self.blocks) if kind != "Wide"):
                for j, values in enumerate(sm4.F_TABLES):
                    yield from lookup_entries(block, j, f"f{j}", values, ternary=kind != "Exact")
                    if kind == "Closing":
                        yield from self._last_pass_entries(block, j)

    def _last_pass_entries(self, block: str, j: int) -> Iterator[Entry]:
        action = "last_f1" if j == 1 else f"f{j}"
        last_pass = {"round": Ternary(self.last_round, 0xFF)}
        for entry in lookup_entries(block, j, action, sm4.T_TABLES[j], ternary=True):
            yield replace(entry, key={**entry.key, **last_pass}, priority=0)

    def _wide_entries(self) -> Iterator[Entry]:
        f0, f1, f2, f3 = sm4.F_TABLES
        wide = [slot for slot, kind in self.kinds.items() if kind == "Wide"]
        for half, upper, lower in (("high", f0, f1), ("low", f2, f3)):
            key = {"a": tuple(range(1 << 16))}
            data = {"value": tuple(high ^ low for high in upper for low in lower)}
            for control in (f"{slot}.{half}{b}" for slot in wide for b in range(self.blocks)):
                yield EntryBlock(f"{control}.t", key, f"{control}.g", data)

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        entries, kinds = [], self.kinds
        for mode, rk in self.round_keys(program, key):
            first = {"rk0": rk[0], "rk1": rk[1], "rk2": rk[2], "rk0_rk1": rk[0] ^ rk[1]}
            match = key_match(key, mode, 0)
            entries.append(Entry("Ingress.first_keys", match, "Ingress.add_keys", first))
            for i, ((slot, done), k) in enumerate(
                zip(self.schedule, sm4.folded_keys(rk), strict=True)
            ):
                data = {"k": k}
                if kinds[slot] in ("Ternary", "Exact"):
                    data["unkey"] = rk[-1] if i == self.rounds - 2 else 0
                action = "close" if i == self.rounds - 1 else "add_key"
                match = key_match(key, mode, done)
                entries.append(Entry(f"{slot}.round_key", match, f"{slot}.{action}", data))
        return entries
