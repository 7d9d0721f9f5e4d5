"""What `bfrt_python` calls each kind of table and field, and the commands that each table has."""

from typing import NamedTuple

from netsm4.bfrt.entries import Lpm, Range, Ternary
from netsm4.bfrt.schema import Field, Table


class Kind(NamedTuple):
    label: str
    verbs: str  # the driver's operations on such a table, with spaces between them


_DEFAULT = "set_default reset_default get_default"
_CELLS = "add mod get dump clear"
_RECORDS = "add mod get dump delete usage"
_MATCH = f"{_RECORDS} clear {_DEFAULT}"
_KINDS = {
    "MatchAction_Direct": Kind("MATCH_DIRECT", _MATCH),
    "MatchAction_Indirect": Kind("MATCH_INDIRECT", _MATCH),
    "MatchAction_Indirect_Selector": Kind("MATCH_INDIRECT_SELECTOR", _MATCH),
    "Action": Kind("ACTION_PROFILE", f"{_RECORDS} clear"),
    "Selector": Kind("SELECTOR", f"{_RECORDS} clear"),
    "Counter": Kind("COUNTER", _CELLS),
    "Meter": Kind("METER", _CELLS),
    "Register": Kind("REGISTER", _CELLS),
    "Lpf": Kind("LPF", _CELLS),
    "Wred": Kind("WRED", _CELLS),
    "ParserValueSet": Kind("PVS", "add get dump delete usage clear"),
    "PortMetadata": Kind("PORT_METADATA", f"{_RECORDS} clear"),
    "RegisterParam": Kind("REG_PARAM", f"{_DEFAULT} dump"),
    "DevConfigure": Kind("DEV_CFG", f"{_DEFAULT} dump clear"),
    "PortConfigure": Kind("PORT_CFG", f"{_CELLS} delete"),
    "PortStat": Kind("PORT_STAT", "mod get dump clear"),
    "PortHdlInfo": Kind("PORT_HDL_INFO", "get dump"),
    "PortFpIdxInfo": Kind("PORT_FRONT_PANEL_IDX_INFO", "get dump"),
    "PortStrInfo": Kind("PORT_STR_INFO", "get dump"),
    "MirrorCfg": Kind("MIRROR_CFG", f"{_RECORDS} clear"),
    "PreMgid": Kind("PRE_MGID", f"{_RECORDS} mod_inc"),
    "PreNode": Kind("PRE_NODE", _RECORDS),
    "PreEcmp": Kind("PRE_ECMP", f"{_RECORDS} mod_inc"),
    "PreLag": Kind("PRE_LAG", "add mod get dump usage"),
    "PrePrune": Kind("PRE_PRUNE", _RECORDS),
    "PrePort": Kind("PRE_PORT", _RECORDS),
    "PktgenPortCfg": Kind("PKTGEN_PORT_CFG", "mod get clear"),
    "PktgenAppCfg": Kind("PKTGEN_APP_CFG", "mod get dump usage clear"),
    "PktgenPktBufferCfg": Kind("PKTGEN_PKT_BUFF_CFG", "mod get clear"),
}
_MATCH_TYPES: dict[type | None, str] = {Ternary: "TERNARY", Lpm: "LPM", Range: "RANGE"}


def kind_of(table: Table) -> Kind:
    """Look up a table's kind. A Tofino has more, such as the traffic manager's settings."""
    return _KINDS.get(table.kind) or Kind(table.kind, "mod get" if table.key else _DEFAULT)


def match_type(field: Field) -> str:
    return _MATCH_TYPES.get(field.match, "EXACT")


def data_type(field: Field) -> str:
    if field.repeated or field.holds == "buffer":
        return "BOOL_ARR" if field.holds == "bool" else "INT_ARR"
    if field.holds == "number":
        return "BYTE_STREAM" if field.stream else "UINT"
    return field.holds.upper()
