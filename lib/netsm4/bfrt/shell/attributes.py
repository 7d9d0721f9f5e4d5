"""The commands for a table's operations and attributes: syncs, idle timeouts and scopes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from netsm4.bfrt.messages import ALL_PIPES, Message, pb
from netsm4.bfrt.shell.entry import RemoteTable, TableEntry

Callback = Callable[..., Any]

_OPERATIONS = {
    "SyncCounters": "operation_counter_sync",
    "SyncRegisters": "operation_register_sync",
    "UpdateHitState": "operation_hit_state_update",
}
_ATTRIBUTES = {
    "EntryScope": ("symmetric_mode_set", "symmetric_mode_get"),
    "IdleTimeout": ("idle_table_set_poll", "idle_table_set_notify", "idle_table_get"),
    "MeterByteCountAdjust": ("meter_byte_count_adjust_set", "meter_byte_count_adjust_get"),
    "port_status_notif_cb": ("port_status_notif_cb_set",),
    "poll_intvl_ms": ("port_stats_poll_intv_set", "port_stats_poll_intv_get"),
}
_ALL = 0xFF  # as a direction or a parser


def attribute_commands(table: RemoteTable) -> Iterator[Callback]:
    """Yield the commands for the operations and attributes that the table has."""
    for operation in table.schema.operations:
        specific = f"Sync{table.schema.kind}s" if operation == "Sync" else operation
        if specific in _OPERATIONS:
            yield _operation(table, operation, _OPERATIONS[specific])
    for attribute in table.schema.attributes:
        yield from (getattr(_Attributes(table), name) for name in _ATTRIBUTES.get(attribute, ()))


def target_of(notice: Message) -> tuple[int, int, int, int]:
    """Return the device, pipe, direction and parser that every callback takes first."""
    target = notice.target
    return target.device_id, target.pipe_id, target.direction, target.prsr_id


def print_target(dev_id: int, pipe_id: int, direction: int, parser_id: int) -> None:
    print(
        f"Device id: {dev_id}\nPipe id: {pipe_id}\nDirection: {direction}\nParser id: {parser_id}"
    )


def _operation(table: RemoteTable, operation: str, name: str) -> Callback:
    def command(callback: Callback | None = None) -> None:
        """Copy the table's values from the chip to the driver, and then call `callback`."""
        connection, update = table.connection, pb.Update(type=pb.Update.INSERT)
        update.entity.table_operation.table_id = table.schema.id
        update.entity.table_operation.table_operations_type = operation
        connection.write(name, table.schema, update)
        pipe = ALL_PIPES if connection.pipe is None else connection.pipe
        (callback or _print_done)(connection.session.device, pipe, _ALL, _ALL)

    command.__name__ = name
    return command


def _print_done(dev_id: int, pipe_id: int, direction: int, parser_id: int) -> None:
    print(
        f"operation complete - dev_id: {dev_id}, pipe_id: {pipe_id}, "
        f"direction: {direction}, parser_id: {parser_id}"
    )


def _print_idle(
    dev_id: int, pipe_id: int, direction: int, parser_id: int, entry: TableEntry, is_active: bool
) -> None:
    print_target(dev_id, pipe_id, direction, parser_id)
    print(f"Hit state: {'active' if is_active else 'idle'}\n\n{entry}")


def _print_port(dev_id: int, dev_port: int, up: bool) -> None:
    print(f"Device id: {dev_id} Dev port : {dev_port} Port Status : {up}")


