"""Carry out one BF Runtime read or update on the software switch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from netsm4.bfrt.codec import Decoder, encode_data, encode_key
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.messages import Message, pb
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported
from netsm4.bfrt.schema import Table
from netsm4.emulator.chips import PIPES
from netsm4.emulator.fixed_schema import fixed_tables
from netsm4.emulator.outcome import Digest
from netsm4.emulator.server.configuration import Configuration
from netsm4.emulator.server.generator import PacketGenerator
from netsm4.emulator.server.increments import incremented
from netsm4.emulator.server.notifications import Notifications
from netsm4.emulator.server.ports import PortFacts, Ports
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error


class Store(Protocol):
    """What holds a table's entries: the switch for the P4's tables, others for the chip's."""

    def add(self, entry: Entry) -> None: ...
    def modify(self, entry: Entry) -> None: ...
    def delete(self, entry: Entry) -> None: ...
    def clear(self, table: str) -> None: ...
    def read(self, table: str, pipe: int | None = None) -> list[Entry]: ...


class Device:
    def __init__(self, switch: Switch) -> None:
        self.name, self.p4, self.fixed = switch.name, switch.bfrt_json(), fixed_tables(switch.chip)
        self.notifications = Notifications(switch)
        self._switch, self._schema, self._ports = switch, switch.schema, Ports(switch)
        self._facts, self._generator = PortFacts(switch, self._ports), PacketGenerator(switch)
        self._configuration = Configuration(switch.chip)
        self._decoders = {id: Decoder(table) for id, table in self._schema.by_id.items()}
        self._idle: dict[str, Message] = {}  # by table, its attribute as it was last set
        self._lock = threading.Lock()
        self._undo: list[Callable[[], None]] | None = None

    def tell(self, digests: Sequence[Digest], expired: Sequence[Entry]) -> None:
        """Pass on digests, and the idle entries of tables that are set to notify."""
        self.notifications.learned(digests)
        for entry in expired:
            idle = self._idle.get(entry.table)
            if idle and idle.enable and idle.idle_table_mode == idle.IDLE_TABLE_NOTIFY_MODE:
                self.notifications.idle(entry)

    @contextmanager
    def transaction(self, all_or_none: bool) -> Iterator[Callable[[], None]]:
        """One request at a time. With `all_or_none`, the function takes its updates back."""
        steps: list[Callable[[], None]] = []

        def undo() -> None:
            while steps:
                steps.pop()()

        with self._lock:
            self._undo = steps if all_or_none else None
            yield undo

    def write(self, update: Message, pipe: int | None) -> None:
        entity = update.entity
        match entity.WhichOneof("entity"):
            case "table_entry":
                self._write_entry(update, pipe)
            case "table_operation":
                self._operate(entity.table_operation, pipe)
            case "table_attribute" if entity.table_attribute.HasField("idle_table"):
                name = self._idle_table(entity.table_attribute, pipe)
                self._idle[name] = pb.IdleTable()
                self._idle[name].CopyFrom(entity.table_attribute.idle_table)
            case _:
                raise NotSupported(
                    "the software switch takes entries, operations, and the attribute idle_table"
                )

    def _operate(self, operation: Message, pipe: int | None) -> None:
        """A Sync does nothing: counters and registers here are never behind."""
        table, name = self._table(operation.table_id, pipe), operation.table_operations_type
        syncs = name.startswith("Sync") and any(o.startswith("Sync") for o in table.operations)
        if not (syncs or name in table.operations):
            raise NotSupported(f"table {table.name} has no operation {name[:80]!r}")
        if not syncs:
            self._switch.poll_hits(table.name)

    def _idle_table(self, attribute: Message, pipe: int | None) -> str:
        table = self._table(attribute.table_id, pipe)
        if "UpdateHitState" not in table.operations:
            raise NotSupported(f"table {table.name} has no attribute that the software switch has")
        return table.name

    def _write_entry(self, update: Message, pipe: int | None) -> None:
        message, kind = update.entity.table_entry, update.type
        table = self._table(message.table_id, pipe)
        store = self._store(table, pipe)
        if pipe is not None and store is self._switch:
            raise NotSupported("the software switch writes every pipe alike; use pipe 0xffff")
        if message.is_default_entry and kind == update.INSERT:
            raise NotSupported("a default entry cannot be inserted; modify it")
        whole = not (message.is_default_entry or message.HasField("key"))
        if whole and (kind != update.DELETE or message.HasField("handle_id")):
            raise Netsm4Error(f"an entry of {table.name} needs a key")
        entry = None if whole else self._decoders[table.id].entry(message)
        if entry is not None and store is not self._switch:
            entry = table.normal(entry)
        way_back = None if self._undo is None else self._way_back(table, entry)
        if entry is None:
            store.clear(table.name)
        elif kind == update.INSERT:
            store.add(entry)
        elif kind == update.MODIFY:
            store.modify(entry)
        elif kind == update.MODIFY_INC and table.kind in ("PreMgid", "PreEcmp"):
            removing = message.table_flags.mod_del or bool(message.table_mod_inc_flag.type)
            store.modify(incremented(self._switch.get(entry), entry, removing))
        elif kind == update.DELETE:
            store.delete(entry)
        elif kind == update.INSERT_OR_MODIFY:
            _put(store, entry)
        elif kind == update.RESET and store is self._switch:
            self._switch.reset(entry)
        else:
            raise NotSupported(f"table {table.name} does not take this type of update")
        if self._undo is not None and way_back:
            self._undo.append(way_back)

    def read(self, entity: Message, pipe: int | None, response: Message) -> None:
        match entity.WhichOneof("entity"):
            case "table_entry" if not entity.table_entry.HasField("handle_id"):
                self._read_entries(entity.table_entry, pipe, response)
            case "table_usage":
                table = self._table(entity.table_usage.table_id, pipe)
                count = len(self._store(table, pipe).read(table.name, pipe))
                usage = response.entities.add().table_usage
                usage.table_id, usage.usage = table.id, count
            case "table_attribute":
                idle = self._idle.get(self._idle_table(entity.table_attribute, pipe))
                attribute = response.entities.add().table_attribute
                attribute.table_id = entity.table_attribute.table_id
                attribute.idle_table.CopyFrom(idle or pb.IdleTable())
            case _:
                raise NotSupported("the software switch reads entries by key, and table usage")

    def _read_entries(self, message: Message, pipe: int | None, response: Message) -> None:
        table = self._table(message.table_id, pipe)
        store = self._store(table, pipe)
        if message.HasField("key"):
            key, priority = self._decoders[table.id].key(message)
            wanted = Entry(table.name, key, None, priority=priority)
            if store is self._switch:
                found = list(filter(None, [self._switch.get(wanted, pipe)]))
            else:
                found = [each for each in store.read(table.name, pipe) if each.key == key]
            if not found:
                raise EntryMissing(f"table {table.name} has no entry with that key")
        else:
            found = [] if message.is_default_entry and table.key else store.read(table.name, pipe)
            if table.kind.startswith(("Match", "RegisterParam")):
                found += filter(None, [self._switch.default(table.name)])
        key_only = message.table_flags.key_only or message.table_read_flag.key_only
        asked = {field.field_id for field in message.data.fields}
        for entry in found:
            out = response.entities.add().table_entry
            encode_key(out, table, *table.normal_key(entry))
            if asked and not table.actions:
                data = {n: value for n, value in entry.data.items() if table.data[n].id in asked}
                entry = replace(entry, data=data)
            if not key_only:
                encode_data(out, table, entry)

    def _table(self, id: int, pipe: int | None) -> Table:
        if pipe is not None and pipe >= PIPES:
            raise Netsm4Error(f"there is no pipe {pipe}; use 0 to {PIPES - 1}, or 0xffff for all")
        if id not in self._schema.by_id:
            raise EntryMissing(f"there is no table with id {id}")
        return self._schema.by_id[id]

    def _store(self, table: Table, pipe: int | None) -> Store:
        if table.kind.startswith("Pktgen"):
            return self._generator.in_pipe(pipe)
        if table.kind == "DevConfigure":
            return self._configuration
        if table.name.startswith("$PORT"):
            return self._ports if table.name == "$PORT" else self._facts
        return self._switch

    def _way_back(self, table: Table, entry: Entry | None) -> Callable[[], None]:
        """What returns `entry`'s place to how it is now."""
        if entry is None or not table.kind.startswith(("Match", "PortMetadata", "Action", "Sel")):
            raise NotSupported("ROLLBACK_ON_ERROR covers single entries of match tables only")
        before = self._switch.get(entry)
        if before is None or not (before.action or before.data):
            return partial(_remove, self._switch, entry)
        fields = table.fields(before.action)
        if any(fields[name].per_pipe for name in before.data):
            raise NotSupported("ROLLBACK_ON_ERROR cannot restore an entry's direct register")
        return partial(_put, self._switch, before)


def _put(store: Store, entry: Entry) -> None:
    try:
        store.add(entry)
    except EntryExists:
        store.modify(entry)


def _remove(store: Store, entry: Entry) -> None:
    with suppress(EntryMissing):
        store.delete(entry)
