"""The packet generators, one to a pipe. The checks on what is written are the driver's.

A trigger sends all its packets at once. A periodic timer fires at most 100 times a second.
"""

import struct
import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import NotSupported
from netsm4.emulator.chips import PIPES, PORTS_PER_PIPE, check_port
from netsm4.emulator.server.store import Store
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

_BUFFER_BYTES = 16384
_ROW_BYTES = 16  # An offset into the buffer names a row.
_MOST_PACKETS = 1 << 16  # for one trigger: the write that enables it returns when they are done
_SHORTEST_PERIOD = 0.01  # seconds
_PERIODIC = "trigger_timer_periodic"
_COUNTERS = ("trigger_counter", "batch_counter", "pkt_counter")


@dataclass
class _Pipe:
    number: int
    buffer: bytearray = field(default_factory=lambda: bytearray(_BUFFER_BYTES))
    apps: dict[int, dict[str, Any]] = field(default_factory=dict)
    enabled: set[int] = field(default_factory=set)  # its ports
    timers: dict[int, threading.Event] = field(default_factory=dict)  # to stop each periodic one


@dataclass(frozen=True)
class PacketGenerator(Store):
    """The generators of some pipes, as the tables that control them."""

    switch: Switch
    lock: AbstractContextManager[Any]  # which every request holds
    pipes: tuple[_Pipe, ...] = field(default_factory=lambda: tuple(map(_Pipe, range(PIPES))))

    def in_pipe(self, pipe: int | None) -> "PacketGenerator":
        return self if pipe is None else replace(self, pipes=(self.pipes[pipe],))

    def modify(self, entry: Entry) -> None:
        if not entry.key:
            raise NotSupported(f"{entry.table} has no default entry")
        key: list[Any] = list(entry.key.values())
        if entry.table.endswith(".port_cfg"):
            self._enable(key[0], entry.data.get("pktgen_enable"))
        elif entry.table.endswith(".pkt_buffer"):
            self._fill(key[0], key[1], entry.data.get("buffer", b""))
        elif key[0] >= (apps := self.switch.chip.generator_apps):
            raise Netsm4Error(f"there is no application {key[0]}; use 0 to {apps - 1}")
        else:
            for pipe in self.pipes:
                self._configure(pipe, key[0], entry)

    def add(self, entry: Entry) -> None:
        raise NotSupported(f"the entries of {entry.table} always exist; modify them")

    delete = add

    def clear(self, table: str) -> None:
        for pipe in self.pipes:
            if table.endswith(".port_cfg"):
                pipe.enabled.clear()
            elif table.endswith(".pkt_buffer"):
                pipe.buffer[:] = bytes(_BUFFER_BYTES)
            else:
                self.stop()
                pipe.apps.clear()

    def stop(self) -> None:
        """Stop the periodic timers."""
        for timer in [timer for pipe in self.pipes for timer in pipe.timers.values()]:
            timer.set()

    def get(self, entry: Entry) -> Entry | None:
        if not entry.table.endswith(".pkt_buffer"):
            return Store.get(self, entry)
        key: list[Any] = list(entry.key.values())
        return replace(entry, data={"buffer": bytes(self.pipes[0].buffer[key[0] : sum(key)])})

    def read(self, table: str) -> list[Entry]:
        if table.endswith(".port_cfg"):
            return [
                Entry(table, {"dev_port": port}, None, {"pktgen_enable": port in each.enabled})
                for port, each in self._ports().items()
            ]
        if not table.endswith(".app_cfg"):
            raise NotSupported(f"{table} can only be read by an offset and a size")
        entries = []
        for number, app in self.pipes[0].apps.items():
            apps = [pipe.apps.get(number, {}) for pipe in self.pipes]
            sums = {name: sum(one.get(name, 0) for one in apps) for name in _COUNTERS}
            data: dict[str, Any] = app | sums
            entries.append(Entry(table, {"app_id": number}, data.pop("action"), data))
        return entries

    def _ports(self) -> dict[int, _Pipe]:
        local = self.switch.chip.generator_ports
        return {pipe.number * PORTS_PER_PIPE + port: pipe for pipe in self.pipes for port in local}

    def _enable(self, port: int, on: bool | None) -> None:
        chip, pipe = self.switch.chip, self._ports().get(port)
        if pipe is None or (on and port == chip.cpu_port):
            usual = chip.target.internal_port
            raise Netsm4Error(f"port {port} has no packet generator; use port {usual} of a pipe")
        if on is not None:
            (pipe.enabled.add if on else pipe.enabled.discard)(port)

    def _fill(self, offset: int, size: int, content: bytes) -> None:
        _check_offset(offset)
        if len(content) != size or offset + max(size, 1) > _BUFFER_BYTES:
            raise Netsm4Error(f"a buffer of {size} bytes at {offset}: wrong size, or no room")
        for pipe in self.pipes:
            pipe.buffer[offset : offset + size] = content

    def _configure(self, pipe: _Pipe, number: int, entry: Entry) -> None:
        unset = {"action": "trigger_timer_one_shot", **dict.fromkeys(_COUNTERS, 0)}
        old, chip = pipe.apps.get(number, unset), self.switch.chip
        app = {**old, **entry.data, "action": entry.action or old["action"]}
        if entry.data.keys() - {"app_enable", *_COUNTERS}:
            _check_offset(app.get("pkt_buffer_offset", 0))
            if (port := app.get("pipe_local_source_port", 0)) >= PORTS_PER_PIPE:
                raise Netsm4Error(
                    f"pipe_local_source_port counts within the pipe; use {port % PORTS_PER_PIPE} "
                    f"in pipe {port // PORTS_PER_PIPE}, not {port}"
                )
            if app.get("pkt_len", 0) < chip.generator_min_bytes:
                raise Netsm4Error(f"pkt_len must be at least {chip.generator_min_bytes}")
            if app.get("assigned_chnl_id", 0) not in range(8):
                raise Netsm4Error("assigned_chnl_id must be 0 to 7")
        if app.get("app_enable") and not old.get("app_enable") and pipe.enabled:
            self._trigger(pipe, number, app)
            if app["action"] == _PERIODIC:
                stop = pipe.timers[number] = threading.Event()
                threading.Thread(
                    target=self._repeat, args=(pipe, number, stop), daemon=True
                ).start()
        elif not app.get("app_enable") and number in pipe.timers:
            pipe.timers.pop(number).set()
        pipe.apps[number] = app

    def _repeat(self, pipe: _Pipe, number: int, stop: threading.Event) -> None:
        with self.lock:
            period = max(pipe.apps.get(number, {}).get("timer_nanosec", 0) / 1e9, _SHORTEST_PERIOD)
        with suppress(Netsm4Error):  # The timer ends if its packets can no longer be sent.
            while not stop.wait(period):
                with self.lock:
                    if pipe.enabled and not stop.is_set():
                        self._trigger(pipe, number, pipe.apps[number])

    def _trigger(self, pipe: _Pipe, number: int, app: dict[str, Any]) -> None:
        chip, batches = self.switch.chip, app.get("batch_count_cfg", 0) + 1
        packets = app.get("packets_per_batch_cfg", 0) + 1
        if batches * packets > _MOST_PACKETS or app.get("increment_source_port"):
            raise NotSupported(
                f"the software switch generates at most {_MOST_PACKETS} packets for one trigger, "
                "all on one port"
            )
        start, port = app.get("pkt_buffer_offset", 0), pipe.number * PORTS_PER_PIPE
        port += app.get("pipe_local_source_port", chip.target.internal_port)
        check_port(port)
        body = bytes(pipe.buffer[start : start + app.get("pkt_len", 0)])
        frames = [
            struct.pack(">BxHH", pipe.number * chip.generator_apps + number, batch, packet) + body
            for batch in range(batches)
            for packet in range(packets)
        ]
        # With interfaces attached, another thread carries the packets out through them.
        (self.switch.inject if self.switch.attached else self.switch.send)(port, frames)
        for name, more in zip(_COUNTERS, (1, batches, len(frames)), strict=True):
            app[name] += more


def _check_offset(offset: int) -> None:
    if offset % _ROW_BYTES:
        raise Netsm4Error(f"pkt_buffer_offset must be a multiple of {_ROW_BYTES}, not {offset}")
