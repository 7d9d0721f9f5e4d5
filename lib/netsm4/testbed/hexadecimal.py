"""Read the keys and messages that users type in hexadecimal."""

import re

from netsm4.errors import Netsm4Error


def parse_hex(text: str, what: str) -> bytes:
    """Read hex digits as people copy them: in either case, after 0x, or with spaces or colons."""
    digits = re.sub(r"\b0[xX]|[\s:]", "", text)
    if not re.fullmatch(r"[0-9a-fA-F]*", digits):
        raise Netsm4Error(f"{what} is not hexadecimal; use only the digits 0-9 and a-f")
    if len(digits) % 2:
        raise Netsm4Error(f"{what} has {len(digits)} hex digits; a byte takes two")
    return bytes.fromhex(digits)
