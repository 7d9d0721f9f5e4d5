"""What the three layouts of SM4 share: round keys, and the entries of a lookup table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Ternary
from netsm4.ciphers import sm4
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode


@dataclass(frozen=True, kw_only=True)
class Sm4(BlockCipher):
    key_bytes: int = 16
    rounds: int = sm4.ROUNDS
    blocks: int = 4

    def round_keys(self, program: Program, key: Key) -> Iterator[tuple[Mode, list[int]]]:
        """Give the round keys of each mode of a key, in the order in which the rounds use them."""
        for mode in key.modes:
            inverse = mode is Mode.DECRYPT and not program.framing.forward_only
            yield mode, sm4.round_keys(key.secret[: self.key_bytes], decrypt=inverse)


def lookup_entries(
    control: str, j: int, action: str, values: Sequence[int], *, ternary: bool
) -> list[Entry]:
    """Fill table j of one block in one round. A ternary table picks its byte with a mask."""
    shift = sm4.byte_shift(j)
    return [
        Entry(
            f"{control}.t{j}",
            {"a": Ternary(byte << shift, 0xFF << shift) if ternary else byte},
            f"{control}.{action}",
            {"value": value},
            priority=1 if ternary else None,
        )
        for byte, value in enumerate(values)
    ]
