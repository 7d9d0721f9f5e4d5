"""Read the values that a user types into `bfrt_python`, and print values as it does."""

from ipaddress import IPv4Address
from typing import Any

from netaddr import EUI, AddrFormatError

from netsm4.bfrt.entries import Lpm, Range, Ternary
from netsm4.bfrt.schema import Field
from netsm4.bfrt.shell.connection import BfRtTableError

_DECIMAL = {
    *("$MATCH_PRIORITY", "$COUNTER_SPEC_BYTES", "$COUNTER_SPEC_PKTS"),
    *("num_pipes", "num_stages", "num_max_ports", "num_front_ports", "pcie_cpu_port"),
    *("lrt_dr_timeout_usec", "flow_learn_timeout_usec"),
}


def key_value(field: Field, given: Any) -> Any:
    """Read a key field, which takes a pair unless it is exact. What is left out is zero.

    A ternary value without a mask must match in every bit.
    """
    if field.holds == "string":
        return str(given)
    if field.match not in (Ternary, Lpm, Range):
        return _number(field, given)
    first, second = given
    if field.match is Ternary and first is not None and second is None:
        second = -1
    if field.match is Ternary and isinstance(second, int) and second < 0:
        second &= (1 << field.bits) - 1
    return [_number(field, first), _number(field, second)]


def data_value(field: Field, given: Any) -> Any:
    """Read a data field. If it is left out, it is zero where it is mandatory and otherwise None."""
    if field.read_only and given is not None:
        print(f"Skipping input for read only field: {field.name.encode()!r}")
    if field.read_only or (given is None and not field.mandatory):
        return None
    try:
        if field.repeated or field.holds == "buffer":
            return [_number(field, each) for each in (() if given is None else given)]
        if field.holds == "float":
            return float(given or 0)
    except (TypeError, ValueError):
        wanted = "a number" if field.holds == "float" else "a list"
        raise BfRtTableError(f"Error: {field.name} takes {wanted}.") from None
    return str(given) if field.holds == "string" else _number(field, given)


def _number(field: Field, given: Any) -> int:
    """Read a number or an address. A message leaves the value out, since it may be a key."""
    try:
        number = _from_text(given) if isinstance(given, str) else int(0 if given is None else given)
    except (TypeError, ValueError, AddrFormatError):
        raise BfRtTableError(
            f"Error: {field.name} takes a number, an IPv4 address or a MAC address. "
            "Give a prefix's length in a parameter of its own, and an IPv6 address as "
            "ipaddress.ip_address(TEXT)."
        ) from None
    if -1 << field.bits <= 2 * number < 0:
        number += 1 << field.bits  # A signed field holds its two's complement.
    if number >> field.bits:
        raise BfRtTableError(
            f"Error: input for field {field.name} is greater than {field.bits} bits."
        )
    return number


def _from_text(text: str) -> int:
    if "." in text:
        return int(IPv4Address(text))
    return int(EUI(text)) if ":" in text or "-" in text[1:] else int(text, 0)


def shown(field: Field, value: Any) -> Any:
    """Format a value for printing. A key field that is not exact gives a pair of texts."""
    if field.match in (Ternary, Lpm, Range):
        return tuple(_hex(field, part) for part in value)
    plain = field.holds != "number" or field.name in _DECIMAL or not isinstance(value, int)
    return str(value) if plain else _hex(field, value)


def _hex(field: Field, value: int) -> str:
    return f"0x{value:0{field.bits // 4}X}"
