"""Bind arguments to parameters, and expand actions and functions where they are called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lark import Token, Tree

from netsm4.emulator.language.tokens import Node, P4Fault, unsupported
from netsm4.emulator.language.types import VOID, Struct, Type
from netsm4.emulator.translate.expressions import DONT_CARE, type_of
from netsm4.emulator.translate.headers import set_validity
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Record,
    Thing,
    Value,
    after,
    allocate,
    assignment,
    coerce,
    describe,
    effect,
    leaves,
    read_only,
    writer,
)
from netsm4.emulator.translate.scope import Call, Scope
from netsm4.emulator.translate.statements import returning, statement
from netsm4.emulator.wasm.code import Code, sequence


@dataclass(frozen=True)
class Parameter:
    direction: str | None
    type: Type
    name: Token

    @property
    def is_written(self) -> bool:
        return self.direction in ("out", "inout")


def parameters_of(scope: Scope, node: Any) -> list[Parameter]:
    declared = [each.children for each in node.children] if node else []
    return [Parameter(way and str(way), type_of(scope, kind), name) for way, kind, name in declared]


def bind(
    scope: Scope,
    parameters: Sequence[Parameter],
    given: Sequence[Operand],
    where: Node,
    share: bool,
) -> tuple[Code, Code]:
    """Define the parameters in `scope`, and give the code that copies in and copies out.

    With `share`, the callee sees nothing else of its caller's. An argument that overlaps no
    other is then used where it lies, which means the same and keeps its name in traces.
    """
    given = [
        allocate(parameter.type) if each is DONT_CARE and parameter.direction == "out" else each
        for parameter, each in zip(parameters, given, strict=True)
    ]
    slots = [
        {leaf.slot or leaf.base for leaf in leaves(each, states=True)} - {None}
        if isinstance(each, Value | Record)
        else set()
        for each in given
    ]
    uses = Counter(slot for each in slots for slot in each)
    written = {s for each, p in zip(slots, parameters, strict=True) if p.is_written for s in each}
    copy_in: list[Code] = []
    copy_out: list[Code] = []
    for parameter, argument, own in zip(parameters, given, slots, strict=True):
        kind = parameter.type
        if not (kind.width or isinstance(kind, Struct)) and not isinstance(argument, Value):
            if not isinstance(argument, Thing) or argument.kind != str(kind):
                raise P4Fault(where, f"{parameter.name} is {kind}, not {describe(argument)}")
            scope.define(parameter.name, argument)
            continue
        local = coerce(argument, kind, where) if isinstance(argument, Value) else argument
        in_place = (
            isinstance(local, Value | Record)
            and local.type == kind
            and all(leaf.slot or leaf.fixed for leaf in leaves(local))
            and (not own or share and not any(uses[slot] > 1 for slot in own & written))
        )
        if not in_place:
            local = allocate(kind, f"{scope.path}.{parameter.name}" if share else "")
            copy_in.append(assignment(local, argument, where))
        assert isinstance(local, Value | Record)
        if parameter.is_written:
            for leaf in leaves(argument):  # type: ignore[arg-type]
                writer(leaf, where)
            copy_out += [] if in_place else [assignment(argument, local, where)]
        if parameter.direction == "out":
            copy_in.append(set_validity(local, False, where))
        scope.define(parameter.name, local if parameter.is_written else read_only(local))
    return sequence(*copy_in), sequence(*copy_out)


@dataclass(frozen=True)
class Routine:
    """An action or a function. `scope` holds the names that were declared before it."""

    scope: Scope
    name: str  # the control plane's
    parameters: list[Parameter]
    body: Tree
    result: Type | None = None  # None for an action

    def expand(
        self, caller: Scope, given: Sequence[Operand], where: Node, share: bool = False
    ) -> Value:
        result = allocate(self.result) if self.result and self.result is not VOID else None
        if isinstance(result, Record):
            raise unsupported(where, "functions that return a struct or a header")
        caller.build.expanded.add(id(self.body))
        block = caller.block if self.result is None else "function"
        scope = self.scope.child(block=block, traced=False, result=result)
        copy_in, copy_out = bind(scope, self.parameters, given, where, share)
        code = sequence(copy_in, returning(statement(scope, self.body), copy_out))
        return after(code, result) if result else effect(code)

    def method(self) -> Method:
        def translate(call: Call) -> Value:
            given = call.arguments(*(each.name for each in self.parameters))
            return self.expand(call.scope, given, call.node)

        return Method(translate, self)


def routine(scope: Scope, node: Any) -> tuple[Token, Routine]:
    *kind, name, parameters, body = node.children
    result = type_of(scope, kind[0]) if kind else None
    declared = parameters_of(scope, parameters)
    return name, Routine(scope.frozen(), scope.qualified(name), declared, body, result)
