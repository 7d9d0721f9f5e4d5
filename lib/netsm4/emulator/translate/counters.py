"""The externs Counter and DirectCounter."""

from netsm4.emulator.language.types import Bits, Type
from netsm4.emulator.state.arrays import BYTES, PACKETS, Array
from netsm4.emulator.translate.cells import PIPE, Cells, shared_array
from netsm4.emulator.translate.operands import (
    Method,
    Thing,
    Value,
    coerce,
    effect,
    steady,
    with_words,
)
from netsm4.emulator.translate.operators import binary
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.variables import SIZE
from netsm4.emulator.wasm.code import Code, Number, increase, when

_FIELDS = {"PACKETS": [PACKETS], "BYTES": [BYTES], "PACKETS_AND_BYTES": [BYTES, PACKETS]}


def counted_bytes(call: Call, adjustment: Value | None) -> Value:
    """Return a frame's bytes, less the call's `adjust_byte_count`."""
    size = steady(Bits(32), [SIZE])
    if adjustment is None:
        return size
    return binary("-", size, coerce(adjustment, Bits(32), call.node), call.node)


def counter(call: Call) -> Thing:
    _, index_type = call.type_arguments("W", "I")
    size, unit = call.arguments("size", "type")
    return _counter(call, size, unit, index_type)


def direct_counter(call: Call) -> Thing:
    call.type_arguments("W")
    return _counter(call, None, call.arguments("type")[0], None)


def _counter(call: Call, size: Value | None, unit: Value, index_type: Type | None) -> Thing:
    names = _FIELDS[call.choice(unit, "CounterType_t")]
    widths, zeros = dict.fromkeys(names, 64), (0,) * len(names)
    array = shared_array(call, size, Array("Counter", call.instance_name(), widths, zeros))
    cells = Cells(array, index_type)

    def count(call: Call) -> Value:
        index, adjustment = cells.arguments(call, "index", "adjust_byte_count", optional=1)
        length = counted_bytes(call, adjustment)

        def add(at: list[Number], size: list[Number]) -> Code:
            address = array.address(PIPE, at[0])
            amounts = [size[0] if name == BYTES else 1 for name in names]
            added = (increase(address, amount, 8 * n) for n, amount in enumerate(amounts))
            return when(at[0] < array.size, *added)

        return effect(with_words([index, length], add))

    return Thing("Counter", {"count": Method(count)}, cells)
