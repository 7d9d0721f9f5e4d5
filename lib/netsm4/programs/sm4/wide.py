"""ECB in four passes a group, with tables on 16 bits; answers p4src/sm4/wide.p4.j2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from netsm4.bfrt.entries import Entry, Ternary
from netsm4.ciphers import sm4
from netsm4.programs.common.in_place import InPlaceProgram
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode, Suite
from netsm4.programs.sm4.tables import key_match, lookup_entries

_SLOTS = tuple(f"{gress}.round{r}" for gress in ("Ingress", "Egress") for r in range(4))
_WIDE, _EXACT, _CLOSING = _SLOTS[1:4], _SLOTS[4:6], _SLOTS[7]


@dataclass(frozen=True, kw_only=True)
class WideSm4(InPlaceProgram):
    name: str = "sm4-wide"
    key_bytes: int = 16
    payload_sizes: range = range(64, 385, 64)
    keys: int = 1024
    blocks: int = 4
    rounds: int = sm4.ROUNDS
    rounds_per_pass: int = len(_SLOTS)

    template = "sm4/wide.p4.j2"
    suite = Suite.SM4_ECB

    def table_entries(self) -> list[Entry]:
        return [*self._byte_entries(), *self._wide_entries()]

    def _byte_entries(self) -> Iterator[Entry]:
        for slot in (slot for slot in _SLOTS if slot not in _WIDE):
            for block in (f"{slot}.block{b}" for b in range(self.blocks)):
                for j in range(4):
                    yield from lookup_entries(
                        block, j, f"f{j}", sm4.F_TABLES[j], ternary=slot not in _EXACT
                    )
                    if slot == _CLOSING:
                        yield from self._last_pass_entries(block, j)

    def _last_pass_entries(self, block: str, j: int) -> Iterator[Entry]:
        action = "last_f1" if j == 1 else f"f{j}"
        for entry in lookup_entries(block, j, action, sm4.T_TABLES[j], ternary=True):
            key = {**entry.key, "round": Ternary(self.last_round, 0xFF)}
            yield replace(entry, key=key, priority=0)

    def _wide_entries(self) -> Iterator[Entry]:
        f0, f1, f2, f3 = sm4.F_TABLES
        for half, upper, lower in (("high", f0, f1), ("low", f2, f3)):
            rows = [({"a": a}, {"value": upper[a >> 8] ^ lower[a & 0xFF]}) for a in range(1 << 16)]
            for control in (f"{slot}.{half}{b}" for slot in _WIDE for b in range(self.blocks)):
                table, action = f"{control}.t", f"{control}.g"
                yield from (Entry(table, key, action, data) for key, data in rows)

    def key_entries(self, key: Key) -> list[Entry]:
        entries = []
        for mode in key.modes:
            rk = sm4.round_keys(key.secret, decrypt=mode is Mode.DECRYPT)
            first = {"rk0": rk[0], "rk1": rk[1], "rk2": rk[2], "rk0_rk1": rk[0] ^ rk[1]}
            match = key_match(key, mode, 0)
            entries.append(Entry("Ingress.first_keys", match, "Ingress.add_keys", first))
            for i, k in enumerate(sm4.folded_keys(rk)):
                slot, data = _SLOTS[i % len(_SLOTS)], {"k": k}
                if slot not in (*_WIDE, _CLOSING):
                    data["unkey"] = rk[-1] if i == self.rounds - 2 else 0
                action = "close" if i == self.rounds - 1 else "add_key"
                match = key_match(key, mode, i - i % len(_SLOTS))
                entries.append(Entry(f"{slot}.round_key", match, f"{slot}.{action}", data))
        return entries
