"""The site at which programs are tried on Intel's model, and UDP frames to try them with."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from ipaddress import ip_network
from typing import Any

from netsm4.packets.frames import (
    SHORTEST_FRAME,
    udp_frame,
    udp_payload,
    with_ip_checksum,
    with_payload,
)
from netsm4.programs.common.site import Policy, Route, Site, default_site
from netsm4.programs.common.wire import Role
from netsm4.targets import PORTS_PER_PIPE, Target

_CLEAR_TCP_PORT = 18515
_PROTECTED = (ip_network("10.0.0.0/16"), ip_network("2001:db8::/32"))
_KEYLESS, _UNROUTED = ip_network("10.8.0.0/16"), ip_network("10.9.0.0/16")
_CLEAR = ip_network("192.0.2.0/24")


def trial_site(target: Target) -> Site:
    """Make a site that is both ends of a tunnel, so that it can decrypt its own output."""
    site = default_site(target)
    return replace(
        site,
        loop_ports=(target.internal_port, target.internal_port + PORTS_PER_PIPE),
        routes=tuple(
            Route(prefix, port)
            for prefix in (*_PROTECTED, _KEYLESS, _CLEAR)
            for port in site.host_ports + site.link_ports
        ),
        policies=(
            Policy(_PROTECTED, (*_PROTECTED, _UNROUTED), 1, 1, _CLEAR_TCP_PORT),
            Policy(_PROTECTED, (_KEYLESS,), send_id=2, receive_id=2),
        ),
        pass_arp=True,
    )


@dataclass(frozen=True)
class Case:
    name: str
    role: Role  # of the port that it enters
    frame: bytes

    def port(self, target: Target) -> int:
        return target.first_port + (Role.HOST, Role.LINK, Role.UNUSED).index(self.role)


def _data(size: int, name: str = "") -> bytes:
    return random.Random(f"{name}{size}").randbytes(size)


def _patched(frame: bytes, at: int, new: bytes) -> bytes:
    """Overwrite bytes of an untagged IPv4 frame, and correct its header's checksum."""
    patched = bytearray(frame)
    patched[at : at + len(new)] = new
    patched[14:34] = with_ip_checksum(bytes(patched[14:34]))
    return bytes(patched)


def size_cases(sizes: Sequence[int]) -> list[Case]:
    """Make one good packet of each size, in flows that spread over the loop ports."""
    return [
        Case(f"{size} B", Role.HOST, udp_frame(_data(size), source_port=1024 + size))
        for size in sizes
    ]


def _host_frames(sizes: range) -> Iterator[tuple[str, bytes]]:
    size = next((size for size in sizes if size >= 32), sizes[-1])

    def sent(name: str, **header: Any) -> tuple[str, bytes]:
        return name, udp_frame(_data(size, name), **header)

    def patched(name: str, at: int, new: bytes) -> tuple[str, bytes]:
        return name, _patched(sent(name)[1], at, new)

    yield sent("no UDP checksum", checksum=False)
    yield sent("VLAN", vlan=7)
    yield sent("IPv6", source="2001:db8:1::1", destination="2001:db8:2::1")
    yield sent("IPv6 in a VLAN", source="2001:db8:1::1", destination="2001:db8:2::1", vlan=7)
    yield sent("unprotected", destination="192.0.2.1")
    yield sent("unprotected, with no route", destination="198.51.100.1")
    yield sent("no key", destination="10.8.0.1")
    yield sent("no route", destination="10.9.0.1")
    yield "unprotected and long", udp_frame(_data(sizes[-1]), destination="192.0.2.1")
    for bad in sorted({0, 1, sizes[0] - 1, sizes[0] + 1, sizes[-1] + sizes.step, 1400}):
        if bad >= 0 and bad not in sizes:
            yield f"{bad} B", udp_frame(_data(bad))
    yield patched("wrong UDP checksum", 40, b"\x12\x34")
    yield patched("first fragment", 20, b"\x20\x00")
    yield patched("later fragment", 20, b"\x00\x10")
    yield patched("IP options", 14, b"\x46")
    yield patched("ICMP", 23, b"\x01")
    yield patched("TCP", 23, b"\x06")
    yield patched("IP length too great", 16, (28 + size + 16).to_bytes(2, "big"))
    yield patched("unknown EtherType", 12, b"\x88\xcc")
    control = udp_frame(_data(size), destination_port=_CLEAR_TCP_PORT)
    yield "TCP to the clear port", _patched(control, 23, b"\x06")
    yield "bytes after the packet", sent("after")[1] + _data(64)
    yield "cut short", udp_frame(_data(sizes[-1], "cut"))[:-7].ljust(SHORTEST_FRAME, b"\0")
    arp = bytes.fromhex("ffffffffffff 020000000001 0806 0001 0800 06 04 0001 020000000001 0a000101")
    yield "ARP", (arp + bytes(6) + bytes([10, 0, 2, 1])).ljust(SHORTEST_FRAME, b"\0")


def odd_cases(sizes: range) -> list[Case]:
    """Make packets with other headers, clear packets, and packets that each have one fault."""
    cases = [Case(name, Role.HOST, frame) for name, frame in _host_frames(sizes)]
    good = _data(sizes[-1], "ports")
    return [
        *cases,
        Case("plaintext from the link", Role.LINK, udp_frame(good)),
        Case("unprotected, from the link", Role.LINK, udp_frame(good, destination="192.0.2.1")),
        Case("from a port with no role", Role.UNUSED, udp_frame(good)),
    ]


def tampered_cases(frame: bytes) -> list[Case]:
    """Make copies of a frame from the link, each changed in one way."""
    payload = udp_payload(frame) or frame[34:]

    def flipped(at: int, bits: int) -> bytes:
        return payload[:at] + bytes([payload[at] ^ bits]) + payload[at + 1 :]

    payloads = {
        "another version": flipped(0, 2),
        "another suite": flipped(1, 0x40),
        "another sender": flipped(2, 1),
        "an epoch with no key": flipped(3, 3),
        "a flipped bit": flipped(len(payload) - 1, 1),
        "a byte missing": payload[:-1],
    }
    return [
        Case(f"ciphertext with {name}", Role.LINK, _carrying(frame, changed))
        for name, changed in payloads.items()
    ]


def _carrying(frame: bytes, payload: bytes) -> bytes:
    """Replace the payload after the UDP header or, if there is none, after the IPv4 header."""
    if udp_payload(frame) is not None:
        return with_payload(frame, payload)
    return _patched(frame[:34] + payload, 16, (20 + len(payload)).to_bytes(2, "big"))
