"""The extern MathUnit: a stateful ALU's rough products, quotients, squares and roots.

The four bits from a number's leading one pick a byte from a table, and the place of that one says
how far the byte is shifted.
"""

import math

from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.translate.operands import Method, Record, Thing, Value, coerce, known, leaves
from netsm4.emulator.translate.operators import computed
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.wasm.code import ones

_POWERS = {"MUL": 1, "SQR": 2, "SQRT": 0.5, "DIV": -1, "RSQR": -2, "RSQRT": -0.5}


def math_unit(call: Call) -> Thing:
    (kind,) = call.type_arguments("T")
    if not isinstance(kind, Bits) or kind.width > 32:
        raise P4Fault(call.node, "a MathUnit takes up to 32 bits")
    power, scale, table = _given(call) if len(call.given) == 4 else _derived(call)

    def function(x: int) -> int:
        top = max(x.bit_length() - 1, 0)
        top += top & 1 if abs(power) < 1 else 0  # so that it can be halved
        shift, byte = int(top * power) + scale, table[x << 3 >> top & 15]
        return (byte << shift if shift >= 0 else byte >> -shift) & ones(kind.width)

    def execute(call: Call) -> Value:
        x = coerce(call.arguments("x")[0], kind, call.node)
        return computed(kind, function, x, narrow=False)

    return Thing("MathUnit", {"execute": Method(execute)})


def _given(call: Call) -> tuple[float, int, list[int]]:
    invert, shift, scale, data = call.arguments("invert", "shift", "scale", "data")
    if not isinstance(data, Record) or len(data.fields) != 16:
        raise P4Fault(call.node, "a MathUnit's table has 16 bytes")

    def signed(value: Value, width: int) -> int:
        top = 1 << width - 1
        return (known(coerce(value, Bits(width, True), call.node), call.node) ^ top) - top

    sign = -1 if known(coerce(invert, BOOL, call.node), call.node) else 1
    table = [known(each, call.node) & 0xFF for each in leaves(data)]
    return sign * 2.0 ** signed(shift, 2), signed(scale, 6), table[::-1]


def _derived(call: Call) -> tuple[float, int, list[int]]:
    """Return the table that the compiler makes for `factor * x ** power`."""
    operation, a, b = call.arguments(
        "op", "factor" if len(call.given) < 3 else "A", "B", optional=1
    )
    power = _POWERS[call.choice(operation, "MathOp_t")]
    a, b = known(a, call.node), 1 if b is None else known(b, call.node)
    if not (0 < a < 1 << 64 and 0 < b < 1 << 64):
        raise P4Fault(call.node, "a MathUnit's factor must be above 0, and fit in 64 bits")
    first = 4 if abs(power) < 1 else 8
    # The compiler computes 1 / x * x for RSQR, so that table is flat.
    curve = [a / b * (n / 8) ** (0 if power == -2 else power) for n in range(first, 16)]
    scale = max(-32, min(31, math.floor(math.log2(max(curve))) - 7))
    return power, scale, [0] * first + [min(round(y / 2**scale), 255) for y in curve]
