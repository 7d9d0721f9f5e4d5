"""Describe a program's tables in the layout of the compiler's bfrt.json."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from netsm4.emulator.state.arrays import BYTES, PACKETS, Array, Configured
from netsm4.emulator.state.idle import HIT_STATE, STATES, TTL
from netsm4.emulator.state.profiles import (
    GROUP,
    MAX_GROUP_SIZE,
    MEMBER,
    OFFSET,
    STATUS,
    IndirectTable,
    Selector,
)
from netsm4.emulator.state.tables import ActionSpec, Table

Json = dict[str, Any]

PORT_METADATA = "$PORT_METADATA"
_MATCH_TYPES = {
    "exact": "Exact",
    "ternary": "Ternary",
    "lpm": "LPM",
    "range": "Range",
    "atcam_partition_index": "ATCAM",
}
_PORT_KEY_ID = 65575
_ID_PREFIXES = {"action": 0x01, "Counter": 0x92, "Register": 0x96, "PortMetadata": 0x9B}
_METER_FIELDS = "CIR_KBPS PIR_KBPS CBS_KBITS PBS_KBITS CIR_PPS PIR_PPS CBS_PKTS PBS_PKTS"
_FIELD_IDS = {  # bfrt_python orders a command's parameters by these.
    "$MATCH_PRIORITY": 65537,
    **{name: id for id, name in enumerate([MEMBER, GROUP, STATUS, MAX_GROUP_SIZE], 65539)},
    TTL: 65543,
    HIT_STATE: 65544,
    **{f"$METER_SPEC_{name}": id for id, name in enumerate(_METER_FIELDS.split(), 65545)},
    BYTES: 65553,
    PACKETS: 65554,
    "$COUNTER_INDEX": 65556,
    "$REGISTER_INDEX": 65557,
    OFFSET: 65558,
    "$DEFAULT_FIELD": 65576,
}
_FIRST_SHARED_ID = 65600  # of the fields that an entry has whatever its action
_SYNCS = {"Counter": "SyncCounters", "Register": "SyncRegisters", "Idle": "UpdateHitState"}
_ATTRIBUTES = {
    "Meter": ["MeterByteCountAdjust"],
    "Register": ["EntryScope"],
    "ParserValueSet": ["EntryScope"],
}
_U32 = {"type": "uint32"}


class _Ids(dict[tuple[str, str], int]):
    """Ids that are stable for a name. They are not the compiler's: find them by name."""

    def __init__(self) -> None:
        self.taken: set[int] = set()

    def __missing__(self, key: tuple[str, str]) -> int:
        number = _ID_PREFIXES.get(key[0], 0x02) << 24 | zlib.crc32(key[1].encode()) >> 9
        while number in self.taken:
            number += 1
        self.taken.add(number)
        self[key] = number
        return number


def bfrt_json(tables: Mapping[str, Any], learn_filters: Mapping[str, Mapping[str, int]]) -> Json:
    """Describe the tables and the digests. Both are given by names that begin with a pipeline's."""
    ids = _Ids()
    described = [
        {
            "name": name,
            "id": ids[table.kind, table.name],
            "table_type": table.kind,
            "size": table.size,
            "annotations": [],
            "depends_on": [],
            "supported_operations": [],
            "attributes": [],
            **_describe(table, ids),
        }
        for name, table in tables.items()
    ]
    filters = [
        {"name": name, "id": ids["Digest", name], "annotations": [], "fields": _numbered(widths)}
        for name, widths in learn_filters.items()
    ]
    return {"schema_version": "1.0.0", "tables": described, "learn_filters": filters}


