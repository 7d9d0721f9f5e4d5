"""The software switch: a P4 program, its tables, its ports and the packets in flight."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy, deepcopy
from itertools import groupby
from numbers import Integral
from operator import attrgetter
from pathlib import Path
from typing import Any

from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, drawn
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported
from netsm4.emulator.attachment import Attachment
from netsm4.emulator.chips import PIPES, PORT_NUMBERS, check_port
from netsm4.emulator.machine import Machine
from netsm4.emulator.outcome import Digest, Outcome
from netsm4.emulator.state.arrays import Array, Configured
from netsm4.emulator.state.idle import Idle
from netsm4.emulator.state.port_counts import RECEIVED, SENT, clear_counts, read_counts
from netsm4.emulator.state.tables import Table
from netsm4.emulator.state.whole import State, Store
from netsm4.emulator.translate.program import translate_program
from netsm4.emulator.variables import IN_FLIGHT, LOOPS, MAX_PASSES, NOW
from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_paths
from netsm4.targets import Target, get_target

_PASSES_AT_A_TIME = 8192  # between which a table write, or Ctrl-C, gets its turn
_MOST = (1 << 64) - 1  # that a cell of the machine holds


class Switch:
    """A Tofino that executes P4 text. It has no limits of stages or memory.

    `filename` is for messages and includes. `seed` fixes what the Random extern draws; leave it
    out wherever that is a nonce. Every method may be called from any thread, and a table write
    takes effect between passes.

    With no `target`, the chip is Tofino 2 if the text includes t2na.p4, and otherwise Tofino 1.
    `include` has the folders in which to look for included files, and `define` has macros
    for the preprocessor, by name.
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
        define: Mapping[str, object] | None = None,
    ) -> None:
        self.name, self._filename = name, str(filename or f"{name}.p4")
        chosen = get_target(target) if isinstance(target, str) else target
        macros = {macro: str(value) for macro, value in (define or {}).items()}
        program = translate_program(source, self._filename, chosen, _folders(include), macros)
        self._program, self.chip, self.schema = program, program.chip, program.schema
        self.target = self.chip.target
        self._start(program.blank, seed)
        self._memory[MAX_PASSES] = min(max(max_passes, 0), _MOST)

    def _start(self, state: State, seed: int | None) -> None:
        self._state = deepcopy(state)
        self._memory = self._state.memory
        self._machine = Machine(self._program.module, self._state, seed)
        self._ageing = [
            table
            for table in self._state.stores.values()
            if isinstance(table, Table) and any(isinstance(each, Idle) for each in table.direct)
        ]
        # Each is called with the digests of a step, or with the entries that have gone idle.
        self.listeners: list[Callable[[list[Digest], list[Entry]], None]] = []
        self.attached: dict[int, Attachment] = {}  # by port, while interfaces carry its frames
        self._packets = 0
        self._tables_lock, self._packets_lock = threading.RLock(), threading.RLock()

    def copy(self, seed: int | None = None) -> "Switch":
        """Return another switch with the same entries, cells, loop ports and clock.

        It has no packets in flight, and draws random numbers of its own.
        """
        twin = copy(self)
        with self._tables_lock:
            self._state.place_tables()  # so that later copies need not
            twin._start(self._state, seed)
        return twin

    def bfrt_json(self) -> dict[str, Any]:
        """Describe the tables in the layout and with the names of the compiler's bfrt.json."""
        return self._program.bfrt_json()

    def add(self, entry: Entry, pipe: int | None = None) -> None:
        """Add an entry. A write takes a `pipe` only if `set_scopes` has divided its table."""
        entry = self._normal(entry)
        with self._tables_lock:
            self._written(entry.table, pipe).add(entry)

    def modify(self, entry: Entry, pipe: int | None = None) -> None:
        """Change an entry. With no action it keeps its own, and only its direct externs change."""
        with self._tables_lock:
            if entry.key and entry.action is None and (held := self._kept_action(entry, pipe)):
                entry = held
            for each in self._normal(entry).entries():
                self._written(entry.table, pipe).modify(each)

    def put(self, entries: Iterable[Entry]) -> None:
        """Add each entry, or modify it where it exists. This draws the values that are `Fresh`."""
        with self._tables_lock:
            for name, run in groupby(entries, attrgetter("table")):
                table, store = self.schema.table(name), self._written(name, None)
                for entry in run:
                    self._put(store, table.normal(drawn(entry)))

    def _put(self, store: Store, entry: Entry) -> None:
        try:
            if not (isinstance(entry, EntryBlock) and self.holds(entry)):
                store.add(entry)
        except EntryExists:
            if isinstance(entry, EntryBlock):
                self.put(entry.entries())
            else:
                store.modify(entry)

    def delete(self, entry: Entry, pipe: int | None = None) -> None:
        """Delete the entry with this key and priority. With no key, restore the P4's default."""
        with self._tables_lock:
            for each in entry.entries():
                self._written(entry.table, pipe).delete(self._keyed(each))

    def reset(self, entry: Entry) -> None:
        """Return one cell of a counter, register, meter or filter to how it started."""
        with self._tables_lock:
            store = self._store(entry.table)
            if not isinstance(store, Array):
                raise NotSupported(f"the entries of {store.name} cannot be reset; delete them")
            store.reset(store.index_of(self._keyed(entry)))

    def clear(self, table: str, pipe: int | None = None) -> None:
        with self._tables_lock:
            store = self._store(table) if pipe is None else self._written(table, pipe)
            for each in (store, *_parts(store)):
                each.clear()

    def scopes(self, table: str) -> list[list[int]]:
        """List the groups of pipes that have entries of their own. Usually there are none."""
        with self._tables_lock:
            return [list(part.pipes) for part in _parts(self._store(table))]

    def set_scopes(self, table: str, scopes: Sequence[Sequence[int]]) -> None:
        """Divide an empty table, or a register, so that each group of pipes is written apart."""
        with self._tables_lock:
            store = self._store(table)
            if not isinstance(store, Table | Array) or store.kind == "Action":
                raise NotSupported(f"{store.name} is the same in every pipe")
            if list(map(list, scopes)) != self.scopes(table):
                store.divide(scopes)

    def adjust_bytes(self, table: str, count: int) -> None:
        """Make a meter, or a table's direct meter, add so many bytes to each packet's length."""
        with self._tables_lock:
            store = self._store(table)
            for array in getattr(store, "direct", [store]):
                if isinstance(array, Configured):
                    array.byte_adjustment = count

    def set_global_rid(self, rid: int) -> None:
        """Set the replication id whose packets are pruned in every multicast node."""
        with self._tables_lock:
            self._state.replication.global_rid = rid

    def read(self, table: str, pipe: int | None = None) -> list[Entry]:
        """Read all entries but the default. Over all pipes, counters are sums, registers lists."""
        with self._tables_lock:
            return self._store(table, pipe).read(pipe)

    def get(self, entry: Entry, pipe: int | None = None) -> Entry | None:
        """Return what the switch holds under this entry's key and priority."""
        with self._tables_lock:
            store = self._store(entry.table, pipe)
            return store.get(self._keyed(entry), pipe) if entry.key else store.default()

    def default(self, table: str) -> Entry | None:
        with self._tables_lock:
            return self._store(table).default()

    def holds(self, block: EntryBlock) -> bool:
        """Say whether a table is just this block, and unchanged since it was added."""
        with self._tables_lock:
            store = self._store(block.table)
            return isinstance(store, Table) and store.holds(block)

    @property
    def time_ns(self) -> int:
        """Read the clock that timestamps, meters and idle timeouts see."""
        return self._memory[NOW]

    @property
    def reads_clock(self) -> bool:
        """Say whether the program has a meter or a filter, or reads a timestamp."""
        return self._program.reads_clock

    def advance(self, nanoseconds: int) -> list[Entry]:
        """Move the clock on, and give the entries whose `$ENTRY_TTL` has now run out."""
        if nanoseconds < 0:
            raise Netsm4Error("the switch's clock cannot go back")
        with self._tables_lock:
            self._memory[NOW] = min(self._memory[NOW] + int(nanoseconds), _MOST)
            idle = [entry for table in self._ageing for entry in table.expired()]
        self._tell([], idle)
        return idle

    def catch_up(self, time_ns: int) -> None:
        """Follow a real clock, but only while no packet is in flight: passes take no time."""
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
        return frozenset(port for port in range(PORT_NUMBERS) if self._memory.bytes[LOOPS + port])

    def set_loopback(self, port: int, on: bool) -> None:
        """Make a port loop, or not. The chip's recirculation ports loop whatever is set."""
        check_port(port)
        with self._tables_lock:
            self._memory.bytes[LOOPS + port] = bool(on) or port in self.chip.recirculation_ports

    def port_counts(self, port: int, clear: bool = False) -> tuple[list[int], list[int]]:
        """Return what the port has received and sent, as state/port_counts.py lists them."""
        check_port(port)
        with self._tables_lock:
            found = read_counts(self._memory, port, RECEIVED), read_counts(self._memory, port, SENT)
            if clear:
                clear_counts(self._memory, port)
            return found

    @property
    def in_flight(self) -> int:
        with self._packets_lock:
            return self._memory[IN_FLIGHT]

    def inject(self, port: int, frames: Iterable[bytes], trace: bool = False) -> range:
        """Queue frames, without FCS, at a port. Return the packets' ids."""
        check_port(port)
        given = _as_bytes(frames)
        with self._packets_lock, self._tables_lock:
            packets = self._numbered(given)
            self._machine.inject(packets.start, port, given, bool(trace))
            return packets

    def step(self) -> Outcome:
        """Take every packet in flight through one pass, or up to its resubmit."""
        with self._packets_lock:
            return self._run(Outcome(), self.in_flight)

    def settle(self) -> Outcome:
        """Step until no packet is in flight."""
        with self._packets_lock:
            return self._run(Outcome())

    def send(self, port: int, frames: Iterable[bytes], trace: bool = False) -> Outcome:
        """Inject frames all at once, and settle."""
        with self._packets_lock:
            self.inject(port, frames, trace)
            return self.settle()

    def play(
        self, port: int, frames: Sequence[bytes], times_ns: Sequence[int]
    ) -> tuple[range, Outcome]:
        """Send frames one by one, each at its time, and return their ids and the outcome.

        Passes take no time, so the switch has settled whenever a packet enters. A time that has
        gone by leaves the clock as it is.
        """
        check_port(port)
        frames, times = _as_bytes(frames), [min(max(int(time), 0), _MOST) for time in times_ns]
        if len(times) != len(frames):
            raise Netsm4Error(f"give one time for each frame, not {len(times)} for {len(frames)}")
        with self._packets_lock:
            outcome = self.settle()
            with self._tables_lock:
                packets = self._numbered(frames)
                self._machine.schedule(packets.start, port, frames, times)
            self._run(outcome)
            self.advance(0)  # so that listeners hear of the entries that have gone idle
            return packets, outcome

    def _numbered(self, frames: Sequence[bytes]) -> range:
        self._packets += len(frames)
        return range(self._packets - len(frames), self._packets)

    def _run(self, outcome: Outcome, passes: int = _MOST) -> Outcome:
        """Run until the switch is empty, or for so many passes. Any error or Ctrl-C empties it."""
        try:
            while passes > 0 and self._machine.busy:
                told = len(outcome.digests)
                with self._tables_lock:
                    self._machine.run(min(passes, _PASSES_AT_A_TIME), outcome)
                passes -= _PASSES_AT_A_TIME
                self._tell(outcome.digests[told:], [])
        except BaseException as error:
            self._machine.empty()
            if isinstance(error, Netsm4Error):
                raise Netsm4Error(f"{self._filename}: {error}") from None
            raise
        return outcome

    def _tell(self, digests: list[Digest], expired: list[Entry]) -> None:
        for listener in tuple(self.listeners) if digests or expired else ():
            listener(digests, expired)

    def _store(self, table: str, pipe: int | None = None) -> Store:
        """Find a table or, if it is divided, the part of it that a pipe sees."""
        name = self.schema.table(table).name
        if name not in self._state.stores:
            raise NotSupported(
                f"table {name} exists only in the BF Runtime server; reach it through a Client"
            )
        if pipe is not None and pipe not in range(PIPES):
            raise Netsm4Error(f"there is no pipe {pipe}; the pipes are 0 to {PIPES - 1}")
        store = self._state.stores[name]
        return next((part for part in _parts(store) if pipe in part.pipes), store)

    def _written(self, table: str, pipe: int | None) -> Store:
        """Find the store that a write goes to. As in the driver, `pipe` must fit its scopes."""
        store = self._store(table)
        firsts: list[int | None] = [part.pipes[0] for part in _parts(store)]
        if pipe not in (firsts or [None]):
            wanted = f"one of the pipes {firsts}" if firsts else "all pipes, which is pipe 0xffff"
            raise Netsm4Error(f"the entry scope of {store.name} needs a write to {wanted}")
        return store if pipe is None else self._store(table, pipe)

    def _keyed(self, entry: Entry) -> Entry:
        table = self.schema.table(entry.table)
        key, priority = table.normal_key(entry)
        return Entry(table.name, key, None, priority=priority)

    def _kept_action(self, entry: Entry, pipe: int | None) -> Entry | None:
        table = self.schema.table(entry.table)
        if not table.actions:
            return None
        held = self.get(entry, pipe)
        if held is None:
            raise EntryMissing(f"table {table.name} has no entry with that key and priority")
        data = {name: held.data[name] for name in table.actions[str(held.action)].data}
        return Entry(entry.table, entry.key, held.action, {**data, **entry.data}, entry.priority)

    def _normal(self, entry: Entry) -> Entry:
        if Fresh in map(type, entry.data.values()):
            raise Netsm4Error(
                f"an entry of {entry.table} has a random field, which only a controller can fill "
                "in; write it through a Client"
            )
        return self.schema.table(entry.table).normal(entry)


def _parts(store: Store) -> Sequence[Table | Array]:
    return store.parts if isinstance(store, Table | Array) else ()


def _as_bytes(frames: Iterable[bytes]) -> list[bytes]:
    given = list(frames)
    if any(issubclass(kind, Integral | str) for kind in set(map(type, given))):
        raise Netsm4Error("give a list of frames, each as bytes; write one frame as [frame]")
    return list(map(bytes, given))


def _folders(include: Paths) -> list[Path]:
    folders = as_paths(include)
    for folder in folders:
        if not folder.is_dir():
            raise Netsm4Error(f"{folder} is not a folder, so nothing can be included from it")
    return folders
