"""Read what ESP has counted for each tunnel on one switch."""

from collections.abc import Iterable
from dataclasses import dataclass

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp import layout

# A counter sees the last loop frame and its FCS: ENC, the lanes, and all that the slot held.
_AROUND_PAYLOAD = 12 + 32 + layout.BEFORE_PAYLOAD + 4
_ICV_BYTES = 16
_COUNTERS = {
    Mode.ENCRYPT: ("Ingress.to_link.sent", layout.OVERHEAD - _ICV_BYTES - _AROUND_PAYLOAD),
    Mode.DECRYPT: ("Ingress.to_host.delivered", -_AROUND_PAYLOAD),
}


@dataclass(frozen=True)
class Traffic:
    packets: int
    bytes: int  # of IP packets as they left: ESP on the link, or the hosts' own


def tunnel_traffic(client: Client, key_ids: Iterable[int], mode: Mode) -> dict[int, Traffic]:
    """Read what the switch has sent, or delivered, by key id: over all epochs and associations."""
    table, per_packet = _COUNTERS[mode]
    ids = {layout.tunnel(key_id): key_id for key_id in key_ids}
    found = {}
    for cell in client.get([Entry(table, {"$COUNTER_INDEX": place}, None) for place in ids]):
        place, packets = cell.key["$COUNTER_INDEX"], cell.data["$COUNTER_SPEC_PKTS"]
        assert isinstance(place, int)
        size = cell.data["$COUNTER_SPEC_BYTES"] + per_packet * packets
        found[ids[place]] = Traffic(packets, size)
    return found
