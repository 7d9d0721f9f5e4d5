"""The software switch: a P4 program, its tables, its ports and the packets in flight."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, drawn
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported
from netsm4.bfrt.schema import Schema
from netsm4.emulator.attachment import Attachment
from netsm4.emulator.batch import PACKET, PASSES, PORT, Batch, batches, merged
from netsm4.emulator.chips import check_port
from netsm4.emulator.fixed_schema import fixed_tables
from netsm4.emulator.outcome import Digest, Outcome
from netsm4.emulator.pipeline import MAX_COPIES, Pipeline
from netsm4.emulator.schema import bfrt_json
from netsm4.emulator.state.arrays import Array
from netsm4.emulator.state.idle import Idle
from netsm4.emulator.state.replication import Replication
from netsm4.emulator.state.tables import Table
from netsm4.emulator.translate.program import translate_program
from netsm4.emulator.translate.scope import Store
from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_paths
from netsm4.targets import Target, get_target


class Switch:
    """A Tofino that executes P4 text. It has no limits of stages or memory.

    `filename` is for messages and includes. `seed` fixes what the Random extern draws; leave it
    out wherever that is a nonce. Every method may be called from any thread, and a table write
    takes effect between passes.

    With no `target`, the chip is Tofino 2 if the text includes t2na.p4, and otherwise Tofino 1.
    `include` has the folders in which to look for included files.
    """

    def __init__(
        self,
        source: str,
        name: str = "program",
        filename: str | Path | None = None,
        seed: int | None = None,
        max_passes: int = 1000,
        target: Target | str | None = None,
        include: Paths = (),
    ) -> None:
        self.name, self._max_passes = name, max_passes
        self._filename = str(filename or f"{name}.p4")
        chosen = get_target(target) if isinstance(target, str) else target
        self._program = translate_program(source, self._filename, chosen, _folders(include))
        self.chip = self._program.chip
        self.target = self.chip.target
        replication = Replication(self.chip)
        self._stores: dict[str, Store] = {**self._program.tables, **replication.tables}
        self._pipeline = Pipeline(self._program, np.random.default_rng(seed), replication)
        self._pipeline.loops[list(self.chip.recirculation_ports)] = True
        self.schema = Schema(self.bfrt_json(), fixed_tables(self.chip))
        # Each is called with the digests of a step, or with the entries that have gone idle.
        self.listeners: list[Callable[[list[Digest], list[Entry]], None]] = []
        self.attached: dict[int, Attachment] = {}  # by port, while interfaces carry its frames
        self._batches: list[Batch] = []
        self._arrivals: list[tuple[int, int, bytes, bool]] = []  # packet, port, frame, traced
        self._packets = 0
        self._tables_lock, self._packets_lock = threading.RLock(), threading.RLock()

    def bfrt_json(self) -> dict[str, Any]:
        """The tables, in the layout and with the names of the compiler's bfrt.json."""
        program = self._program
        return bfrt_json(program.pipeline, program.tables.values(), program.learn_filters)

    def add(self, entry: Entry) -> None:
        entry = self._normal(entry)
        with self._tables_lock:
            self._store(entry.table).add(entry)

    def modify(self, entry: Entry) -> None:
        """With no action, an entry keeps its own, and only its direct externs change."""
        with self._tables_lock:
            if entry.key and entry.action is None and (held := self._kept_action(entry)):
                entry = held
            for each in self._normal(entry).entries():
                self._store(entry.table).modify(each)

    def put(self, entries: Iterable[Entry]) -> None:
        """Add each entry, or modify it where it exists. This draws the values that are `Fresh`."""
        with self._tables_lock:
            for entry in entries:
                entry = self.schema.table(entry.table).normal(drawn(entry))
                store = self._store(entry.table)
                try:
                    if not (isinstance(entry, EntryBlock) and self.holds(entry)):
                        store.add(entry)
                except EntryExists:
                    if isinstance(entry, EntryBlock):
                        self.put(entry.entries())
                    else:
                        store.modify(entry)

    def delete(self, entry: Entry) -> None:
        """Only the key and the priority matter. With no key, restore the P4's default action."""
        with self._tables_lock:
            for each in entry.entries():
                self._store(entry.table).delete(self._keyed(each))

    def reset(self, entry: Entry) -> None:
        """Return one cell of a counter, register, meter or filter to how it started."""
        with self._tables_lock:
            store = self._store(entry.table)
            if not isinstance(store, Array):
                raise NotSupported(f"the entries of {store.name} cannot be reset; delete them")
            store.reset(store.index_of(entry))

    def clear(self, table: str) -> None:
        with self._tables_lock:
            self._store(table).clear()

    def read(self, table: str, pipe: int | None = None) -> list[Entry]:
        """All entries but the default. Over all pipes, a counter is a sum and a register a list."""
        with self._tables_lock:
            return self._store(table).read(pipe)

    def get(self, entry: Entry, pipe: int | None = None) -> Entry | None:
        """What the switch holds under this entry's key and priority."""
        with self._tables_lock:
            store = self._store(entry.table)
            return store.get(self._keyed(entry), pipe) if entry.key else store.default()

    def default(self, table: str) -> Entry | None:
        with self._tables_lock:
            return self._store(table).default()

    def holds(self, block: EntryBlock) -> bool:
        """Whether a table is just this block, and unchanged since it was added."""
        with self._tables_lock:
            store = self._store(block.table)
            return isinstance(store, Table) and store.holds(block)

    @property
    def time_ns(self) -> int:
        """What timestamps, meters and idle timeouts see. It moves only by `advance`."""
        return self._program.clock.now_ns

    @property
    def reads_clock(self) -> bool:
        """Whether the program has a meter or a filter, or reads a timestamp."""
        return self._program.reads_clock

    def advance(self, nanoseconds: int) -> list[Entry]:
        """Move the clock on, and give the entries whose `$ENTRY_TTL` has now run out."""
        if nanoseconds < 0:
            raise Netsm4Error("the switch's clock cannot go back")
        idle: list[Entry] = []
        with self._tables_lock:
            self._program.clock.now_ns += int(nanoseconds)
            for table in self._program.tables.values():
                idle += table.expired() if isinstance(table, Table) else ()
        self._tell([], idle)
        return idle

    def catch_up(self, time_ns: int) -> None:
        """Follow a real clock, but only while no packet is in flight: a pass here is slow."""
        with self._packets_lock:
            if not self.in_flight:
                self.advance(max(time_ns - self.time_ns, 0))

    def poll_hits(self, table: str) -> None:
        """Make each entry's `$ENTRY_HIT_STATE` say whether it was hit since the last poll."""
        with self._tables_lock:
            for array in getattr(self._store(table), "direct", ()):
                if isinstance(array, Idle):
                    array.poll()

    @property
    def loop_ports(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self._pipeline.loops).tolist())

    def set_loopback(self, port: int, on: bool) -> None:
        """The chip's recirculation ports loop whatever is set."""
        check_port(port)
        with self._tables_lock:
            self._pipeline.loops[port] = on or port in self.chip.recirculation_ports

    def port_counts(self, port: int, clear: bool = False) -> tuple[list[int], list[int]]:
        """What the port has received and sent, as `PortCounts.of` gives them."""
        with self._tables_lock:
            counts = self._pipeline.counts
            found = counts.of(0, port), counts.of(1, port)
            if clear:
                counts.clear(port)
            return found

    @property
    def in_flight(self) -> int:
        with self._packets_lock:
            return len(self._arrivals) + sum(map(len, self._batches))

    def inject(self, port: int, frames: Iterable[bytes], trace: bool = False) -> range:
        """Queue frames, without FCS, at a port. The result holds the packets' ids."""
        check_port(port)
        with self._packets_lock:
            first = self._packets
            arrivals = [(n, port, bytes(frame), trace) for n, frame in enumerate(frames, first)]
            self._arrivals += arrivals
            self._packets += len(arrivals)
            return range(first, self._packets)

    def step(self) -> Outcome:
        """Take every packet in flight through one pass, or up to its resubmit."""
        outcome = Outcome()
        with self._packets_lock:
            self._step(outcome)
        return outcome

    def send(self, port: int, frames: Iterable[bytes], trace: bool = False) -> Outcome:
        """Inject, then step until no packet is in flight."""
        outcome = Outcome()
        with self._packets_lock:
            self.inject(port, frames, trace)
            while self._arrivals or self._batches:
                self._step(outcome)
        return outcome

    def _step(self, outcome: Outcome) -> None:
        waiting, told = [*self._batches, *batches(self._arrivals)], len(outcome.digests)
        self._batches, self._arrivals = [], []
        following: list[Batch] = []
        for batch in merged(waiting):
            oldest = batch.facts[:, batch.facts[PASSES].argmax()]
            if oldest[PASSES] > self._max_passes:
                raise Netsm4Error(
                    f"{self._filename}: packet {oldest[PACKET]} is still looping through port "
                    f"{oldest[PORT]} after {self._max_passes} passes; check the P4 and the "
                    "entries that should send it out"
                )
            with self._tables_lock:
                following += self._pipeline.run(batch, outcome)
        if sum(map(len, following)) > max(MAX_COPIES, sum(map(len, waiting))):
            raise Netsm4Error(
                f"{self._filename}: over {MAX_COPIES:,} copies are looping; "
                "check the multicast groups and mirror sessions that hold a loop port"
            )
        self._batches = following
        self._tell(outcome.digests[told:], [])

    def _tell(self, digests: list[Digest], expired: list[Entry]) -> None:
        for listener in tuple(self.listeners) if digests or expired else ():
            listener(digests, expired)

    def _store(self, table: str) -> Store:
        name = self.schema.table(table).name
        if name not in self._stores:
            raise NotSupported(f"table {name} is the server's; reach it through a Client")
        return self._stores[name]

    def _keyed(self, entry: Entry) -> Entry:
        table = self.schema.table(entry.table)
        key, priority = table.normal_key(entry)
        return Entry(table.name, key, None, priority=priority)

    def _kept_action(self, entry: Entry) -> Entry | None:
        table = self.schema.table(entry.table)
        if not table.actions:
            return None
        held = self.get(entry)
        if held is None:
            raise EntryMissing(f"table {table.name} has no entry with that key and priority")
        data = {name: held.data[name] for name in table.actions[str(held.action)].data}
        return Entry(entry.table, entry.key, held.action, {**data, **entry.data}, entry.priority)

    def _normal(self, entry: Entry) -> Entry:
        if Fresh in map(type, entry.data.values()):
            raise Netsm4Error(f"an entry of {entry.table} has a value to draw; use a Client")
        return self.schema.table(entry.table).normal(entry)


def _folders(include: Paths) -> list[Path]:
    folders = as_paths(include)
    for folder in folders:
        if not folder.is_dir():
            raise Netsm4Error(f"{folder} is no folder, so nothing can be included from it")
    return folders
