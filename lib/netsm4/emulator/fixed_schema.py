"""The chip's fixed tables that the software switch has, in bfrt.json's layout.

The names are the driver's. Settings that mean nothing without a real port, such as SerDes
tuning and flow control, are left out.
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

_BOOL, _TEXT = {"type": "bool"}, {"type": "string"}
_U8, _U16, _U32, _U64 = ({"type": f"uint{bits}"} for bits in (8, 16, 32, 64))
_LENGTHS = ["eq_64", *(f"{a}_{b - 1}" for a, b in zip(SIZES[1:], SIZES[2:], strict=False)), "9216"]

# The columns of `PortCounts.of`, by direction; then the totals, and what never happens here.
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
_PORT_FACTS = {
    "$PORT_UP": _BOOL,
    "$IS_VALID": _BOOL,
    "$IS_INTERNAL": _BOOL,
    "$CONN_ID": _U32,
    "$CHNL_ID": _U32,
    "$PORT_NAME": _TEXT,
}


def _choice(prefix: str, names: str) -> Json:
    return {"type": "string", "choices": [prefix + name for name in names.split()]}


def _list(kind: Json) -> Json:
    return kind | {"repeated": True}


def _fields(types: Json, first_id: int, **extra: Any) -> list[Json]:
    return [
        {
            "id": id,
            "name": name,
            "type": {part: value for part, value in kind.items() if part != "repeated"},
            "repeated": "repeated" in kind,
            "annotations": [],
            **extra,
        }
        for id, (name, kind) in enumerate(types.items(), first_id)
    ]


def _table(name: str, kind: str, size: int, key: Json, data: Json, **actions: Json) -> Json:
    specs = [
        {"id": id, "name": action, "annotations": [], "data": _data(fields, 1)}
        for id, (action, fields) in enumerate(actions.items(), 1)
    ]
    return {
        "name": name,
        "table_type": kind,
        "size": size,
        "annotations": [],
        "depends_on": [],
        "key": _fields(key, 1, match_type="Exact", mandatory=True),
        "data": [
            {"mandatory": False, "read_only": field["name"] in _PORT_FACTS, "singleton": field}
            for field in _fields(data, 10)
        ],
        **({"action_specs": specs} if specs else {}),
        "supported_operations": [],
        "attributes": [],
    }


def _data(types: Json, first_id: int) -> list[Json]:
    return _fields(types, first_id, mandatory=False, read_only=False)


def _port_tables(chip: Chip) -> list[Json]:
    speeds = "1G 10G 25G 40G 50G 100G" + " 200G 400G" * (chip.generation > 1)
    settings = {
        "$SPEED": _choice("BF_SPEED_", speeds),
        "$FEC": _choice("BF_FEC_TYP_", "NONE FIRECODE REED_SOLOMON FC RS"),
        "$N_LANES": _U32,
        "$PORT_ENABLE": _BOOL,
        "$AUTO_NEGOTIATION": _choice("PM_AN_", "DEFAULT FORCE_ENABLE FORCE_DISABLE"),
        "$LOOPBACK_MODE": _choice("BF_LPBK_", "NONE MAC_NEAR PCS_NEAR SERDES_NEAR"),
        "$TX_MTU": _U32,
        "$RX_MTU": _U32,
    }
    counted = [name for names in (*TOTALS, *STATISTICS, ERRORS) for name in names]
    port, place = {PORTS: _U32}, {"$CONN_ID": _U32, "$CHNL_ID": _U32}
    return [
        _table("$PORT", "PortConfigure", 256, port, settings | _PORT_FACTS),
        _table("$PORT_STAT", "PortStat", 256, port, dict.fromkeys(counted, _U64)),
        _table("$PORT_HDL_INFO", "PortHdlInfo", 256, place, port),
        _table("$PORT_STR_INFO", "PortStrInfo", 256, {"$PORT_NAME": _TEXT}, port),
    ]


def _generator_tables(chip: Chip) -> list[Json]:
    prefix, byte = f"tf{chip.generation}.pktgen", {"type": "bytes", "width": 8}
    app = {
        "app_enable": _BOOL,
        "increment_source_port": _BOOL,
        **dict.fromkeys(["pkt_len", "pkt_buffer_offset"], _U16),
        **dict.fromkeys(["batch_count_cfg", "packets_per_batch_cfg"], _U16),
        **dict.fromkeys(["pipe_local_source_port", "ibg", "ibg_jitter", "ipg", "ipg_jitter"], _U32),
        **dict.fromkeys(["batch_counter", "pkt_counter", "trigger_counter"], _U64),
        **({"assigned_chnl_id": byte} if chip.generation > 1 else {}),
    }
    buffer_key = dict.fromkeys(["pkt_buffer_offset", "pkt_buffer_size"], _U32)
    apps, timer = chip.generator_apps, {"trigger_timer_one_shot": {"timer_nanosec": _U32}}
    enable = {"pktgen_enable": _BOOL}
    return [
        _table(f"{prefix}.port_cfg", "PktgenPortCfg", 256, {"dev_port": _U32}, enable),
        _table(f"{prefix}.app_cfg", "PktgenAppCfg", apps, {"app_id": _U32}, app, **timer),
        _table(
            f"{prefix}.pkt_buffer", "PktgenPktBufferCfg", 1024, buffer_key, {"buffer": _list(byte)}
        ),
    ]


def _replication_tables(chip: Chip) -> list[Json]:
    session = {name: _BOOL if value is False else _U32 for name, value in SESSION.items()}
    session |= {name: _U16 for name in session if name.startswith("$m") and session[name] is _U32}
    session["$direction"] = _choice("", "INGRESS EGRESS BOTH")
    session["$packet_color"] = _choice("", "GREEN YELLOW RED")
    group = {
        name: _list(kind)
        for ids, rest in GROUP_LISTS.items()
        for name, kind in zip((ids, *rest), (_U32, _BOOL, _U16), strict=True)
    }
    ports, sessions = {PORTS: _list(_U32)}, 1 << chip.widths["MIRROR_ID_WIDTH"]
    node = {RID: _U16, LAGS: _list(_U8), **ports}
    normal: dict[str, Json] = {"$normal": {}}
    return [
        _table("$mirror.cfg", "MirrorCfg", sessions, {"$sid": _U16}, session, **normal),
        _table("$pre.mgid", "PreMgid", 1 << 16, {"$MGID": _U16}, group),
        _table("$pre.node", "PreNode", 1 << 24, {NODES: _U32}, node),
        _table("$pre.ecmp", "PreEcmp", 1 << 24, {ECMPS: _U32}, {NODES: _list(_U32)}),
        _table("$pre.lag", "PreLag", 255, {LAGS: _U8}, ports),
        _table("$pre.prune", "PrePrune", 288, {"$MULTICAST_L2_XID": _U16}, ports),
        _table("$pre.port", "PrePort", 288, {PORTS: _U32}, {TO_CPU: _BOOL}),
    ]


def fixed_tables(chip: Chip) -> Json:
    tables = [*_port_tables(chip), *_generator_tables(chip), *_replication_tables(chip)]
    return {"tables": [table | {"id": id} for id, table in enumerate(tables, 0xFF000001)]}
