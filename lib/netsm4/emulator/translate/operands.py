"""What an expression can stand for while it is being translated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from netsm4.emulator.language.tokens import Node, P4Fault
from netsm4.emulator.language.types import (
    BOOL,
    INTEGER,
    VOID,
    Bits,
    Enum,
    Stack,
    Struct,
    Type,
    Varbit,
)
from netsm4.emulator.wasm.code import (
    Code,
    Number,
    local,
    ones,
    pop,
    push,
    sequence,
    split,
    word_count,
)
from netsm4.emulator.wasm.module import Slot, module

LATE_VALUE = "a value that can only be assigned"  # a Thing; its payload gives the target's code


@dataclass(frozen=True)
class Value:
    """A number, a truth value or an enum's member. Reading one of type void runs a call.

    `read` pushes the value's words on the stack, and `write` takes new ones off it.
    """

    type: Type
    read: Code
    constant: int | None = None
    write: Code | None = None
    words: Sequence[Number] | None = None  # given if they have no effect, and so may be read twice
    slot: Slot | None = None  # where it is stored, if it is a whole variable or field
    base: Slot | None = None  # where it is stored, if it is a slice
    header: Slot | None = None  # the validity of the header that it is a field of
    written: Slot | None = None  # for a @tracked field
    length: Slot | None = None  # for a varbit field: how many of its low bits it holds
    refused: str = ""  # for a @refused field
    fixed: bool = False  # No statement can change it: it is a constant, or an action's data.

    @property
    def width(self) -> int:
        return self.type.width


@dataclass(frozen=True)
class Record:
    """A header, a struct, a stack or a list.

    `state` is a header's validity, or the next free index of a stack.
    """

    type: Type
    fields: Mapping[str, "Value | Record"]
    state: Value | None = None


@dataclass(frozen=True)
class Thing:
    """A table, an instance or an extern: it has members, and no value."""

    kind: str
    members: Mapping[str, Any] = field(default_factory=dict)
    payload: Any = None


@dataclass(frozen=True)
class Method:
    """Anything that can be called. `translate` takes a `scope.Call` and gives an operand."""

    translate: Callable[[Any], Any]
    payload: Any = None


Data = Value | Record
Operand = Data | Thing | Method | Type


def effect(code: Code) -> Value:
    return Value(VOID, code)


def after(code: Code, value: Value) -> Value:
    """Return the value as it is once `code` has run."""
    return Value(value.type, sequence(code, value.read))


def steady(kind: Type, words: Sequence[Number]) -> Value:
    """Return a value whose words have no effect, and which no statement changes."""
    return Value(kind, push(*words), words=words, fixed=True)


def constant(kind: Type, number: int) -> Value:
    if kind is INTEGER:
        return Value(kind, "", int(number), words=[int(number)], fixed=True)
    number &= ones(kind.width)
    words = split(number, kind.width)
    return Value(kind, push(*words), number, words=words, fixed=True)


def stored(kind: Type, slot: Slot, written: Slot | None = None) -> Value:
    write = sequence(pop(slot.words), written.words[0].set(1) if written else "")
    read = module().spend(push(*slot.words))
    return Value(kind, read, None, write, slot.words, slot, written=written)


def with_words(values: Sequence[Value], use: Callable[..., Code]) -> Code:
    """Evaluate the values from left to right, and run `use(words, words, ...)`.

    The words may lie in locals that the next call reuses, so `use` must read no other value.
    """
    if all(each.words is not None for each in values):
        return module().spend(use(*[each.words for each in values]))
    reads: list[Code] = []
    held: list[Any] = []
    given: list[Any] = []
    for each in values:
        if each.constant is None:
            reads.append(each.read)
            given.append([local(f"word{len(held) + n}") for n in range(word_count(each.width))])
            held += given[-1]
        else:
            given.append(each.words)
    return sequence(*reads, module().spend(sequence(pop(held), use(*given))))


def in_python(kind: Type, function: Callable[..., Any], *values: Value) -> Value:
    """Return `function(machine, *values)`. The code calls back for it, which is slow."""
    callback = module().callback(function, [each.width for each in values], kind.width)
    return Value(kind, sequence(*(each.read for each in values), module().spend(callback)))


def allocate(kind: Type, name: str = "") -> Any:
    """Return fresh storage of this type. With a name, traces show it."""
    if not isinstance(kind, Struct | Stack):
        value = stored(kind, module().slot(kind.width, name))
        return replace(value, length=Slot(32)) if isinstance(kind, Varbit) else value
    if isinstance(kind, Stack):
        elements = {at: allocate(kind.element, name and f"{name}[{at}]") for at in kind.fields}
        return Record(kind, elements, allocate(Bits(32)))
    valid = allocate(BOOL, name and f"{name}.$valid") if kind.is_header else None
    fields = {}
    for each, inner in kind.fields.items():
        part, notes = allocate(inner, name and f"{name}.{each}"), kind.notes.get(each, {})
        if isinstance(part, Value):
            part = stored(inner, part.slot, Slot(1)) if part.slot and "tracked" in notes else part
            part = replace(part, header=valid and valid.slot, refused=notes.get("refused", ""))
        fields[each] = part
    return Record(kind, fields, valid)


def read_only(data: Any) -> Any:
    if isinstance(data, Record):
        fields = {name: read_only(each) for name, each in data.fields.items()}
        return Record(data.type, fields, read_only(data.state))
    return replace(data, write=None) if isinstance(data, Value) else data


def leaves(data: Data, states: bool = False) -> Iterator[Value]:
    """Yield the fields in the wire's order and, with `states`, all else that a copy needs."""
    if isinstance(data, Value):
        yield data
        return
    if states and data.state:
        yield data.state
    for each in data.fields.values():
        yield from leaves(each, states)


