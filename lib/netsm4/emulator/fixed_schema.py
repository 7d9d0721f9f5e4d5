"""The chip's fixed tables that the software switch has, in the layout of bfrt.json.

The names are the driver's, and so is the order of the fields, which `bfrt_python` gives to its
parameters. Settings that mean nothing without a real port, such as SerDes tuning, are left out.
"""

from typing import Any

from netsm4.emulator.chips import Chip
from netsm4.emulator.state.port_counts import CASTS, SIZES
from netsm4.emulator.state.replication import (
    ECMPS,
    GROUP_LISTS,
    LAGS,
    NODES,
    PORTS,
    RID,
    SESSION,
    TO_CPU,
)

Json = dict[str, Any]

# A field is described by its type, joined with any of the four marks.
_BOOL, _TEXT, _BYTE = {"type": "bool"}, {"type": "string"}, {"type": "bytes", "width": 8}
_U8, _U16, _U32, _U64 = ({"type": f"uint{bits}"} for bits in (8, 16, 32, 64))
_LIST, _MANDATORY, _READ_ONLY = {"repeated": True}, {"mandatory": True}, {"read_only": True}
_PROMINENT = {"annotations": [{"name": "$bfrt_field_imp_level", "value": "2"}]}
_UNMARKED = {"repeated": False, "mandatory": False, "read_only": False, "annotations": []}

_LENGTHS = ["eq_64", *(f"{a}_{b - 1}" for a, b in zip(SIZES[1:], SIZES[2:], strict=False)), "9216"]

# The columns of `Switch.port_counts`, by direction; then the totals, and what never happens here.
STATISTICS = (
    [
        *(f"$FramesReceivedLength_{name}" for name in _LENGTHS),
        *(f"$FramesReceivedwith{cast}Addresses" for cast in CASTS),
        "$OctetsReceived",
    ],
    [
        *(f"$FramesTransmittedLength_{name}" for name in _LENGTHS),
        *(f"$FramesTransmitted{cast}" for cast in CASTS),
        "$OctetsTransmittedTotal",
    ],
)
TOTALS = (
    ("$FramesReceivedOK", "$FramesReceivedAll", "$OctetsReceivedinGoodFrames"),
    ("$FramesTransmittedOK", "$FramesTransmittedAll", "$OctetsTransmittedwithouterror"),
)
ERRORS = (
    "$FramesReceivedwithFCSError",
    "$FrameswithanyError",
    "$FramesReceivedwithLengthError",
    "$FramesReceivedUndersized",
    "$FramesReceivedOversized",
    "$FramesDroppedBufferFull",
    "$FramesTransmittedwithError",
    "$FramesTruncated",
)


def _choice(prefix: str, names: str) -> Json:
    return {"type": "string", "choices": [prefix + name for name in names.split()]}


def _fields(kinds: Json, first_id: int = 1) -> list[Json]:
    return [
        {
            "id": id,
            "name": name,
            "type": {part: value for part, value in kind.items() if part not in _UNMARKED},
            **{mark: kind.get(mark, unmarked) for mark, unmarked in _UNMARKED.items()},
        }
        for id, (name, kind) in enumerate(kinds.items(), first_id)
    ]


def _table(name: str, kind: str, size: int, key: Json, data: Json, **more: Any) -> Json:
    return {
        "name": name,
        "table_type": kind,
        "size": size,
        "annotations": [],
        "depends_on": [],
        "key": [field | _MANDATORY | {"match_type": "Exact"} for field in _fields(key)],
        "data": [
            {"mandatory": field["mandatory"], "read_only": field["read_only"], "singleton": field}
            for field in _fields(data, first_id=10)  # An action's own fields come before these.
        ],
        "supported_operations": [],
        "attributes": [],
        **more,
    }


def _actions(actions: dict[str, Json]) -> list[Json]:
    return [
        {"id": id, "name": name, "annotations": [], "data": _fields(kinds)}
        for id, (name, kinds) in enumerate(actions.items(), 1)
    ]


def _device_table(chip: Chip) -> Json:
    numbers = "num_pipes num_stages num_max_ports num_front_ports pcie_cpu_port"
    lists = "eth_cpu_port_list internal_port_list external_port_list recirc_port_list"
    data = {
        "sku": _TEXT | _READ_ONLY,
        **dict.fromkeys(numbers.split(), _U32 | _READ_ONLY),
        **dict.fromkeys(lists.split(), _U32 | _LIST | _READ_ONLY),
        "intr_based_link_monitoring": _BOOL | _READ_ONLY,
        "flow_learn_intr_mode": _BOOL,
        "lrt_dr_timeout_usec": _U32,
        "flow_learn_timeout_usec": _U32,
        "inactive_node_delete": _BOOL,
        "selector_member_order": _BOOL,
    }
    return _table(f"tf{chip.generation}.dev.device_configuration", "DevConfigure", 1, {}, data)


