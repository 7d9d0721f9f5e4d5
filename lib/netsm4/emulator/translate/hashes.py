"""The externs Hash, CRCPolynomial and Random."""

from dataclasses import dataclass
from random import Random
from typing import Any

from netsm4.emulator.language.tokens import Node, P4Fault, annotations_of, tokens_of, unsupported
from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.translate.operands import (
    Method,
    Record,
    Thing,
    Value,
    coerce,
    constant,
    known,
    leaves,
    sized,
    with_words,
)
from netsm4.emulator.translate.operators import binary, cast, joined
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.variables import RANDOM, RANDOM_BYTES, RANDOM_LEFT
from netsm4.emulator.wasm.code import (
    WORD,
    Code,
    Number,
    Word,
    bits_of,
    choose,
    function,
    invoke,
    load_bits,
    local,
    push,
    repeat_while,
    sequence,
    when,
    word_widths,
)
from netsm4.emulator.wasm.module import module


@dataclass(frozen=True)
class _Crc:
    width: int
    polynomial: int
    reflected: bool
    initial: int = 0  # as it stands in the register, so reflected if the CRC is
    final: int = 0
    msb: bool = False  # a narrower result takes the high bits
    extended: bool = False  # a wider result repeats


_STANDARD = {
    "CRC8": _Crc(8, 0x07, False),
    "CRC16": _Crc(16, 0x8005, True),
    "CRC32": _Crc(32, 0x04C11DB7, True, 0xFFFFFFFF, 0xFFFFFFFF),
    "CRC64": _Crc(64, 0x42F0E1EBA9EA3693, False),
}


def fields_of(call: Call, data: Any) -> list[Value]:
    """Return the fields of a list, a header or a single value."""
    parts = leaves(data) if isinstance(data, Record) else [data]
    return [sized(each, call.node) for each in parts]


def _result_type(call: Call) -> Bits:
    (kind,) = call.type_arguments("W")
    if not isinstance(kind, Bits):
        raise P4Fault(call.node, f"the result must be bits, not {kind}")
    return kind


def polynomial(call: Call) -> Thing:
    given = call.arguments("coeff", "reversed", "msb", "extended", "init", "xor")
    kind = call.types[0] if call.types else sized(given[0], call.node).type
    if not 0 < kind.width <= WORD:
        raise P4Fault(call.node, f"a CRC has 1 to {WORD} bits")
    coefficients, initial, final = (
        known(coerce(each, kind, call.node), call.node) for each in (given[0], *given[4:])
    )
    reflected, msb, extended = (
        bool(known(coerce(f, BOOL, call.node), call.node)) for f in given[1:4]
    )
    crc = _Crc(kind.width, coefficients, reflected, initial, final, msb, extended)
    return Thing("CRCPolynomial", payload=crc)


def hash_unit(call: Call) -> Thing:
    kind = _result_type(call)
    algorithm, custom = call.arguments("algo", "poly", optional=1)
    name = call.choice(algorithm, "HashAlgorithm_t")
    crc = getattr(custom, "payload", None) if name == "CUSTOM" else _STANDARD.get(name)
    if name == "RANDOM":  # The compiler draws a linear function for each instance. So does this.
        crc = _Crc(WORD, Random(call.instance or "").getrandbits(WORD) | 1, False, extended=True)
    if name == "CUSTOM" and not isinstance(crc, _Crc):
        raise P4Fault(call.node, "a CUSTOM hash needs a CRCPolynomial")
    if crc is None and name != "IDENTITY":
        raise unsupported(call.node, f"the hash algorithm {name}")

    pairs: list[list[str]] = []  # of fields that are symmetric; the declaration adds them

    def get(call: Call) -> Value:
        call.only_in("control")
        fields = fields_of(call, call.arguments("data")[0])
        if pairs and crc is None:
            raise unsupported(call.node, "@symmetric on a hash that is no CRC")
        for pair in pairs:
            _fold(call, fields, pair)
        if not fields:
            raise P4Fault(call.node, "a hash needs at least one field")
        if crc is None:
            return cast(kind, joined(fields), call.node)
        return _crc_of(crc, fields, kind)

    return Thing("Hash", {"get": Method(get)}, pairs)


