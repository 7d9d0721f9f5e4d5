"""Explain each reason for a drop, and say what to do about it."""

from collections.abc import Iterator, Mapping

from netsm4.packets import roce
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import Drop
from netsm4.programs.framings.bare.base import Bare

UNCOUNTED = "uncounted"  # The chip dropped the packet, and no counter of the program saw it.

_MEANINGS = {
    "no_policy": "no policy covers the port or the address",
    "no_route": "no route leads to the destination",
    "no_key": "the switch has no key for this peer and epoch",
    "fragment": "IP fragments are not encrypted; send smaller datagrams",
    "ip_options": "packets with IP options are not encrypted",
    "length_mismatch": "the frame, IP and UDP lengths disagree; was the FCS captured too?",
    "not_encrypted": "the packet came from the link, and is not this program's ciphertext",
    "wrong_peer": "the link header names another key, program or version",
    "no_nonce": "the switch has no salt (load it again), or its counter has run out",
    "auth_failed": "the check value is wrong: the packet was changed, or the key is another",
    "no_slot": "every slot was busy, because the loop port is overloaded",
    "slot_lost": "the packet stayed in the loop so long that its slot was taken back",
    "replayed": "the sequence number has come before, or the replay window has moved past it",
    "wrong_address": "the decrypted packet's addresses do not belong to its tunnel",
    "congested": "the link marked the packet as congested, and its sender does not use ECN",
    "dummy": "the peer sent it to be discarded, so this is no error",
    "send_failed": "a port could not send the frame; check its MTU and link with `netsm4 doctor`",
    "receive_failed": "a port received a damaged or oversized frame; check its cable and MTU",
}
_USE_ESP = ". sm4-esp takes any IP packet of up to 1,500 B"
_CARRIED_BY_ESP = (
    Drop.TOO_LONG, Drop.TOO_SHORT, Drop.NOT_WHOLE_BLOCKS,
    Drop.UNKNOWN_PROTOCOL, Drop.FRAGMENT, Drop.IP_OPTIONS,
)  # fmt: skip


def explain_drops(
    program: Program, drops: Mapping[str, int], more: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Yield a line for each reason, with its count, cause and fix. `more` explains others."""
    whole = program.framing.whole_packets
    meanings = _whole_packet_meanings(program) if whole else _payload_meanings(program)
    meanings.update(more or {})
    for reason, count in drops.items():
        meaning = meanings.get(reason)
        yield f"dropped {count} as {reason}" + (f": {meaning}" if meaning else "")


def _whole_packet_meanings(program: Program) -> dict[str, str]:
    sizes = program.payload_sizes
    takes = f"{program.name} takes IP packets of {sizes[0]} to {sizes[-1]:,} B"
    return _MEANINGS | {
        "too_long": f"{takes}. A host's capture holds longer ones while segmentation offload is "
        "on; turn it off with ethtool -K NAME tso off gso off gro off",
        "too_short": takes,
        "no_key": "the switch has no key for this tunnel or SPI (`pcap` takes one as --spi)",
        "length_mismatch": "the frame's length and the length in its IP header disagree",
        "auth_failed": "the check value is wrong: the packet was changed, or the sender uses "
        "another key, or another cipher suite than SM4-CCM (such as SM4-CBC with HMAC-SM3)",
        "unknown_protocol": "only IPv4 and IPv6 are carried, behind at most two VLAN tags of "
        "type 0x8100 or 0x88a8",
    }


def _payload_meanings(program: Program) -> dict[str, str]:
    sizes = program.payload_sizes
    takes = f"{program.name} takes UDP payloads of {sizes[0]} to {sizes[-1]} B"
    if len(sizes) == 1:
        takes = f"{program.name} takes UDP payloads of {sizes[0]} B"
    elif sizes.step > 1:
        takes += f" in steps of {sizes.step}"
    fitting = [mtu for mtu in roce.PATH_MTUS if mtu + roce.OVERHEAD_BYTES <= sizes[-1]]
    mtu = max(fitting, default=roce.PATH_MTUS[0])
    set_mtu = f"set the path MTU to {mtu} (perftest: -m {mtu})"
    if sizes.step > 1 or not fitting:
        set_mtu = f"use sm4-ctr and {set_mtu}"
    lacks = [
        name
        for name, has in (("VLAN tags", program.framing.vlan), ("IPv6", program.framing.ipv6))
        if not has
    ]
    meanings = _MEANINGS | {
        "too_long": f"{takes}; for RoCE, {set_mtu}",
        "too_short": takes,
        "not_whole_blocks": f"{takes}, and never pads; sm4-ctr takes any length",
        "unknown_protocol": "only UDP is encrypted"
        + (f", and {program.name} does not parse {' or '.join(lacks)}" if lacks else ""),
    }
    for drop in _CARRIED_BY_ESP:
        meanings[drop.reason] += _USE_ESP
    if isinstance(program.framing, Bare):
        meanings[UNCOUNTED] = f"{takes}, over untagged IPv4, and counts no drops{_USE_ESP}"
    return meanings
