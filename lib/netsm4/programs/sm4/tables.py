"""The two kinds of entry that all SM4 programs have: lookups and round keys."""

from collections.abc import Sequence

from netsm4.bfrt.entries import Entry, Match, Ternary
from netsm4.ciphers.sm4 import byte_shift
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode


def lookup_entries(
    control: str, j: int, action: str, values: Sequence[int], *, ternary: bool
) -> list[Entry]:
    """Table j of one block in one round. A ternary table picks its byte of the word by mask."""
    shift = byte_shift(j)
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


def key_match(key: Key, mode: Mode, rounds_done: int) -> dict[str, Match]:
    """The key of a row in a table of round keys."""
    return {
        "hdr.enc.switch_id": key.switch_id,
        "hdr.enc.epoch": key.epoch,
        "hdr.enc.mode": int(mode),
        "hdr.enc.round": rounds_done,
    }