def symmetric_pairs(declaration: Node) -> list[list[str]]:
    lines = annotations_of(declaration).get("symmetric", "").replace('"', "").splitlines()
    return [line.split(",") for line in lines]


def _fold(call: Call, fields: list[Value], pair: list[str]) -> None:
    """Give two fields one place in the hash's input, so that swapping them changes nothing."""
    listed = next(call.node.find_data("list"), call.node).children
    names = ["".join(tokens_of(each)) for each in listed if each is not None]
    wanted = [name.replace(".", "") for name in pair]
    if len(names) != len(fields) or len(set(wanted) & set(names)) != 2:
        raise P4Fault(call.node, f"@symmetric needs a list of fields with {' and '.join(pair)}")
    first, second = sorted(names.index(name) for name in wanted if name in names)
    fields[second] = binary("^", fields[first], fields[second], call.node)
    fields[first] = constant(fields[first].type, 0)


def _crc_of(crc: _Crc, fields: list[Value], kind: Bits) -> Value:
    """Return the CRC of the fields, with zeros in front if they do not fill whole bytes."""
    name = "crc_reflected" if crc.reflected else "crc"
    module().functions[name] = _crc_function(name, crc.reflected)
    spare = 0 if crc.reflected else WORD - crc.width  # A forward CRC works at the word's top.
    mirrored = int(f"{crc.polynomial:0{crc.width}b}"[::-1], 2)
    polynomial = mirrored if crc.reflected else crc.polynomial << spare
    message, result = joined(fields), local("crc")

    def calculate(words: list[Number]) -> Code:
        register: Number = crc.initial << spare
        for word, bits in reversed(list(zip(words, word_widths(message.width), strict=True))):
            register = Word(invoke(name, register, polynomial, word, bits + -bits % 8))
        copies = [([result], crc.width)] * (-(-kind.width // crc.width) if crc.extended else 1)
        unused = max(crc.width - kind.width, 0) if crc.msb else 0
        final = result.set(register >> spare ^ crc.final)
        return sequence(final, push(*bits_of(copies, unused, kind.width)))

    return Value(kind, with_words([message], calculate))


def _crc_function(name: str, reflected: bool) -> Code:
    """Define a function that feeds the low `bits` of a word to a CRC, the highest byte first."""
    parameters = "register", "polynomial", "word", "bits"
    register, polynomial, word, bits = map(local, parameters)
    byte = word >> bits & 0xFF
    if reflected:
        one_bit = register >> 1 ^ choose(register & 1, polynomial, 0)
    else:
        byte, one_bit = byte << 56, register << 1 ^ choose(register >> 63, polynomial, 0)
    steps = [bits.set(bits - 8), register.set(register ^ byte), *[register.set(one_bit)] * 8]
    loop = repeat_while(bits > 0, *steps)
    return function(name, loop, push(register), parameters=parameters, results=1)


def random(call: Call) -> Thing:
    kind = _result_type(call)
    call.arguments()
    size = (kind.width + 7) // 8

    def get(call: Call) -> Value:
        call.arguments()
        take = sequence(
            when(size > RANDOM_LEFT, module().callback(_draw, [])),
            RANDOM_LEFT.set(RANDOM_LEFT - size),
            push(*load_bits(RANDOM_LEFT, 8 * RANDOM, kind.width)),
        )
        return Value(kind, module().spend(take))

    return Thing("Random", {"get": Method(get)})


def _draw(machine: Any) -> None:
    machine.memory.write(RANDOM, machine.random.randbytes(RANDOM_BYTES))
    machine.memory[RANDOM_LEFT] = RANDOM_BYTES
