"""Random expressions of odd widths give what Python's integers do."""

import operator
import random

import pytest

WIDTHS = [1, 3, 5, 7, 9, 17, 31, 33, 63, 64, 65, 97, 129]
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def signed(value, width):
    return value - (value >> width - 1 << width)


def expression(chance, width, depth):
    """Return the text of a bit<width>, and its value as a function of the fields."""
    text, value = unmasked(chance, width, depth)
    return f"({text})", lambda fields: value(fields) & (1 << width) - 1


def unmasked(chance, width, depth):
    if not depth:
        if chance.random() < 0.25:
            number = chance.getrandbits(width)
            return f"{width}w{number}", lambda f: number
        whole = chance.choice([each for each in WIDTHS if each >= width])
        low = chance.randint(0, whole - width)
        return f"hdr.d.f{whole}[{low + width - 1}:{low}]", lambda f: f[whole] >> low

    def inner(bits=width):
        return expression(chance, bits, depth - 1)

    def as_signed(text, bits=width):
        return f"((int<{bits}>) {text})"

    (a, x), (b, y), other = inner(), inner(), chance.choice(WIDTHS)
    (c, z), (d, w) = inner(other), inner(other)
    count, by = inner(chance.choice([3, 8])) if chance.random() < 0.5 else fixed(chance, width)
    sign, test, cut = chance.choice([*ARITHMETIC]), chance.choice([*COMPARISONS]), width // 3
    bits, top, plus = f"(bit<{width}>)", 1 << width - 1, chance.choice("+-")
    forms = [
        (f"{a} {sign} {b}", lambda f: ARITHMETIC[sign](x(f), y(f))),
        (f"~{a} - -{b}", lambda f: ~x(f) + y(f)),
        (f"{a} |{plus}| {b}", lambda f: min(max(ARITHMETIC[plus](x(f), y(f)), 0), 2 * top - 1)),
        (
            f"{bits} ({as_signed(a)} |{plus}| {as_signed(b)})",
            lambda f: min(
                max(ARITHMETIC[plus](signed(x(f), width), signed(y(f), width)), -top), top - 1
            ),
        ),
        (f"{a} << {count}", lambda f: x(f) << by(f)),
        (f"{a} >> {count}", lambda f: x(f) >> by(f)),
        (f"{bits} ({as_signed(a)} >> {count})", lambda f: signed(x(f), width) >> by(f)),
        (f"{bits} {c}", z),
        (f"{bits} (int<{width}>) {as_signed(c, other)}", lambda f: signed(z(f), other)),
        (
            f"({a} ++ {c})[{width + cut % other - 1}:{cut % other}]",
            lambda f: (x(f) << other | z(f)) >> cut % other,
        ),
        (f"{c} {test} {d} ? {a} : {b}", lambda f: x(f) if COMPARISONS[test](z(f), w(f)) else y(f)),
        (
            f"{as_signed(c, other)} {test} {as_signed(d, other)} ? {a} : {b}",
            lambda f: x(f) if COMPARISONS[test](signed(z(f), other), signed(w(f), other)) else y(f),
        ),
        (f"min({a}, {b})", lambda f: min(x(f), y(f))),
        (
            f"{bits} max({as_signed(a)}, {as_signed(b)})",
            lambda f: max(signed(x(f), width), signed(y(f), width)),
        ),
    ]
    return chance.choice(forms)


def fixed(chance, width):
    count = chance.randint(0, width + 1)
    return str(count), lambda fields: count


def assigned(chance, width):
    """Return a random expression, and the lowest bit of the slice of a result that it fills."""
    low = chance.choice([0, chance.randrange(width)])
    return *expression(chance, width - low, chance.randint(1, 3)), low


@pytest.mark.parametrize("seed", range(6))
def test_random_expressions_agree_with_python_integers(build, seed):
    chance, results = random.Random(seed), WIDTHS * 3
    cases = [assigned(chance, width) for width in results]
    fields = [f"bit<{width}> f{width};" for width in WIDTHS]
    fields += [f"bit<{width}> r{n};" for n, width in enumerate(results)]
    switch = build(
        fields="".join(fields),  # Four times any widths fill whole bytes, if their sum is even.
        apply="".join(
            f"hdr.d.r{n}[{results[n] - 1}:{low}] = {text};"
            for n, (text, _, low) in enumerate(cases)
        ),
    )
    for _ in range(12):
        given = [
            chance.choice([0, (1 << width) - 1, 1 << width - 1, *[chance.getrandbits(width)] * 3])
            for width in WIDTHS + results
        ]
        bits = "".join(f"{v:0{width}b}" for v, width in zip(given, WIDTHS + results, strict=True))
        (left,) = switch.send(0, [int(bits, 2).to_bytes(len(bits) // 8)]).departures
        rest = f"{int.from_bytes(left.frame):0{len(bits)}b}"[sum(WIDTHS) :]
        values = dict(zip(WIDTHS, given, strict=False))
        for width, old, (text, value, low) in zip(
            results, given[len(WIDTHS) :], cases, strict=True
        ):
            assert int(rest[:width], 2) == value(values) << low | old % (1 << low), (text, values)
            rest = rest[width:]
