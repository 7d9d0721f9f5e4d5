"""ChaCha, a round in each gress; its P4 is p4src/chacha/chacha.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Fresh, Match
from netsm4.ciphers import chacha
from netsm4.programs.common.cipher import Cipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key


def numbered(name: str, values: list[int], first: int = 0) -> dict[str, int | Fresh]:
    """Name the values as an action's parameters: name0, name1 and so on."""
    return {f"{name}{i}": value for i, value in enumerate(values, first)}


@dataclass(frozen=True, kw_only=True)
class ChaCha(Cipher):
    """Runs a column round in ingress and a diagonal round in egress, so `rounds` is even."""

    key_bytes: int = chacha.KEY_BYTES
    rounds: int

    template = "chacha/chacha.p4.j2"
    sigma = chacha.SIGMA
    columns = chacha.COLUMNS
    diagonals = chacha.DIAGONALS

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        sums = chacha.first_sums(key.secret)
        key_words = numbered("k", list(chacha.words(key.secret)))
        start = numbered("a", sums) | numbered("turned_a", [chacha.halves_swapped(a) for a in sums])
        entries = []
        for mode in key.modes:
            match: dict[str, Match] = {
                "hdr.enc.switch_id": key.switch_id,
                "hdr.enc.epoch": key.epoch,
                "hdr.enc.mode": int(mode),
            }
            entries += [
                Entry(f"Ingress.{control}.keys", match, f"Ingress.{control}.{action}", data)
                for control, action, data in (
                    ("add_key", "add", key_words),
                    ("column_round", "start_block", start | key_words),
                )
            ]
        return entries
