"""Bring up a switch's front ports and their loopback, through the driver's $PORT table."""

from collections.abc import Iterable, Mapping
from typing import Any

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.fixed import PORT
from netsm4.errors import Netsm4Error
from netsm4.testbed.description import Port

_FECS = {"none": "BF_FEC_TYP_NONE", "fc": "BF_FEC_TYP_FC", "rs": "BF_FEC_TYP_RS"}
# The driver has two names for each code, and reads back either.
_SHORT = {"BF_FEC_TYP_FIRECODE": _FECS["fc"], "BF_FEC_TYP_REED_SOLOMON": _FECS["rs"]}
_AUTONEG = {"default": "PM_AN_DEFAULT", "on": "PM_AN_FORCE_ENABLE", "off": "PM_AN_FORCE_DISABLE"}


def _entry(port: Port) -> Entry:
    settings: dict[str, Any] = {
        "$SPEED": f"BF_SPEED_{port.gbps}G",
        "$FEC": _FECS[port.fec],
        "$AUTO_NEGOTIATION": _AUTONEG[port.autoneg],
        "$LOOPBACK_MODE": "BF_LPBK_MAC_NEAR" if port.role == "loop" else "BF_LPBK_NONE",
        "$PORT_ENABLE": True,
    }
    return Entry(PORT, {"$DEV_PORT": port.port}, None, settings)


def port_states(client: Client) -> dict[int, Mapping[str, Any]]:
    """The fields of $PORT for each port that has been added, by device port number."""
    held: list[Any] = client.read(PORT)
    return {entry.key["$DEV_PORT"]: entry.data for entry in held}


def unlike_settings(port: Port, state: Mapping[str, Any]) -> list[str]:
    """The fields in which a port's state departs from the testbed file."""
    return [
        name
        for name, value in _entry(port).data.items()
        if _SHORT.get(state.get(name, ""), state.get(name)) != value
    ]


def bring_up(client: Client, ports: Iterable[Port]) -> int:
    """Set up the ports that are not as described, and say how many. The rest keep their link."""
    front = [port for port in ports if not port.internal]
    states = port_states(client)
    due = [port for port in front if unlike_settings(port, states.get(port.port, {}))]
    try:
        # The driver checks a new speed against the old FEC, so a changed port starts afresh.
        client.delete(_entry(port) for port in due if port.port in states)
        client.add(map(_entry, due))
    except WriteError as error:
        if not error.failures:
            raise
        failure = error.failures[0]
        raise Netsm4Error(
            f"the switch at {client.address} refused port {failure.entry.key['$DEV_PORT']} "
            f"({' '.join(failure.message.split())}); check its number, gbps and fec against "
            "`pm show -a`, and delete any other port on its lanes"
        ) from None
    states = port_states(client)
    for port in due:
        if wrong := unlike_settings(port, states.get(port.port, {})):
            raise Netsm4Error(
                f"port {port.port} of the switch at {client.address} did not take "
                f"{', '.join(wrong)}; check that it offers that setting, or use another port"
            )
    return len(due)
