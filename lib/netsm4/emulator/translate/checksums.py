"""The extern Checksum: ones' complement sums, in parsers and deparsers."""

from collections.abc import Sequence
from functools import partial

from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.translate.hashes import fields_of
from netsm4.emulator.translate.operands import (
    LATE_VALUE,
    Method,
    Operand,
    Thing,
    Value,
    coerce,
    effect,
    known,
    with_words,
    writer,
)
from netsm4.emulator.translate.packets import CURSOR, TOP
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.wasm.code import (
    Code,
    Number,
    bits_of,
    choose,
    load,
    local,
    push,
    repeat_while,
    sequence,
    total,
    when,
)
from netsm4.emulator.wasm.module import Slot

_SUM = Bits(16)


_PART, _ADDRESS = local("sum"), local("address")


def _folded(number: Number) -> Number:
    """Reduce a sum to 16 bits by adding its carries back. It is 0 only if all summed is 0."""
    return choose(number, (number + 0xFFFE) % 0xFFFF + 1, 0)


def _summing(fields: Sequence[Value], valid_only: bool) -> Code:
    """Lay the fields end to end, sum them as 16-bit words, and leave the folded sum in _PART."""

    def add(*given: Sequence[Number]) -> Code:
        terms, end = [], 0
        for each, words in zip(fields, given, strict=True):
            end += each.width
            whole = [(words, each.width)]
            own = sum(bits_of(whole, low, 32)[0] for low in range(0, each.width, 32))
            if valid_only and each.header:
                own = own * each.header.words[0]
            terms.append(own << -end % 16)
        return sequence(_PART.set(total(terms)), _PART.set(_folded(_PART)))

    return with_words(fields, add)


def checksum(call: Call) -> Thing:
    call.arguments()
    (so_far,), (offset,) = Slot(64).words, Slot(4).words

    def accumulate(call: Call) -> Value:
        """Add fields, which follow those of all earlier calls."""
        call.only_in("parser")
        fields = fields_of(call, call.arguments("data")[0])
        added = so_far.set(so_far + (_PART << (16 - offset) % 16))
        moved = offset.set((offset + sum(each.width for each in fields)) % 16)
        return effect(sequence(_summing(fields, False), added, moved))

    def verify(call: Call) -> Value:
        call.only_in("parser")
        call.arguments()
        return Value(BOOL, push(_folded(so_far) != 0xFFFF))  # It is true if the sum is wrong.

    def deposit(call: Call, residual: Operand) -> Code:
        """Mark the place from which the chip sums every byte parsed, to deposit it at the end."""
        call.only_in("parser")
        write = writer(coerce(residual, _SUM, call.node), call.node)
        (start,) = Slot(32).words
        byte = load(_ADDRESS, size=1) << 8 * (TOP - _ADDRESS & 1)
        add_byte = _ADDRESS.set(_ADDRESS - 1), _PART.set(_PART + byte)
        finish = when(
            start,
            _ADDRESS.set(start),
            _PART.set(so_far),
            repeat_while(_ADDRESS > CURSOR, *add_byte),
            push(_folded(_PART) ^ 0xFFFF),
            write,
        )
        call.scope.build.gress.after_parser.append(finish)
        return start.set(CURSOR)

    def update(call: Call) -> Value:
        call.only_in("deparser")
        data, as_ones = call.arguments("data", "zeros_as_ones", optional=1)
        zero = 0xFFFF if as_ones and known(coerce(as_ones, BOOL, call.node), call.node) else 0
        result = choose(_PART == 0xFFFF, zero, _PART ^ 0xFFFF)
        return Value(_SUM, sequence(_summing(fields_of(call, data), True), push(result)))

    def get(call: Call) -> Thing:
        """Translate the older spelling, `field = checksum.get()`."""
        call.arguments()
        return Thing(LATE_VALUE, payload=partial(deposit, call))

    methods = {
        "add": accumulate,
        "subtract": accumulate,
        "verify": verify,
        "subtract_all_and_deposit": lambda call: effect(deposit(call, *call.arguments("residual"))),
        "update": update,
        "get": get,
    }
    return Thing("Checksum", {name: Method(each) for name, each in methods.items()})
