"""Put a whole IP packet into an Ethernet frame, and find it in one."""

from collections.abc import Sequence

from netsm4.packets.frames import SHORTEST_FRAME, udp_frame

UDP, ESP = 17, 50  # IP's protocol numbers
_ETHER_TYPES = {4: b"\x08\x00", 6: b"\x86\xdd"}
_TAG_TYPES = (b"\x81\x00", b"\x88\xa8")  # 802.1Q and 802.1ad
_ADDRESSES = udp_frame(b"")[:12]


def ip_frame(packet: bytes, vlans: Sequence[int] = ()) -> bytes:
    """Frame a packet as a network card sends it: padded to Ethernet's least size, with no FCS."""
    tags = b"".join(_TAG_TYPES[0] + vlan.to_bytes(2) for vlan in vlans)
    ether_type = _ETHER_TYPES[6 if packet[0] >> 4 == 6 else 4]
    return (_ADDRESSES + tags + ether_type + packet).ljust(SHORTEST_FRAME, b"\0")


def ip_bytes(frame: bytes) -> bytes | None:
    """Give all of a frame from its IP header on, or None if it has no IP header."""
    at = 12
    while frame[at : at + 2] in _TAG_TYPES:
        at += 4
    ether_type, rest = frame[at : at + 2], frame[at + 2 :]
    return rest if len(rest) >= 20 and _ETHER_TYPES.get(rest[0] >> 4) == ether_type else None


def stated_length(packet: bytes) -> int:
    """Give the length of a whole IP packet according to its header."""
    return int.from_bytes(packet[2:4]) if packet[0] >> 4 == 4 else 40 + int.from_bytes(packet[4:6])


def ip_packet(frame: bytes) -> bytes | None:
    """Give the IP packet after any VLAN tags, without padding, or None if it is not whole."""
    packet = ip_bytes(frame)
    if packet is None:
        return None
    length = stated_length(packet)
    return packet[:length] if 20 <= length <= len(packet) else None


def transport(packet: bytes) -> tuple[int, bytes]:
    """Give the number of the protocol that follows an IP header, and all the bytes after it."""
    if packet[0] >> 4 == 4:
        return packet[9], packet[4 * (packet[0] & 0xF) :]
    return packet[6], packet[40:]