def is_header(operand: Operand) -> bool:
    kind = operand.type if isinstance(operand, Record) else None
    return isinstance(kind, Struct) and kind.is_header


def headers(data: Data) -> Iterator[Record]:
    if isinstance(data, Record):
        if is_header(data):
            yield data
        else:
            for each in data.fields.values():
                yield from headers(each)


def describe(operand: Operand) -> str:
    if isinstance(operand, Value | Record):
        return str(operand.type)
    if isinstance(operand, Thing):
        return operand.kind
    return "something to call" if isinstance(operand, Method) else f"the type {operand}"


def plain(operand: Operand, where: Node) -> Value:
    """Return the operand as one value, with a serializable enum as its number."""
    if not isinstance(operand, Value) or not (operand.width or operand.type is INTEGER):
        raise P4Fault(where, f"a value is needed here, not {describe(operand)}")
    if isinstance(operand.type, Enum) and operand.type.underlying:
        return replace(operand, type=operand.type.underlying)
    return operand


def sized(operand: Operand, where: Node) -> Value:
    value = plain(operand, where)
    if value.type is INTEGER:
        raise P4Fault(where, f"{value.constant} needs a width here, as in 8w{value.constant}")
    return value


def coerce(operand: Operand, kind: Type, where: Node) -> Value:
    """Return the operand as a value of this type, by P4's few implicit casts."""
    if isinstance(operand, Value):
        if operand.type == kind:
            return operand
        if operand.type is INTEGER and isinstance(kind, Bits):
            return constant(kind, operand.constant or 0)
        if isinstance(operand.type, Enum) and operand.type.underlying == kind:
            return replace(operand, type=kind)
    mend = "; cast or slice it" if isinstance(operand, Value) and operand.width else ""
    raise P4Fault(where, f"{kind} is needed here, not {describe(operand)}{mend}")


def known(operand: Operand, where: Node) -> int:
    number = plain(operand, where).constant
    if number is None:
        raise P4Fault(where, "this must be a constant")
    return number


def writer(operand: Operand | None, where: Node) -> Code:
    if not isinstance(operand, Value) or operand.write is None:
        raise P4Fault(where, "this cannot be written: it is a constant, an `in` or a result")
    return operand.write


def assignment(target: Operand, source: Operand, where: Node) -> Code:
    if isinstance(source, Thing) and source.kind == LATE_VALUE:
        return source.payload(target)
    if not isinstance(target, Record):
        write = writer(target, where)
        assert isinstance(target, Value)
        if not target.length:
            return sequence(coerce(source, target.type, where).read, module().spend(write))
    writes, reads = [], []
    for write, read in _pairs(target, source, where):
        writes.append(module().spend(write))
        reads.append(read)
    return sequence(*reads, *reversed(writes))


def _pairs(target: Data, source: Operand, where: Node) -> Iterator[tuple[Code, Code]]:
    """Yield the write and the read of each part. The parts are written in the reverse order."""
    if isinstance(target, Value):
        value = coerce(source, target.type, where)
        for own, other in ((target.written, value.written), (target.length, value.length)):
            if own and other:
                yield pop(own.words), push(*other.words)
        yield writer(target, where), value.read
        return
    if not isinstance(source, Record) or (
        source.type != target.type and isinstance(source.type, Struct | Stack)
    ):
        raise P4Fault(where, f"{target.type} is needed here, not {describe(source)}")
    given = source.fields
    if "$padding" in target.fields and len(given) < len(target.fields):
        last = str(len(given)) if "0" in given else "$padding"
        given = {**given, last: constant(INTEGER, 0)}
    if all(name.isdigit() for name in given) and len(given) == len(target.fields):
        given = dict(zip(target.fields, given.values(), strict=True))
    if given.keys() != target.fields.keys():
        raise P4Fault(where, f"{target.type} needs a value for each of {', '.join(target.fields)}")
    if target.state:
        yield writer(target.state, where), (source.state or constant(BOOL, 1)).read
    for name, each in target.fields.items():
        yield from _pairs(each, given[name], where)
