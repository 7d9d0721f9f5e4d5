"""What only parsers have: value sets, ParserCounter and ParserPriority."""

from collections.abc import Callable

from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.state.tables import ActionSpec, KeyField, Row, Table
from netsm4.emulator.translate.operands import (
    Method,
    Thing,
    Value,
    coerce,
    effect,
    known,
    plain,
    with_words,
)
from netsm4.emulator.translate.operators import cast
from netsm4.emulator.translate.packets import COUNTER_RANGE, fail
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.wasm.code import Code, Number, local, ones, push, sequence, when

VALUE_SET = "a value_set"  # a Thing whose payload is its Table
_BYTE = Bits(8)
_COUNT = local("parser_counter")  # A parser has one, however many the program declares.


def value_set(call: Call) -> Thing:
    (kind,), size = call.type_arguments("T"), known(call.arguments("size")[0], call.node)
    key = [KeyField(*part, "ternary") for part in call.flat_fields(kind, "value_set").items()]
    specs, name = [ActionSpec(None, {})], call.instance_name()
    table = Table(call.scope.build.state, name, key, specs, size, Row(0, ()), kind="ParserValueSet")
    return Thing(VALUE_SET, payload=call.scope.build.shared(table, call.node))


def parser_priority(call: Call) -> Thing:
    """Accept a ParserPriority, which decides only what a congested parser drops."""
    call.arguments()

    def set_priority(call: Call) -> Value:
        call.only_in("parser")
        coerce(call.arguments("prio")[0], Bits(3), call.node)
        return effect("")

    return Thing("ParserPriority", {"set": Method(set_priority)})


def parser_counter(call: Call) -> Thing:
    call.arguments()
    members = {
        "set": _set,
        "increment": _step(1),
        "decrement": _step(-1),
        "is_zero": _test(_COUNT == 0),
        "is_negative": _test(_COUNT >> 7),
    }
    return Thing("ParserCounter", {name: Method(each) for name, each in members.items()})


def _set(call: Call) -> Value:
    call.only_in("parser")
    names = ["value"] if len(call.given) < 2 else ["field", "max", "rotate", "mask", "add"]
    source, *others = call.arguments(*names)
    byte = cast(_BYTE, plain(source, call.node), call.node)
    if not others:
        return effect(sequence(byte.read, _COUNT.pop))
    most, rotate, mask, add = (known(each, call.node) & 0xFF for each in others)
    if call.scope.build.chip.generation == 1:  # There the mask is given by its highest bit.
        mask = ones(mask % 8 + 1)

    def load(words: list[Number]) -> Code:
        (field,) = words
        count = ((field << 8 | field) >> rotate % 8 & mask) + add & 0xFF
        return sequence(_COUNT.set(count), when(field > most, fail(COUNTER_RANGE)))

    return effect(with_words([byte], load))


def _step(sign: int) -> Callable[[Call], Value]:
    def translate(call: Call) -> Value:
        call.only_in("parser")
        step = sign * known(coerce(call.arguments("value")[0], _BYTE, call.node), call.node) & 0xFF
        return effect(_COUNT.set(_COUNT + step & 0xFF))

    return translate


def _test(holds: Number) -> Callable[[Call], Value]:
    def translate(call: Call) -> Value:
        call.only_in("parser")
        call.arguments()
        return Value(BOOL, push(holds))

    return translate
