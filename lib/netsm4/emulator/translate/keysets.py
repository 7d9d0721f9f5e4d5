"""The left side of a select case or of a constant table entry."""

from collections.abc import Sequence
from typing import Any

from netsm4.bfrt.entries import Range, Ternary
from netsm4.emulator.columns import ones
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.translate.expressions import translate
from netsm4.emulator.translate.operands import Value, coerce, known
from netsm4.emulator.translate.scope import Scope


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
