"""Entries as the shell hands them to a script, and the reads and writes of a table's entries."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

from netsm4.bfrt.codec import Decoder, encode_key
from netsm4.bfrt.entries import Entry, Lpm, Range, Ternary
from netsm4.bfrt.messages import Message, pb
from netsm4.bfrt.schema import Field, Table
from netsm4.bfrt.shell.connection import NOT_FOUND, BfRtTableError, Connection
from netsm4.bfrt.shell.kinds import kind_of
from netsm4.bfrt.shell.names import by_id, key_fields, shell_name
from netsm4.bfrt.shell.values import shown
from netsm4.errors import Netsm4Error

Values = dict[bytes, Any]  # by field name, which the SDE's shell keeps as bytes


@dataclass(frozen=True)
class RemoteTable:
    """One table of the switch, whose entries are read and written as `TableEntry` objects."""

    connection: Connection
    schema: Table

    @property
    def name(self) -> str:
        return shell_name(self.schema)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.schema)

    def can(self, verb: str) -> bool:
        return verb in kind_of(self.schema).verbs.split()

    def write(
        self, task: str, kind: int, entry: "TableEntry", pipe: int | None, **flags: bool
    ) -> None:
        schema, plain = self.schema, self._plain(entry)
        if kind == pb.Update.MODIFY and plain.key:  # The SDE's shell zeroes a count left out.
            zeros = {name: 0 for name in schema.data if name.startswith("$COUNTER_SPEC")}
            plain = replace(plain, data=zeros | dict(plain.data))
        try:
            if kind == pb.Update.DELETE:
                key, priority = schema.normal_key(plain)
                plain = Entry(schema.name, key, None, priority=priority)
            else:
                plain = schema.normal(plain)
        except Netsm4Error as error:
            failure = BfRtTableError(
                f"Error: {task} failed on table {self.name}. [Invalid arguments]", 3
            )
            failure.add_note(str(error))
            raise failure from None
        self.connection.write_entry(task, kind, schema, plain, pipe, **flags)

    def get(self, key: Values, from_hw: bool = False, pipe: int | None = None) -> "TableEntry":
        """Read the entry with this key, or the default entry if the key is empty."""
        wanted = self.schema.normal_key(self._plain(TableEntry(self, key, {})))
        message = pb.TableEntry()
        encode_key(message, self.schema, *wanted)
        task = "table_entry_get" if key else "get_default_entry"
        for entry in self._read(task, message, from_hw, pipe):
            return entry
        raise BfRtTableError(
            f"Error: {task} failed on table {self.name}. [Object not found]", NOT_FOUND
        )

    def find(self, key: Values, pipe: int | None = None) -> "TableEntry | None":
        try:
            return self.get(key, pipe=pipe)
        except BfRtTableError:
            return None

    def entries(self, from_hw: bool, pipe: int | None) -> list["TableEntry"]:
        """Read every entry but the default."""
        message = pb.TableEntry(table_id=self.schema.id)
        return [each for each in self._read("entry_get_first", message, from_hw, pipe) if each.key]

    def _read(
        self, task: str, message: Message, from_hw: bool, pipe: int | None
    ) -> list["TableEntry"]:
        message.table_flags.from_hw = bool(from_hw)
        found = self.connection.read(task, self.schema, pb.Entity(table_entry=message), pipe)
        return [self.decoded(entity.table_entry) for entity in found]

    def decoded(self, message: Message) -> "TableEntry":
        entry = self._decoder.entry(message, per_pipe=True)
        key: Values = {
            name.encode(): match if isinstance(match, int | str) else astuple(match)
            for name, match in entry.key.items()
        }
        if key and self.schema.priority:
            key[self.schema.priority.name.encode()] = entry.priority
        data = {
            name.encode(): list(value) if isinstance(value, bytes) else value
            for name, value in entry.data.items()
        }
        return TableEntry(self, key, {} if entry.action == "NoAction" else data, entry.action)

    def _plain(self, entry: "TableEntry") -> Entry:
        schema, fields = self.schema, self.schema.fields(entry.action)
        key = {name.decode(): value for name, value in entry.key.items()}
        priority = key.pop(schema.priority.name, None) if schema.priority else None
        for name, field in schema.key.items():
            if name in key and field.match in (Ternary, Lpm, Range):
                key[name] = field.match(*key[name])
        data = {name.decode(): value for name, value in entry.data.items() if value is not None}
        for name in data.keys() & fields.keys():
            if fields[name].read_only:
                del data[name]
            elif fields[name].holds == "buffer":
                data[name] = bytes(data[name])
        return Entry(schema.name, key, entry.action, data, priority)


class TableEntry:
    """A copy of one entry. `key` and `data` are dicts by the fields' names, as bytes."""

    def __init__(
        self, table: RemoteTable, key: Values, data: Values, action: str | None = None
    ) -> None:
        self._table, self.key, self.data, self.action = table, key, data, action

    def push(self, verbose: bool = False, pipe: int | None = None) -> None:
        """Add this entry to its table, or modify the entry that has its key."""
        self._check_keyed()
        exists = not self._table.can("add") or self._table.find(self.key, pipe)
        if verbose:
            print("Checking for entry...")
            print("Entry found. Modifying existing entry." if exists else "Adding entry to table.")
        if exists:
            flags = {"reset_ttl": True, "reset_stats": True}
            self._table.write("table_entry_mod", pb.Update.MODIFY, self, pipe, **flags)
        else:
            self._table.write("table_entry_add", pb.Update.INSERT, self, pipe)

    def update(self, pipe: int | None = None) -> None:
        """Read this entry again from the switch."""
        self._check_keyed()
        if held := self._table.find(self.key, pipe):
            self.key, self.data, self.action = held.key, held.data, held.action
        else:
            print(f"Entry not found in table {self._table.name}")

    def remove(self, pipe: int | None = None) -> None:
        """Delete the entry with this key from its table."""
        self._check_keyed()
        self._table.write("table_entry_delete", pb.Update.DELETE, self, pipe)

    def raw(self) -> dict[str, Any]:
        """Return this entry as a dict of plain values, with the fields' names as text."""
        key = {n.decode(): tuple(v) if isinstance(v, list) else v for n, v in self.key.items()}
        data = {name.decode(): value for name, value in self.data.items()}
        return {"table_name": self._table.name, "action": self.action, "key": key, "data": data}

    def json(self) -> str:
        """Return what `raw` gives, as JSON."""
        return json.dumps(self.raw())

    def __str__(self) -> str:
        return f"{self!r}{described(self)}"

    def __repr__(self) -> str:
        return f"Entry for {self._table.name} table.\n"

    def _check_keyed(self) -> None:
        if not self.key:
            raise BfRtTableError(
                "Error: push, update and remove are not available for the default entry. Use the "
                "table's get_default and set_default commands."
            )


def described(entry: TableEntry, with_key: bool = True) -> str:
    """Format an entry with a line for each field."""
    schema = entry._table.schema
    key = f"Entry key:\n{_lines(key_fields(schema), entry.key)}" if with_key else ""
    action = f" (action : {entry.action})" if entry.action else ""
    data = _lines(by_id(schema.fields(entry.action).values()), entry.data)
    return f"{key}Entry data{action}:\n{data}"


def _lines(fields: list[Field], values: Mapping[bytes, Any]) -> str:
    given = [(field, values.get(field.name.encode())) for field in fields]
    return "".join(
        f"    {f.name:30} : {shown(f, value)}\n" for f, value in given if value is not None
    )


def is_zero(entry: TableEntry) -> bool:
    return not any(any(v) if isinstance(v, list) else v != 0 for v in entry.data.values())
