"""The IP packets with which ESP is counted and tried. Each costs Intel's model many passes."""

import random
from collections.abc import Sequence
from typing import Any

from netsm4.packets.frames import ipv4_frame, udp_frame
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.common import cases
from netsm4.programs.common.cases import Case
from netsm4.programs.common.wire import Role

# The shortest and the longest; every length of padding; a tail that is empty, that the trailer
# just fills, and that it overflows; and a release that begins with a row.
SIZES = (20, 46, 47, 64, 93, 110, 1500)
_IPV6 = {"source": "2001:db8:1::1", "destination": "2001:db8:2::1"}
_FOR_EXPERIMENTS = 253  # the IP protocol of RFC 3692


def sample_packet(size: int, **addresses: Any) -> bytes:
    """Make an IP packet of this size. It is UDP if it is long enough for that."""
    data = random.Random(size).randbytes(size)
    empty = udp_frame(b"", **addresses)
    headers = len(ip_packet(empty) or b"")
    if size >= headers:
        return ip_packet(udp_frame(data[headers:], **addresses)) or b""
    return ip_packet(ipv4_frame(empty, _FOR_EXPERIMENTS, data[20:])) or b""


def good_cases(sizes: Sequence[int]) -> list[Case]:
    return [Case(f"{size} B", Role.HOST, ip_frame(sample_packet(size))) for size in sizes]


def odd_cases(longest: int) -> list[Case]:
    """List the odd cases of the UDP programs, most of which ESP carries, and ESP's own."""
    own = {
        "two tags": ip_frame(sample_packet(25), [7, 8]),
        "IPv6 in two tags": ip_frame(sample_packet(77, **_IPV6), [7, 8]),
        "DSCP and ECN": ip_frame(_with_class(sample_packet(46), 0x6A)),
        "DSCP and ECN in IPv6": ip_frame(_with_class(sample_packet(48, **_IPV6), 0xB9), [7]),
        "three tags": ip_frame(sample_packet(60), [7, 8, 9]),
        "a byte too long": ip_frame(sample_packet(longest + 1)),
        "from an address outside the tunnel": ip_frame(sample_packet(48, source="192.0.2.9")),
    }
    shared = [case for case in cases.odd_cases(range(32, 33)) if not case.name.endswith(" B")]
    return shared + [Case(name, Role.HOST, frame) for name, frame in own.items()]


def _with_class(packet: bytes, traffic_class: int) -> bytes:
    """Set the traffic class of a packet that has none. ESP does not check an IPv4 checksum."""
    shift = 4 if packet[0] >> 4 == 6 else 0
    return (int.from_bytes(packet[:2]) | traffic_class << shift).to_bytes(2) + packet[2:]


def tampered_cases(frame: bytes) -> list[Case]:
    """Change an untagged frame that has been accepted once already, in one way for each case."""
    esp = frame[34:]

    def flipped(at: int) -> bytes:
        return esp[:at] + bytes([esp[at] ^ 0x10]) + esp[at + 1 :]

    changed = {
        "no change": esp,
        "another SPI": flipped(3),
        "another sequence number": flipped(5),
        "another IV": flipped(15),
        "a flipped bit": flipped(20),
        "another ICV": flipped(len(esp) - 1),
        "a byte missing": esp[:-1],
        "a word missing": esp[:-4],
        "no payload": esp[:32],
    }
    return [
        Case(f"ESP with {name}", Role.LINK, ipv4_frame(frame, 50, payload))
        for name, payload in changed.items()
    ]
