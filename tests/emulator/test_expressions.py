"""P4's operators give what Python's integers do, at every width."""

import random

import pytest


def signed(value, width):
    return value - (value >> width - 1 << width)


def clamp(value, width):
    return max(-(1 << width - 1), min(value, (1 << width - 1) - 1))


EXPRESSIONS = {
    "a + b": lambda a, b, w: a + b,
    "a - b": lambda a, b, w: a - b,
    "3 - a": lambda a, b, w: 3 - a,
    "a * b": lambda a, b, w: a * b,
    "a / 4 + a % 8": lambda a, b, w: a // 4 + a % 8,
    "-a ^ ~b": lambda a, b, w: -a ^ ~b,
    "a | b & 5 ^ a << 1 + 1": lambda a, b, w: a | b & 5 ^ a << 1 + 1,
    "a |+| b": lambda a, b, w: min(a + b, (1 << w) - 1),
    "a |-| b": lambda a, b, w: max(a - b, 0),
    "(a << 3) | (a >> (W - 3))": lambda a, b, w: a << 3 | a >> w - 3,
    "a << 200": lambda a, b, w: 0,
    "a >> b[2:0]": lambda a, b, w: a >> (b & 7),
    "a << b": lambda a, b, w: a << min(b, w),
    "a[2:0] ++ b[W - 1:3]": lambda a, b, w: (a & 7) << w - 3 | b >> 3,
    "(a ++ b)[W + 1:2]": lambda a, b, w: (a << w | b) >> 2,
    "(word_t) (bit<3>) a": lambda a, b, w: a & 7,
    "a < b ? a : b": lambda a, b, w: min(a, b),
    "max(a, b)": lambda a, b, w: max(a, b),
    "(word_t) (bit<1>) (a == b || !(a >= 5) && b != 0)": lambda a, b, w: a == b or a < 5 and b != 0,
    "(word_t) (bit<1>) (a & 1 == 1)": lambda a, b, w: a & 1,
    "(word_t) (bit<1>) ((int<W>) a < (int<W>) b)": lambda a, b, w: signed(a, w) < signed(b, w),
    "(word_t) ((int<W>) a >> 2)": lambda a, b, w: signed(a, w) >> 2,
    "(word_t) (int<W>) (int<4>) a[3:0]": lambda a, b, w: signed(a & 15, 4),
    "(word_t) ((int<W>) a |-| (int<W>) b)": lambda a, b, w: clamp(signed(a, w) - signed(b, w), w),
    "0x1_F + 0b11 + 0o7 + 0d9 + (word_t) 4w2": lambda a, b, w: 52,
}


@pytest.mark.parametrize("width", [7, 32, 48, 61, 64, 100, 128])
def test_operators_agree_with_python_integers(build, through, width):
    count = len(EXPRESSIONS) + 2
    spare = 8 + -(count * width + 3) % 8
    switch = build(
        top=f"const int W = {width}; typedef bit<W> word_t;",
        fields="bit<3> before; word_t a; word_t b;"
        + "".join(f"word_t r{n};" for n in range(len(EXPRESSIONS)))
        + f"bit<{spare}> after;",
        apply="word_t a = hdr.d.a; word_t b = hdr.d.b;"
        + "".join(f"hdr.d.r{n} = {text};" for n, text in enumerate(EXPRESSIONS)),
    )
    chance, mask, size = random.Random(width), (1 << width) - 1, (3 + count * width + spare) // 8
    values = [0, 1, mask, mask >> 1, 1 << width - 1, *(chance.getrandbits(width) for _ in range(2))]
    pairs = [(a, b) for a in values for b in values]
    frames = [((a << width | b) << 8 * size - 3 - 2 * width).to_bytes(size) for a, b in pairs]
    for (a, b), frame in zip(pairs, through(switch, frames, size), strict=True):
        results = int.from_bytes(frame) >> spare
        for text, expected in reversed(EXPRESSIONS.items()):
            assert results & mask == expected(a, b, width) & mask, (text, a, b)
            results >>= width


@pytest.mark.parametrize("width", [32, 128])
def test_writing_a_slice_keeps_the_other_bits(build, through, width):
    switch = build(fields=f"bit<{width}> x;", apply=f"hdr.d.x[{width - 5}:{width - 12}] ^= 0xFF;")
    assert through(switch, [[0x12, 0x34, 5], [0xFF, 0, 6]], 3) == [[0x1D, 0xC4, 5], [0xF0, 0xF0, 6]]


def test_enums_constants_and_struct_values(build, through):
    switch = build(
        top="""enum bit<8> kind_t { LOW = 1, HIGH = 9 } enum side_t { LEFT, RIGHT }
            struct pair_t { bit<8> x; bit<8> y; } const pair_t PAIR = {3, 4};""",
        fields="kind_t a; bit<8> b; bit<8> c; bit<8> d;",
        apply="""side_t side = hdr.d.a == kind_t.HIGH ? side_t.LEFT : side_t.RIGHT;
            pair_t p = { y = hdr.d.b, x = PAIR.y };
            p = { p.y, p.x };
            if (side == side_t.LEFT) { hdr.d = { (kind_t) 2, kind_t.HIGH, p.x, p.y }; }""",
    )
    assert through(switch, [[9, 7], [1, 7]]) == [[2, 9, 7, 4], [1, 7, 0, 0]]
