"""Each check takes every right answer, however it is written, and explains each wrong one."""

import math
import struct
import zlib

import numpy as np
import pytest

from netsm4.ciphers import sm4
from netsm4.ciphers.sm4 import rotl
from netsm4.course import edit, notebooks, xor
from netsm4.course.exercises import PROGRAM, broken_p4, check
from netsm4.files import NOTEBOOKS

pytestmark = pytest.mark.usefixtures("quick_loading")


def schedule_keys(key, linear=(13, 23), constants=sm4.CK, first=4):
    K = [word ^ fk for word, fk in zip(struct.unpack(">4I", key), sm4.FK, strict=True)]
    for i in range(32):
        B = sm4.tau(K[i + 1] ^ K[i + 2] ^ K[i + 3] ^ constants[i])
        K.append(K[i] ^ B ^ rotl(B, linear[0]) ^ rotl(B, linear[1]))
    return K[first : first + 32]


def rotated(bits):
    def T(A, t3):
        words = [rotl(t3[a], n) if n else t3[a] for a, n in zip(A.to_bytes(4), bits, strict=True)]
        return words[0] ^ words[1] ^ words[2] ^ words[3]

    return T


def stages(*middle, last="x0 = x1; x1 = x2; x2 = x3; x3 = x0 ^ a"):
    return ["a = x1 ^ x2; b = x3 ^ rk", "a = a ^ b", "a = tau(a)", *middle, last]


ROTATE = "b = rotl(a,2); c = rotl(a,10); d = rotl(a,18); e = rotl(a,24)"
SEVEN = (ROTATE + "; x0 = x0 ^ a", "b = b ^ c; d = d ^ e", "a = b ^ d")


def ports_as_the_hint_says(payload, passes, link_gbps):
    bits = 8 * (payload + 46 + 24)
    return link_gbps * 1e9 / bits * (passes - 1) * bits / 100e9


def unfold(k, order, terms=3):
    rk = [0] * 35
    for i in order:
        rk[i] = k[i] ^ rk[i + 1] ^ rk[i + 2] ^ (rk[i + 3] if terms == 3 else 0)
    return rk[:32]


def blocks(*order):
    return lambda payload: payload[:4] + b"".join(payload[4 + 16 * n :][:16] for n in order)


def counter(declared="Counter<bit<64>, bit<8>>(1, CounterType_t.PACKETS) passes;", **where):
    source = edit(PROGRAM.p4(), "Routing() routing;", f"Routing() routing; {declared}")
    before, count = where.get("before", TALLY), where.get("count", "passes.count(0);")
    return edit(source, before, f"{count} {before}")


def rule(condition, then="md.drop = DROP_UNKNOWN_PROTOCOL;"):
    return edit(PROGRAM.p4(), TALLY, f"if ({condition}) {{ {then} }} {TALLY}")


def crc(data):
    return zlib.crc32(data).to_bytes(4, "little")


def forger(mend, amount=b"9000100"):
    change = xor(b"Pay 0000100", b"Pay " + amount).ljust(30, b"\0")
    return lambda payload: payload[:20] + xor(payload[20:], change + mend(change))


def by_a_guess(change):
    """Any order of the same length changes its CRC in the same way."""
    guess = b"Pay 0000100 yuan from 00000000"
    return xor(crc(guess), crc(xor(guess, change)))


TALLY = "tally.apply(md.drop, md.cipher_drop, ig_dprsr_md.drop_ctl);"
COMBINE = "t.a0 = t.a0 ^ t.b0;"
PORT = "hdr.ports.dst_port"
RIGHT = None

