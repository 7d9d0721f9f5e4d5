"""Translate declarations: types, instances, controls and parsers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from netsm4.emulator.language.tokens import Node, P4Fault, annotations_of, unsupported
from netsm4.emulator.language.types import Bits, Enum, Stack, Struct, Varbit
from netsm4.emulator.translate.calls import (
    Parameter,
    Routine,
    bind,
    parameters_of,
    routine,
)
from netsm4.emulator.translate.expressions import call, translate, type_of
from netsm4.emulator.translate.hashes import symmetric_pairs
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Thing,
    Value,
    allocate,
    coerce,
    constant,
    effect,
    known,
)
from netsm4.emulator.translate.parsers import state_machine
from netsm4.emulator.translate.scope import Call, Scope
from netsm4.emulator.translate.statements import returning, statement
from netsm4.emulator.translate.tables import declare_table
from netsm4.emulator.wasm.code import Code, sequence

MAX_FIELDS = 20_000  # in one struct, with all that it holds


@dataclass(frozen=True)
class Block:
    """An instance of a control or a parser. It is expanded wherever it is applied."""

    scope: Scope  # with the constructor's arguments, and the instance's path
    node: Any
    parameters: list[Parameter]

    @property
    def kind(self) -> str:
        return str(self.node.data)

    def expand(self, given: list[Operand], where: Node, block: str) -> Code:
        *_, declarations, body = self.node.children
        scope = self.scope.child(block=block, traced=block != "parser")
        copy_in, copy_out = bind(scope, self.parameters, given, where, share=True)
        scope = scope.child()
        setup = [declare(scope, each) for each in declarations.children]
        if self.kind == "parser":
            code = state_machine(scope, body.children)
        else:
            code = statement(scope, body)
            _check_idle_actions(scope)
        return sequence(copy_in, returning(sequence(*setup, code), copy_out))

    def apply(self, call: Call) -> Value:
        call.only_in(*(["parser"] if self.kind == "parser" else ["control", "deparser"]))
        given = call.arguments(*(each.name for each in self.parameters))
        return effect(self.expand(given, call.node, call.scope.block))


def _check_idle_actions(scope: Scope) -> None:
    """Translate the actions that nothing runs, only to find the faults that the compiler would."""
    build = scope.build
    reads_parser_error = build.gress.reads_parser_error
    for _, operand in scope.names.values():
        action = getattr(operand, "payload", None)
        if isinstance(action, Routine) and id(action.body) not in build.expanded:
            action.expand(scope, [allocate(each.type) for each in action.parameters], action.body)
    build.gress.reads_parser_error = reads_parser_error


def declare(scope: Scope, node: Any) -> Code:
    """Define the declaration's name. The code is what a variable's initializer does."""
    match node.data, node.children:
        case "constant" | "variable", _:
            return statement(scope, node)
        case "typedef", [kind, name]:
            scope.define(name, type_of(scope, kind))
        case "struct" | "header", [name, *_]:
            scope.define(name, _struct(scope, node))
        case "enum", [_, name, *_]:
            scope.define(name, _enum(scope, node))
        case "action" | "function", _:
            name, declared = routine(scope, node)
            scope.define(name, declared.method())
        case "table", [name, *_]:
            scope.define(name, declare_table(scope, node))
        case "parser" | "control", [name, *_]:
            scope.define(name, _constructor(scope.frozen(), node))
        case "instance", [constructor, name, body]:
            scope.define(name, _instance(scope, constructor, name, body))
    return ""


def _field_count(kind: Any) -> int:
    count = 1
    for inner in kind.fields.values() if isinstance(kind, Struct | Stack) else ():
        count += _field_count(inner)
        if count > MAX_FIELDS:
            break
    return count


def _has_varbit(fields: Mapping[str, Any]) -> bool:
    return any(isinstance(each, Varbit) for each in fields.values())


def _struct(scope: Scope, node: Any) -> Struct:
    name, *declared = node.children
    is_header, notes = node.data == "header", {}
    fields: dict[str, Any] = {}
    for each in declared:
        kind, field = type_of(scope, each.children[0]), str(each.children[1])
        if field in fields:
            raise P4Fault(each, f"{name} has two fields named {field}")
        if not (kind.width or isinstance(kind, Struct)) or (
            is_header and (isinstance(kind, Stack) or getattr(kind, "is_header", False))
        ):
            raise P4Fault(each, f"a field of {name} cannot be {kind}")
        if isinstance(kind, Varbit) and (kind.width % 8 or _has_varbit(fields) or not is_header):
            raise P4Fault(each, "only a header can have a varbit, and only one, of whole bytes")
        fields[field], notes[field] = kind, annotations_of(each)
    spare = -sum(each.width for each in fields.values()) % 8
    if is_header and spare and "flexible" in annotations_of(node):
        fields["$padding"] = Bits(spare)
    struct = Struct(str(name), fields, is_header, notes)
    if _field_count(struct) > MAX_FIELDS:
        raise P4Fault(node, f"{name} holds more than {MAX_FIELDS:,} fields")
    return struct


def _enum(scope: Scope, node: Any) -> Enum:
    written, name, *choices = node.children
    underlying: Any = written and type_of(scope, written)
    if underlying and not isinstance(underlying, Bits):
        raise P4Fault(node, f"an enum's type must be bits, not {underlying}")
    members = {}
    for position, (member, value) in enumerate(each.children for each in choices):
        if bool(value) != bool(underlying):
            raise P4Fault(member, "members have values exactly when the enum has a type")
        number = value and coerce(translate(scope, value), underlying, value)
        members[str(member)] = known(number, value) if number else position
    return Enum(str(name), members, underlying)


def _constructor(scope: Scope, node: Any) -> Method:
    name, applied, constructed, *_ = node.children
    parameters, own = parameters_of(scope, applied), parameters_of(scope, constructed)

    def block(path: str, call: Call, given: list[Any]) -> Block:
        inner = scope.child(path=path)
        for parameter, argument in zip(own, given, strict=True):
            value = coerce(argument, parameter.type, call.node)
            inner.define(parameter.name, constant(parameter.type, known(value, call.node)))
        return Block(inner, node, parameters)

    def construct(call: Call) -> Thing:
        given = call.arguments(*(each.name for each in own))
        made = block(call.instance or scope.qualified(name), call, given)
        return Thing(f"the {node.data} {name}", {"apply": Method(made.apply)}, made)

    def apply_directly(call: Call) -> Value:
        if own:
            raise P4Fault(call.node, f"{name} takes constructor arguments; declare an instance")
        return block(call.scope.qualified(name), call, []).apply(call)

    return Method(construct, Thing(f"the {node.data} {name}", {"apply": Method(apply_directly)}))


def _instance(scope: Scope, constructor: Any, name: Any, body: Any) -> Operand:
    if constructor.data != "call":
        raise P4Fault(name, f"{name} needs a type that can be used here, or () after its type")
    # At the top, a control is known by its type's name, whatever its instance is called.
    made = translate(scope, constructor.children[0])
    by_type = not scope.path and isinstance(getattr(made, "payload", None), Thing)
    instance = call(scope, constructor, None if by_type else scope.qualified(name, constructor))
    if not isinstance(instance, Thing):
        raise P4Fault(name, "only a control, a parser or an extern can have instances")
    if instance.kind == "Hash":
        instance.payload.extend(symmetric_pairs(constructor))
    if body and instance.kind != "RegisterAction":
        raise unsupported(body, f"a body for {instance.kind}")
    if body:
        inner = scope.frozen().child()
        inner.define("this", instance.payload.this)
        instance.payload.routines.append(routine(inner, body)[1])
    return instance
