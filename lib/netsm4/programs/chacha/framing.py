"""The keys and nonces of both ChaCha programs; answers p4src/chacha/framing.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Fresh, Match
from netsm4.ciphers import chacha
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key

FCS_BYTES = 4  # egress's pkt_length counts them


def numbered(name: str, values: list[int], first: int = 0) -> dict[str, int | Fresh]:
    """Action data: name0, name1 and so on."""
    return {f"{name}{i}": value for i, value in enumerate(values, first)}


@dataclass(frozen=True, kw_only=True)
class ChaChaProgram(Program):
    """Runs a column round in ingress and a diagonal round in egress, so `rounds` is even."""

    key_bytes: int = chacha.KEY_BYTES
    keys: int = 1024
    rounds: int

    nonce_bytes = chacha.NONCE_BYTES
    sigma = chacha.SIGMA
    columns = chacha.COLUMNS
    diagonals = chacha.DIAGONALS

    @property
    def most_blocks(self) -> int:
        return self.payload_sizes[-1] // chacha.BLOCK_BYTES

    @property
    def earlier_headers(self) -> list[tuple[str, str]]:
        """The type and name of each header that may precede the block in hand."""
        return [("earlier_h", f"earlier{n}") for n in range(self.most_blocks - 1, 0, -1)]

    def key_entries(self, key: Key) -> list[Entry]:
        sums = chacha.first_sums(key.secret)
        key_words = numbered("k", list(chacha.words(key.secret)))
        start = numbered("a", sums) | numbered("turned_a", [chacha.turned(a) for a in sums])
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

    def check_nonce(self, nonce: bytes) -> None:
        if len(nonce) != self.nonce_bytes:
            raise Netsm4Error(
                f"{self.name} takes a nonce of {self.nonce_bytes} bytes "
                f"({2 * self.nonce_bytes} hex digits), not {len(nonce)}"
            )
