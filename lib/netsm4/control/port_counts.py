"""Read what the MACs of a switch's ports have counted, from the driver's $PORT_STAT table."""

from collections import Counter
from collections.abc import Iterable

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.control.ports import port_states

RECEIVED, SENT = "$FramesReceivedOK", "$FramesTransmittedAll"
_LOSSES = {"send_failed": "$FramesTransmittedwithError", "receive_failed": "$FrameswithanyError"}


def _keys(client: Client, ports: Iterable[int]) -> list[Entry]:
    added = port_states(client)
    return [Entry("$PORT_STAT", {"$DEV_PORT": port}, None) for port in ports if port in added]


def clear_port_counts(client: Client, ports: Iterable[int]) -> None:
    """Set these ports' counters to zero, which the driver does on any write to them."""
    client.modify(_keys(client, ports))


def port_totals(client: Client, ports: Iterable[int]) -> Counter[str]:
    """Add up each counter over those of the ports that have been set up."""
    totals = Counter[str]()
    for entry in client.get(_keys(client, ports)):
        totals.update(entry.data)
    return totals


def port_losses(client: Client, ports: Iterable[int]) -> dict[str, int]:
    """Count the frames that these ports have lost outside the P4 program, by reason."""
    totals = port_totals(client, ports)
    return {reason: totals[name] for reason, name in _LOSSES.items() if totals[name]}
