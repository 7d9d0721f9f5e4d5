"""Entries that the UDP framings share: which sizes are admitted, and which pass is the last."""

from collections.abc import Iterable, Iterator
from itertools import product

from netsm4.bfrt.entries import Entry, Match, Range
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import SHORTEST_FRAME
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Drop, Mode, Next, Role

UDP_BYTES = 8
FCS_BYTES = 4  # egress's pkt_length counts them
_ETHERNET, _ENC, _IPV4 = 14, 4, 20


def position(data_pos: int, rounds_done: int, mode: Mode) -> dict[str, Match]:
    """Make the match fields of the tables that follow a packet's progress."""
    return {"hdr.enc.data_pos": data_pos, "hdr.enc.round": rounds_done, "hdr.enc.mode": int(mode)}


def check_passes(name: str, cipher: BlockCipher) -> None:
    """Refuse a schedule whose last pass ingress could not tell from ENC's 8-bit `round`."""
    if not 0 < cipher.rounds_per_pass < cipher.first_slot + cipher.rounds < 256:
        raise Netsm4Error(
            f"{name} has {cipher.rounds} rounds, and does {cipher.rounds_per_pass} in each pass; "
            "a group of blocks must take at least two passes, and at most 255 rounds"
        )


def leave_entries(data_pos: int, rounds_done: int) -> list[Entry]:
    """Route a packet that enters ingress in this position, and loop it no more."""
    return [
        Entry("Ingress.forward", position(data_pos, rounds_done, mode), "Ingress.leave", data)
        for mode, data in (
            (Mode.ENCRYPT, {"next_hop": int(Next.ROUTE)}),
            (Mode.DECRYPT, {"next_hop": int(Next.DELIVER)}),
        )
    ]


def size_entries(program: Program, starts: Iterable[tuple[Range, int]]) -> list[Entry]:
    """Admit each range of payload sizes at its first data_pos, and name what else is wrong."""
    starts = list(starts)

    def rows() -> Iterator[tuple[Role, Range, str, dict[str, int]]]:
        for role, mode, added in (
            (Role.HOST, Mode.ENCRYPT, UDP_BYTES),
            (Role.LINK, Mode.DECRYPT, UDP_BYTES + LINK_HEADER_BYTES + program.nonce_bytes),
        ):
            for sizes, data_pos in starts:
                lengths = Range(sizes.low + added, sizes.high + added)
                yield role, lengths, "fits", {"mode": int(mode), "data_pos": data_pos}
            too_short = Range(0, program.payload_sizes[0] + added - 1)
            too_long = Range(program.payload_sizes[-1] + added + 1, 0xFFFF)
            yield role, too_short, "misfit", {"reason": int(Drop.TOO_SHORT)}
            yield role, too_long, "misfit", {"reason": int(Drop.TOO_LONG)}

    return [
        Entry(
            "Ingress.admission.payload_size",
            {"md.role": int(role), "hdr.udp.length": lengths},
            f"Ingress.admission.{action}",
            data,
            priority=1,
        )
        for role, lengths, action, data in rows()
    ]


def length_entries(sizes: Iterable[int], uncut: Iterable[int], state_bytes: int = 0) -> list[Entry]:
    """Accept the loop frames whose length agrees with their IP header.

    IP's length may still count any one of `uncut`, a link header that admission has taken off.
    The shortest frames carry Ethernet's padding.
    """
    return [
        Entry(
            "Egress.frame_length",
            {
                "hdr.ipv4.total_len": _IPV4 + UDP_BYTES + link + size,
                "eg_intr_md.pkt_length": frame + _ENC + state_bytes + FCS_BYTES,
            },
            "NoAction",
        )
        for size, link in product(sizes, uncut)
        for exact in [_ETHERNET + _IPV4 + UDP_BYTES + size]
        for frame in sorted({exact, max(exact, SHORTEST_FRAME)})
    ]
