"""A program that cannot run is refused in one line that names the file and the line."""

import random
import re

import pytest

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

TABLE = "action x(bit<8> v) {} table t { key = { hdr.d.a : exact; } actions = { x; } %s }"
FAULTS = [
    ("apply", "hdr.d.a = 1 hdr.d.b = 2;", "syntax error at `hdr`; is a `;` missing"),
    ("apply", "hdr.d.a = $;", "syntax error"),
    ("apply", "/* never closed", "comment never ends"),
    ("apply", "hdr.d.a = 0xZZ;", "0xZZ is not a number"),
    ("apply", "hdrr.d.a = 1;", "hdrr is not declared; did you mean hdr?"),
    ("apply", "hdr.d.aa = 1;", "data_h has no member aa; did you mean a?"),
    ("apply", "hdr.d.a = 16w1;", "bit<8> is needed here, not bit<16>"),
    ("apply", "hdr.d.a = hdr.d.b ^ hdr.d.c[3:0];", "`^` has bit<8> and bit<4>"),
    ("apply", "hdr.d.a = hdr.d.b[8:1];", "[8:1] is no slice of bit<8>"),
    ("apply", "hdr.d.a = hdr.d.b[3:0] ++ 1;", "1 needs a width"),
    ("apply", "hdr.d.a = (bit<8>) true;", "bool cannot be cast to bit<8>"),
    ("apply", "hdr.d.a = hdr.d.b / hdr.d.c;", "`/` needs constants"),
    ("apply", "if (hdr.d.a) { }", "bool is needed here, not bit<8>"),
    ("apply", "ig.ingress_port = 1;", "cannot be written"),
    ("apply", "word x;", "word is not declared"),
    ("apply", "hdr.d.setValid;", "this does nothing"),
    ("apply", "bit<99999> x;", "a width must be 1 to 4096"),
    ("declare", "Meter<bit<8>>(4, CounterType_t.BYTES) m;", "a member of MeterType_t"),
    ("declare", "SelectorAction(1) s;", "does not implement SelectorAction"),
    ("declare", "Hash<bit<8>>(HashAlgorithm_t.XOR16) h;", "does not implement the hash"),
    ("declare", "bit<8> x; bit<8> x;", "x is declared twice"),
    ("deparser_locals", "Pktgen() g;", "does not implement Pktgen"),
    ("declare", "action go(bit<8> v = 3) {}", "does not implement a default value"),
    ("apply", "hdr.d = (data_h) { a = 1 };", "does not implement a cast of a list"),
    ("top", "header_union u { }", "does not implement `header_union`"),
    ("top", "#include <v1model.p4>", "cannot include v1model.p4"),
    ("top", "#error not for this chip", "#error not for this chip"),
    ("parse", "transition nowhere;", "there is no state nowhere"),
    ("parse", "transition select(hdr.d.a) { (1, 2): accept; }", "2 values, and the key has 1"),
    ("parse", "pkt.advance(4); transition accept;", "whole bytes"),
]
TABLE_FAULTS = [
    ("default_action = x();", "this call takes (v)"),
    ("default_action = NoAction();", "NoAction is not among the table's actions"),
    ("const entries = { 1 &&& 1 : x(1); }", "hdr.d.a matches by exact"),
    ("entries = { 1 : x(1); }", "does not implement `entries` without `const`"),
    ("ways = 4;", "does not implement the table property `ways`"),
]


def assert_refused(text, marked, message):
    line = text[: text.index(marked)].count("\n") + 1
    with pytest.raises(Netsm4Error, match=f"^my lab/x.p4:{line}: .*{re.escape(message)}"):
        Switch(text, filename="my lab/x.p4")


@pytest.mark.parametrize(("hole", "text", "message"), FAULTS)
def test_fault_is_named_with_its_line(source, hole, text, message):
    assert_refused(source(**{hole: text}), text, message)


@pytest.mark.parametrize(("text", "message"), TABLE_FAULTS)
def test_fault_in_a_table_is_named_with_its_line(source, text, message):
    assert_refused(source(declare=TABLE % f"\n{text}", apply="t.apply();"), text, message)


def test_fault_in_an_action_that_nothing_calls_is_found_too(source):
    text = "action idle() { hdr.d.a = 16w1; }"
    assert_refused(source(declare=text), text, "bit<8> is needed")


def test_lines_survive_macros_and_conditionals(source):
    top = "#define BUMP(x) \\\n  x = x + 1\n#if 0\n" + "gone\n" * 20 + "#endif\n/* a\nb */"
    assert_refused(source(top=top, apply="BUMP(hdr.d.a);\nBUMP(typo);"), "typo", "not declared")


def test_included_file_is_read_beside_the_program_and_named_in_faults(source, through, tmp_path):
    text = source(top='#include "mine.p4"', apply="hdr.d.a = N;")
    (tmp_path / "mine.p4").write_text("#include <tna.p4>\n#define N 5\n")
    assert through(Switch(text, filename=tmp_path / "x.p4"), [[0]], 1) == [[5]]
    (tmp_path / "mine.p4").write_text("\n\nconst bit<8> N = M;\n")
    with pytest.raises(Netsm4Error, match="mine.p4:3: M is not declared"):
        Switch(text, filename=tmp_path / "x.p4")


def test_program_saved_on_windows_runs(source, through):
    text = "\ufeff" + source(top="#define N 5 // \u00b5s", apply="hdr.d.a = N;")
    assert through(Switch(text.replace("\n", "\r\n")), [[0]], 1) == [[5]]


@pytest.mark.parametrize(
    ("holes", "message"),
    [
        ({"apply": "hdr.d.a = " + "~" * 5000 + "hdr.d.b;"}, "nests too deeply"),
        ({"top": "//" + "x" * 4_000_000}, "at most 4,000,000 characters"),
        ({"top": "const int X = 1 << 999999999999;"}, "at most 4096 bits"),
        (
            {
                "top": "struct s0 { bit<8> x; }"
                + "".join(f"struct s{n + 1} {{ s{n} x; s{n} y; }}" for n in range(60))
            },
            "more than 20,000 fields",
        ),
    ],
    ids=["deep", "long", "huge number", "doubling structs"],
)
def test_program_past_a_limit_is_refused(build, holes, message):
    with pytest.raises(Netsm4Error, match=message):
        build(**holes)


def test_text_that_is_no_tna_program_is_refused():
    with pytest.raises(Netsm4Error, match="program.p4: there is no `Switch"):
        Switch("")


def test_random_slips_never_give_a_traceback(source):
    text = source(
        declare=TABLE % "const entries = { 1 : x(2); }" + " Hash<bit<8>>(HashAlgorithm_t.CRC8) h;",
        apply="if (t.apply().hit) { hdr.d.a = h.get({hdr.d.b[3:0] ++ 4w1, hdr.d.c << 1}); }",
    )
    words, chance, refused = re.findall(r"#.*\n|\w+|<<|==|\+\+|\S", text), random.Random(1), 0
    for _ in range(150):
        slipped = list(words)
        slipped[chance.randrange(len(words))] = chance.choice([*words, ""])
        try:
            Switch(" ".join(slipped)).send(0, [b"\1", b"\2"])
        except Netsm4Error as error:
            assert "\n" not in str(error)
            refused += 1
    assert 100 < refused < 150


def test_fault_quotes_its_line(build):
    with pytest.raises(Netsm4Error, match=r"did you mean a\? \| hdr.d.aa = 1;$"):
        build(apply="hdr.d.aa   = 1;")
