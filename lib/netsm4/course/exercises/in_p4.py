"""Check the exercises that edit P4. Each check returns what is wrong, or None."""

import random
import re
from functools import cache

import pysm4

from netsm4 import HOST_PORT, LINK_PORT, Key, Netsm4Error, SoftwareSwitch, get_program, udp_frame
from netsm4.course.journey import EXAMPLE
from netsm4.course.listing import declaration, edit
from netsm4.course.sending import send_all

PROGRAM = get_program("sm4-1x2")  # the shortest that has a policy and counts its drops
_FILENAME = "your.p4"
_PAYLOADS = (EXAMPLE * 4, random.Random(8).randbytes(128))
_UNCARRIED = {
    "too short": udp_frame(bytes(20)),
    "too long": udp_frame(bytes(1024)),
    "ARP": udp_frame(b"")[:12] + b"\x08\x06" + bytes(46),
}
_BLOCKED = 53
# These ports would be dropped with port 53 after a mistake in a comparison, mask or byte order.
_OTHER_PORTS = sorted(
    {*range(1, 130), 1023, 1024, 5000, 5353, 0x3500, 0xFFFF, *(53 ^ 1 << n for n in range(16))}
    - {_BLOCKED}
)


def broken_p4() -> str:
    """Give exercise 8's program, in which all four lookups xor their result into a word."""
    return edit(PROGRAM.p4(), "{ b = value; }", "{ b = b ^ value; }")


def try_p4(source: str) -> bytes:
    """Encrypt the standard's example with a P4 text, and give the first block."""
    with _running(source) as switch:
        return send_all(switch, HOST_PORT, [udp_frame(EXAMPLE * 4)])[0].frame[-64:-48]


def repaired(source: str) -> str | None:
    """Refuse a change to `Lookups`, which could be copied from any of the other SM4 programs."""
    with _running(source) as switch:
        if _lookups(source) != _lookups(broken_p4()):
            return "it changes `control Lookups`; leave that as it is, and repair `control Round`"
        return _wrong_cipher(switch)


def _lookups(source: str) -> str:
    return re.sub(r"//.*|\s", "", declaration(source, "control Lookups"))


def counted(source: str) -> str | None:
    name = "Ingress.passes"
    with _running(source) as switch:
        if name not in switch.client.schema:
            return "Ingress has no indexed Counter named `passes`; a DirectCounter will not do"

        def count() -> int:
            switch.client.sync(name)
            return sum(row.data["$COUNTER_SPEC_PKTS"] for row in switch.client.read(name))

        table = switch.client.schema.table(name)
        if table.kind != "Counter":
            return "`passes` is not a Counter"
        if "$COUNTER_SPEC_PKTS" not in table.fields(None):
            return "`passes` counts bytes; make it count packets, with CounterType_t.PACKETS"
        for payload in _PAYLOADS:
            before = count()
            for out in switch.send(HOST_PORT, [udp_frame(payload)]).departures:
                if (added := count() - before) != out.passes:
                    return f"a packet made {out.passes} passes, and it counted {added}"
        for which, frame in _UNCARRIED.items():
            before = count()
            switch.send(HOST_PORT, [frame])
            if (added := count() - before) != 1:
                return f"a packet that is {which} was dropped in one pass, and it counted {added}"
        return _wrong_cipher(switch)


def blocked(source: str) -> str | None:
    with _running(source) as switch:
        if fault := _wrong_cipher(switch):
            return fault
        others = {
            f"to port {port}": udp_frame(_PAYLOADS[0], destination_port=port)
            for port in _OTHER_PORTS
        }
        others[f"from port {_BLOCKED}"] = udp_frame(_PAYLOADS[0], source_port=_BLOCKED)
        ids = switch.switch.inject(HOST_PORT, others.values())
        left = {out.packet: out.frame for out in switch.send(HOST_PORT, []).departures}
        for packet, which in zip(ids, others, strict=True):
            if packet not in left:
                return f"it also drops a packet {which}, which it should encrypt"
            if not left[packet].endswith(_encrypted(_PAYLOADS[0])):
                return f"a packet {which} leaves without being encrypted"

        from_hosts = [udp_frame(payload, destination_port=_BLOCKED) for payload in _PAYLOADS]
        from_link = left[ids[0]][:36] + _BLOCKED.to_bytes(2) + left[ids[0]][38:]
        if switch.send(HOST_PORT, from_hosts).departures:
            return f"a packet to port {_BLOCKED} got through"
        if switch.send(LINK_PORT, [from_link]).departures:
            return f"a packet to port {_BLOCKED} got through from the link"
        if (drops := switch.drops()) != {"unknown_protocol": len(from_hosts) + 1}:
            return f"{len(from_hosts) + 1} packets were dropped, but the counters say {drops}"
    if (now := _reasons(source)) != (before := _reasons(PROGRAM.p4())):
        return f"other packets were dropped as {before}, and now as {now}; leave their reason alone"
    return None


@cache
def _reasons(source: str) -> str:
    """Name the reasons for which that P4 drops the packets that it cannot carry."""
    with _running(source) as switch:
        switch.send(HOST_PORT, list(_UNCARRIED.values()))
        return ", ".join(sorted(switch.drops()))


def _running(source: str) -> SoftwareSwitch:
    if not isinstance(source, str):
        raise Netsm4Error("give the text of the P4, as `edit` returns it")
    return SoftwareSwitch(PROGRAM, [Key(EXAMPLE)], source=source, filename=_FILENAME)


def _wrong_cipher(switch: SoftwareSwitch) -> str | None:
    for payload in _PAYLOADS:
        frame, wanted = udp_frame(payload), _encrypted(payload)
        left = switch.send(HOST_PORT, [frame]).departures
        if not left:
            return "it drops a packet to port 5000, which it should encrypt"
        if (given := left[0].frame[-len(wanted) :]) != wanted:
            at = next(at for at in range(0, len(wanted), 16) if given[at:][:16] != wanted[at:][:16])
            block, became, right = (data[at : at + 16].hex() for data in (payload, given, wanted))
            return f"the block {block} becomes {became}, not {right}"
        if [out.frame for out in switch.send(LINK_PORT, [left[0].frame]).departures] != [frame]:
            return "it encrypts, but no longer decrypts what it sent"
    return None


@cache
def _encrypted(payload: bytes) -> bytes:
    blocks = (int.from_bytes(payload[at : at + 16]) for at in range(0, len(payload), 16))
    return b"".join(pysm4.encrypt(block, int.from_bytes(EXAMPLE)).to_bytes(16) for block in blocks)
