"""Write WebAssembly text with Python's own operators.

Every number is a word of 64 bits. A wider value is a list of words, the lowest first.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Code = str  # instructions for WebAssembly's stack machine
Number = Any  # a Word, or an int where the number is known while the program is translated
WORD = 64

_AS_WORD = " i64.extend_i32_u"
_LOADS = {1: "load8_u", 2: "load16_u", 4: "load32_u", 8: "load"}
_STORES = {1: "store8", 2: "store16", 4: "store32", 8: "store"}


def ones(width: int) -> int:
    """Return the number whose lowest `width` bits are set."""
    return (1 << width) - 1


def _operator(name: str, neutral: int | None = None) -> Callable[[Number, Number], Number]:
    def apply(left: Number, right: Number) -> Number:
        if type(right) is int and right == neutral:
            return left
        return Word(f"{push(left, right)} i64.{name}")

    return apply


def _comparison(name: str) -> Callable[[Number, Number], Number]:
    return lambda left, right: Word(f"{push(left, right)} i64.{name}{_AS_WORD}")


class Word:
    """An unsigned number that only the running code will know.

    Its operators give the code that computes their result, so one Python function can both fold
    constants and write code. A result wraps at 64 bits, and a comparison gives 0 or 1.
    """

    def __init__(self, code: Code) -> None:
        self.code = code

    __add__ = __radd__ = _operator("add", neutral=0)
    __mul__ = __rmul__ = _operator("mul", neutral=1)
    __and__ = __rand__ = _operator("and", neutral=ones(WORD))
    __or__ = __ror__ = _operator("or", neutral=0)
    __xor__ = __rxor__ = _operator("xor", neutral=0)
    __sub__ = _operator("sub", neutral=0)
    __lshift__ = _operator("shl", neutral=0)  # The count must be under 64.
    __rshift__ = _operator("shr_u", neutral=0)
    __floordiv__ = _operator("div_u")
    __mod__ = _operator("rem_u")
    __eq__ = _comparison("eq")
    __ne__ = _comparison("ne")
    __lt__ = _comparison("lt_u")
    __gt__ = _comparison("gt_u")
    __le__ = _comparison("le_u")
    __ge__ = _comparison("ge_u")

    def __rsub__(self, left: int) -> Number:
        return Word(push(left)) - self

    def __rlshift__(self, left: int) -> Number:
        return Word(push(left)) << self

    def __rrshift__(self, left: int) -> Number:
        return Word(push(left)) >> self

    def __bool__(self) -> bool:
        raise TypeError("only the running code knows a Word; use `when` or `choose`")


class Variable(Word):
    """A word that can be assigned. `pop` is the code that takes its new value off the stack."""

    def __init__(self, code: Code, pop: Code) -> None:
        super().__init__(code)
        self.pop = pop

    def set(self, value: Number) -> Code:
        return f"{push(value)} {self.pop}"


class Cell(Variable):
    """A variable at a fixed address of the main memory, where Python can reach it too."""

    def __init__(self, address: int) -> None:
        pop = f"local.set $popped i32.const {address} local.get $popped i64.store"
        super().__init__(f"i32.const {address} i64.load", pop)
        self.address = address


def local(name: str) -> Variable:
    """Return a variable of the function in which it is used. It starts as 0 on every call."""
    return Variable(f"local.get ${name}", f"local.set ${name}")


def push(*numbers: Number) -> Code:
    """Put the numbers on the stack, in order."""
    return " ".join(
        [each.code if isinstance(each, Word) else f"i64.const {int(each)}" for each in numbers]
    )


def pop(variables: Sequence[Variable]) -> Code:
    """Take values off the stack, in the order in which `push` put them there."""
    return " ".join([each.pop for each in reversed(variables)])


def sequence(*codes: Code) -> Code:
    """Run the codes one after another. The result is empty if they all are."""
    return " ".join(filter(None, codes))


def _test(condition: Word) -> Code:
    if condition.code.endswith(_AS_WORD):
        return condition.code.removesuffix(_AS_WORD)
    return f"{condition.code} i64.const 0 i64.ne"


def when(condition: Number, *then: Code, otherwise: Code = "", results: int = 0) -> Code:
    """Run `then` if the condition is not 0. Either side leaves `results` words on the stack."""
    if not isinstance(condition, Word):
        return sequence(*then) if condition else otherwise
    start = f"if (result{' i64' * results})" if results else "if"
    return sequence(_test(condition), start, *then, otherwise and "else", otherwise, "end")


def repeat_while(condition: Word, *body: Code) -> Code:
    return f"loop $again {when(condition, *body, 'br $again')} end"


def first_of(cases: Iterable[tuple[Number, Code]], default: Code = "") -> Code:
    """Run the code of the first case whose condition holds, or else the default."""
    tests = [when(condition, code, "br $chosen") for condition, code in cases]
    return sequence("block $chosen", *tests, default, "end") if tests else default


def choose(condition: Number, yes: Number, no: Number) -> Number:
    """Return `yes` if the condition is not 0, and otherwise `no`. Both are computed."""
    if not isinstance(condition, Word):
        return yes if condition else no
    return Word(f"{push(yes, no)} {_test(condition)} select")


def _combined(name: str, numbers: Iterable[Number], neutral: int) -> Number:
    """Apply an operator to many numbers. Chaining Python's own would take quadratic time."""
    operands = [each for each in numbers if isinstance(each, Word) or each != neutral]
    first, *others = operands or [neutral]
    return Word(push(first, *others) + f" i64.{name}" * len(others)) if others else first


