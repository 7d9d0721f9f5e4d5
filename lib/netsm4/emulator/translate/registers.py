"""The externs Register and RegisterAction. Packets meet a register one by one, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from netsm4.emulator.columns import from_ints, to_ints
from netsm4.emulator.language.tokens import P4Fault, unsupported
from netsm4.emulator.language.types import Struct, Type
from netsm4.emulator.phv import PIPE, Code, Phv, Slot
from netsm4.emulator.state.arrays import Array
from netsm4.emulator.translate.calls import Routine
from netsm4.emulator.translate.counters import shared_array
from netsm4.emulator.translate.operands import (
    Data,
    Method,
    Thing,
    Value,
    after,
    allocate,
    assignment,
    coerce,
    effect,
    leaves,
    sized,
)
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.translate.statements import constant_of


class OutOfOrder(Exception):
    """Two branches of one batch met at a cell against the order of arrival."""


@dataclass(frozen=True)
class _Register:
    array: Array
    type: Type


class _Packet(Phv):
    """One packet of a batch at a time. It reads each of the batch's columns just once."""

    __slots__ = ("at", "batch", "columns")

    def __init__(self, batch: Phv) -> None:
        super().__init__(batch.run)
        self.size, self.batch, self.at = 1, batch, 0
        self.columns: dict[Slot, Sequence[int]] = {}

    def __missing__(self, slot: Slot) -> int:
        column = self.batch[slot]
        if isinstance(column, int):
            return column
        if slot not in self.columns:
            self.columns[slot] = list(to_ints(column))
        return self.columns[slot][self.at]


def _visit(array: Array, index: Value, cell: Data, body: Code, result: Value | None) -> Value:
    """Load each packet's cell, run the body, store the cell and keep the result."""
    slots = [each.slot for each in leaves(cell) if each.slot]
    kept = result.slot if result else None

    def run(phv: Phv) -> None:
        effects = phv.run.effects
        if array not in effects.drafts:
            effects.drafts[array] = ({}, {})
            effects.commits.append(lambda: array.cells.update(effects.drafts[array][0]))
        cells, last_lanes = effects.drafts[array]
        lanes = count() if phv.lanes is None else phv.lanes.tolist()
        places = zip(to_ints(phv[PIPE]), to_ints(index.read(phv)), strict=False)
        packet, results = _Packet(phv), []
        for packet.at, lane, place in zip(range(phv.size), lanes, places, strict=False):
            if last_lanes.get(place, 0) > lane:
                raise OutOfOrder
            last_lanes[place] = lane
            packet.clear()
            packet.update(zip(slots, cells.get(place) or array.cell(*place), strict=True))
            if kept:
                packet[kept] = 0
            body(packet)
            if place[1] < array.size:
                cells[place] = tuple([packet[slot] for slot in slots])
            results.append(packet[kept] if kept else 0)
        if kept:
            phv[kept] = results[0] if phv.size == 1 else from_ints(results, kept.width)

    return after(run, result) if result else effect(run)


def register(call: Call) -> Thing:
    kind, index_type = call.type_arguments("T", "I")
    size, initial = call.arguments("size", "initial_value", optional=1)
    name = call.instance_name()
    parts = kind.fields if isinstance(kind, Struct) else {"f1": kind}
    if any(not 0 < each.width <= 64 or hasattr(each, "fields") for each in parts.values()):
        raise P4Fault(call.node, "a Register holds bits, or a struct of them")
    start = (0,) * len(parts)
    if initial is not None:
        start = tuple(each.constant or 0 for each in leaves(constant_of(kind, initial, call.node)))
    widths = {f"{name}.{part}": each.width for part, each in parts.items()}
    array = shared_array(call, "Register", size, widths, start)

    def read(call: Call) -> Value:
        call.only_in("control")
        cell = allocate(kind)
        if not isinstance(cell, Value):
            raise unsupported(call.node, "read() of a struct; use a RegisterAction")
        index, result = _index(call, call.arguments("index")[0], index_type), allocate(kind)
        return _visit(array, index, cell, assignment(result, cell, call.node), result)

    def write(call: Call) -> Value:
        call.only_in("control")
        index, value = call.arguments("index", "value")
        cell = allocate(kind)
        store = assignment(cell, value, call.node)
        return _visit(array, _index(call, index, index_type), cell, store, None)

    members = {"read": Method(read), "write": Method(write)}
    return Thing("Register", members, _Register(array, kind))


def _index(call: Call, given: Value, kind: Type) -> Value:
    if kind.width:
        return coerce(given, kind, call.node)
    return given if getattr(given, "constant", None) is not None else sized(given, call.node)


def register_action(call: Call) -> Thing:
    """The declaration adds the member `apply`, from the instance's body."""
    kind, index_type, result_type = call.type_arguments("T", "I", "U")
    target = getattr(call.arguments("reg")[0], "payload", None)
    if not isinstance(target, _Register) or target.type.width != kind.width:
        raise P4Fault(call.node, f"this RegisterAction needs a Register of {kind}")
    bodies: list[Routine] = []

    def execute(call: Call) -> Value:
        call.only_in("control")
        index = _index(call, call.arguments("index")[0], index_type)
        if not bodies or len(bodies[0].parameters) not in (1, 2):
            raise P4Fault(call.node, "the RegisterAction needs `void apply(inout T, out U)`")
        cell, body = allocate(kind), bodies[0]
        result = allocate(result_type) if result_type.width else None
        given: list[Any] = [cell, result][: len(body.parameters)]
        if not all(given):
            raise P4Fault(call.node, "the RegisterAction's third type must be its result's")
        code = body.expand(call.scope, given, call.node, share=True).read
        return _visit(target.array, index, cell, code, result)

    return Thing("RegisterAction", {"execute": Method(execute)}, bodies)
