"""Record a traced packet's passes, through hooks that only the traced code has."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from netsm4.emulator.outcome import Pass, Step
from netsm4.emulator.variables import FATE, FCS_BYTES, PACKET, PASSES, PORT, TRACED, Fate
from netsm4.emulator.wasm.code import Code, Number, push, when
from netsm4.emulator.wasm.memory import Memory
from netsm4.emulator.wasm.module import Slot, hook, module


@dataclass
class Fields:
    """Where one gress keeps the fields that a trace shows."""

    gress: str
    start: int = 0
    words: list[Slot | None] = field(default_factory=list)  # from `start` on, the owner of each
    addresses: Mapping[str, int] = field(default_factory=dict)
    headers: list[tuple[Slot, list[Slot]]] = field(default_factory=list)  # validity, and fields

    def place(self, addresses: Mapping[str, int], named: Sequence[Slot]) -> None:
        owners = {number: slot for slot in named for number in slot.numbers}
        self.start, self.addresses = min(addresses.values()), addresses
        self.words = [owners.get(number) for number in addresses]

    def snapshot(self, memory: Memory) -> list[int]:
        return memory.bytes[self.start : self.start + 8 * len(self.words)].cast("Q").tolist()

    def value(self, slot: Slot, snapshot: list[int]) -> int:
        """Return a slot's value. One that the gress never writes has no address, and is 0."""
        return sum(
            snapshot[(self.addresses[number] - self.start) // 8] << 64 * at
            for at, number in enumerate(slot.numbers)
            if number in self.addresses
        )

    def of_valid_headers(self, snapshot: list[int]) -> dict[str, int]:
        valid = (slots for flag, slots in self.headers if self.value(flag, snapshot))
        return {slot.name: self.value(slot, snapshot) for slots in valid for slot in slots}


@dataclass
class Recording:
    """A pass so far. `arrival` has the first five fields of its `Pass`."""

    arrival: tuple[int, int, int, bool, bytes]
    parsed: dict[str, dict[str, int]] = field(default_factory=dict)
    headers: dict[str, dict[str, int]] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    states: dict[str, list[str]] = field(default_factory=dict)


class Tracer:
    """One switch's recorder. The hooks call its methods."""

    recording: Recording
    _fields: Fields
    _seen: list[int]

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def for_copy(self, gress: str) -> Recording:
        """Return a copy's recording. It shares the packet's ingress, unless egress has made it."""
        return deepcopy(self.recording) if gress == "ingress" else Recording(self.recording.arrival)

    def gress_begins(self, fields: Fields) -> None:
        self._fields = fields
        self.recording.states[fields.gress] = []

    def state(self, name: str) -> None:
        self.recording.states[self._fields.gress].append(name)

    def parser_ends(self) -> None:
        self._seen = self._fields.snapshot(self._memory)
        self.recording.parsed[self._fields.gress] = self._fields.of_valid_headers(self._seen)

    def step(self, line: int, **lookup: Any) -> None:
        """Record a table's lookup, or a statement if it has changed anything."""
        fields, old = self._fields, self._seen
        new = self._seen = fields.snapshot(self._memory)
        changed = [slot for slot, a, b in zip(fields.words, old, new, strict=True) if a != b]
        changes = {
            slot.name: (fields.value(slot, old), fields.value(slot, new))
            for slot in changed
            if slot
        }
        if changes or "table" in lookup:
            self.recording.steps.append(Step(fields.gress, line, changes, **lookup))

    def gress_ends(self) -> None:
        snapshot = self._fields.snapshot(self._memory)
        self.recording.headers[self._fields.gress] = self._fields.of_valid_headers(snapshot)


def traced(
    record: Callable[..., None], values: Sequence[tuple[Sequence[Number], int]] = ()
) -> Code:
    """Return a hook that calls `record(machine, *values)`. A value is its words and its width."""
    callback = module().callback(record, [width for _, width in values])
    return hook(when(TRACED, *(push(*words) for words, _ in values), callback))


def pass_begins() -> Code:
    def record(machine: Any) -> None:
        memory, frame = machine.memory, _on_the_wire(machine.frame_in_hand())
        resubmitted = memory[FATE] == Fate.RESUBMITTED
        arrival = memory[PACKET], memory[PASSES], memory[PORT], resubmitted, frame
        machine.tracer.recording = Recording(arrival)

    return traced(record)


def pass_ends() -> Code:
    def record(machine: Any) -> None:
        recording: Recording = machine.tracer.recording
        fate = Fate(machine.memory[FATE])
        leaves = fate in (Fate.SENT, Fate.LOOPED)
        whole = Pass(
            *recording.arrival,
            frame_out=_on_the_wire(machine.frame_in_hand()) if leaves else None,
            egress_port=machine.memory[PORT] if leaves else None,
            fate=str(fate) if fate < Fate.PARSER_ERROR else f"dropped: {fate}",
            parsed=recording.parsed,
            headers=recording.headers,
            steps=recording.steps,
            states=recording.states,
        )
        machine.outcome.trace.append(whole)

    return traced(record)


def _on_the_wire(stored: bytes) -> bytes:
    return stored[FCS_BYTES:][::-1]