def all_of(conditions: Iterable[Number]) -> Number:
    """Return 1 if every condition is 1, and otherwise 0."""
    return _combined("and", conditions, neutral=1)


def total(numbers: Iterable[Number]) -> Number:
    return _combined("add", numbers, neutral=0)


def at_most(left: Sequence[Number], right: Sequence[Number]) -> Number:
    """Return 1 if the value with the `left` words is no greater than that with the `right` ones."""
    result = left[0] <= right[0]
    for a, b in zip(left[1:], right[1:], strict=True):
        result = choose(a == b, result, a < b)
    return result


def narrow(number: Number) -> Code:
    """Push a number as 32 bits, the form in which instructions take addresses."""
    return f"{number.code} i32.wrap_i64" if isinstance(number, Word) else f"i32.const {number}"


def load(address: Number, offset: int = 0, size: int = 8, memory: str = "") -> Word:
    """Read `size` bytes at `address + offset`, of which the first is the lowest."""
    return Word(f"{narrow(address)} i64.{_LOADS[size]} {memory} offset={offset}")


def store(address: Number, value: Number, offset: int = 0, size: int = 8) -> Code:
    return f"{narrow(address)} {push(value)} i64.{_STORES[size]} offset={offset}"


def increase(address: Number, amount: Number, offset: int = 0) -> Code:
    return store(address, load(address, offset) + amount, offset)


def invoke(name: str, *arguments: Number) -> Code:
    return sequence(push(*arguments), f"call ${name}")


def function(name: str, *body: Code, parameters: Sequence[str] = (), results: int = 0) -> Code:
    """Define a function, and declare the locals that its body uses."""
    code = sequence(*body)
    used = dict.fromkeys(re.findall(r"local\.[gs]et \$(\w+)", code))
    return sequence(
        f"(func ${name}",
        *(f"(param ${each} i64)" for each in parameters),
        f"(result{' i64' * results})",
        *(f"(local ${each} i64)" for each in used if each not in parameters),
        f"{code})\n",
    )


def word_count(width: int) -> int:
    return -(-width // WORD)


def word_widths(width: int) -> list[int]:
    """Return how many bits each word of a value holds."""
    return [min(WORD, width - low) for low in range(0, width, WORD)]


def split(number: int, width: int) -> list[int]:
    """Cut a number into the words of a value of this width."""
    return [number >> low & ones(WORD) for low in range(0, width, WORD)]


def bits_of(values: Sequence[tuple[Sequence[Number], int]], low: int, width: int) -> list[Number]:
    """Concatenate the values, with the first highest, and return `width` bits from bit `low`.

    Each value is its words and its width. Bits above the first value are zeros.
    """
    result: list[Number] = [0] * word_count(width)
    end = -low
    for words, whole in reversed(values):
        for word, size in zip(words, word_widths(whole), strict=True):
            start, end = end, end + size
            if end <= 0 or start >= width:
                continue
            if start < 0:
                word, start = word >> -start, 0
            size = min(end, width) - start
            if end > width:
                word &= ones(size)
            index, shift = divmod(start, WORD)
            result[index] |= word << shift & ones(WORD)
            if shift + size > WORD:
                result[index + 1] |= word >> WORD - shift
    return result


def load_bits(address: Number, low: int, width: int) -> list[Number]:
    """Read a value that begins `low` bits above the address."""
    words = []
    for at, size in zip(range(low, low + width, WORD), word_widths(width), strict=True):
        offset, spare = divmod(at, 8)
        if not spare and size / 8 in _LOADS:
            words.append(load(address, offset, size // 8))
            continue
        word = load(address, offset) >> spare
        if spare + size > WORD:
            word |= load(address, offset + 8, size=1) << WORD - spare
        words.append(word & ones(size))
    return words
