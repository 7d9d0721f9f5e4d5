"""Describe a program's tables in the layout of the compiler's bfrt.json."""

import zlib
from collections.abc import Iterable
from typing import Any

from netsm4.emulator.state.arrays import BYTES, PACKETS, Array
from netsm4.emulator.state.tables import ActionSpec, Table

Json = dict[str, Any]

PORT_METADATA = "$PORT_METADATA"
_MATCH_TYPES = {"exact": "Exact", "ternary": "Ternary", "lpm": "LPM", "range": "Range"}
_PORT_KEY_ID = 65575
_ID_PREFIXES = {"Action": 0x01, "Table": 0x02, "Counter": 0x92, "Register": 0x96, "Port": 0x9B}
_FIELD_IDS = {
    "$MATCH_PRIORITY": 65537,
    BYTES: 65553,
    PACKETS: 65554,
    "$COUNTER_INDEX": 65556,
    "$REGISTER_INDEX": 65557,
    "$DEFAULT_FIELD": 65576,
}


class _Ids(dict[tuple[str, str], int]):
    """Ids that are stable for a name. They are not the compiler's: find them by name."""

    def __init__(self) -> None:
        self.taken: set[int] = set()

    def __missing__(self, key: tuple[str, str]) -> int:
        number = _ID_PREFIXES[key[0]] << 24 | zlib.crc32(key[1].encode()) >> 9
        while number in self.taken:
            number += 1
        self.taken.add(number)
        self[key] = number
        return number


def bfrt_json(pipeline: str, tables: Iterable[Table | Array]) -> Json:
    ids = _Ids()
    described = [
        {
            "name": f"{pipeline}.{table.name}",
            "size": table.size,
            "annotations": [],
            "depends_on": [],
            "supported_operations": [],
            "attributes": [],
            **_describe(table, ids),
        }
        for table in tables
    ]
    return {"schema_version": "1.0.0", "tables": described, "learn_filters": []}


def _describe(table: Table | Array, ids: _Ids) -> Json:
    if isinstance(table, Array):
        return {
            "id": ids[table.kind, table.name],
            "table_type": table.kind,
            "key": [_index_key(table.index_name)],
            "data": _counts(table.fields) if table.kind == "Counter" else _register_data(table),
            "supported_operations": ["Sync"],
        }
    port_metadata = table.name.endswith(PORT_METADATA)
    key = [
        _field(number, each.name, _bytes(each.width))
        | {"mandatory": port_metadata, "match_type": _MATCH_TYPES[each.kind]}
        for number, each in enumerate(table.key, 1)
    ]
    if port_metadata:
        widths = table.actions[0].parameters.items()
        return {
            "id": ids["Port", table.name],
            "table_type": "PortMetadata",
            "key": [key[0] | {"id": _PORT_KEY_ID}],
            "data": [
                _singleton(
                    _field(_FIELD_IDS.get(name, number), name, _bytes(width)),
                    name not in _FIELD_IDS,
                )
                for number, (name, width) in enumerate(widths, 1)
            ],
        }
    return {
        "id": ids["Table", table.name],
        "table_type": "MatchAction_Direct",
        "has_const_default_action": table.const_default,
        "key": [*key, _index_key("$MATCH_PRIORITY")] if table.has_priority else key,
        "action_specs": [_action(spec, ids) for spec in table.actions],
        "data": _counts(table.counted),
        "supported_operations": ["SyncCounters"] if table.counted else [],
        "attributes": ["EntryScope", "ConstTable"] if table.const_entries else ["EntryScope"],
    }


def _action(spec: ActionSpec, ids: _Ids) -> Json:
    scoped = spec.scope != "TableAndDefault"
    return {
        "id": ids["Action", str(spec.name)],
        "name": spec.name,
        "action_scope": spec.scope,
        "annotations": [{"name": f"@{spec.scope.lower()}"}] if scoped else [],
        "data": [
            _field(number, name, _bytes(width)) | {"mandatory": True, "read_only": False}
            for number, (name, width) in enumerate(spec.parameters.items(), 1)
        ],
    }


def _counts(names: Iterable[str]) -> list[Json]:
    kind = {"type": "uint64", "default_value": 0}
    return [_singleton(_field(_FIELD_IDS[name], name, kind), False) for name in names]


def _register_data(register: Array) -> list[Json]:
    marks = {"annotations": [{"name": "$bfrt_field_class", "value": "register_data"}]}
    return [
        _singleton(_field(number, name, _bytes(width)) | marks, True)
        for number, (name, width) in enumerate(register.fields.items(), 1)
    ]


def _index_key(name: str) -> Json:
    field = _field(_FIELD_IDS[name], name, {"type": "uint32"})
    return field | {"mandatory": name != "$MATCH_PRIORITY", "match_type": "Exact"}


def _field(number: int, name: str, kind: Json) -> Json:
    return {"id": number, "name": name, "repeated": False, "annotations": [], "type": kind}


def _bytes(width: int) -> Json:
    return {"type": "bytes", "width": width}


def _singleton(field: Json, mandatory: bool) -> Json:
    return {"mandatory": mandatory, "read_only": False, "singleton": field}
