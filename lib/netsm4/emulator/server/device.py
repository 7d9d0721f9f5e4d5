"""Carry out one BF Runtime read or update on the software switch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from netsm4.bfrt.codec import Decoder, encode_data, encode_key
from netsm4.bfrt.entries import Entry, place
from netsm4.bfrt.messages import ALL_PIPES, Message, pb
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported
from netsm4.bfrt.schema import Table
from netsm4.emulator.chips import PIPES
from netsm4.emulator.fixed_schema import fixed_tables
from netsm4.emulator.outcome import Digest
from netsm4.emulator.server.attributes import Attributes
from netsm4.emulator.server.configuration import Configuration
from netsm4.emulator.server.driver_copy import DriverCopy
from netsm4.emulator.server.generator import PacketGenerator
from netsm4.emulator.server.handles import Handles
from netsm4.emulator.server.increments import incremented
from netsm4.emulator.server.notifications import Notifications, pipe_target
from netsm4.emulator.server.ports import PortFacts, Ports
from netsm4.emulator.server.program_tables import ProgramTables
from netsm4.emulator.server.store import Store
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error


class Device:
    def __init__(self, switch: Switch) -> None:
        self.name, self.p4, self.fixed = switch.name, switch.bfrt_json(), fixed_tables(switch.chip)
        self.notifications = Notifications(switch.schema)
        self._switch, self._schema, self._lock = switch, switch.schema, threading.Lock()
        self._ports = Ports(switch, self._port_changed)
        self._facts = PortFacts(switch, self._ports)
        self._generator = PacketGenerator(switch, self._lock)
        self._configuration, self._attributes = Configuration(switch.chip), Attributes(switch)
        self._copy, self._handles = DriverCopy(switch), Handles()
        self._decoders = {id: Decoder(table) for id, table in self._schema.by_id.items()}
        self._undo: list[Callable[[], None]] | None = None

    def close(self) -> None:
        self._generator.stop()

    def tell(self, digests: Sequence[Digest], expired: Sequence[Entry]) -> None:
        """Pass on digests, and the idle entries of tables that are set to notify."""
        self.notifications.learned(digests)
        for entry in {place(entry): entry for entry in expired}.values():
            idle = self._attributes.held(entry.table, "idle_table")
            if idle.enable and idle.idle_table_mode == idle.IDLE_TABLE_NOTIFY_MODE:
                for pipe in self._pipes_where_idle(entry):
                    self.notifications.idle(entry, pipe)

    @contextmanager
    def transaction(self, all_or_none: bool) -> Iterator[Callable[[], None]]:
        """Let one request in at a time. With `all_or_none`, the function takes its updates back."""
        steps: list[Callable[[], None]] = []

        def undo() -> None:
            while steps:
                steps.pop()()

        with self._lock:
            self._undo = steps if all_or_none else None
            yield undo

    def write(self, update: Message, target: Message) -> None:
        entity = update.entity
        match entity.WhichOneof("entity"):
            case "table_entry":
                self._write_entry(update, _pipe(_entry_target(entity.table_entry, target)))
            case "table_operation":
                self._operate(entity.table_operation)
            case "table_attribute":
                table = self._table(entity.table_attribute.table_id)
                self._attributes.write(table, entity.table_attribute, _pipe(target))
            case _:
                raise NotSupported("the software switch takes entries, operations and attributes")

    def read(self, entity: Message, target: Message, response: Message) -> None:
        match entity.WhichOneof("entity"):
            case "table_entry":
                message = entity.table_entry
                self._read_entries(message, _entry_target(message, target), response)
            case "table_usage":
                table = self._table(entity.table_usage.table_id)
                views = self._views(table, _pipe(target), from_hw=False)
                count = sum(len(store.read(table.name)) for store in views)
                response.entities.add(table_usage=pb.TableUsage(table_id=table.id, usage=count))
            case "table_attribute":
                table = self._table(entity.table_attribute.table_id)
                held = self._attributes.read(table, entity.table_attribute)
                response.entities.add(table_attribute=held)
            case "handle":
                table, pipe = self._table(entity.handle.table_id), _pipe(target)
                wanted = self._keyed(table, pb.TableEntry(key=entity.handle.key))
                found = _existing(self._store(table, pipe), wanted)
                number = self._handles.number(table, found, pipe)
                response.entities.add(handle=pb.HandleId(table_id=table.id, handle_id=number))
            case _:
                raise NotSupported(
                    "the software switch reads entries, usage, attributes and handles"
                )

    def _operate(self, operation: Message) -> None:
        table, name = self._table(operation.table_id), operation.table_operations_type
        if name.startswith("Sync") and any(each.startswith("Sync") for each in table.operations):
            ProgramTables(self._switch, self._copy, table).sync()
        elif name in table.operations:
            self._switch.poll_hits(table.name)
        else:
            raise NotSupported(f"table {table.name} has no operation {name[:80]!r}")

    def _write_entry(self, update: Message, pipe: int | None) -> None:
        message, kind = update.entity.table_entry, update.type
        table = self._table(message.table_id)
        store = self._store(table, pipe)
        if message.is_default_entry and kind == update.INSERT:
            raise NotSupported("a default entry cannot be inserted; modify it")
        whole = not (message.is_default_entry or message.HasField("key"))
        if whole and (kind != update.DELETE or message.HasField("handle_id")):
            raise Netsm4Error(f"an entry of {table.name} needs a key")
        entry = None if whole else self._decoders[table.id].entry(message)
        if entry is not None and not isinstance(store, ProgramTables):
            entry = table.normal(entry)
        way_back = None if self._undo is None else self._way_back(table, entry, pipe)
        if entry is None:
            store.clear(table.name)
        elif kind == update.INSERT:
            store.add(entry)
        elif kind == update.MODIFY:
            store.modify(_as_flagged(table, entry, message.table_flags))
        elif kind == update.MODIFY_INC and table.kind in ("PreMgid", "PreEcmp"):
            removing = message.table_flags.mod_del or bool(message.table_mod_inc_flag.type)
            store.modify(incremented(_existing(store, entry), entry, removing))
        elif kind == update.DELETE:
            store.delete(entry)
        elif kind == update.INSERT_OR_MODIFY:
            _put(store, entry)
        elif kind == update.RESET and isinstance(store, ProgramTables):
            store.reset(entry)
        else:
            raise NotSupported(f"table {table.name} does not take this type of update")
        if self._undo is not None and way_back:
            self._undo.append(way_back)

    def _read_entries(self, message: Message, target: Message, response: Message) -> None:
        table, pipe = self._table(message.table_id), _pipe(target)
        flags = message.table_flags, message.table_read_flag
        from_hw, key_only = any(f.from_hw for f in flags), any(f.key_only for f in flags)
        by_handle, shown_target = message.HasField("handle_id"), None
        if by_handle:
            entry, entry_pipe = self._by_handle(table, message.handle_id, pipe, from_hw)
            found = [entry]
            if key_only:  # This is how a controller learns the pipe of a handle.
                shown_target = pipe_target(entry_pipe)
        elif message.HasField("key"):
            found = [_existing(self._store(table, pipe, from_hw), self._keyed(table, message))]
        else:
            found = self._listed(table, message, pipe, from_hw)
        if message.HasField("entry_tgt") and shown_target is None:
            shown_target = target
        for entry in _as_asked(table, found, message):
            out = response.entities.add(
                table_entry=pb.TableEntry(entry_tgt=shown_target)
            ).table_entry
            encode_key(out, table, *table.normal_key(entry))
            if by_handle:  # The driver does not mark the default entry then.
                out.is_default_entry = False
            if not key_only:
                encode_data(out, table, entry)

    def _by_handle(
        self, table: Table, handle: int, pipe: int | None, from_hw: bool
    ) -> tuple[Entry, int | None]:
        """Read the entry that has this handle, and return it with the pipe it was written to."""
        wanted, entry_pipe = self._handles.entry(table, handle)
        scope = next((s for s in self._switch.scopes(table.name) if entry_pipe in s), [pipe])
        if pipe is not None and pipe not in scope:
            refusal = Netsm4Error if from_hw else EntryMissing  # Their codes are the driver's.
            raise refusal(f"that entry of {table.name} is not in pipe {pipe}")
        store = self._store(table, entry_pipe if pipe is None else pipe, from_hw)
        return _existing(store, wanted), entry_pipe

    def _listed(
        self, table: Table, message: Message, pipe: int | None, from_hw: bool
    ) -> list[Entry]:
        """Read the default entry, after all the others unless it alone is asked for."""
        found, views = [], self._views(table, pipe, from_hw)
        if message.is_default_entry and len(views) > 1:
            raise Netsm4Error(f"each scope of {table.name} has its own default entry; name a pipe")
        for store in views:
            if table.key and not message.is_default_entry:
                found += store.read(table.name)
            if table.kind.startswith(("Match", "RegisterParam", "DevConfigure")):
                found += filter(None, [store.get(Entry(table.name, {}, None))])
        return found

    def _keyed(self, table: Table, message: Message) -> Entry:
        key, priority = self._decoders[table.id].key(message)
        return Entry(table.name, key, None, priority=priority)

    def _table(self, id: int) -> Table:
        if id not in self._schema.by_id:
            raise EntryMissing(f"there is no table with id {id}")
        return self._schema.by_id[id]

    def _store(self, table: Table, pipe: int | None, from_hw: bool = False) -> Store:
        if table.kind.startswith("Pktgen"):
            return self._generator.in_pipe(pipe)
        if table.kind == "DevConfigure":
            return self._configuration
        if table.name.startswith("$PORT"):
            return self._ports if table.name == "$PORT" else self._facts
        return ProgramTables(self._switch, self._copy, table, pipe, from_hw)

    def _views(self, table: Table, pipe: int | None, from_hw: bool) -> Sequence[Store]:
        """List the stores that together hold a table's entries in one pipe, or in all."""
        store = self._store(table, pipe, from_hw)
        return store.by_scope() if isinstance(store, ProgramTables) else [store]

    def _way_back(self, table: Table, entry: Entry | None, pipe: int | None) -> Callable[[], None]:
        """Return a function that restores what the table now holds under `entry`'s key."""
        if entry is None or not table.kind.startswith(("Match", "PortMetadata", "Action", "Sel")):
            raise NotSupported("ROLLBACK_ON_ERROR covers single entries of match tables only")
        store, before = self._store(table, pipe), self._switch.get(entry, pipe)
        if before is None or not (before.action or before.data):
            return partial(_remove, store, entry)
        fields = table.fields(before.action)
        if any(fields[name].per_pipe for name in before.data):
            raise NotSupported("ROLLBACK_ON_ERROR cannot restore an entry's direct register")
        return partial(_put, store, before)

    def _pipes_where_idle(self, entry: Entry) -> Sequence[int | None]:
        """List the scopes in which an entry with this key has run out of time."""
        held = {min(s): self._switch.get(entry, min(s)) for s in self._switch.scopes(entry.table)}
        idle = [pipe for pipe, each in held.items() if each and not each.data["$ENTRY_TTL"]]
        return idle if held else [None]

    def _port_changed(self, entry: Entry, up: bool) -> None:
        if self._attributes.held(entry.table, "port_status_notify").enable:
            self.notifications.port_changed(entry, up)


