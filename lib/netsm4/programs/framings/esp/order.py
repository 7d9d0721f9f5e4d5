"""Count the passes of each length of packet, for the entries that keep packets in order.

The counts follow the table `next_step` in p4src/esp/steps.p4.j2. One that is too high costs a pass
of waiting, and one that is too low lets the next packet overtake.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from netsm4.bfrt.entries import Entry, Match, Range, Ternary
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp import layout

_SURPLUS = 32  # what a frame without padding has to park beyond its length, as FrameLength counts
_MOST_PADDING = 31  # of a host's frame, after the IP packet
_TRAILER_BYTES = 2
_CHECK_PASSES = 5  # from READ_SEQUENCE to FIND_END
_MOST_PASSES = 0x3FF


def _rows(blocks: int) -> int:
    return ceil(blocks / layout.ROW_BLOCKS)


def _release_passes(tail: int) -> int:
    """Count the passes that release a packet whose tail is in this block, and the one to leave."""
    return 3 + _rows(tail - 1) + 1


def _passes_needed(mode: Mode, length: int, padding: int, passes_per_block: int) -> int:
    """Count a packet's passes after the one that claims its slot, if it never waits."""
    parking = _rows((length + _SURPLUS + padding) // 16) + 3
    if mode is Mode.ENCRYPT:
        ciphertext = released = layout.padded(length)
    else:
        ciphertext, released = length, length - _TRAILER_BYTES
    # B0 and the associated data come before the ciphertext's blocks. HEADER and ICV take a pass.
    work = passes_per_block * (2 + ceil(ciphertext / 16)) + 2
    checks = _CHECK_PASSES if mode is Mode.DECRYPT else 0
    release = _release_passes((layout.BEFORE_PAYLOAD + released) // 16)
    return parking - 1 + work + checks + release


def frame_entries(sizes: Sequence[int], passes_per_block: int, ordered: bool) -> Iterator[Entry]:
    """Make the entries that accept a frame's length. Without order, no packet claims any passes."""
    unpadded, padded = Ternary(_SURPLUS, 0xFFFF), Ternary(_SURPLUS, 0xFFFF - _MOST_PADDING)
    kinds: list[tuple[Mode, Sequence[int], int, dict[str, Match]]] = [
        (Mode.ENCRYPT, sizes, 0, {"md.surplus": unpadded}),
        (Mode.ENCRYPT, sizes, _MOST_PADDING, {"md.surplus": padded}),
        (Mode.DECRYPT, layout.CIPHERTEXTS, 0, {"md.surplus": unpadded, "odd_bytes": Ternary(0, 3)}),
    ]
    for mode, lengths, padding, match in kinds:
        needs = {n: _passes_needed(mode, n, padding, passes_per_block) * ordered for n in lengths}
        for passes, group in groupby(lengths, needs.__getitem__):
            alike = list(group)
            key = {"hdr.enc.mode": int(mode), **match, "hdr.enc.length": Range(alike[0], alike[-1])}
            data = {"passes": passes}
            yield Entry(
                "Egress.frame.agree", key, "Egress.frame.expect", data, priority=1 + padding
            )


def waiting_entries() -> Iterator[Entry]:
    """Make the entries that hold a finished packet back, by the block of its tail."""
    for tail in range(
        layout.HEADER_BLOCK + 2, layout.HEADER_BLOCK + 2 + layout.CIPHERTEXTS[-1] // 16
    ):
        early = Range(_release_passes(tail) + 1, _MOST_PASSES)
        key: dict[str, Match] = {"hdr.enc.block": tail, "md.remaining": early}
        yield Entry("Egress.waiting.release_time", key, "Egress.waiting.stay", priority=1)
