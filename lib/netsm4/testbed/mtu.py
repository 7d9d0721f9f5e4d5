"""Check that a switch's link ports can send the longest packet that encryption makes."""

import socket
from collections.abc import Iterator
from contextlib import suppress

from netsm4.bfrt.client import Client
from netsm4.control.ports import port_states
from netsm4.packets.frames import AROUND_PACKET
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import LINK_HEADER_BYTES
from netsm4.programs.framings.esp import layout
from netsm4.testbed.description import SwitchSpec
from netsm4.testbed.interfaces import interface_mtu

_LONGEST_PACKET = 65535
_IPV6_AND_UDP = 40 + 8


def link_mtu_faults(client: Client, spec: SwitchSpec, program: Program) -> Iterator[str]:
    """Describe each link port that would lose full-size packets, and say which MTU it needs."""
    mtus = _mtus(client, spec)
    from_hosts = [mtus.get(port, _LONGEST_PACKET) for port in spec.numbers("host")]
    needed = _encrypted_size(program, max(from_hosts, default=_LONGEST_PACKET))
    for port in spec.numbers("link"):
        if mtus.get(port, needed) < needed:
            yield (
                f"link port {port} has an MTU of {mtus[port]} B, but {program.name} sends packets "
                f"of up to {needed} B, which would be lost; raise the MTU at both ends of the link "
                f"(on Linux: ip link set NAME mtu {needed})"
            )


def _mtus(client: Client, spec: SwitchSpec) -> dict[int, int]:
    """Give each port the MTU that the switch reports, or its interface's if that is smaller."""
    mtus = {
        port: state["$TX_MTU"] - AROUND_PACKET
        for port, state in port_states(client).items()
        if state.get("$TX_MTU")
    }
    with socket.socket(type=socket.SOCK_DGRAM) as any_socket:
        for port in spec.ports:
            with suppress(OSError, ImportError):  # `doctor` names an interface that is not there.
                if port.interface:
                    mtu = interface_mtu(port.interface, any_socket)
                    mtus[port.port] = min(mtu, mtus.get(port.port, mtu))
    return mtus


def _encrypted_size(program: Program, host_mtu: int) -> int:
    """Give the size on the link of the longest IP packet that the program takes from a host."""
    longest = program.payload_sizes[-1]
    if program.framing.whole_packets:
        return layout.OVERHEAD + layout.padded(min(host_mtu, longest))
    return min(host_mtu, _IPV6_AND_UDP + longest) + LINK_HEADER_BYTES + program.nonce_bytes
