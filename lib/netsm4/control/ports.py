"""Bring up a switch's front ports and their loopback, through the driver's $PORT table."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.fixed import PORT
from netsm4.errors import Netsm4Error

_FECS = {"none": "BF_FEC_TYP_NONE", "fc": "BF_FEC_TYP_FC", "rs": "BF_FEC_TYP_RS"}
# The driver has two names for each code, and reads back either.
_SHORT = {"BF_FEC_TYP_FIRECODE": _FECS["fc"], "BF_FEC_TYP_REED_SOLOMON": _FECS["rs"]}
_AUTONEG = {"default": "PM_AN_DEFAULT", "on": "PM_AN_FORCE_ENABLE", "off": "PM_AN_FORCE_DISABLE"}
# The driver's lanes for each speed, and the codes that it takes there. Only Tofino 2 exceeds 100.
LANES = {1: 1, 10: 1, 25: 1, 40: 4, 50: 2, 100: 4, 200: 4, 400: 8}
_FECS_AT = {1: "none", 10: "none fc", 40: "none fc", 100: "none rs", 200: "rs", 400: "rs"}

LINK_SECONDS = 20.0  # A link trains for some seconds after its port is enabled.


@dataclass(frozen=True)
class FrontPort:
    """How one port with a connector is to be set up."""

    port: int
    lanes: range  # the port numbers that it takes, its own first
    gbps: int
    fec: str
    autoneg: str
    loopback: bool

    @property
    def fec_fault(self) -> str | None:
        """Say why the driver will refuse this port's FEC, if it will."""
        taken = _FECS_AT.get(self.gbps, " ".join(_FECS)).split()
        if self.fec in taken:
            return None
        choices = " or ".join(f'"{name}"' for name in taken)
        return f'at {self.gbps} Gbps the driver takes fec = {choices}, not "{self.fec}"'


def _entry(port: FrontPort) -> Entry:
    settings: dict[str, Any] = {
        "$SPEED": f"BF_SPEED_{port.gbps}G",
        "$FEC": _FECS[port.fec],
        "$AUTO_NEGOTIATION": _AUTONEG[port.autoneg],
        "$LOOPBACK_MODE": "BF_LPBK_MAC_NEAR" if port.loopback else "BF_LPBK_NONE",
        "$PORT_ENABLE": True,
    }
    return Entry(PORT, {"$DEV_PORT": port.port}, None, settings)


def port_states(client: Client) -> dict[int, Mapping[str, Any]]:
    """Read the fields of $PORT for each port that has been added, by device port number."""
    held: list[Any] = client.read(PORT)
    return {entry.key["$DEV_PORT"]: entry.data for entry in held}


def wait_for_links(client: Client, ports: Collection[int]) -> list[int]:
    """Wait until these ports are up, or for `LINK_SECONDS`. Give those that are still down."""
    deadline = time.monotonic() + LINK_SECONDS
    while True:
        states = port_states(client)
        down = [port for port in ports if not states.get(port, {}).get("$PORT_UP")]
        if not down or time.monotonic() > deadline:
            return down
        time.sleep(LINK_SECONDS / 100)


def wrong_settings(port: FrontPort, state: Mapping[str, Any]) -> list[str]:
    """Name the fields in which a port's state differs from how it is to be set up."""
    return [
        name
        for name, value in _entry(port).data.items()
        if _SHORT.get(state.get(name, ""), state.get(name)) != value
    ]


def bring_up(client: Client, ports: Iterable[FrontPort], listed: Collection[int]) -> int:
    """Set up those of `ports` that are not yet as described, and say how many.

    Other ports keep their link, unless one is not `listed` and lies on the lanes of one of these.
    """
    states = port_states(client)
    due = [port for port in ports if wrong_settings(port, states.get(port.port, {}))]
    others = set(listed) - {port.port for port in due}
    in_the_way = {lane for port in due for lane in port.lanes if lane in states} - others
    try:
        # The driver checks a new speed against the old FEC, so a changed port starts afresh.
        client.delete(Entry(PORT, {"$DEV_PORT": lane}, None) for lane in sorted(in_the_way))
        client.add(map(_entry, due))
    except WriteError as error:
        if not error.failures:
            raise
        failure = error.failures[0]
        number = failure.entry.key["$DEV_PORT"]
        known = next((port.fec_fault for port in due if port.port == number), None)
        fix = known or "check its number, gbps and fec against `pm show -a`"
        raise Netsm4Error(
            f"the switch at {client.address} refused port {number} "
            f"({' '.join(failure.message.split())}); {fix}"
        ) from None
    states = port_states(client)
    for port in due:
        if wrong := wrong_settings(port, states.get(port.port, {})):
            raise Netsm4Error(
                f"port {port.port} of the switch at {client.address} did not take "
                f"{', '.join(wrong)}; check that it offers that setting, or use another port"
            )
    return len(due)
