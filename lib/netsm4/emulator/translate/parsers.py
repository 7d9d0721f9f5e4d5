"""Translate a parser's states. Each is a label, to which transitions jump."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from netsm4.bfrt.entries import Range, Ternary
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.state.tables import Table
from netsm4.emulator.tracing import traced
from netsm4.emulator.translate import lookups
from netsm4.emulator.translate.expressions import translate
from netsm4.emulator.translate.keysets import keyset
from netsm4.emulator.translate.operands import Thing, Value, sized, with_words
from netsm4.emulator.translate.packets import NO_MATCH, TIMEOUT, fail
from netsm4.emulator.translate.parser_externs import VALUE_SET
from netsm4.emulator.translate.scope import Scope, hint
from netsm4.emulator.translate.statements import EXIT, RETURN, statement
from netsm4.emulator.wasm.code import (
    Code,
    Number,
    all_of,
    at_most,
    local,
    narrow,
    ones,
    sequence,
    split,
    when,
    word_widths,
)
from netsm4.emulator.wasm.module import module

MAX_STATES = 256  # that one packet may pass through
_NEXT, _VISITED = local("next_state"), local("states_visited")
_ENDS = {"accept": RETURN, "reject": EXIT}  # On Tofino, reject is no error: the packet goes on.


def state_machine(scope: Scope, nodes: list[Any]) -> Code:
    numbers: dict[str, int] = {}
    for name in (node.children[0] for node in nodes):
        if name in numbers or name in _ENDS:
            raise P4Fault(name, f"there are two states named {name}")
        numbers[name] = len(numbers)
    if "start" not in numbers:
        raise P4Fault(nodes[0], "the parser has no state named start")
    labels = [f"$state{number}" for number in numbers.values()]

    def jumps_from(number: int) -> Callable[[Any], Code]:
        def jump(name: Any) -> Code:
            if name in _ENDS:
                return _ENDS[name]
            if name not in numbers:
                raise P4Fault(name, f"there is no state {name}{hint(name, [*_ENDS, *numbers])}")
            if numbers[name] > number:  # WebAssembly jumps straight only to what follows.
                return f"br {labels[numbers[name]]}"
            return f"{_NEXT.set(numbers[name])} br $transition"

        return jump

    return sequence(
        _NEXT.set(numbers["start"]),
        "loop $transition",
        *(f"block {label}" for label in reversed(labels)),
        f"{narrow(_NEXT)} br_table {' '.join(labels)}",
        *(f"end {_state(scope.child(), node, jumps_from(at))}" for at, node in enumerate(nodes)),
        "end",
    )


def _state(scope: Scope, node: Any, jump: Callable[[Any], Code]) -> Code:
    name, body, transition = node.children
    code = sequence(
        _VISITED.set(_VISITED + 1),
        when(_VISITED > MAX_STATES, fail(TIMEOUT)),
        traced(lambda machine: machine.tracer.state(str(name))),
        *[statement(scope, each) for each in body.children],
    )
    if transition is None or isinstance(transition, str):
        return sequence(code, jump(transition or "reject"))

    selected, *written = transition.children
    key = [sized(translate(scope, each), each) for each in selected.children]
    cases = [
        (_value_set(scope, match, key) or keyset(scope, match, key), jump(target))
        for match, target in (case.children for case in written)
    ]

    def select(*fields: Sequence[Number]) -> Code:
        tests = []
        for match, go in cases:
            if isinstance(match, Table):
                test = sequence(lookups.lookup(match, fields), when(lookups.HIT, go))
            else:
                parts = zip(match, fields, key, strict=True)
                test = when(all_of(each for part in parts for each in _conditions(*part)), go)
            tests.append(module().spend(test))
        return sequence(*tests)

    return sequence(code, with_words(key, select), fail(NO_MATCH))


def _conditions(match: Ternary | Range, words: Sequence[Number], field: Value) -> Iterator[Number]:
    if isinstance(match, Range):
        yield at_most(split(match.low, field.width), words)
        yield at_most(words, split(match.high, field.width))
        return
    values, masks = split(match.value, field.width), split(match.mask, field.width)
    for word, value, mask, bits in zip(words, values, masks, word_widths(field.width), strict=True):
        if mask:
            yield (word if mask == ones(bits) else word & mask) == value


def _value_set(scope: Scope, match: Any, key: Sequence[Value]) -> Table | None:
    found = translate(scope, match) if match.data == "name" else None
    if not isinstance(found, Thing) or found.kind != VALUE_SET:
        return None
    if [each.width for each in found.payload.key] != [each.width for each in key]:
        raise P4Fault(match, "this value_set's fields are not as wide as those of the select")
    return found.payload