def _entry_target(message: Message, target: Message) -> Message:
    return message.entry_tgt if message.HasField("entry_tgt") else target


def _pipe(target: Message) -> int | None:
    """Return the pipe that a TargetDevice means, or None for all of them."""
    if PIPES <= target.pipe_id != ALL_PIPES:
        raise Netsm4Error(
            f"there is no pipe {target.pipe_id}; use 0 to {PIPES - 1}, or 0xffff for all"
        )
    return None if target.pipe_id == ALL_PIPES else target.pipe_id


def _as_flagged(table: Table, entry: Entry, flags: Message) -> Entry:
    """Drop an entry's new direct counts unless the update has reset_stats, as the driver does."""
    if flags.reset_stats or not (table.kind.startswith("Match") and entry.key and table.data):
        return entry
    data = {n: value for n, value in entry.data.items() if not n.startswith("$COUNTER_SPEC")}
    return replace(entry, data=data)


def _as_asked(table: Table, found: list[Entry], message: Message) -> list[Entry]:
    """Keep the entries that have the action, and the fields, that a read's own data name."""
    if action_id := message.data.action_id:
        found = [e for e in found if e.action and table.actions[e.action].id == action_id]
        if message.HasField("key") and not found:
            raise Netsm4Error(
                f"that entry of {table.name} has another action than the one asked for"
            )
    asked = {field.field_id for field in message.data.fields}
    if table.actions or not asked:
        return found
    names = {name for name, field in table.data.items() if field.id in asked}
    return [replace(e, data={n: v for n, v in e.data.items() if n in names}) for e in found]


def _existing(store: Store, wanted: Entry) -> Entry:
    if found := store.get(wanted):
        return found
    raise EntryMissing(f"table {wanted.table} has no entry with that key")


def _put(store: Store, entry: Entry) -> None:
    try:
        store.add(entry)
    except EntryExists:
        store.modify(entry)


def _remove(store: Store, entry: Entry) -> None:
    with suppress(EntryMissing):
        store.delete(entry)
