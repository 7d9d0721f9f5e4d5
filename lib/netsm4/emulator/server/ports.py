"""The port tables. Of $PORT's settings, only loopback changes what the software switch does.

Connectors are numbered from 1 in the order of their ports, and the CPU's MAC comes last. A real
board has an order of its own.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported
from netsm4.emulator.chips import PIPES, PORTS_PER_PIPE, Chip
from netsm4.emulator.fixed_schema import ERRORS, STATISTICS, TOTALS
from netsm4.emulator.server.store import Store
from netsm4.emulator.state.port_counts import OCTETS, SIZES
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

_PORT = "$DEV_PORT"
_UNSET = {
    "$PORT_ENABLE": False,
    "$AUTO_NEGOTIATION": "PM_AN_DEFAULT",
    "$LOOPBACK_MODE": "BF_LPBK_NONE",
    "$TX_MTU": 10240,
    "$RX_MTU": 10240,
    "$PORT_DIR": "PM_PORT_DIR_DEFAULT",
    **dict.fromkeys(["$TX_PFC_EN_MAP", "$RX_PFC_EN_MAP"], 0),
    **dict.fromkeys(["$TX_PAUSE_FRAME_EN", "$RX_PAUSE_FRAME_EN", "$CUT_THROUGH_EN"], False),
}


def connectors(chip: Chip) -> dict[int, tuple[int, int]]:
    """Return the connector and the channel of each port that has a MAC."""
    ports = [pipe * PORTS_PER_PIPE + port for pipe in range(PIPES) for port in chip.front_ports]
    ports += chip.cpu_mac_ports
    return {port: (at // chip.lanes + 1, at % chip.lanes) for at, port in enumerate(ports)}


class Ports(Store):
    """$PORT. A port is up while it is enabled, and `changed` is called when that changes."""

    def __init__(self, switch: Switch, changed: Callable[[Entry, bool], None]) -> None:
        self._switch, self._connectors, self._changed = switch, connectors(switch.chip), changed
        self._added: dict[int, Entry] = {}

    def add(self, entry: Entry) -> None:
        port = self._number(entry)
        if port in self._added:
            raise EntryExists(f"port {port} has been added already")
        if not entry.data.keys() >= {"$SPEED", "$FEC"}:
            raise Netsm4Error(f"adding port {port} needs both $SPEED and $FEC")
        self._added[port] = replace(entry, data=_UNSET)
        self._switch.port_counts(port, clear=True)
        self.modify(entry)

    def modify(self, entry: Entry) -> None:
        port = self.existing(entry)
        before = self._added[port].data
        data = {**before, **entry.data}
        connector, channel = self._connectors[port]
        data |= {"$PORT_UP": data["$PORT_ENABLE"], "$IS_VALID": True, "$IS_INTERNAL": False}
        data |= {"$CONN_ID": connector, "$CHNL_ID": channel, "$PORT_NAME": f"{connector}/{channel}"}
        self._added[port] = replace(entry, data=data)
        self._switch.set_loopback(port, data["$LOOPBACK_MODE"] != "BF_LPBK_NONE")
        if data["$PORT_UP"] != before["$PORT_ENABLE"]:
            self._changed(entry, data["$PORT_UP"])

    def delete(self, entry: Entry) -> None:
        port = self.existing(entry)
        del self._added[port]
        self._switch.set_loopback(port, False)

    def clear(self, table: str) -> None:
        for entry in self.read(table):
            self.delete(entry)

    def read(self, table: str) -> list[Entry]:
        return [self._with_mtu(port, entry) for port, entry in sorted(self._added.items())]

    def _with_mtu(self, port: int, entry: Entry) -> Entry:
        """Give a port that is attached to an interface the MTU of that interface."""
        if port not in self._switch.attached:
            return entry
        longest = self._switch.attached[port].longest_frame()
        return replace(entry, data={**entry.data, "$TX_MTU": longest, "$RX_MTU": longest})

    def existing(self, entry: Entry) -> int:
        port = self._number(entry)
        if port not in self._added:
            raise EntryMissing(f"port {port} has not been added")
        return port

    def _number(self, entry: Entry) -> int:
        port = entry.key.get(_PORT)
        if not isinstance(port, int) or port not in self._connectors:
            raise Netsm4Error(f"port {port} has no MAC to configure")
        return port


class PortFacts(Store):
    """$PORT_STAT, and the tables that find a port. A write to a port's counts clears them."""

    def __init__(self, switch: Switch, ports: Ports) -> None:
        self._switch, self._ports = switch, ports

    def add(self, entry: Entry) -> None:
        raise NotSupported(f"the entries of {entry.table} cannot be added or deleted")

    delete = add

    def modify(self, entry: Entry) -> None:
        _check_counts(entry.table)
        self._switch.port_counts(self._ports.existing(entry), clear=True)

    def clear(self, table: str) -> None:
        _check_counts(table)
        for entry in self.read(table):
            self.modify(entry)

    def read(self, table: str) -> list[Entry]:
        if table == "$PORT_STAT":
            added = self._ports.read(table)
            return [Entry(table, each.key, None, self._counts(each.key[_PORT])) for each in added]

        def key(connector: int, channel: int) -> dict[str, Any]:
            if table == "$PORT_FP_IDX_INFO":
                return {"$FP_IDX": (connector - 1) * self._switch.chip.lanes + channel}
            if table == "$PORT_STR_INFO":
                return {"$PORT_NAME": f"{connector}/{channel}"}
            return {"$CONN_ID": connector, "$CHNL_ID": channel}

        places = connectors(self._switch.chip).items()
        return [Entry(table, key(*place), None, {_PORT: port}) for port, place in places]

    def _counts(self, port: Any) -> dict[str, int]:
        data = dict.fromkeys(ERRORS, 0)
        for counts, names, totals in zip(
            self._switch.port_counts(port), STATISTICS, TOTALS, strict=True
        ):
            frames = sum(counts[: len(SIZES)])
            data.update(
                zip([*totals, *names], [frames, frames, counts[OCTETS], *counts], strict=True)
            )
        if attachment := self._switch.attached.get(port):
            data["$FramesTransmittedwithError"] = attachment.failed_sends
        return data


def _check_counts(table: str) -> None:
    if table != "$PORT_STAT":
        raise NotSupported(f"{table} can only be read")
