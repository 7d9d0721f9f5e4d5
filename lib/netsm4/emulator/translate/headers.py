"""The members that the language gives to every header and stack."""

from lark import Token

from netsm4.emulator.language.tokens import Node, P4Fault
from netsm4.emulator.language.types import BOOL, INTEGER, Bits, Stack
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Record,
    Thing,
    Value,
    assignment,
    constant,
    effect,
    headers,
    is_header,
    known,
    read_only,
)
from netsm4.emulator.translate.operators import binary, chosen
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.wasm.code import Code, sequence

NEXT = "the next element of a stack"


def set_validity(data: Value | Record, valid: bool, where: Node) -> Code:
    """Make every header inside `data` valid or invalid. Its fields keep their values."""
    flags = [header.state for header in headers(data) if header.state]
    return sequence(*(assignment(flag, constant(BOOL, valid), where) for flag in flags))


def builtin_member(owner: Record, name: Token) -> Operand | None:
    if isinstance(owner.type, Stack):
        return _stack_member(owner, name)
    width = owner.type.width
    results: dict[str, Value | None] = {
        "minSizeInBits": constant(INTEGER, width),
        "minSizeInBytes": constant(INTEGER, (width + 7) // 8),
    }
    if is_header(owner):
        results["isValid"] = read_only(owner.state)
        if name in ("setValid", "setInvalid"):
            results[name] = effect(set_validity(owner, name == "setValid", name))

    def translate(call: Call) -> Value | None:
        call.arguments()
        return results[name]

    return Method(translate) if name in results else None


def _stack_member(stack: Record, name: Token) -> Operand | None:
    assert stack.state
    match name:
        case "size":
            return constant(Bits(32), len(stack.fields))
        case "next":
            return Thing(NEXT, payload=stack)
        case "lastIndex":
            return binary("-", stack.state, constant(INTEGER, 1), name)
        case "last":
            return _last(stack, name)
        case "push_front" | "pop_front":
            return Method(lambda call: _shift(stack, call, name == "push_front"))
    return None


def _last(stack: Record, where: Token) -> Record:
    assert stack.state and isinstance(stack.type, Stack)
    elements = list(headers(stack))
    tests = [
        binary("==", stack.state, constant(INTEGER, n + 1), where) for n in range(len(elements))
    ]

    def latest(candidates: list) -> Value:
        result = read_only(candidates[0])
        for test, candidate in zip(tests[1:], candidates[1:], strict=True):
            result = chosen(test, candidate, result)
        return result

    fields = {name: latest([each.fields[name] for each in elements]) for name in elements[0].fields}
    return Record(stack.type.element, fields, latest([each.state for each in elements]))


def _shift(stack: Record, call: Call, push: bool) -> Value:
    count = known(call.arguments("count")[0], call.node)
    if count < 1:
        raise P4Fault(call.node, "the count must be at least 1")
    order = list(headers(stack))[:: -1 if push else 1]
    moves = [assignment(a, b, call.node) for a, b in zip(order, order[count:], strict=False)]
    emptied = [set_validity(each, False, call.node) for each in order[-count:]]
    return effect(sequence(*moves, *emptied))
