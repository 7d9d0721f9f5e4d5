"""Translate expressions, and the types that are written inside them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lark import Token, Tree

from netsm4.emulator.language.tokens import Node, P4Fault, unsupported
from netsm4.emulator.language.types import (
    BOOL,
    INTEGER,
    LIST,
    MAX_STACK,
    MAX_WIDTH,
    Bits,
    Enum,
    Stack,
    Struct,
    Type,
    Varbit,
)
from netsm4.emulator.translate import operators
from netsm4.emulator.translate.headers import builtin_member
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Record,
    Thing,
    Value,
    coerce,
    constant,
    describe,
    known,
    plain,
)
from netsm4.emulator.translate.scope import Call, Scope, hint

DONT_CARE = Thing("`_`")  # an argument whose value is thrown away
_NUMBER = re.compile(r"(?:(\d{1,9})([ws]))?(?:0([xXbBoO])|0[dD])?([0-9a-fA-F_]{1,4096})")


def type_of(scope: Scope, node: Any) -> Type:
    match node.data, node.children:
        case "signed", [_, None]:
            return INTEGER
        case "bits" | "signed", [_, size]:
            width = 1 if size is None else known(translate(scope, size), size)
            return _bits(width, node.data == "signed", node)
        case "varbit", [_, size]:
            return Varbit(_bits(known(translate(scope, size), size), False, node).width)
        case "stack", [inner, size]:
            element, count = type_of(scope, inner), known(translate(scope, size), size)
            if not (isinstance(element, Struct) and element.is_header and 0 < count <= MAX_STACK):
                raise P4Fault(node, f"a stack holds 1 to {MAX_STACK} headers")
            return Stack(element, count)
    found = scope.find(node.children[0])
    if not isinstance(found, Type):
        raise P4Fault(node, f"{node.children[0]} is no type that can be used here")
    return found


def _bits(width: int, signed: bool, where: Node) -> Bits:
    if not 0 < width <= MAX_WIDTH:
        raise P4Fault(where, f"a width must be 1 to {MAX_WIDTH}")
    return Bits(width, signed)


def translate(scope: Scope, node: Any) -> Operand:
    match node.data, node.children:
        case "name", ["error"]:
            raise unsupported(node, "the type `error`, or verify(); read `parser_err` instead")
        case "name", [name]:
            return scope.find(name)
        case "any", _:
            return DONT_CARE
        case "member", [owner, name]:
            return _member(scope, translate(scope, owner), name)
        case "number", [text]:
            return _number(text)
        case "binary", [left, "&&" | "||" as sign, right]:
            fixed, other = constant(BOOL, sign == "||"), condition(scope, right)
            yes, no = (other, fixed) if sign == "&&" else (fixed, other)
            return operators.chosen(condition(scope, left), yes, no)
        case "binary", [left, sign, right]:
            return operators.binary(sign, translate(scope, left), translate(scope, right), sign)
        case "ternary", [test, first, second]:
            yes, no = _alike(translate(scope, first), translate(scope, second), node)
            return _conditional(condition(scope, test), yes, no, node)
        case "prefix", [sign, operand]:
            return operators.prefix(sign, translate(scope, operand), sign)
        case "cast", [kind, operand]:
            return operators.cast(type_of(scope, kind), translate(scope, operand), node)
        case "slice", [whole, *ends]:
            high, low = (known(translate(scope, end), end) for end in ends)
            return operators.bit_slice(translate(scope, whole), high, low, node)
        case "index", [owner, position]:
            stack, at = translate(scope, owner), known(translate(scope, position), position)
            if not isinstance(stack, Record) or str(at) not in stack.fields:
                raise P4Fault(node, f"{describe(stack)} has no element {at}")
            return stack.fields[str(at)]
        case "list", items:
            fields = arguments(scope, items)
            for each in fields.values():
                if not isinstance(each, Record):
                    plain(each, node)
            return Record(LIST, fields)  # type: ignore[arg-type]
        case "call", _:
            return call(scope, node)
    raise P4Fault(node, "this belongs in a select case or a table entry")


def condition(scope: Scope, node: Tree) -> Value:
    return coerce(translate(scope, node), BOOL, node)


def arguments(scope: Scope, nodes: Iterable[Any]) -> dict[str, Operand]:
    return {
        str(node.children[0] if node.data == "named" else at): translate(
            scope, node.children[1] if node.data == "named" else node
        )
        for at, node in enumerate(nodes)
    }


def call(scope: Scope, node: Any, instance: str | None = None) -> Operand:
    callee, types, given = node.children
    method = translate(scope, callee)
    if not isinstance(method, Method):
        raise P4Fault(node, f"{describe(method)} cannot be called")
    kinds = [type_of(scope, each) for each in types.children] if types else []
    return method.translate(Call(scope, node, arguments(scope, given.children), kinds, instance))


def _number(text: Token) -> Value:
    try:
        width, sign, base, digits = _NUMBER.fullmatch(text).groups()  # type: ignore[union-attr]
        number = int(digits.replace("_", ""), {"x": 16, "b": 2, "o": 8}.get(str(base).lower(), 10))
    except (AttributeError, ValueError):
        raise P4Fault(text, f"{text[:40]} is not a number") from None
    return constant(_bits(int(width), sign == "s", text) if width else INTEGER, number)


def _member(scope: Scope, owner: Operand, name: Token) -> Operand:
    members: Any = {}
    if isinstance(owner, Method) and isinstance(owner.payload, Thing):
        owner = owner.payload  # a control applied by its type's name
    if isinstance(owner, Enum):
        members = {each: constant(owner, number) for each, number in owner.members.items()}
    elif isinstance(owner, Thing):
        members = owner.members
    elif isinstance(owner, Record):
        members = owner.fields
        if name not in members and (found := builtin_member(owner, name)):
            return found
    if name not in members:
        raise P4Fault(name, f"{describe(owner)} has no member {name}{hint(name, list(members))}")
    member = members[name]
    if isinstance(member, Value) and member.refused:
        raise unsupported(name, member.refused)
    if name == "parser_err" and "intrinsic_metadata" in describe(owner):
        scope.build.gress.reads_parser_error = True
    if name == "mirror_io_select":
        scope.build.gress.chooses_mirrored_frame = True
    return member


def _alike(first: Operand, second: Operand, where: Node) -> tuple[Value, Value]:
    yes, no = operators.unify(first, second, where, "?:")
    if isinstance(first, Value) and isinstance(second, Value) and first.type == second.type:
        return replace(yes, type=first.type), replace(no, type=first.type)  # keep an enum
    return yes, no


def _conditional(test: Value, yes: Value, no: Value, where: Tree) -> Value:
    if test.constant is None and yes.type is INTEGER:
        raise P4Fault(where, "give a width to one side of `?:`, as in 8w1")
    return operators.chosen(test, yes, no)
