"""Build UDP frames, and find the payload in one."""

import struct
from dataclasses import dataclass
from ipaddress import ip_address

MACS = bytes.fromhex("020000000002 020000000001")
_VLAN, IPV4, IPV6 = b"\x81\x00", b"\x08\x00", b"\x86\xdd"
_UDP = 17
SHORTEST_FRAME = 60  # before the FCS; a network card pads to this
AROUND_PACKET = 14 + 4  # Ethernet's header and FCS, which a switch port's MTU includes


@dataclass(frozen=True)
class Offsets:
    """Where a UDP frame's headers start, and its IP version."""

    ip: int
    udp: int
    version: int


def offsets(frame: bytes) -> Offsets | None:
    """Find a UDP frame's headers, or give None if the frame is not UDP."""
    ip = 18 if frame[12:14] == _VLAN else 14
    kind = frame[ip - 2 : ip]
    if kind == IPV4 and len(frame) >= ip + 28 and frame[ip + 9] == _UDP:
        return Offsets(ip, ip + 4 * (frame[ip] & 0xF), 4)
    if kind == IPV6 and len(frame) >= ip + 48 and frame[ip + 6] == _UDP:
        return Offsets(ip, ip + 40, 6)
    return None


def _checksum(data: bytes) -> int:
    from scapy.utils import checksum  # Slow to import, and most commands build no frame.

    return checksum(data)


def with_ip_checksum(header: bytes) -> bytes:
    """Work out an IPv4 header's checksum again."""
    before, after = header[:10], header[12:]
    return before + _checksum(before + after).to_bytes(2, "big") + after


def udp_payload(frame: bytes) -> bytes | None:
    """Give a frame's UDP payload without Ethernet's padding, or None if it is not UDP."""
    at = offsets(frame)
    if at is None:
        return None
    return frame[at.udp + 8 : at.udp + int.from_bytes(frame[at.udp + 4 : at.udp + 6], "big")]


def with_payload(frame: bytes, payload: bytes) -> bytes:
    """Put a UDP frame's headers around another payload. A zero UDP checksum stays zero."""
    at = offsets(frame)
    if at is None:
        raise ValueError("this is not a UDP frame, so it has no payload to replace")
    ip, udp = bytearray(frame[at.ip : at.udp]), bytearray(frame[at.udp : at.udp + 8])
    udp[4:6] = length = (8 + len(payload)).to_bytes(2, "big")
    if at.version == 4:
        ip[2:4] = (len(ip) + 8 + len(payload)).to_bytes(2, "big")
        ip[:] = with_ip_checksum(bytes(ip))
        addresses = ip[12:20]
    else:
        ip[4:6] = length
        addresses = ip[8:40]
    if any(udp[6:8]):
        total = _checksum(bytes(addresses) + bytes([0, _UDP]) + length + udp[:6] + payload)
        udp[6:8] = (total or 0xFFFF).to_bytes(2, "big")  # 0 would mean that there is none
    return (frame[: at.ip] + ip + udp + payload).ljust(SHORTEST_FRAME, b"\0")


def ipv4_frame(frame: bytes, protocol: int, payload: bytes) -> bytes:
    """Put an untagged IPv4 frame's Ethernet and IP headers around another protocol's payload."""
    ip = bytearray(frame[14:34])
    ip[2:4] = (len(ip) + len(payload)).to_bytes(2, "big")
    ip[9] = protocol
    return (frame[:14] + with_ip_checksum(bytes(ip)) + payload).ljust(SHORTEST_FRAME, b"\0")


def udp_frame(
    payload: bytes,
    *,
    source: str = "10.0.1.1",
    destination: str = "10.0.2.1",
    source_port: int = 49152,
    destination_port: int = 5000,
    vlan: int | None = None,
    checksum: bool = True,
) -> bytes:
    """Build a UDP frame as a host sends it, with no FCS. Its addresses choose IPv4 or IPv6."""
    sender, receiver = ip_address(source), ip_address(destination)
    if sender.version != receiver.version:
        raise ValueError(f"{source} and {destination} are of different IP versions")
    if sender.version == 4:
        ip = IPV4 + struct.pack(">BxxxHHBBxx", 0x45, 0, 0x4000, 64, _UDP)
    else:
        ip = IPV6 + struct.pack(">IxxBB", 6 << 28, _UDP, 64)
    tag = b"" if vlan is None else _VLAN + vlan.to_bytes(2, "big")
    udp = struct.pack(">HHxxH", source_port, destination_port, checksum)
    return with_payload(MACS + tag + ip + sender.packed + receiver.packed + udp, payload)
