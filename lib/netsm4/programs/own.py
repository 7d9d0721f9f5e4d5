"""Put a control of the user's own, or our reference switch, into the cipher's pipe."""

import re
from dataclasses import replace
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import MACS
from netsm4.programs.common.program import Program
from netsm4.programs.common.render import render
from netsm4.programs.framings.bare.base import Bare
from netsm4.programs.framings.esp import Esp

# How each kind of framing names the fields that the reference switch matches.
_UDP_FIELDS = {
    "src_mac": "hdr.ethernet.src_addr",
    "dst_mac": {"mac_high": ("hdr.ethernet.dst_high", 32), "mac_low": ("hdr.ethernet.dst_low", 16)},
    "ports": ["hdr.ports.src_port", "hdr.ports.dst_port"],
}
_BARE_FIELDS = _UDP_FIELDS | {"dst_mac": {"mac": ("hdr.ethernet.dst_addr", 48)}}
_ESP_FIELDS = {
    "src_mac": "hdr.addresses.src",
    "dst_mac": {
        "mac_high": ("hdr.addresses.dst_high", 32),
        "mac_low": ("hdr.addresses.dst_low", 16),
    },
    "ports": ["md.after_ip"],
}


def with_own(program: Program, text: str, where: object = "the text") -> Program:
    """Add P4 text that declares `control Own`. The message of a refusal names it as `where`."""
    if not re.search(r"\bcontrol\s+Own\s*\(", text):
        raise Netsm4Error(
            f"{where} declares no `control Own(...)`; docs/your-own-switch.md shows its parameters"
        )
    return replace(program, own=text)


def _fields(program: Program) -> dict[str, Any]:
    if isinstance(program.framing, Esp):
        return _ESP_FIELDS
    return _BARE_FIELDS if isinstance(program.framing, Bare) else _UDP_FIELDS


def with_reference_switch(program: Program) -> Program:
    """Add the tables of a small top-of-rack switch."""
    return with_own(program, render("examples/reference_switch.p4.j2", **_fields(program)))


def bridging_entries(program: Program, port: int) -> list[Entry]:
    """Make the reference switch send frames with our default MAC addresses out of a port."""
    key, rest = {}, MACS[:6]
    for name, (_, bits) in _fields(program)["dst_mac"].items():
        key[name], rest = int.from_bytes(rest[: bits // 8]), rest[bits // 8 :]
    return [
        Entry("Ingress.own.source_macs", {"mac": int.from_bytes(MACS[6:])}, "NoAction"),
        Entry("Ingress.own.destination_macs", key, "Ingress.own.send", {"port": port}),
    ]