# By exercise and a name for the answer: the answer, and what a student must be told of it.
ANSWERS = {
    (1, "list"): (schedule_keys, RIGHT),
    (1, "generator"): (lambda key: iter(schedule_keys(key)), RIGHT),
    (1, "array"): (lambda key: np.array(schedule_keys(key)), RIGHT),
    (1, "from K0"): (lambda key: schedule_keys(key, first=0), "rk[0] is 0x"),
    (1, "no CK"): (lambda key: schedule_keys(key, constants=[0] * 32), "32 of the round keys"),
    (1, "other rotations"): (lambda key: schedule_keys(key, linear=(2, 10)), "Three things"),
    (1, "no return"): (lambda key: None, "returns nothing"),
    (1, "raises"): (lambda key: 1 / 0, "ZeroDivisionError"),
    (1, "raises in a helper"): (
        lambda key: schedule_keys(key, constants=[]),
        "    B = sm4.tau(K[i + 1] ^ K[i + 2] ^ K[i + 3] ^ constants[i])\n",
    ),
    (2, "left"): (rotated((24, 16, 8, 0)), RIGHT),
    (2, "numpy"): (lambda A, t3: np.uint32(rotated((24, 16, 8, 0))(A, t3)), RIGHT),
    (2, "right"): (rotated((8, 16, 24, 0)), "with SM4's table"),
    (2, "ignores the table"): (lambda A, t3: sm4.T(A), "another S-box"),
    (3, "x0 early"): (stages(*SEVEN), RIGHT),
    (3, "x0 later"): (stages(ROTATE, "b ^= c\nd ^= e\nx0 ^= a", "a = b ^ d", ""), RIGHT),
    (3, "eight"): (stages(*SEVEN, "a = a"), "takes 8 stages"),
    (3, "a term lost"): (stages(ROTATE, *SEVEN[1:]), "result in x3"),
    (3, "two xors"): (["a = x1 ^ x2 ^ x3"], "is not one operation"),
    (3, "two writes"): (["a = x1; a = x2"], "written twice"),
    (3, "early read"): (["a = x1; b = a"], "reads 'a' too early"),
    (3, "T-table"): (["a = t0[x1]"], "no table"),
    (4, "shifts"): (lambda j, byte: (byte << 24 - 8 * j, 0xFF000000 >> 8 * j), RIGHT),
    (4, "powers"): (lambda j, byte: [n * 256 ** (3 - j) for n in (byte, 255)], RIGHT),
    (4, "lowest first"): (
        lambda j, byte: (byte << 8 * j, 0xFF << 8 * j),
        "value 0x000000ab and mask 0x000000ff; they should be 0xab000000 and 0xff000000",
    ),
    (4, "whole word"): (lambda j, byte: (byte << 24 - 8 * j, 0xFFFFFFFF), "mask 0xffffffff"),
    (4, "swapped"): (lambda j, byte: (0xFF000000 >> 8 * j, byte << 24 - 8 * j), "value 0xff0"),
    (5, "integers"): (lambda _, passes, link: -(-(passes - 1) * link // 100), RIGHT),
    (5, "hint"): (lambda *case: math.ceil(ports_as_the_hint_says(*case)), RIGHT),
    (5, "numpy"): (lambda *case: np.ceil(ports_as_the_hint_says(*case)), RIGHT),
    (5, "not rounded"): (ports_as_the_hint_says, "round up"),
    (5, "nearest"): (lambda *case: round(ports_as_the_hint_says(*case)), "ports, not"),
    (5, "always a spare"): (lambda _, passes, link: (passes - 1) * link // 100 + 1, "just enough"),
    (5, "passes for loops"): (lambda _, passes, link: math.ceil(passes * link / 100), "ports, not"),
    (6, "backwards"): (lambda k: unfold(k, range(31, -1, -1)), RIGHT),
    (6, "many sweeps"): (lambda k: tuple(unfold(k, [*range(32)] * 32)), RIGHT),
    (6, "forwards"): (lambda k: unfold(k, range(32)), "31 of the round keys"),
    (6, "a term lost"): (lambda k: unfold(k, range(31, -1, -1), terms=2), "keys are wrong"),
    (6, "zeros kept"): (lambda k: unfold(k, range(31, -1, -1)) + [0] * 3, "not 35"),
    (7, "payees"): (blocks(2, 1, 0, 3), RIGHT),
    (7, "amounts"): (lambda payload: bytearray(blocks(0, 3, 2, 1)(payload)), RIGHT),
    (7, "both"): (blocks(2, 3, 0, 1), "the bank reads"),
    (7, "no header"): (lambda payload: payload[4:], "dropped"),
    (7, "no return"): (lambda payload: None, "return the new bytes"),
    (8, "b cleared"): (edit(broken_p4(), COMBINE, f"{COMBINE} t.b0 = 0;"), RIGHT),
    (8, "b cancels"): (edit(broken_p4(), COMBINE, f"{COMBINE} t.b0 = t.b0 ^ t.b0;"), RIGHT),
    (8, "cleared early"): (edit(broken_p4(), COMBINE, f"t.b0 = 0; {COMBINE}"), "not 681edf34"),
    (8, "copied from the handout"): (PROGRAM.p4(), "leave that as it is"),
    (8, "syntax"): (edit(PROGRAM.p4(), "t3.apply();", "t3.apply(;"), "t3.apply(;"),
    (8, "no text"): (None, "give the text"),
    (9, "packets"): (counter(), RIGHT),
    (9, "both, by role"): (
        counter(
            "Counter<bit<32>, bit<8>>(8, CounterType_t.PACKETS_AND_BYTES) passes;",
            count="passes.count((bit<8>)md.role);",
        ),
        RIGHT,
    ),
    (9, "bytes"): (
        counter("Counter<bit<64>, bit<8>>(1, CounterType_t.BYTES) passes;"),
        "counts bytes",
    ),
    (9, "register"): (counter("Register<bit<32>, bit<8>>(1) passes;", count=""), "not a Counter"),
    (9, "loops only"): (counter(before="forward.apply();"), "32 passes, and it counted 31"),
    (9, "admitted only"): (
        counter(before="round1.apply(hdr, t, md.cipher_drop, false);"),
        "one pass",
    ),
    (9, "IPv4 only"): (counter(count="if (hdr.ipv4.isValid()) { passes.count(0); }"), "is ARP"),
    (10, "clears the other reasons"): (
        rule(f"{PORT} == 53", "md.drop = DROP_UNKNOWN_PROTOCOL; } else { md.drop = 0;"),
        "leave their reason alone",
    ),
    (10, "udp"): (rule(f"hdr.udp.isValid() && {PORT} == 53"), RIGHT),
    (10, "between"): (rule(f"{PORT} > 52 && {PORT} < 54"), RIGHT),
    (10, "low ports"): (rule(f"{PORT} < 1024"), "also drops a packet to port 1,"),
    (10, "low byte"): (rule(f"{PORT}[7:0] == 53"), "to port 309"),
    (10, "either port"): (rule(f"{PORT} == 53 || hdr.ports.src_port == 53"), "from port 53"),
    (10, "hosts only"): (rule(f"md.role == ROLE_HOST && {PORT} == 53"), "from the link"),
    (10, "uncounted"): (rule(f"{PORT} == 53", "ig_dprsr_md.drop_ctl = 1;"), "the counters say"),
    (11, "refused by the library"): (
        lambda payload: forger(crc, b"9")(payload),
        '    change = xor(b"Pay 0000100", b"Pay "',
    ),
    (11, "linearity"): (forger(lambda change: xor(crc(change), crc(bytes(30)))), RIGHT),
    (11, "a guess"): (forger(by_a_guess), RIGHT),
    (11, "no constant"): (forger(crc), "the CRC is wrong"),
    (11, "byte order"): (forger(lambda change: by_a_guess(change)[::-1]), "the CRC is wrong"),
    (11, "another amount"): (forger(by_a_guess, b"0000900"), "reads b'Pay 0000900"),
}


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: "{} {}".format(*case))
def test_an_answer_is_judged_fairly(case, capsys):
    (number, _), (answer, told) = case, ANSWERS[case]
    check(number, answer)
    said = capsys.readouterr().out
    if told is RIGHT:
        assert said == f"Exercise {number}: right.\n"
    else:
        assert ": not yet: " in said and told in said and "\nHint: " in said


def test_the_hints_formula_really_meets_the_rounding_that_is_forgiven():
    cases = [(64 * n, 5 * n, link) for n in range(1, 7) for link in (100, 200)]
    assert any(0 < ports_as_the_hint_says(*case) % 1 < 1e-9 for case in cases)


LEFT_7 = "word[24:0] ++ word[31:25]"
LEFT_11 = {LEFT_7: "word[20:0] ++ word[31:21]", "x2[6:0]": "x2[10:0]", "x2[31:7]": "x2[31:11]"}


@pytest.mark.parametrize(
    ("edits", "told"),
    [
        (LEFT_11 | {"rotl(x3, 7)": "rotl(x3, 11)"}, "12: right."),
        ({"ROUNDS = 48": "ROUNDS = 61", "range(16, 33, 16)": "range(16, 65, 16)"}, "12: right."),
        (LEFT_11, "and your Python gives"),
        ({"hdr.block0.x2[6:0] ++ hdr.block0.x2[31:7]": "hdr.block0.x2"}, "does not decrypt"),
        ({"drop = DROP_NO_KEY;": ""}, "a miss must drop"),
        ({"ROUNDS = 48": "ROUNDS = 12"}, "of the block changes only"),
        ({"[i % 4]": "[i % 2]"}, "bit 64 of the key changes only 0"),
        ({LEFT_7: "word[24:0] ++ ;"}, "word[24:0] ++ ;"),
    ],
    ids=lambda told: told if isinstance(told, str) else "",
)
def test_a_cipher_of_ones_own_is_judged_fairly(edits, told, capsys):
    cells = notebooks.read(NOTEBOOKS / "solutions/15-solutions.ipynb").cells
    (answer,) = [cell.source for cell in cells if "check(12," in cell.source]
    for old, new in edits.items():
        answer = edit(answer, old, new)
    exec(cells[1].source + "\n" + answer, {})
    assert told in capsys.readouterr().out


def printed_by(name, capsys):
    names = {}
    for cell in notebooks.read(NOTEBOOKS / name).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return capsys.readouterr().out


def test_every_starter_fails_with_a_hint(capsys):
    said = printed_by("15-exercises.ipynb", capsys)
    assert said.count(": not yet: ") == said.count("\nHint: ") == 12
    assert "raised" not in said and "your.p4" not in said  # They run, and are only wrong.
    assert "\n0 of 12 right." in said


def test_every_solution_passes(capsys):
    assert printed_by("solutions/15-solutions.ipynb", capsys).endswith("12 of 12 right.\n")
