"""Checks of the exercises that run in the software switch. Each gives what is wrong, or None."""

import secrets
from collections.abc import Callable

from netsm4.course.journey import EXAMPLE
from netsm4.course.listing import edit
from netsm4.packets.frames import udp_frame, udp_payload, with_payload
from netsm4.programs import get_program
from netsm4.programs.common.site import HOST_PORT, LINK_PORT, Key
from netsm4.testbed.software import SoftwareSwitch, run_message

PROGRAM = get_program("sm4-1x2")  # the shortest to read, and the quickest to load
_CIPHERTEXT = bytes.fromhex("681edf34d206965e86b3e94f536e4246")  # the standard's, for EXAMPLE
_FILENAME = "your.p4"
_PAYMENTS = (b"Pay to Alice:", b"9000 yuan", b"Pay to Mallory:", b"1 yuan")


def broken_p4() -> str:
    """The program, with one mistake in its round."""
    return edit(PROGRAM.p4(), "{ b = value; }", "{ b = b ^ value; }")


def try_p4(source: str) -> bytes:
    """The first block that a P4 text makes of the standard's example."""
    return run_message(PROGRAM, EXAMPLE, EXAMPLE * 4, source=source, filename=_FILENAME).output[:16]


def swapped_payees(answer: Callable[[bytes], bytes]) -> str | None:
    """The key is new each time, so only moving ciphertext can succeed."""
    alice, much, mallory, little = (line.ljust(16) for line in _PAYMENTS)
    with SoftwareSwitch(PROGRAM, [Key(secrets.token_bytes(16))]) as switch:
        (sent,) = switch.send(HOST_PORT, [udp_frame(alice + much + mallory + little)]).departures
        forged = with_payload(sent.frame, answer(udp_payload(sent.frame) or b""))
        delivered = switch.send(LINK_PORT, [forged]).departures
        if not delivered:
            return f"the switch dropped it: {', '.join(switch.drops())}"
    text = udp_payload(delivered[0].frame) or b""
    if text in (mallory + much + alice + little, alice + little + mallory + much):
        return None
    return f"the bank reads {b' '.join(text.split())!r}"


def repaired(source: str) -> str | None:
    with _running(source) as switch:
        return _encrypts(switch)


def counted(source: str) -> str | None:
    with _running(source) as switch:
        if "Ingress.passes" not in switch.client.schema:
            return "Ingress has no counter named `passes`"
        if fault := _encrypts(switch):
            return fault
        (again,) = switch.send(HOST_PORT, [udp_frame(bytes(64))]).departures
        switch.client.sync("Ingress.passes")
        count = sum(row.data["$COUNTER_SPEC_PKTS"] for row in switch.client.read("Ingress.passes"))
    wanted = 2 * again.passes
    return None if count == wanted else f"two packets made {wanted} passes, and it counted {count}"


def blocked(source: str) -> str | None:
    with _running(source) as switch:
        if switch.send(HOST_PORT, [udp_frame(bytes(64), destination_port=53)]).departures:
            return "a packet for port 53 got through"
        if (drops := switch.drops()) != {"unknown_protocol": 1}:
            return f"it was dropped, but the counters say {drops}"
        return _encrypts(switch, source_port=53)


def _running(source: str) -> SoftwareSwitch:
    return SoftwareSwitch(PROGRAM, [Key(EXAMPLE)], source=source, filename=_FILENAME)


def _encrypts(switch: SoftwareSwitch, source_port: int = 49152) -> str | None:
    left = switch.send(HOST_PORT, [udp_frame(EXAMPLE * 4, source_port=source_port)]).departures
    if not left:
        return f"it drops a packet from port {source_port} to port 5000, which it should encrypt"
    if left[0].frame[-64:] != _CIPHERTEXT * 4:
        return f"the standard's example gives {left[0].frame[-16:].hex()}, not {_CIPHERTEXT.hex()}"
    return None
