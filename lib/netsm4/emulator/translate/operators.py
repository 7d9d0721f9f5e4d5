"""P4's operators, with their rules for types and widths.

Each is one Python function, which folds constants, writes the code for a value of up to 64 bits,
and is called back for arithmetic on wider ones, which no Tofino does.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace

from netsm4.emulator.language.tokens import Node, P4Fault
from netsm4.emulator.language.types import BOOL, INTEGER, MAX_WIDTH, Bits, Enum, Type
from netsm4.emulator.translate.operands import (
    Operand,
    Value,
    coerce,
    constant,
    in_python,
    plain,
    sized,
    with_words,
)
from netsm4.emulator.wasm.code import (
    WORD,
    Number,
    Word,
    all_of,
    bits_of,
    choose,
    ones,
    push,
    sequence,
    when,
    word_count,
)

Function = Callable[..., Number]

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_WRAPPING = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_DIVISIONS = {"/": operator.floordiv, "%": operator.mod}
_SHIFTS = {"<<": operator.lshift, ">>": operator.rshift}


def computed(kind: Type, function: Function, *operands: Value, narrow: bool = True) -> Value:
    """Return `function` of the operands. If it is `narrow`, it works on Words as on ints."""
    if all(each.constant is not None for each in operands):
        return constant(kind, function(*(each.constant for each in operands)))
    if not narrow or max(kind.width, *(each.width for each in operands)) > WORD:
        return in_python(kind, lambda machine, *numbers: function(*numbers), *operands)
    return from_words(kind, lambda *given: [function(*(words[0] for words in given))], *operands)


def from_words(kind: Type, function: Callable[..., Sequence[Number]], *operands: Value) -> Value:
    """Return the value whose words `function` makes from the operands' words."""
    if all(each.constant is not None for each in operands):
        words = function(*(each.words for each in operands))
        return constant(kind, sum(word << WORD * at for at, word in enumerate(words)))
    return Value(kind, with_words(operands, lambda *given: push(*function(*given))))


def unify(left: Operand, right: Operand, where: Node, sign: str) -> tuple[Value, Value]:
    a, b = plain(left, where), plain(right, where)
    if a.type != b.type and INTEGER not in (a.type, b.type):
        raise P4Fault(where, f"`{sign}` has {a.type} and {b.type}; cast one to the other's type")
    kind = b.type if a.type is INTEGER else a.type
    return coerce(a, kind, where), coerce(b, kind, where)


def _signed(kind: Type) -> Function:
    """Return the function from a value's bits to the number that they stand for."""
    top = 1 << kind.width - 1 if isinstance(kind, Bits) and kind.signed else 0
    return lambda value: (value ^ top) - top


def _bits(value: Value, sign: str, where: Node) -> Bits:
    if not isinstance(value.type, Bits):
        raise P4Fault(where, f"`{sign}` takes bits, not {value.type}")
    return value.type


def binary(sign: str, left: Operand, right: Operand, where: Node) -> Value:
    if sign == "++":
        return _concatenation(sized(left, where), sized(right, where), where)
    if sign in _SHIFTS:
        return _shift(sign, plain(left, where), plain(right, where), where)
    a, b = unify(left, right, where, sign)
    if sign in ("==", "!=") and a.width > WORD and None in (a.constant, b.constant):
        flip = int(sign == "!=")
        return from_words(BOOL, lambda x, y: [all_of(map(operator.eq, x, y)) ^ flip], a, b)
    if sign in _COMPARISONS:
        ordered = sign not in ("==", "!=") and a.type is not INTEGER
        top = 1 << a.width - 1 if ordered and _bits(a, sign, where).signed else 0
        return computed(BOOL, lambda x, y: _COMPARISONS[sign](x ^ top, y ^ top), a, b)
    if sign in _DIVISIONS:
        if not b.constant or (a.constant is None and b.constant & b.constant - 1):
            raise P4Fault(where, f"`{sign}` needs constants, or a power of two on its right")
        return computed(a.type, _DIVISIONS[sign], a, b)
    if a.type is INTEGER and sign in _BITWISE | _WRAPPING:
        return _bounded(computed(INTEGER, (_BITWISE | _WRAPPING)[sign], a, b), where)
    kind = _bits(a, sign, where)
    mask = ones(kind.width)
    if sign in _BITWISE:
        return from_words(kind, lambda x, y: list(map(_BITWISE[sign], x, y)), a, b)
    if sign in _WRAPPING:
        wrapping = _WRAPPING[sign]
        return computed(kind, lambda x, y: wrapping(x, y) & mask, a, b)
    if sign not in ("|+|", "|-|"):
        raise P4Fault(where, f"`{sign}` belongs in a select case or a table entry")
    return computed(kind, _saturating(sign, kind), a, b)


def _saturating(sign: str, kind: Bits) -> Function:
    mask, top = ones(kind.width), 1 << kind.width - 1

    def signed(x: Number, y: Number) -> Number:
        result = _WRAPPING[sign[1]](x, y) & mask
        overflows = (x ^ result) & (y ^ result if sign == "|+|" else x ^ y) & top
        return choose(overflows, choose(x & top, top, top - 1), result)

    if kind.signed:
        return signed
    if sign == "|-|":
        return lambda x, y: choose(x > y, x - y, 0)
    return lambda x, y: choose(y > mask - x, mask, x + y)


