"""Take headers off a frame and put them on: packet_in, port metadata, and the bytes of an emit.

A frame is stored backwards, as variables.py explains, so parsing moves the cursor down.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import BOOL, PACKET_IN, Bits, Stack, Struct, Type
from netsm4.emulator.translate.expressions import DONT_CARE
from netsm4.emulator.translate.headers import NEXT
from netsm4.emulator.translate.operands import (
    Data,
    Method,
    Record,
    Thing,
    Value,
    allocate,
    coerce,
    constant,
    describe,
    effect,
    headers,
    is_header,
    leaves,
    with_words,
    writer,
)
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.translate.statements import EXIT
from netsm4.emulator.variables import FRAME
from netsm4.emulator.wasm.code import (
    WORD,
    Code,
    Number,
    Word,
    bits_of,
    choose,
    first_of,
    load_bits,
    local,
    push,
    sequence,
    store,
    when,
)
from netsm4.emulator.wasm.module import module

NO_MATCH, PARTIAL_HEADER, COUNTER_RANGE, TIMEOUT = 1, 2, 4, 8  # bits of parser_err
INTRINSIC_BITS = 64  # before the port metadata or the data of a resubmit


CURSOR = local("cursor")  # the address just above the next byte to parse
TOP = local("top")  # where the cursor began
PARSER_ERROR = local("parser_error")
_BYTES = local("bytes")


def fail(error: int) -> Code:
    return sequence(PARSER_ERROR.set(error), EXIT)


def _require(size: Number) -> Code:
    return when(size + FRAME > CURSOR, fail(PARTIAL_HEADER))


def whole_bytes(call: Call, kind: Type) -> int:
    if kind.width % 8:
        raise P4Fault(call.node, f"{kind} has {kind.width} bits; pad it to whole bytes")
    return kind.width // 8


def _around_varbit(fields: Sequence[Value]) -> list[list[Value]]:
    """Group the fields into runs of a fixed size, with any varbit alone."""
    return [list(run) for _, run in groupby(fields, lambda each: each.length)]


def prepend(fields: Sequence[Value]) -> Code:
    """Put fields, which fill whole bytes, in front of the bytes that have not been parsed."""

    def put(run: list[Value]) -> Code:
        widths = [each.width for each in run]
        size = run[0].length.words[0] >> 3 if run[0].length else sum(widths) // 8

        def write(*given: Sequence[Number]) -> Code:
            words = bits_of(list(zip(given, widths, strict=True)), 0, sum(widths))
            return sequence(*(store(CURSOR, word, 8 * at) for at, word in enumerate(words)))

        return sequence(with_words(run, write), CURSOR.set(CURSOR + size))

    return sequence(*map(put, reversed(_around_varbit(fields))))


def _extraction(call: Call, header: Any, variable: bool) -> Code:
    """Extract a header. If it is `variable`, _BYTES holds the size of its varbit."""
    if not is_header(header):
        raise P4Fault(call.node, f"only a header can be extracted, not {describe(header)}")
    fields, build = list(leaves(header)), call.scope.build
    most = sum(each.width for each in fields if each.length) // 8
    if variable != bool(most):
        raise P4Fault(call.node, "extract takes a size exactly when the header has a varbit")
    size = whole_bytes(call, header.type) - most
    # The compiler pads a header that is resubmitted to all that a resubmit carries.
    padding = build.chip.port_metadata_bits // 8 - size if header.type in build.resubmitted else 0
    code = [when(most < _BYTES, fail(NO_MATCH))] * variable
    code.append(_require(size + padding + (_BYTES if variable else 0)))
    for run in _around_varbit(fields):
        code += _take_varbit(call, run[0]) if run[0].length else _take(call, run)
    code += [push(1), writer(header.state, call.node), CURSOR.set(CURSOR - padding)]
    return module().spend(sequence(*code))


def _take(call: Call, run: list[Value]) -> Iterator[Code]:
    below = sum(each.width for each in run)
    yield CURSOR.set(CURSOR - below // 8)
    for each in run:
        below -= each.width
        yield sequence(push(*load_bits(CURSOR, below, each.width)), writer(each, call.node))


def _take_varbit(call: Call, field: Value) -> Iterator[Code]:
    assert field.length
    (bits,) = field.length.words
    yield sequence(CURSOR.set(CURSOR - _BYTES), bits.set(_BYTES * 8))
    for at, word in enumerate(load_bits(CURSOR, 0, field.width)):
        low = WORD * at
        partial = choose(bits > low, word & (1 << bits - low) - 1, 0)
        yield push(choose(bits >= low + WORD, word, partial))
    yield writer(field, call.node)


def _extract(call: Call) -> Value:
    call.only_in("parser")
    target, bits = call.arguments("hdr", "variableFieldSizeInBits", optional=1)
    size = _BYTES.set(_in_bytes(call, bits)) if bits else ""
    if target is DONT_CARE:
        target = allocate(call.type_arguments("T")[0])
    if not (isinstance(target, Thing) and target.kind == NEXT):
        return effect(sequence(size, _extraction(call, target, bool(bits))))
    (index,) = target.payload.state.words
    elements = [
        (index == at, sequence(_extraction(call, each, bool(bits)), index.set(at + 1)))
        for at, each in enumerate(headers(target.payload))
    ]
    return effect(sequence(size, first_of(elements, default=fail(NO_MATCH))))


def _in_bytes(call: Call, size: Value) -> Word:
    bits = coerce(size, Bits(32), call.node)
    whole_bytes(call, Bits(bits.constant or 0))
    return Word(bits.read) >> 3


def _laid_out(kind: Type, offset: int, field: Callable[[Type, int], Value]) -> Data:
    """Return a value or a record whose fields are read from the packet only when they are used."""
    if not isinstance(kind, Struct | Stack):
        return field(kind, offset)
    fields = {}
    for name, inner in kind.fields.items():
        fields[name] = _laid_out(inner, offset, field)
        offset += inner.width
    return Record(kind, fields, constant(BOOL, 1) if getattr(kind, "is_header", False) else None)


def _lookahead(call: Call) -> Data:
    call.only_in("parser")
    call.arguments()

    def field(kind: Type, offset: int) -> Value:
        end = offset + kind.width
        size = (end + 7) // 8
        words = load_bits(CURSOR - size, -end % 8, kind.width)
        return Value(kind, module().spend(sequence(_require(size), push(*words))))

    return _laid_out(call.type_arguments("T")[0], 0, field)


def _advance(call: Call) -> Value:
    call.only_in("parser")
    size = _BYTES.set(_in_bytes(call, call.arguments("sizeInBits")[0]))
    return effect(sequence(size, _require(_BYTES), CURSOR.set(CURSOR - _BYTES)))


def port_metadata_unpack(call: Call) -> Data:
    call.only_in("parser")
    call.arguments("pkt")
    (kind,) = call.type_arguments("T")
    chip = call.scope.build.chip
    if not 0 < kind.width <= chip.port_metadata_bits:
        raise P4Fault(call.node, f"port metadata has at most {chip.port_metadata_bits} bits")
    if call.scope.build.port_metadata not in (None, kind):
        raise P4Fault(call.node, "port_metadata_unpack can be called only once")
    call.scope.build.port_metadata = kind
    end = (INTRINSIC_BITS + chip.widths["PORT_METADATA_SIZE"]) // 8

    def field(inner: Type, offset: int) -> Value:
        words = load_bits(CURSOR, 8 * end - offset - inner.width, inner.width)
        return Value(inner, sequence(CURSOR.set(TOP - end), push(*words)))

    return _laid_out(kind, INTRINSIC_BITS, field)


READER = Thing(
    str(PACKET_IN),
    {"extract": Method(_extract), "lookahead": Method(_lookahead), "advance": Method(_advance)},
)
