"""Turn each link layer of captures into the Ethernet frame that a switch would see."""

from collections.abc import Callable

from netsm4.packets.frames import IPV4, IPV6, MACS

ETHERNET = 1


def _from_ip(packet: bytes) -> bytes:
    return MACS + (IPV6 if packet[:1] >= b"\x60" else IPV4) + packet


def _from_cooked(address: bytes, protocol: bytes, packet: bytes) -> bytes:
    """Rebuild a frame from what Linux keeps: the sender's address and the EtherType."""
    return MACS[:6] + (address if len(address) == 6 else MACS[6:]) + protocol + packet


def _linux_cooked(data: bytes) -> bytes:
    return _from_cooked(data[6:14][: int.from_bytes(data[4:6])], data[14:16], data[16:])


def _linux_cooked_v2(data: bytes) -> bytes:
    return _from_cooked(data[12:20][: int.from_bytes(data[11:12])], data[:2], data[20:])


# The keys are the link types of tcpdump.org/linktypes.html.
AS_ETHERNET: dict[int, Callable[[bytes], bytes]] = {
    ETHERNET: bytes,
    **dict.fromkeys((0, 108), lambda data: _from_ip(data[4:])),  # BSD's loopback
    **dict.fromkeys((101, 228, 229), _from_ip),  # tunnels
    113: _linux_cooked,  # tcpdump -i any
    276: _linux_cooked_v2,
}
