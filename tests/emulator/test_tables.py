"""Matching, and what a controller may and may not write."""

import random

import pytest

from netsm4.bfrt.entries import Entry, Fresh, Lpm, Range, Ternary
from netsm4.bfrt.refusals import EntryExists, EntryMissing, TableFull
from netsm4.errors import Netsm4Error

TABLE = """action set(bit<8> v) { hdr.d.a = v; }
    table t { key = { %s } actions = { set; } default_action = set(255); size = %d; }"""


def entry(key, value=1, priority=None):
    return Entry("Ingress.t", key, "Ingress.set", {"v": value}, priority)


@pytest.fixture
def small(build):
    return build(declare=TABLE % ("hdr.d.b : exact;", 2), apply="t.apply();")


def random_match(chance, kind, value, width, masks):
    """A match, and a plain test for it."""
    if kind == "exact":
        return value, lambda x: x == value
    if kind == "range":
        high = min(value + chance.getrandbits(width - 2), (1 << width) - 1)
        return Range(value, high), lambda x: value <= x <= high
    if kind == "lpm":
        rest = chance.randrange(width)
        return Lpm(value, width - rest), lambda x: x >> rest == value >> rest
    mask = chance.choice(masks)
    return Ternary(value, mask), lambda x: x & mask == value & mask


@pytest.mark.parametrize("width", [8, 32, 128])
@pytest.mark.parametrize("kind", ["exact", "ternary", "lpm", "range"])
@pytest.mark.parametrize("mask_count", [2, 20])
def test_best_entry_wins_as_in_a_linear_scan(build, through, kind, width, mask_count):
    chance = random.Random(f"{kind}{width}{mask_count}")
    switch = build(
        fields=f"bit<8> a; bit<8> b; bit<{width}> x;",
        declare=TABLE % (f"hdr.d.b : exact; hdr.d.x : {kind};", 100),
        apply="t.apply();",
    )
    masks = [chance.getrandbits(width) for _ in range(mask_count)]
    values, rules = [chance.getrandbits(width) for _ in range(3 * mask_count)], []
    for number, value in enumerate(values):
        match, test = random_match(chance, kind, value, width, masks)
        priority = 1000 * chance.randrange(9) + number if kind in ("ternary", "range") else None
        try:
            switch.add(entry({"hdr.d.b": number % 2, "hdr.d.x": match}, number, priority))
        except EntryExists:
            continue
        rules.append((-match.prefix_len if kind == "lpm" else priority or 0, number, test))
    keys = [(b, x ^ flip) for b in (0, 1) for x in values for flip in (0, 1)]
    expected = [
        [next((n for _, n, test in sorted(rules) if n % 2 == b and test(x)), 255)] for b, x in keys
    ]
    frames = [bytes([0, b]) + x.to_bytes(width // 8) for b, x in keys]
    assert through(switch, frames, 1) == expected


def test_constant_entries_match_in_the_order_written(build, through):
    switch = build(
        declare="""action set(bit<8> v) { hdr.d.c = v; }
            table t { key = { hdr.d.a : ternary; hdr.d.b : range; hdr.d.isValid() : exact; }
                actions = { set; }
                const entries = { (1 &&& 1, 5 .. 9, true) : set(1); (_, 7, true) : set(2); } }""",
        apply="t.apply();",
    )
    assert [out[2] for out in through(switch, [[3, 7], [2, 7], [3, 10]])] == [1, 2, 0]
    with pytest.raises(Netsm4Error, match="entries of Ingress.t are const"):
        switch.add(entry({"hdr.d.$valid": 1}))


def test_each_write_changes_the_next_packet(small, through):
    def results():
        return [out[0] for out in through(small, [[0, 1], [0, 2]])]

    small.add(entry({"hdr.d.b": 1}, 10))
    assert results() == [10, 255]
    small.modify(entry({"hdr.d.b": 1}, 11))
    small.modify(entry({}, 12))
    assert results() == [11, 12]
    assert small.read("Ingress.t") == [entry({"hdr.d.b": 1}, 11)]
    assert small.default("Ingress.t") == entry({}, 12)
    small.delete(entry({"hdr.d.b": 1}))
    assert results() == [12, 12]
    small.clear("Ingress.t")
    assert results() == [255, 255]


@pytest.mark.parametrize(
    ("write", "bad", "error", "message"),
    [
        ("add", entry({"hdr.d.b": 3}), TableFull, "Ingress.t is full at 2 entries"),
        ("add", entry({"hdr.d.b": 1}), EntryExists, "already has"),
        ("modify", entry({"hdr.d.b": 3}), EntryMissing, "no entry"),
        ("delete", entry({"hdr.d.b": 3}), EntryMissing, "no entry"),
        ("modify", entry({"hdr.d.b": 256}), Netsm4Error, "hdr.d.b .* 8 bits wide"),
        ("modify", entry({"hdr.d.b": 1}, 256), Netsm4Error, "at most 8 bits"),
        ("modify", entry({"hdr.d.b": 1}, Fresh(8)), Netsm4Error, "through a Client"),
    ],
)
def test_refused_write_says_why_and_changes_nothing(small, write, bad, error, message):
    good = [entry({"hdr.d.b": 1}, 5), entry({"hdr.d.b": 2}, 6)]
    for each in good:
        small.add(each)
    with pytest.raises(error, match=message):
        getattr(small, write)(bad)
    assert small.read("Ingress.t") == good


def test_schema_has_the_compilers_names(build):
    switch = build(
        headers="data_h[2] s;",
        declare="""action set(bit<8> v) { hdr.d.a = v; }
            @name("renamed") table t {
                key = { hdr.d.isValid() : exact; hdr.s[1].a : lpm; hdr.d.b[3:0] : ternary;
                        hdr.d.c : exact @name("c"); }
                actions = { set; } }
            table never_applied { actions = { set; } }""",
        apply="t.apply();",
    )
    table, port_metadata = switch.bfrt_json()["tables"]
    assert (table["name"], table["size"]) == ("pipe.Ingress.renamed", 512)
    names = ["hdr.d.$valid", "hdr.s$1.a", "hdr.d.b[3:0]", "c", "$MATCH_PRIORITY"]
    assert [field["name"] for field in table["key"]] == names
    assert [(each["name"], each["action_scope"]) for each in table["action_specs"]] == [
        ("Ingress.set", "TableAndDefault"),
        ("NoAction", "DefaultOnly"),
    ]
    assert port_metadata["name"] == "pipe.Parser.$PORT_METADATA"