def _describe(table: Table | Array | Selector, ids: _Ids) -> Json:
    if isinstance(table, Array):
        return {
            "key": [_index_key(table.index_name)],
            "data": _singletons(_cell_fields(table), 1, table.kind == "Register"),
            "supported_operations": ["Sync"] * (table.kind in _SYNCS),
            "attributes": _ATTRIBUTES.get(table.kind, []),
        }
    if isinstance(table, Selector):
        fields = [
            _field(0, name, {"type": "bool"} if name == STATUS else _U32)
            | {"repeated": value == []}
            for name, value in table.defaults.items()
        ]
        return {"key": [_index_key(GROUP)], "data": _singletons(fields, 1)}
    actions = [_action(spec, ids) for spec in table.actions if spec.name]
    if table.kind == "Action":
        return {"key": [_index_key(MEMBER)], "action_specs": actions, "data": []}
    port_metadata = table.kind == "PortMetadata"
    key = [
        _field(_PORT_KEY_ID if port_metadata else number, each.name, _bytes(each.width))
        | {"mandatory": port_metadata, "match_type": _MATCH_TYPES[each.kind]}
        for number, each in enumerate(table.key, 1)
    ]
    if not table.kind.startswith("MatchAction"):
        widths = table.actions[0].parameters
        mandatory = "$DEFAULT_FIELD" not in widths
        data = _singletons(_numbered(widths), 1, mandatory)
        return {"key": key, "data": data, "attributes": _ATTRIBUTES.get(table.kind, [])}
    data = [field for array in table.direct for field in _cell_fields(array)]
    kinds = [array.kind for array in table.direct]
    described = {
        "has_const_default_action": table.const_default,
        "key": [*key, _index_key("$MATCH_PRIORITY")] if table.has_priority else key,
        "supported_operations": [_SYNCS[kind] for kind in kinds if kind in _SYNCS],
        "attributes": ["EntryScope"]
        + ["ConstTable"] * table.const_entries
        + ["IdleTimeout"] * ("Idle" in kinds)
        + ["MeterByteCountAdjust"] * ("Meter" in kinds),
    }
    if not isinstance(table, IndirectTable):
        return described | {"action_specs": actions, "data": _singletons(data, _FIRST_SHARED_ID)}
    pointers = [_field(0, name, _U32) for name in [MEMBER, GROUP][: 1 + bool(table.selector)]]
    pointing = _singletons(pointers, _FIRST_SHARED_ID, mandatory=not table.selector)
    return described | {"data": pointing + _singletons(data, _FIRST_SHARED_ID)}


def _action(spec: ActionSpec, ids: _Ids) -> Json:
    scoped = spec.scope != "TableAndDefault"
    return {
        "id": ids["action", str(spec.name)],
        "name": spec.name,
        "action_scope": spec.scope,
        "annotations": [{"name": f"@{spec.scope.lower()}"}] if scoped else [],
        "data": [f | {"mandatory": True, "read_only": False} for f in _numbered(spec.parameters)],
    }


def _cell_fields(array: Array) -> list[Json]:
    if array.kind == "Register":
        marks = {"annotations": [{"name": "$bfrt_field_class", "value": "register_data"}]}
        return [
            field | marks | {"type": field["type"] | {"default_value": initial}}
            for field, initial in zip(_numbered(array.fields), array.initial, strict=True)
        ]
    if array.kind == "Idle":
        return [_field(0, TTL, _U32 | {"default_value": 0}), _field(0, HIT_STATE, _choice(STATES))]
    defaults = array.defaults if isinstance(array, Configured) else dict.fromkeys(array.fields, 0)
    whole = "uint64" if array.kind in ("Counter", "Meter") else "uint32"
    types = {float: {"type": "float"}, str: _choice(("RATE", "SAMPLE"))}
    return [
        _field(0, name, types.get(type(value), {"type": whole, "default_value": value}))
        for name, value in defaults.items()
    ]


def _index_key(name: str) -> Json:
    field = _field(_FIELD_IDS.get(name, 1), name, _U32)
    return field | {"mandatory": name != "$MATCH_PRIORITY", "match_type": "Exact"}


def _numbered(widths: Mapping[str, int]) -> list[Json]:
    return [_field(n, name, _bytes(width)) for n, (name, width) in enumerate(widths.items(), 1)]


def _field(number: int, name: str, kind: Json) -> Json:
    return {"id": number, "name": name, "repeated": False, "annotations": [], "type": kind}


def _bytes(width: int) -> Json:
    return {"type": "bytes", "width": width}


def _choice(names: Iterable[str]) -> Json:
    return {"type": "string", "choices": list(names)}


def _singletons(fields: list[Json], first_id: int, mandatory: bool = False) -> list[Json]:
    return [
        {
            "mandatory": mandatory,
            "read_only": False,
            "singleton": field | {"id": _FIELD_IDS.get(field["name"], number)},
        }
        for number, field in enumerate(fields, first_id)
    ]
