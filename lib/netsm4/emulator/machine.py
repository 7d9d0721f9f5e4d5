"""One switch's running code: put packets into its queue, run it, and read what has left."""

import random
import struct
from collections import deque
from collections.abc import Callable, Sequence

from netsm4.emulator.copies import Waiting
from netsm4.emulator.outcome import Departure, Outcome
from netsm4.emulator.state.whole import State
from netsm4.emulator.tracing import Tracer
from netsm4.emulator.variables import (
    ARRIVAL,
    BUDGET,
    COPIES_WAITING,
    FCS_BYTES,
    FLOOR,
    FRAME,
    HEAD,
    IN_FLIGHT,
    MAX_FRAME_BYTES,
    MIN_FRAME_BYTES,
    OUTPUT_END,
    RANDOM_LEFT,
    RECORD_BYTES,
    SIZE,
    TAIL,
    Fate,
)
from netsm4.emulator.wasm.memory import Memory
from netsm4.emulator.wasm.module import RUNNING, Module
from netsm4.errors import Netsm4Error

# The cells of a record that Python writes and reads, in the order of variables.py.
_ARRIVING = struct.Struct(f"<Q8x3Q24x2Q16x{FCS_BYTES}x")
_LEAVING = struct.Struct("<8Q")


class Machine:
    """It is the first argument of every function that the code calls back. It takes no locks."""

    def __init__(self, module: Module, state: State, seed: int | None) -> None:
        self.state, self.memory = state, state.memory
        self.random = random.SystemRandom() if seed is None else random.Random(seed)
        self.tracer = Tracer(self.memory)
        self.copies: deque[Waiting] = deque()
        self.egress_frame = b""  # as egress got it, if a mirror may ask for that
        self._module = module
        self._queue, self._output = Memory(self.memory.store), Memory(self.memory.store)
        self._runs: dict[bool, Callable[[], None]] = {}  # by whether it has the hooks of a trace
        self.empty()
        self.memory[RANDOM_LEFT] = 0  # A copy of a switch must not draw what the first one will.

    @property
    def busy(self) -> bool:
        return self.memory[IN_FLIGHT] > 0 or self.memory[ARRIVAL] < self.memory[FLOOR]

    def inject(self, first: int, port: int, frames: Sequence[bytes], trace: bool) -> None:
        """Put frames in flight, as the packets from number `first` on."""
        self._append(first, port, frames, [0] * len(frames), trace)
        self.memory[IN_FLIGHT] += len(frames)

    def schedule(
        self, first: int, port: int, frames: Sequence[bytes], times: Sequence[int]
    ) -> None:
        """Make an empty switch take the frames one by one, each when the last has left."""
        self._append(first, port, frames, times, False)
        self.memory[FLOOR] = self.memory[HEAD] = self.memory[TAIL]

    def run(self, passes: int, outcome: Outcome) -> None:
        """Run at most so many passes, and add what comes of them to `outcome`."""
        if self._traced not in self._runs:
            memories = self.memory, self._queue, self._output
            self._runs[self._traced] = self._module.instantiate(memories, self._traced)
        self.state.place_tables()
        self.memory[BUDGET], self.memory[OUTPUT_END] = passes, 0
        self.outcome, token = outcome, RUNNING.set(self._call_back)
        try:
            self._runs[self._traced]()
        except BaseException as error:  # wasmtime may pass on the error of another thread.
            raise self._error or error from None
        finally:
            RUNNING.reset(token)
        self._collect(outcome)
        if not self.busy:
            self.empty()

    def empty(self) -> None:
        """Discard every packet that is in flight or waits for its time."""
        for cell in (ARRIVAL, FLOOR, HEAD, TAIL, IN_FLIGHT, COPIES_WAITING):
            self.memory[cell] = 0
        self.copies.clear()
        self.admitted = 0  # packets, since the switch was last empty
        self._traced, self.outcome = False, Outcome()
        self._error: BaseException | None = None  # what a callback has raised

    def frame_in_hand(self) -> bytes:
        """Return the frame of the packet in hand as it is stored: backwards, and with the FCS."""
        return bytes(self.memory.bytes[FRAME : FRAME + self.memory[SIZE]])

    def frame_given(self, gress: str) -> bytes:
        """Return the frame as the gress got it. For ingress it is still at the queue's head."""
        if gress == "egress":
            return self.egress_frame
        start = self.memory[HEAD] + RECORD_BYTES
        return bytes(self._queue.bytes[start : start + self._queue.number(self.memory[HEAD], 8)])

    def _append(
        self, first: int, port: int, frames: Sequence[bytes], times: Sequence[int], trace: bool
    ) -> None:
        if max(map(len, frames), default=0) > MAX_FRAME_BYTES:
            raise Netsm4Error(f"a frame may have at most {MAX_FRAME_BYTES:,} B")
        parts: list[bytes] = []
        for packet, (frame, time) in enumerate(zip(frames, times, strict=True), first):
            stored = frame.ljust(MIN_FRAME_BYTES, b"\0")[::-1]
            parts += _ARRIVING.pack(len(stored) + FCS_BYTES, packet, port, 1, trace, time), stored
        records = b"".join(parts)
        self._queue.write(self.memory[TAIL], records)
        self.memory[TAIL] += len(records)
        self.admitted += len(frames)
        self._traced |= trace

    def _collect(self, outcome: Outcome) -> None:
        records, end = bytes(self._output.bytes[: self.memory[OUTPUT_END]]), 0
        while end < len(records):
            size, fate, packet, port, passes, resubmits, largest, looped = _LEAVING.unpack_from(
                records, end
            )
            start, end = end + RECORD_BYTES + FCS_BYTES, end + RECORD_BYTES + size
            if fate:
                outcome.dropped.append(packet)
                outcome.causes[str(Fate(fate))] += 1
            else:
                frame = records[end - 1 : start - 1 : -1]
                values = packet, port, frame, passes, resubmits, largest, looped
                outcome.departures.append(tuple.__new__(Departure, values))  # It is the quickest.

    def _call_back(self, number: int) -> None:
        function, arguments, (address, size) = self._module.callbacks[number]
        try:
            result = function(self, *[self.memory.number(*each) for each in arguments])
        except BaseException as error:
            self._error = error
            raise
        if size:
            self.memory.write(address, int(result or 0).to_bytes(size, "little"))
