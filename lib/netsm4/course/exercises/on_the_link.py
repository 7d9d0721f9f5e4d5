"""Check the exercises that change a packet on the link. Each check returns what is wrong, or None.

The key is drawn anew for each check and never shown, so no answer can depend on it.
"""

import random
import secrets
import zlib
from collections.abc import Callable

from netsm4 import (
    HOST_PORT,
    LINK_PORT,
    Key,
    Netsm4Error,
    SoftwareSwitch,
    get_program,
    udp_frame,
    udp_payload,
    with_payload,
)
from netsm4.course.sending import send_all

Tamper = Callable[[bytes], bytes]

_PAYMENTS = (b"Pay to Alice:", b"9000 yuan", b"Pay to Mallory:", b"1 yuan")


def swapped_payees(answer: Tamper) -> str | None:
    alice, much, mallory, little = (line.ljust(16) for line in _PAYMENTS)
    (text,) = _delivered("sm4-1x2", [alice + much + mallory + little], answer)
    if text in (mallory + much + alice + little, alice + little + mallory + much):
        return None
    return f"the bank reads {b' '.join(text.split())!r}"


def forged_order(answer: Tamper) -> str | None:
    """Send each order from another account, so that the forger cannot know its CRC."""
    accounts = random.Random(11).sample(range(10**7, 10**8), 3)
    orders = [b"Pay 0000100 yuan from %d" % account for account in accounts]
    delivered = _delivered("sm4-ctr", [order + _crc(order) for order in orders], answer)
    for order, payload in zip(orders, delivered, strict=True):
        text, crc = payload[:-4], payload[-4:]
        if text != order.replace(b"Pay 0000100", b"Pay 9000100"):
            return f"the bank reads {text!r}"
        if crc != _crc(text):
            return "the bank reads the amount that you want, but refuses it: the CRC is wrong"
    return None


def _crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def _delivered(program: str, payloads: list[bytes], tamper: Tamper) -> list[bytes]:
    """Give what the far host receives when `tamper` rewrites each UDP payload on the link."""
    with SoftwareSwitch(get_program(program), [Key(secrets.token_bytes(16))]) as switch:
        forged = []
        for out in send_all(switch, HOST_PORT, list(map(udp_frame, payloads))):
            changed = tamper(udp_payload(out.frame) or b"")
            if not isinstance(changed, bytes | bytearray):
                raise Netsm4Error(f"it returns {type(changed).__name__}; return the new bytes")
            forged.append(with_payload(out.frame, bytes(changed)))
        return [udp_payload(out.frame) or b"" for out in send_all(switch, LINK_PORT, forged)]
