"""A table's key fields, and the left side of a select case or of a constant entry."""

from collections.abc import Sequence
from typing import Any

from lark import Tree

from netsm4.bfrt.entries import Lpm, Match, Range, Ternary
from netsm4.emulator.language.tokens import P4Fault, annotations_of, unsupported
from netsm4.emulator.state.tables import KeyField
from netsm4.emulator.translate.expressions import translate
from netsm4.emulator.translate.operands import Value, coerce, known
from netsm4.emulator.translate.scope import Scope
from netsm4.emulator.wasm.code import ones


def keyset(scope: Scope, node: Any, key: Sequence[Value]) -> list[Ternary | Range]:
    parts = node.children if node.data == "tuple" else [node]
    if node.data == "any":
        parts = parts * len(key)
    if len(parts) != len(key):
        raise P4Fault(node, f"this has {len(parts)} values, and the key has {len(key)}")
    return [_match(scope, part, field) for part, field in zip(parts, key, strict=True)]


def _match(scope: Scope, node: Any, field: Value) -> Ternary | Range:
    def number(part: Any) -> int:
        return known(coerce(translate(scope, part), field.type, part), part)

    match node.data, node.children:
        case "any", _:
            return Ternary(0, 0)
        case "binary", [value, "&&&", mask]:
            return Ternary(number(value) & number(mask), number(mask))
        case "binary", [low, "..", high]:
            return Range(number(low), number(high))
    return Ternary(number(node), ones(field.width))


def key_field(scope: Scope, node: Any, value: Value) -> KeyField:
    written, kind = node.children
    if kind not in ("exact", "ternary", "lpm", "range", "atcam_partition_index"):
        raise unsupported(kind, f"matching by `{kind}`")
    name = annotations_of(node).get("name") or _key_name(scope, written)
    return KeyField(name.lstrip("."), value.width, str(kind))


def _key_name(scope: Scope, node: Any) -> str:
    match node.data, node.children:
        case "name", [name]:
            return str(name)
        case "member", [owner, name]:
            return f"{_key_name(scope, owner)}.{name}"
        case "index", [owner, at]:
            return f"{_key_name(scope, owner)}${known(translate(scope, at), at)}"
        case "slice", [owner, *ends]:
            high, low = (known(translate(scope, end), end) for end in ends)
            return f"{_key_name(scope, owner)}[{high}:{low}]"
        case "call", [Tree("member", [owner, "isValid"]), *_]:
            return f"{_key_name(scope, owner)}.$valid"
    raise P4Fault(node, 'this key needs a name; add @name("...") before its `;`')


def as_kind(key: KeyField, match: Ternary | Range, where: Tree) -> Match:
    full = ones(key.width)
    if isinstance(match, Range):
        if key.kind == "range":
            return match
    elif key.kind == "ternary":
        return match
    elif key.kind in ("exact", "atcam_partition_index") and match.mask == full:
        return match.value
    elif key.kind == "range" and match.mask in (0, full):
        return Range(match.value, match.value | full ^ match.mask)
    elif key.kind == "lpm" and (full ^ match.mask) == ones(key.width - match.mask.bit_count()):
        return Lpm(match.value, match.mask.bit_count())
    raise P4Fault(where, f"{key.name} matches by {key.kind}, and this value does not")
