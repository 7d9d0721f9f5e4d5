"""Translate statements."""

from typing import Any, cast

from lark import Tree

from netsm4.emulator.language.tokens import P4Fault, line_of, unsupported
from netsm4.emulator.language.types import LIST, Stack, Struct, Type
from netsm4.emulator.tracing import traced
from netsm4.emulator.translate.expressions import condition, translate, type_of
from netsm4.emulator.translate.operands import (
    Data,
    Operand,
    Record,
    Thing,
    Value,
    allocate,
    assignment,
    coerce,
    constant,
    known,
    sized,
)
from netsm4.emulator.translate.operators import binary
from netsm4.emulator.translate.scope import MAX_STATEMENTS, Scope
from netsm4.emulator.wasm.code import (
    Code,
    Word,
    first_of,
    local,
    push,
    sequence,
    total,
    when,
    word_count,
)
from netsm4.emulator.wasm.module import module

APPLIED = "the result of a table"  # a Thing whose payload is the code
ACTION_RUN = "action_run"  # a Thing whose payload is a Value, and the actions' names in order


# `return` jumps to the end of its body. So do `exit` and a parser's failure, which also set EXITED.
EXITED = local("exited")
RETURN = "br $return"
EXIT = f"{EXITED.set(1)} {RETURN}"


def returning(body: Code, last: Code = "") -> Code:
    """Run a body, and then `last`, however the body ends. An `exit` then goes on outwards."""
    if RETURN not in body:
        return sequence(body, last)
    return sequence("block $return", body, "end", last, when(EXITED, RETURN) * (EXIT in body))


def statement(scope: Scope, node: Any) -> Code:
    scope.build.statements += 1
    if scope.build.statements > MAX_STATEMENTS:
        raise P4Fault(node, f"with calls expanded, there are over {MAX_STATEMENTS:,} statements")
    match node.data, node.children:
        case "block", inner:
            own = scope.child()
            return sequence(*[statement(own, each) for each in inner])
        case "assign", [target, source]:
            code = assignment(translate(scope, target), translate(scope, source), node)
        case "update", [target, sign, source]:
            old = translate(scope, target)
            code = assignment(old, binary(sign[:-1], old, translate(scope, source), sign), node)
        case "invoke", [called]:
            result = translate(scope, called)
            if isinstance(result, Thing) and result.kind == APPLIED:
                return result.payload
            code = _invocation(result, called)
        case "variable", [kind, name, source]:
            code = _variable(scope, type_of(scope, kind), name, source)
        case "constant", [kind, name, source]:
            scope.define(name, constant_of(type_of(scope, kind), translate(scope, source), node))
            return ""
        case "conditional", [test, *sides]:
            holds = Word(condition(scope, test).read)
            yes, *no = [statement(scope.child(), side) for side in sides]
            return when(holds, yes, otherwise=sequence(*no))
        case "switch", [selector, *labels]:
            return _switch(scope, selector, labels)
        case "exit" | "return", _:
            return _stop(scope, node)
        case _:
            assert node.data == "empty"
            return ""
    return _traced(scope, code, node) if scope.traced else code


def _invocation(result: Operand, called: Tree) -> Code:
    if called.data != "call":
        raise P4Fault(called, "this does nothing; assign it, or call it with ()")
    if not isinstance(result, Value | Record):
        raise P4Fault(called, "an instance needs a name, and belongs before `apply`")
    first = result if isinstance(result, Value) else next(iter(result.fields.values()), None)
    if not isinstance(first, Value) or first.words is not None:
        return ""
    return sequence(first.read, *["drop"] * word_count(first.width))


def _variable(scope: Scope, kind: Type, name: Any, source: Tree | None) -> Code:
    if not (kind.width or isinstance(kind, Struct)):
        raise P4Fault(name, f"a variable cannot be of type {kind}")
    variable = allocate(kind, f"{scope.path}.{name}" if scope.traced else "")
    code = assignment(variable, translate(scope, source), name) if source else ""
    scope.define(name, variable)
    return code


def constant_of(kind: Type, source: Operand, where: Tree) -> Data:
    if not isinstance(kind, Struct | Stack):
        return constant(kind, known(coerce(source, kind, where), where))
    assignment(allocate(kind), source, where)  # for its checks
    assert isinstance(source, Record)
    by_name = source.type is not LIST or not all(name.isdigit() for name in source.fields)
    fields = {
        name: constant_of(inner, source.fields[name if by_name else str(at)], where)
        for at, (name, inner) in enumerate(kind.fields.items())
    }
    return Record(kind, fields)


def _switch(scope: Scope, selector: Tree, labels: list[Any]) -> Code:
    operand = translate(scope, selector)
    if isinstance(operand, Thing) and operand.kind == ACTION_RUN:
        value, actions = operand.payload
    else:
        value, actions = sized(operand, selector), None
    if value.width > 32:
        raise unsupported(selector, "a switch on more than 32 bits")
    cases: list[tuple[list[int], Code]] = []
    waiting: list[int | None] = []  # A label with no block falls through. None is the default.
    seen: set[int | None] = set()
    default = ""
    for label, block in (each.children for each in labels):
        number = _label(scope, label, value.type, actions)
        if number in seen:
            raise P4Fault(label, "this label appears twice")
        seen.add(number)
        waiting.append(number)
        if block and None in waiting:
            default, waiting = statement(scope, block), []
        elif block:
            cases.append((cast(list[int], waiting), statement(scope, block)))
            waiting = []
    cases.append(([number for number in waiting if number is not None], ""))
    # Once a body has run, no further test does, so bodies may reuse the local.
    chosen = local("chosen")
    tests = [(total(chosen == number for number in numbers), body) for numbers, body in cases]
    module().spend(push(*(test for test, _ in tests)))
    return sequence(chosen.set(Word(value.read)), first_of(tests, default))


def _label(scope: Scope, label: Any, kind: Type, actions: list[str] | None) -> int | None:
    if label.data == "any":
        return None
    if actions is None:
        return known(coerce(translate(scope, label), kind, label), label)
    if label.children[0] not in actions:
        raise P4Fault(label, f"the table's actions are {', '.join(actions)}")
    return actions.index(label.children[0])


def _stop(scope: Scope, node: Any) -> Code:
    if scope.block == "parser":
        raise P4Fault(node, f"`{node.data}` cannot be used in a parser")
    if node.data == "exit":
        return EXIT
    given = node.children[1]
    if (given is None) != (scope.result is None):
        raise P4Fault(node, "`return` has a value exactly when the function has a type")
    if scope.result is None:
        return RETURN
    return sequence(assignment(scope.result, translate(scope, given), node), RETURN)


def _traced(scope: Scope, code: Code, node: Any) -> Code:
    line = scope.build.source.origin(line_of(node))[1]
    callee = node.children[0].children[0] if node.data == "invoke" else None
    called = scope.find(callee.children[0]) if callee and callee.data == "name" else None
    action = getattr(getattr(called, "payload", None), "name", None)
    return code and returning(
        code, traced(lambda machine: machine.tracer.step(line, action=action))
    )