def _port_tables(chip: Chip) -> list[Json]:
    speeds = "1G 10G 25G 40G 50G 100G" + " 200G 400G" * (chip.generation > 1)
    settings = {
        "$SPEED": _choice("BF_SPEED_", speeds) | _PROMINENT,
        "$FEC": _choice("BF_FEC_TYP_", "NONE FIRECODE REED_SOLOMON FC RS") | _PROMINENT,
        "$N_LANES": _U32,
        "$PORT_ENABLE": _BOOL | _PROMINENT,
        "$AUTO_NEGOTIATION": _choice("PM_AN_", "DEFAULT FORCE_ENABLE FORCE_DISABLE") | _PROMINENT,
        "$LOOPBACK_MODE": _choice("BF_LPBK_", "NONE MAC_NEAR PCS_NEAR SERDES_NEAR") | _PROMINENT,
        **dict.fromkeys(["$TX_MTU", "$RX_MTU", "$TX_PFC_EN_MAP", "$RX_PFC_EN_MAP"], _U32),
        **dict.fromkeys(["$TX_PAUSE_FRAME_EN", "$RX_PAUSE_FRAME_EN", "$CUT_THROUGH_EN"], _BOOL),
        "$PORT_DIR": _choice("PM_PORT_DIR_", "DEFAULT"),
        **dict.fromkeys(["$IS_VALID", "$IS_INTERNAL"], _BOOL | _READ_ONLY),
        **dict.fromkeys(["$CONN_ID", "$CHNL_ID"], _U32 | _READ_ONLY | _PROMINENT),
        "$PORT_UP": _BOOL | _READ_ONLY | _PROMINENT,
        "$PORT_NAME": _TEXT | _READ_ONLY | _PROMINENT,
    }
    counts: Json = {name: _U64 for names in (*TOTALS, *STATISTICS, ERRORS) for name in names}
    prominent = [*TOTALS[0][:2], "$FrameswithanyError", "$FramesTransmittedwithError"]
    counts |= dict.fromkeys(prominent, _U64 | _PROMINENT)
    port, found = {PORTS: _U32}, {PORTS: _U32 | _READ_ONLY}
    return [
        _table("$PORT", "PortConfigure", 256, port, settings, attributes=["port_status_notif_cb"]),
        _table("$PORT_STAT", "PortStat", 256, port, counts, attributes=["poll_intvl_ms"]),
        _table("$PORT_HDL_INFO", "PortHdlInfo", 256, {"$CONN_ID": _U32, "$CHNL_ID": _U32}, found),
        _table("$PORT_FP_IDX_INFO", "PortFpIdxInfo", 256, {"$FP_IDX": _U32}, found),
        _table("$PORT_STR_INFO", "PortStrInfo", 256, {"$PORT_NAME": _TEXT}, found),
    ]


def _generator_tables(chip: Chip) -> list[Json]:
    prefix = f"tf{chip.generation}.pktgen"
    app = {
        "app_enable": _BOOL,
        **dict.fromkeys(["pkt_len", "pkt_buffer_offset"], _U16),
        "pipe_local_source_port": _U32,
        "increment_source_port": _BOOL,
        **dict.fromkeys(["batch_count_cfg", "packets_per_batch_cfg"], _U16),
        **dict.fromkeys(["ibg", "ibg_jitter", "ipg", "ipg_jitter"], _U32),
        **dict.fromkeys(["batch_counter", "pkt_counter", "trigger_counter"], _U64),
        **({"assigned_chnl_id": _BYTE} if chip.generation > 1 else {}),
    }
    triggers = _actions(
        {f"trigger_timer_{n}": {"timer_nanosec": _U32} for n in ("one_shot", "periodic")}
    )
    port = dict.fromkeys(["recirculation_enable", "pktgen_enable"], _BOOL)
    place, buffer = dict.fromkeys(["pkt_buffer_offset", "pkt_buffer_size"], _U32), _BYTE | _LIST
    apps = chip.generator_apps
    return [
        _table(f"{prefix}.port_cfg", "PktgenPortCfg", 256, {"dev_port": _U32}, port),
        _table(
            f"{prefix}.app_cfg", "PktgenAppCfg", apps, {"app_id": _U32}, app, action_specs=triggers
        ),
        _table(f"{prefix}.pkt_buffer", "PktgenPktBufferCfg", 1024, place, {"buffer": buffer}),
    ]


def _replication_tables(chip: Chip) -> list[Json]:
    session = {name: _BOOL if value is False else _U32 for name, value in SESSION.items()}
    session |= {name: _U16 for name in session if name.startswith("$m") and session[name] is _U32}
    session["$direction"] = _choice("", "INGRESS EGRESS BOTH")
    session["$packet_color"] = _choice("", "GREEN YELLOW RED")
    group = {
        name: kind | _LIST
        for ids, rest in GROUP_LISTS.items()
        for name, kind in zip((ids, *rest), (_U32, _BOOL, _U16), strict=True)
    }
    ports, sessions = {PORTS: _U32 | _LIST | _MANDATORY}, 1 << chip.widths["MIRROR_ID_WIDTH"]
    node = {RID: _U16 | _MANDATORY, LAGS: _U8 | _LIST | _MANDATORY, **ports}
    normal = _actions({"$normal": {}})
    return [
        _table("$mirror.cfg", "MirrorCfg", sessions, {"$sid": _U16}, session, action_specs=normal),
        _table(
            "$pre.mgid",
            "PreMgid",
            1 << 16,
            {"$MGID": _U16},
            group,
            attributes=["pre_device_config"],
        ),
        _table("$pre.node", "PreNode", 1 << 24, {NODES: _U32}, node),
        _table("$pre.ecmp", "PreEcmp", 1 << 24, {ECMPS: _U32}, {NODES: _U32 | _LIST | _MANDATORY}),
        _table("$pre.lag", "PreLag", 255, {LAGS: _U8}, {PORTS: _U32 | _LIST}),
        _table("$pre.prune", "PrePrune", 288, {"$MULTICAST_L2_XID": _U16}, ports),
        _table("$pre.port", "PrePort", 288, {PORTS: _U32}, {TO_CPU: _BOOL}),
    ]


def fixed_tables(chip: Chip) -> Json:
    tables = [
        *_port_tables(chip),
        *_generator_tables(chip),
        *_replication_tables(chip),
        _device_table(chip),
    ]
    return {"tables": [table | {"id": id} for id, table in enumerate(tables, 0xFF000001)]}
