"""Pipelines for each pipe, copies of a switch, timed packets, and large amounts of everything."""

import pytest

from netsm4.bfrt.entries import Entry, Lpm
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.programs import get_program
from netsm4.testbed.software import run_message

STAMP = """action stamp(bit<8> v) { hdr.d.b = v; }
    table t { key = { hdr.d.a : %s; } actions = { stamp; } size = 1024; }"""
OTHER_PIPELINE = """
control Other(inout headers_t hdr, inout metadata_t md) { apply { hdr.d.d = 2; } }
Pipeline(Parser(), Ingress(), Deparser(), EgressParser(), Other(), EgressDeparser()) other;
Switch(pipe, other) main;"""


def stamp(table, key, value):
    return Entry(table, {"hdr.d.a": key}, "Ingress.stamp", {"v": value})


@pytest.mark.parametrize(
    ("target", "pipes"), [("tofino1", [1, 2, 1, 2]), ("tofino2", [1, 1, 2, 2])]
)
def test_each_pipe_runs_its_own_pipeline_with_its_own_tables(source, target, pipes):
    apply = "t.apply(); tm.ucast_egress_port = (bit<9>) hdr.d.c << 7 | 8;"
    text = source(declare=STAMP % "exact", apply=apply, egress="hdr.d.d = 1;")
    switch = Switch(text.replace("Switch(pipe) main;", OTHER_PIPELINE), target=target)
    entries = [stamp("pipe.Ingress.t", 0, 1), stamp("other.Ingress.t", 0, 2)]
    switch.put(entries)
    assert switch.read("other.Ingress.t") == entries[1:]
    for inward in range(4):
        left = switch.send(128 * inward + 8, [bytes([0, 0, n]) for n in range(4)]).departures
        assert [(out.frame[1], out.frame[3]) for out in left] == [(pipes[inward], n) for n in pipes]


def test_copy_starts_alike_and_then_shares_nothing(build):
    first = build(
        declare=STAMP % "exact"
        + """Random<bit<32>>() chance; Register<bit<8>, bit<8>>(1) r;
        RegisterAction<bit<8>, bit<8>, bit<8>>(r) count = {
            void apply(inout bit<8> v, out bit<8> rv) { v = v + 1; rv = v; } };""",
        fields="bit<8> a; bit<8> b; bit<8> c; bit<32> drawn;",
        apply="t.apply(); hdr.d.c = count.execute(0); hdr.d.drawn = chance.get();",
    )
    first.add(stamp("Ingress.t", 0, 7))
    first.send(0, [b""])
    first.inject(0, [b""])
    second = first.copy()
    assert second.in_flight == 0
    second.add(stamp("Ingress.t", 1, 8))
    ours, theirs = first.send(0, [b"\1"]).departures, second.send(0, [b"\0", b"\1"]).departures
    assert [list(out.frame[1:3]) for out in ours + theirs] == [[7, 2], [0, 3], [7, 2], [8, 3]]
    assert len({out.frame[3:7] for out in ours + theirs}) == 4


def test_esp_never_repeats_a_nonce_although_its_switches_are_copies():
    program = get_program("sm4-esp")
    message = program.framing.sample_message(program, 64)
    outputs = {run_message(program, bytes(program.key_bytes), message).output for _ in range(3)}
    assert len({output[-16:] for output in outputs}) == 3


def test_played_packets_leave_in_order_and_see_their_own_times(build):
    switch = build(
        apply="""hdr.d.b = prsr.global_tstamp[7:0];
            if (hdr.d.a > 0) { hdr.d.a -= 1; tm.ucast_egress_port = 68; }"""
    )
    switch.inject(0, [b"\1"])
    ids, outcome = switch.play(0, [b"\xff", b"\0", b"\3"], [5, 9, 7])
    assert list(ids) == [1, 2, 3] and switch.time_ns == 9
    left = [(out.packet, out.passes, out.frame[1]) for out in outcome.departures]
    assert left == [(0, 2, 0), (1, 256, 5), (2, 1, 9), (3, 4, 9)]


def test_varbit_keeps_its_length_through_a_copy_and_a_checksum(build, through):
    switch = build(
        top="header options_h { bit<16> kind; varbit<160> bytes; bit<16> last; }",
        fields="bit<8> a; bit<8> b; bit<16> sum;",
        headers="options_h given; options_h copied;",
        parse="pkt.extract(hdr.given, (bit<32>) hdr.d.a * 8); transition accept;",
        apply="hdr.copied = hdr.given; hdr.given.setInvalid(); hdr.copied.last = 0xAAAA;",
        deparser_locals="Checksum() sum;",
        deparse="hdr.d.sum = sum.update({hdr.copied.bytes});",
    )
    sizes = [0, 2, 8, 10, 20]
    frames = [[size, 0, 0, 0, 9, 9, *[1] * size, 5, 5, 6] for size in sizes]
    for size, frame in zip(sizes, through(switch, frames, 30), strict=True):
        inverse = 255 - size // 2
        assert frame[: size + 9] == [size, 0, inverse, inverse, 9, 9, *[1] * size, 0xAA, 0xAA, 6]
    assert switch.send(0, [[22]]).causes == {"parser error": 1}


def test_tables_stay_right_when_their_memory_is_reused(build, monkeypatch):
    monkeypatch.setattr("netsm4.emulator.state.whole._SPARE_BYTES", 0)
    switch = build(declare=STAMP % "lpm", apply="t.apply(); hdr.d.c = 99;")
    for n in range(1, 40):
        switch.add(stamp("Ingress.t", Lpm(n, 8), n))
        left = switch.send(0, [bytes([k]) for k in range(1, n + 2)]).departures
        assert [out.frame[1] for out in left] == [*range(1, n + 1), 0]


def test_frame_that_grows_in_a_loop_ends_in_a_message(source):
    text = source(headers="data_h more;", fields="bit<4096> x;", apply="hdr.more.setValid();")
    switch = Switch(text.replace("? 9w1", "? 9w68"))
    with pytest.raises(Netsm4Error, match="packet 0 is longer than 262,144 B"):
        switch.send(0, [bytes(600)])
    with pytest.raises(Netsm4Error, match="a frame may have at most 262,144 B"):
        switch.send(0, [bytes(262_145)])


def test_calls_that_double_the_code_are_refused(build, monkeypatch):
    monkeypatch.setattr("netsm4.emulator.wasm.module.MAX_CODE", 1_000_000)
    actions = "".join(f"action a{n + 1}() {{ a{n}(); a{n}(); }}" for n in range(14))
    with pytest.raises(Netsm4Error, match="the program is too large"):
        build(
            fields="bit<4096> x;",
            declare="action a0() { hdr.d.x = ~hdr.d.x; }" + actions,
            apply="a14();",
        )


def test_registers_past_the_memory_are_refused(build):
    declare = "".join(f"Register<bit<64>, _>(1 << 25) r{n};" for n in range(3))
    with pytest.raises(Netsm4Error, match="at most 2 GB"):
        build(declare=declare)
