"""The externs that look at the clock: Meter, Lpf and Wred, and the direct ones.

They compute exactly, where the chip rounds rates and time constants to a few bits.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, cast

from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import Bits, Enum, Type
from netsm4.emulator.state.arrays import Configured
from netsm4.emulator.translate.cells import PIPE, Cells, shared_array
from netsm4.emulator.translate.counters import counted_bytes
from netsm4.emulator.translate.operands import (
    Method,
    Thing,
    Value,
    coerce,
    constant,
    in_python,
    known,
    steady,
)
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.variables import NOW
from netsm4.emulator.wasm.code import ones

_GREEN, _YELLOW, _RED = 0, 1, 3
_BYTE = Bits(8)
_METER_FIELDS = {
    "BYTES": ["CIR_KBPS", "PIR_KBPS", "CBS_KBITS", "PBS_KBITS"],
    "PACKETS": ["CIR_PPS", "PIR_PPS", "CBS_PKTS", "PBS_PKTS"],
}
# A meter that was never set has the chip's highest rates and bursts, as the driver reports them.
_HIGHEST_KBPS, _HIGHEST_KBITS = {1: 5_195_848_221, 2: 4_087_999_890}, 4_380_866_642
_TOKEN = 10**9  # A kilobit or a packet, so that a rate times nanoseconds is a whole number.
_FRACTION = 1 << 16  # of a filter's stored value
_LPF = {
    "$LPF_SPEC_TYPE": "SAMPLE",
    "$LPF_SPEC_GAIN_TIME_CONSTANT_NS": 0.0,
    "$LPF_SPEC_DECAY_TIME_CONSTANT_NS": 0.0,
    "$LPF_SPEC_OUT_SCALE_DOWN_FACTOR": 0,
}
_WRED = {
    "$WRED_SPEC_TIME_CONSTANT_NS": 0.0,
    "$WRED_SPEC_MIN_THRESH_CELLS": 0xFF000000,
    "$WRED_SPEC_MAX_THRESH_CELLS": 0xFF000000,
    "$WRED_SPEC_MAX_PROBABILITY": 0.0,
}

# From the machine, a cell's settings, the nanoseconds since the cell's last packet, the cell's
# levels and the call's arguments, to the new levels and then the result.
Rule = Callable[..., tuple[int, ...]]


def _cells(
    call: Call, kind: str, size: Value | None, index_type: Type | None, defaults: Mapping[str, Any]
) -> Cells:
    made = Configured(kind, call.instance_name(), defaults)
    if (array := shared_array(call, size, made)) is made:
        call.scope.build.state.configured.append(made)
    return Cells(array, index_type)


def _executed(
    call: Call, cells: Cells, given: list[Value], rule: Rule, levels: int, kind: Type
) -> Value:
    """Apply a rule to the cell whose index is the first of `given`."""
    number = call.scope.build.state.configured.index(cast(Configured, cells.array))

    def execute(machine: Any, pipe: int, index: int, *arguments: int) -> int:
        array, now = machine.state.configured[number], machine.memory[NOW]
        by_pipe = array.levels.setdefault(index, {}) if index < array.size else {}
        last, *old = by_pipe.get(pipe, [0] * (1 + levels))
        if array.kind == "Meter":  # Its last argument is the packet's length.
            arguments = *arguments[:-1], max(arguments[-1] + array.byte_adjustment, 0)
        *new, result = rule(machine, array.settings(index).values(), now - last, *old, *arguments)
        by_pipe[pipe] = [now, *new]
        return result

    return in_python(kind, execute, steady(_BYTE, [PIPE]), *given)


def meter(direct: bool) -> Callable[[Call], Thing]:
    def construct(call: Call) -> Thing:
        (index_type,) = (None,) if direct else call.type_arguments("I")
        names = ["size"] * (not direct) + ["type", "red", "yellow", "green"]
        *size, unit, red, yellow, green = call.arguments(*names, optional=3)
        unit = call.choice(unit, "MeterType_t")
        codes = {
            colour: colour if code is None else known(coerce(code, _BYTE, call.node), call.node)
            for colour, code in ((_RED, red), (_YELLOW, yellow), (_GREEN, green))
        }
        highest = {"KBPS": _HIGHEST_KBPS[call.scope.build.chip.generation], "KBITS": _HIGHEST_KBITS}
        defaults = {f"$METER_SPEC_{n}": highest.get(n[4:], ones(64)) for n in _METER_FIELDS[unit]}
        cells = _cells(call, "Meter", size[0] if size else None, index_type, defaults)

        def rule(
            machine: Any,
            settings: Any,
            elapsed: int,
            committed: int,
            peak: int,
            given: int,
            size: int,
        ) -> tuple[int, ...]:
            """Colour a packet. The levels are what each bucket lacks, and it may be overdrawn."""
            cir, pir, cbs, pbs = settings
            committed, peak = max(committed - cir * elapsed, 0), max(peak - pir * elapsed, 0)
            colour = (
                _RED if peak > pbs * _TOKEN else _YELLOW if committed > cbs * _TOKEN else _GREEN
            )
            colour = _RED if given & 2 else colour | given & 1
            cost = _TOKEN if unit == "PACKETS" else size * 8 * _TOKEN // 1000
            return (
                committed + cost * (colour == _GREEN),
                peak + cost * (colour != _RED),
                codes[colour],
            )

        def execute(call: Call) -> Value:
            coloured = any(isinstance(getattr(v, "type", None), Enum) for v in call.given.values())
            names = ["index", *["color"] * coloured, "adjust_byte_count"]
            index, *colour, adjustment = cells.arguments(call, *names, optional=1)
            given = coerce(colour[0], _BYTE, call.node) if colour else constant(_BYTE, _GREEN)
            size = counted_bytes(call, adjustment)
            return _executed(call, cells, [index, given, size], rule, 2, _BYTE)

        return Thing("Meter", {"execute": Method(execute)}, cells)

    return construct


def _decay(elapsed: int, constant_ns: float) -> float:
    return math.exp(-elapsed / constant_ns) if constant_ns > 0 else 0.0


def _filter_types(call: Call, direct: bool) -> tuple[Type, Type | None]:
    kind, *index_type = call.type_arguments("T", *["I"] * (not direct))
    if not isinstance(kind, Bits) or kind.width > 32:
        raise P4Fault(call.node, "a filter takes up to 32 bits")
    return kind, None if direct else index_type[0]


def lpf(direct: bool) -> Callable[[Call], Thing]:
    def construct(call: Call) -> Thing:
        kind, index_type = _filter_types(call, direct)
        size = call.arguments(*["size"] * (not direct))
        cells = _cells(call, "Lpf", size[0] if size else None, index_type, _LPF)

        def rule(
            machine: Any, settings: Any, elapsed: int, old: int, value: int
        ) -> tuple[int, ...]:
            mode, gain, decay, scale = settings
            value *= _FRACTION
            if mode == "RATE":
                new = int(old * _decay(elapsed, decay)) + value
            else:
                new = value + int((old - value) * _decay(elapsed, gain if value > old else decay))
            return new, min(new // _FRACTION >> scale, ones(kind.width))

        def execute(call: Call) -> Value:
            value, index = cells.arguments(call, "val", "index")
            return _executed(call, cells, [index, coerce(value, kind, call.node)], rule, 1, kind)

        return Thing("Lpf", {"execute": Method(execute)}, cells)

    return construct


def wred(direct: bool) -> Callable[[Call], Thing]:
    def construct(call: Call) -> Thing:
        kind, index_type = _filter_types(call, direct)
        *size, drop, keep = call.arguments(*["size"] * (not direct), "drop_value", "no_drop_value")
        drop, keep = (known(coerce(each, _BYTE, call.node), call.node) for each in (drop, keep))
        cells = _cells(call, "Wred", size[0] if size else None, index_type, _WRED)

        def rule(
            machine: Any, settings: Any, elapsed: int, old: int, value: int
        ) -> tuple[int, ...]:
            constant_ns, low, high, most = settings
            new = value * _FRACTION + int((old - value * _FRACTION) * _decay(elapsed, constant_ns))
            mean = new / _FRACTION
            chance = 1 if mean > high else 0 if mean <= low else most * (mean - low) / (high - low)
            return new, drop if machine.random.random() < chance else keep

        def execute(call: Call) -> Value:
            value, index = cells.arguments(call, "val", "index")
            return _executed(call, cells, [index, coerce(value, kind, call.node)], rule, 1, _BYTE)

        return Thing("Wred", {"execute": Method(execute)}, cells)

    return construct
