"""The traffic manager's tables: multicast groups and mirror sessions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import NotSupported
from netsm4.emulator.chips import Chip, check_port
from netsm4.emulator.state.records import Records
from netsm4.errors import Netsm4Error

PORTS, NODES, ECMPS = "$DEV_PORT", "$MULTICAST_NODE_ID", "$MULTICAST_ECMP_ID"
LAGS, RID, TO_CPU = "$MULTICAST_LAG_ID", "$MULTICAST_RID", "$COPY_TO_CPU_PORT_ENABLE"
GROUP_LISTS = {
    NODES: ("$MULTICAST_NODE_L1_XID_VALID", "$MULTICAST_NODE_L1_XID"),
    ECMPS: ("$MULTICAST_ECMP_L1_XID_VALID", "$MULTICAST_ECMP_L1_XID"),
}
SESSION = {
    "$session_enable": False,
    "$direction": "BOTH",
    "$ucast_egress_port": 0,
    "$ucast_egress_port_valid": False,
    "$egress_port_queue": 0,
    "$ingress_cos": 0,
    "$packet_color": "GREEN",
    "$level1_mcast_hash": 0,
    "$level2_mcast_hash": 0,
    "$mcast_grp_a": 0,
    "$mcast_grp_a_valid": False,
    "$mcast_grp_b": 0,
    "$mcast_grp_b_valid": False,
    "$mcast_l1_xid": 0,
    "$mcast_l2_xid": 0,
    "$mcast_rid": 0,
    "$icos_for_copy_to_cpu": 0,
    "$copy_to_cpu": False,
    "$max_pkt_len": 0,
}


class Request(NamedTuple):
    """The copies that a packet asks for. The names are those of the intrinsic metadata."""

    groups: tuple[int, ...]
    copy_to_cpu: int
    level1_mcast_hash: int
    level2_mcast_hash: int
    level1_exclusion_id: int
    level2_exclusion_id: int
    rid: int


class Copy(NamedTuple):
    port: int
    rid: int = 0
    first: bool = False  # of its node


class _Linked(Records):
    """Entries that list ports, or entries of other tables, which must exist."""

    def __init__(
        self, name: str, size: int, defaults: Any, always: bool = False, links: Any = None
    ) -> None:
        super().__init__(name, size, defaults, always)
        self._links: dict[str, Records] = links or {}  # by the field that lists their entries

    def _replace(self, number: int, old: Any, new: Any) -> None:
        for port in (new or {}).get(PORTS, ()):
            check_port(port)
        for name, table in self._links.items() if new else ():
            for each in new[name]:
                table.held(each)
            if self.name == "$pre.mgid" and any(
                len(new[other]) != len(new[name]) for other in GROUP_LISTS[name]
            ):
                raise Netsm4Error(f"{' and '.join(GROUP_LISTS[name])} must be as long as {name}")


class _Sessions(Records):
    def _put(self, entry: Entry, base: Any) -> None:
        if entry.action != "$normal":
            raise NotSupported("the software switch has only the mirror action $normal")
        if not 0 < self._number(entry) < self.size:
            raise Netsm4Error(f"a mirror session's $sid is 1 to {self.size - 1}")
        super()._put(entry, base)

    def _replace(self, number: int, old: Any, new: Any) -> None:
        if new and new["$ucast_egress_port_valid"]:
            check_port(new["$ucast_egress_port"])


class _Ports(Records):
    def _replace(self, number: int, old: Any, new: Any) -> None:
        check_port(number)


class Replication:
    def __init__(self, chip: Chip) -> None:
        self._cpu_port = chip.cpu_port
        self.global_rid = 0  # A packet with this RID is pruned in every node.
        self.sessions = _Sessions("$mirror.cfg", 1 << chip.widths["MIRROR_ID_WIDTH"], SESSION)
        self._lags = _Linked("$pre.lag", 255, {PORTS: []}, always=True)
        self._prunes = _Linked("$pre.prune", 288, {PORTS: []}, always=True)
        self._ports = _Ports("$pre.port", 288, {TO_CPU: False}, always=True)
        self._nodes = _Linked("$pre.node", 1 << 24, {RID: 0, LAGS: [], PORTS: []})
        self._ecmps = _Linked("$pre.ecmp", 1 << 24, {NODES: []}, links={NODES: self._nodes})
        lists: dict = {name: [] for ids, rest in GROUP_LISTS.items() for name in (ids, *rest)}
        links = {NODES: self._nodes, ECMPS: self._ecmps}
        self._groups = _Linked("$pre.mgid", 1 << 16, lists, links=links)
        tables = (self._lags, self._prunes, self._ports, self._nodes, self._ecmps, self._groups)
        self.tables = {table.name: table for table in (self.sessions, *tables)}

    def mirrored(self, session: int, gress: str) -> tuple[list[Copy], int]:
        """Return a session's copies, and the most bytes of each, which is 0 for no limit."""
        data = _data(self.sessions, session)
        if not data["$session_enable"] or data["$direction"] not in ("BOTH", gress.upper()):
            return [], 0
        groups = [data[name] for name in ("$mcast_grp_a", "$mcast_grp_b") if data[f"{name}_valid"]]
        names = "$copy_to_cpu $level1_mcast_hash $level2_mcast_hash $mcast_l1_xid $mcast_l2_xid"
        request = Request(tuple(groups), *(data[name] for name in [*names.split(), "$mcast_rid"]))
        unicast = [Copy(data["$ucast_egress_port"])] * data["$ucast_egress_port_valid"]
        return unicast + self.copies(request), data["$max_pkt_len"]

    def copies(self, request: Request) -> list[Copy]:
        copies = []
        if request.copy_to_cpu:
            chosen = [port for port in self._ports.entries if self._ports.held(port)[TO_CPU]]
            copies.append(Copy(chosen[-1] if chosen else self._cpu_port))
        pruned = self._prunes.held(request.level2_exclusion_id)[PORTS]
        for node in (node for group in request.groups for node in self._nodes_of(group, request)):
            lags = (sorted(self._lags.held(lag)[PORTS]) for lag in node[LAGS])
            ports = sorted(set(node[PORTS]))
            ports += [lag[request.level2_mcast_hash % len(lag)] for lag in lags if lag]
            if request.rid in (self.global_rid, node[RID]):
                ports = [port for port in ports if port not in pruned]
            copies += [Copy(port, node[RID], not at) for at, port in enumerate(ports)]
        return copies

    def _nodes_of(self, group: int, request: Request) -> Iterator[Any]:
        data = _data(self._groups, group)
        for name, (valid, exclusion) in GROUP_LISTS.items():
            for number, has_id, own in zip(data[name], data[valid], data[exclusion], strict=True):
                nodes = [number] if name == NODES else _data(self._ecmps, number)[NODES]
                if nodes and not (has_id and own == request.level1_exclusion_id):
                    yield _data(self._nodes, nodes[request.level1_mcast_hash % len(nodes)])


def _data(table: Records, number: int) -> Any:
    """Return an entry's data. An entry that is not there does nothing."""
    return table.held(number) if number in table.entries else table.defaults
