"""Entries for the three-stage round; answers p4src/sm4/fast_round.p4.j2."""

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.programs.sm4.tables import key_match, lookup_entries

BLOCKS = 4
# The places for a round, in the order in which a pass meets them.
SLOTS = (*(f"Ingress.round{r}" for r in range(3)), *(f"Egress.round{r}" for r in range(4)))


def table_entries() -> list[Entry]:
    return [
        entry
        for control in SLOTS
        for block in range(BLOCKS)
        for j, values in enumerate(sm4.F_TABLES)
        for entry in lookup_entries(
            f"{control}.block{block}", j, f"f{j}", values, ternary=control.startswith("Ingress")
        )
    ]


def key_entries(key: Key, mode: Mode, rk: list[int], *, first_slot: int = 0) -> list[Entry]:
    """Lay 32 rounds over the slots of five passes, beginning at `first_slot` of the first."""
    first_keys = {"rk0": rk[0], "rk1": rk[1], "rk2": rk[2]}
    match = key_match(key, mode, 0)
    entries = [Entry("Ingress.opening.first_keys", match, "Ingress.opening.add_keys", first_keys)]
    for i, k in enumerate(sm4.folded_keys(rk)):
        control = SLOTS[(first_slot + i) % len(SLOTS)]
        ends_pass = control == SLOTS[-1]
        data = {"k": k, "next_round": i + 1} if ends_pass else {"k": k}
        entries.append(Entry(f"{control}.round_key", match, f"{control}.add_key", data))
        if ends_pass:
            match = key_match(key, mode, i + 1)
    return entries