def _bounded(value: Value, where: Node) -> Value:
    if (value.constant or 0).bit_length() > MAX_WIDTH + 1:
        raise P4Fault(where, f"a number may have at most {MAX_WIDTH} bits")
    return value


def _shift(sign: str, value: Value, count: Value, where: Node) -> Value:
    if count.type is not INTEGER and _bits(count, sign, where).signed or (count.constant or 0) < 0:
        raise P4Fault(where, "a shift cannot be by a signed or negative count")
    shift = _SHIFTS[sign]
    if value.type is INTEGER and count.constant is not None:
        limited = min(count.constant, 2 * MAX_WIDTH)
        return _bounded(constant(INTEGER, shift(value.constant, limited)), where)
    kind = _bits(sized(value, where), sign, where)
    width, top = kind.width, kind.signed << kind.width - 1

    def shifted(x: Number, n: Number) -> Number:
        by = choose(n < width, n, width - 1)
        if top and sign == ">>":
            return ((x ^ top) >> by) - (top >> by) & ones(width)
        return choose(n < width, shift(x, by) & ones(width), 0)

    if count.constant is None:
        return computed(kind, shifted, value, count)
    by = min(count.constant, width)
    if top and sign == ">>":
        return computed(kind, lambda x: shifted(x, by), value)
    low = by if sign == ">>" else -by
    return from_words(kind, lambda x: bits_of([(x, width)], low, width), value)


def _concatenation(a: Value, b: Value, where: Node) -> Value:
    kind = Bits(
        _bits(a, "++", where).width + _bits(b, "++", where).width, _bits(a, "++", where).signed
    )
    if kind.width > MAX_WIDTH:
        raise P4Fault(where, f"a value may have at most {MAX_WIDTH} bits")
    return replace(joined([a, b]), type=kind)


def prefix(sign: str, operand: Operand, where: Node) -> Value:
    value = plain(operand, where)
    if sign == "!":
        return computed(BOOL, lambda x: x ^ 1, coerce(value, BOOL, where))
    if sign == "~":
        return binary("^", value, constant(_bits(sized(value, where), sign, where), -1), where)
    return binary(sign, constant(INTEGER, 0), value, where)


def cast(kind: Type, operand: Operand, where: Node) -> Value:
    value = plain(operand, where)
    target = kind.underlying or kind if isinstance(kind, Enum) else kind
    source = value.type
    if source is INTEGER and (isinstance(target, Bits) or value.constant in (0, 1)):
        return constant(kind, value.constant or 0)
    if target is INTEGER and value.constant is not None:
        return constant(INTEGER, _signed(source)(value.constant))
    if isinstance(source, Bits) and isinstance(target, Bits):
        if source.signed != target.signed and source.width != target.width:
            raise P4Fault(where, f"cast {source} to {target} in two steps: width, then sign")
        mask, number = ones(target.width), _signed(source)
        if source.signed and target.width > source.width:
            return computed(kind, lambda x: number(x) & mask, value)
        if target.width != source.width:
            return from_words(kind, lambda x: bits_of([(x, source.width)], 0, target.width), value)
    elif source != target and {source, target} != {BOOL, Bits(1)}:
        raise P4Fault(where, f"{source} cannot be cast to {kind}")
    return Value(kind, value.read, value.constant, words=value.words)


def bit_slice(operand: Operand, high: int, low: int, where: Node) -> Value:
    whole = plain(operand, where)
    size = MAX_WIDTH if whole.type is INTEGER else _bits(whole, "[:]", where).width
    if not 0 <= low <= high < size:
        raise P4Fault(where, f"[{high}:{low}] is no slice of {whole.type}; write [high:low]")
    width = high - low + 1
    if whole.constant is not None:
        return constant(Bits(width), whole.constant >> low)

    def splice(new: Sequence[Number], old: Sequence[Number]) -> list[Number]:
        above, below = (
            bits_of([(old, size)], high + 1, size - high - 1),
            bits_of([(old, size)], 0, low),
        )
        return bits_of([(above, size - high - 1), (new, width), (below, low)], 0, size)

    part = from_words(Bits(width), lambda x: bits_of([(x, size)], low, width), whole)
    write = None
    if whole.write:
        on_the_stack = Value(part.type, "")
        write = sequence(from_words(whole.type, splice, on_the_stack, whole).read, whole.write)
    return replace(part, write=write, base=whole.slot or whole.base, header=whole.header)


def chosen(condition: Value, yes: Value, no: Value) -> Value:
    """Return `condition ? yes : no`. Only the side that is chosen is evaluated."""
    if condition.constant is not None:
        value = yes if condition.constant else no
        return Value(value.type, value.read, value.constant, words=value.words)
    size = word_count(yes.width)
    return Value(yes.type, when(Word(condition.read), yes.read, otherwise=no.read, results=size))


def extreme(largest: bool, a: Value, b: Value) -> Value:
    """Return the larger or the smaller of two values of one type."""
    top = 1 << a.width - 1 if getattr(a.type, "signed", False) else 0
    compare = operator.gt if largest else operator.lt
    return computed(a.type, lambda x, y: choose(compare(x ^ top, y ^ top), x, y), a, b)


def joined(values: Sequence[Value]) -> Value:
    """Return all the values as one, with the first in the highest bits."""
    widths = [each.width for each in values]

    def join(*given: Sequence[Number]) -> list[Number]:
        return bits_of(list(zip(given, widths, strict=True)), 0, sum(widths))

    return from_words(Bits(sum(widths)), join, *values)
