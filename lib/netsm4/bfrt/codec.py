"""Convert entries to and from BF Runtime's messages, for both the client and the server."""

from collections.abc import Iterable, Mapping
from typing import Any

from netsm4.bfrt.entries import Entry, Lpm, Match, Range, Ternary, drawn
from netsm4.bfrt.messages import Message
from netsm4.bfrt.refusals import NotSupported
from netsm4.bfrt.schema import Field, Table
from netsm4.errors import Netsm4Error


def encode_key(
    message: Message, table: Table, key: Mapping[str, Match], priority: int | None
) -> None:
    """Fill a TableEntry's table and key, from what `Table.normal_key` gave."""
    message.table_id = table.id
    if not key:
        message.is_default_entry = True
        return
    add = message.key.fields.add
    for name, match in key.items():
        field = table.key[name]
        out, size = add(field_id=field.id), field.size
        if isinstance(match, int):
            out.exact.value = match.to_bytes(size)
        elif isinstance(match, str):
            out.exact.value = match.encode()
        elif isinstance(match, Ternary):
            part = out.ternary
            part.value, part.mask = match.value.to_bytes(size), match.mask.to_bytes(size)
        elif isinstance(match, Lpm):
            part = out.lpm
            part.value, part.prefix_len = match.value.to_bytes(size), match.prefix_len
        else:
            part = out.range
            part.low, part.high = match.low.to_bytes(size), match.high.to_bytes(size)
    if table.priority:
        add(field_id=table.priority.id).exact.value = (priority or 0).to_bytes(table.priority.size)


def encode_data(message: Message, table: Table, entry: Entry) -> None:
    """Fill a TableEntry's action and data. This is where a Fresh value is drawn."""
    data = message.data
    data.action_id = 0 if entry.action is None else table.actions[entry.action].id
    fields, add = table.fields(entry.action), data.fields.add
    for name, value in drawn(entry).data.items():
        field = fields[name]
        if field.repeated:
            out = add(field_id=field.id)
            array = out.bool_arr_val if field.holds == "bool" else out.int_arr_val
            array.SetInParent()
            array.val.extend(value)
        elif field.holds == "number":
            # A register that is read from every pipe repeats its field, once for each.
            for number in value if isinstance(value, list) else (value,):
                add(field_id=field.id, stream=number.to_bytes(field.size))
        elif field.holds == "bool":
            add(field_id=field.id, bool_val=bool(value))
        else:
            add(field_id=field.id, **{_VALUE_NAMES[field.holds]: value})


_VALUE_NAMES = {"string": "str_val", "buffer": "stream", "float": "float_val"}


class Decoder:
    """Reads one table's TableEntry messages. Like the driver, it takes a missing field for zero."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._key = _by_id([*table.key.values(), *filter(None, [table.priority])])
        self._zeros = {name: _ZEROS.get(field.match, 0) for name, field in table.key.items()}
        self._actions: dict[int, tuple[str | None, dict[int, Field], dict[str, int]]] = {
            action.id: (name, _by_id(table.fields(name).values()), dict.fromkeys(action.data, 0))
            for name, action in table.actions.items()
        }
        self._actions[0] = (None, _by_id(table.data.values()), {})

    def key(self, message: Message) -> tuple[dict[str, Match], int | None]:
        table = self._table
        if message.is_default_entry:
            return {}, None
        key, priority = dict(self._zeros), 0 if table.priority else None
        for given in message.key.fields:
            field = self._key.get(given.field_id)
            if field is None:
                raise Netsm4Error(f"table {table.name} has no key field with id {given.field_id}")
            match = self._match(field, given)
            if field is table.priority and isinstance(match, int):
                priority = match
            else:
                key[field.name] = match
        return key, priority

    def entry(self, message: Message, per_pipe: bool = False) -> Entry:
        """Decode one entry. With `per_pipe`, gather a register's values into lists."""
        table, given = self._table, message.data
        known = self._actions.get(given.action_id)
        if known is None:
            raise Netsm4Error(f"table {table.name} has no action with id {given.action_id}")
        action, fields, zeros = known
        data: dict[str, Any] = dict(zeros)
        for item in given.fields:
            field, kind = fields.get(item.field_id), item.WhichOneof("value")
            if field is None:
                raise Netsm4Error(f"table {table.name} has no data field with id {item.field_id}")
            if kind is None:  # The driver names a field that it has no value for.
                continue
            value = getattr(item, kind)
            if kind in ("int_arr_val", "bool_arr_val"):
                value = list(value.val)
            elif kind == "stream" and field.holds != "buffer":
                value = self._number(field, value)
            if per_pipe and field.per_pipe:
                data.setdefault(field.name, []).append(value)
            else:
                data[field.name] = value
        key, priority = self.key(message)
        return Entry(table.name, key, action, data, priority)

    def _match(self, field: Field, given: Message) -> Match:
        kind, number = given.WhichOneof("match_type"), self._number
        if kind == "exact" and field.holds == "string":
            return given.exact.value.decode(errors="replace")
        if kind == "exact":
            return number(field, given.exact.value)
        if kind == "ternary":
            part = given.ternary
            return Ternary(number(field, part.value), number(field, part.mask))
        if kind == "lpm":
            return Lpm(number(field, given.lpm.value), given.lpm.prefix_len)
        if kind == "range":
            return Range(number(field, given.range.low), number(field, given.range.high))
        raise NotSupported(f"{field.name}: only exact, ternary, LPM and range keys are supported")

    def _number(self, field: Field, stream: bytes) -> int:
        if len(stream) != field.size:
            raise Netsm4Error(
                f"{field.name} of table {self._table.name} is {field.bits} bits wide; "
                f"send it in {field.size} bytes, not {len(stream)}"
            )
        return int.from_bytes(stream)


_ZEROS: dict[type | None, Match] = {Ternary: Ternary(0, 0), Lpm: Lpm(0, 0), Range: Range(0, 0)}


def _by_id(fields: Iterable[Field]) -> dict[int, Field]:
    return {field.id: field for field in fields}