@dataclass(frozen=True, repr=False)
class _Attributes:
    """Its methods are commands, with the names and parameters that the SDE's shell gives them."""

    table: RemoteTable

    def symmetric_mode_set(self, enable: bool) -> None:
        """Keep the same entries in every pipe or, with False, let each pipe have its own."""
        mode = pb.Mode(predef=pb.Mode.ALL if enable else pb.Mode.SINGLE)
        self._set(entry_scope=pb.EntryScope(pipe_scope=mode))

    def symmetric_mode_get(self) -> bool:
        """Tell whether every pipe has the same entries."""
        mode = self._get("entry_scope").pipe_scope
        return mode.predef == pb.Mode.ALL and not mode.user_defined

    def idle_table_set_poll(self, enable: bool) -> None:
        """Record hits, which operation_hit_state_update() then puts in $ENTRY_HIT_STATE."""
        self._set(idle_table=pb.IdleTable(enable=bool(enable)))

    def idle_table_set_notify(
        self,
        enable: bool,
        callback: Callback | None = None,
        interval: int = 1000,
        max_ttl: int = 0,
        min_ttl: int = 0,
    ) -> None:
        """Call `callback` for each entry that no packet has hit for its $ENTRY_TTL milliseconds.

        It takes dev_id, pipe_id, direction, parser_id, entry and is_active.
        """

        def receive(notice: Message) -> None:
            keyed = self.table.decoded(notice.table_entry)
            entry = self.table.find(keyed.key) or keyed
            (callback or _print_idle)(*target_of(notice), entry, notice.type == notice.ENTRY_ACTIVE)

        self._listen("idle_timeout_notification", receive)
        idle = pb.IdleTable(ttl_query_interval=interval, max_ttl=max_ttl, min_ttl=min_ttl)
        idle.enable, idle.idle_table_mode = bool(enable), idle.IDLE_TABLE_NOTIFY_MODE
        self._set(idle_table=idle)

    def idle_table_get(self) -> dict[str, Any]:
        """Return the table's settings for idle entries."""
        idle = self._get("idle_table")
        if idle.idle_table_mode == idle.IDLE_TABLE_POLL_MODE:
            return {"enable": idle.enable, "mode": "POLL_MODE"}
        limits = {"max_ttl": idle.max_ttl, "min_ttl": idle.min_ttl}
        mode = {"mode": "NOTIFY_MODE", "ttl_interval": idle.ttl_query_interval}
        return {"enable": idle.enable, **mode, **limits}

    def meter_byte_count_adjust_set(self, byte_count: int) -> None:
        """Add this many bytes to the length of every packet that the meter counts."""
        self._set(byte_count_adj=pb.ByteCountAdj(byte_count_adjust=byte_count))

    def meter_byte_count_adjust_get(self) -> int:
        """Return the bytes that the meter adds to every packet's length."""
        return self._get("byte_count_adj").byte_count_adjust

    def port_status_notif_cb_set(self, callback: Callback | None = None) -> None:
        """Call `callback` with dev_id, dev_port and up whenever a port goes up or down."""

        def receive(notice: Message) -> None:
            (port,) = self.table.decoded(notice.table_entry).key.values()
            (callback or _print_port)(self.table.connection.session.device, port, notice.port_up)

        self._listen("port_status_change_notification", receive)
        self._set(port_status_notify=pb.PortStatusChg(enable=True))

    def port_stats_poll_intv_set(self, poll_intv_ms: int = 2000) -> None:
        """Set how often the driver reads the ports' counters."""
        self._set(intvl_ms=pb.StatePullIntvl(intvl_val=poll_intv_ms))

    def port_stats_poll_intv_get(self) -> int:
        """Return the milliseconds between two reads of the ports' counters by the driver."""
        return self._get("intvl_ms").intvl_val

    def _listen(self, kind: str, receive: Callable[[Message], None]) -> None:
        self.table.connection.receivers[kind, self.table.schema.id] = receive
        self.table.connection.listen()

    def _set(self, **attribute: Message) -> None:
        schema = self.table.schema
        entity = pb.Entity(table_attribute=pb.TableAttribute(table_id=schema.id, **attribute))
        update = pb.Update(type=pb.Update.INSERT, entity=entity)
        self.table.connection.write("attributes_set", schema, update)

    def _get(self, name: str) -> Message:
        schema = self.table.schema
        entity = pb.Entity(table_attribute=pb.TableAttribute(table_id=schema.id))
        getattr(entity.table_attribute, name).SetInParent()
        found = self.table.connection.read("attributes_get", schema, entity)
        held = [each.table_attribute for each in found if each.table_attribute.HasField(name)]
        return getattr(held[0] if held else entity.table_attribute, name)
