"""What outlives a packet: registers under large bursts, the clock, and blocks of entries."""

import json
import random

import pytest

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry, EntryBlock, expanded
from netsm4.bfrt.entries_file import EntriesFile, entries_text, read_entries
from netsm4.emulator.server import serve
from netsm4.errors import Netsm4Error
from netsm4.packets.captures import Packet, read_capture, write_capture

SECOND = 10**9


def last_bytes(switch, frames):
    return [each.frame[3] for each in sorted(switch.send(8, map(bytes, frames)).departures)]


@pytest.mark.parametrize(
    ("indexes", "operations"),
    [
        (lambda chance: chance.sample(range(200), 200), 3),
        (lambda chance: chance.choices(range(60), k=300), 1),
        (lambda chance: [7] * 50, 1),
        (lambda chance: chance.choices(range(40), k=100), 3),
        (lambda chance: chance.choices(range(150, 256), k=100), 2),
    ],
    ids=["distinct", "repeated", "the same", "across branches", "past the end"],
)
def test_register_acts_as_if_packets_came_one_by_one(build, indexes, operations):
    switch = build(
        declare="""Register<bit<8>, bit<8>>(200, 9) r;
            RegisterAction<bit<8>, bit<8>, bit<8>>(r) mix = {
                void apply(inout bit<8> v, out bit<8> old) {
                    old = v;
                    if (v > hdr.d.c) { v = v - hdr.d.c; } else { v = v * 3 + 1; } } };""",
        apply="""if (hdr.d.a == 0) { hdr.d.d = mix.execute(hdr.d.b); }
            else if (hdr.d.a == 1) { hdr.d.d = r.read(hdr.d.b); }
            else { r.write(hdr.d.b, hdr.d.c); }""",
    )
    chance, cells = random.Random(1), {}
    for _ in range(2):
        frames = [(chance.randrange(operations), n, chance.randrange(256)) for n in indexes(chance)]
        expected = []
        for operation, index, value in frames:
            old = cells.get(index, 9) if index < 200 else 9
            cells[index] = [old - value if old > value else old * 3 + 1 & 255, old, value][
                operation
            ]
            expected.append(old * (operation < 2))
        assert last_bytes(switch, frames) == expected
    held = [each.data["Ingress.r.f1"] for each in switch.read("Ingress.r", pipe=0)]
    assert held == [cells.get(index, 9) for index in range(200)]


def test_register_action_of_tofino_2_gives_two_results(build):
    switch = build(
        "tofino2",
        declare="""Register<bit<8>, bit<8>>(4, 5) r;
            RegisterAction2<bit<8>, bit<8>, bit<8>, bit<8>>(r) both = {
                void apply(inout bit<8> v, out bit<8> old, out bit<8> new) {
                    old = v; v = v + 1; new = v; } };""",
        apply="hdr.d.a = both.execute(0, hdr.d.b);",
    )
    assert [each.frame[:2] for each in switch.send(8, [b""] * 2).departures] == [b"\5\6", b"\6\7"]


def test_timestamps_follow_the_clock_which_stands_still_unless_moved(build):
    switch = build(apply="hdr.d.d = prsr.global_tstamp[7:0] + ig.ingress_mac_tstamp[15:8];")
    assert last_bytes(switch, [b""]) == [0]
    switch.advance(0x0305)
    assert last_bytes(switch, [b""] * 2) == [8, 8]
    switch.inject(8, [b""])
    switch.catch_up(SECOND)
    assert switch.time_ns == 0x0305


def test_meter_fills_at_its_rates(build):
    switch = build(
        declare="Meter<bit<8>>(1, MeterType_t.PACKETS) m;", apply="hdr.d.d = m.execute(0);"
    )
    rates = {"CIR_PPS": 10, "PIR_PPS": 30, "CBS_PKTS": 50, "PBS_PKTS": 50}
    data = {f"$METER_SPEC_{name}": value for name, value in rates.items()}
    switch.modify(Entry("Ingress.m", {"$METER_INDEX": 0}, None, data))
    assert last_bytes(switch, [b""] * 100)[-1] == 3
    switch.advance(SECOND)
    assert last_bytes(switch, [b""] * 40) == [0] * 10 + [1] * 20 + [3] * 10


@pytest.mark.parametrize(("mode", "second"), [("RATE", 100 + 200 / 2.718), ("SAMPLE", 136.8)])
def test_filter_forgets_by_its_time_constant(build, mode, second):
    switch = build(declare="Lpf<bit<8>, bit<8>>(1) f;", apply="hdr.d.d = f.execute(hdr.d.a, 0);")
    data = {f"$LPF_SPEC_{end}_TIME_CONSTANT_NS": 1000.0 for end in ("GAIN", "DECAY")}
    switch.modify(Entry("Ingress.f", {"$LPF_INDEX": 0}, None, data | {"$LPF_SPEC_TYPE": mode}))
    switch.advance(SECOND)
    assert last_bytes(switch, [[200]]) == [200]
    switch.advance(1000)
    assert last_bytes(switch, [[100]]) == [int(second)]


def test_wred_drops_more_between_its_thresholds(build):
    switch = build(
        declare="Wred<bit<8>, bit<8>>(1, 1, 0) w;", apply="hdr.d.d = w.execute(hdr.d.a, 0);"
    )
    data = {"MIN_THRESH_CELLS": 50, "MAX_THRESH_CELLS": 150, "MAX_PROBABILITY": 0.5}
    data = {f"$WRED_SPEC_{name}": value for name, value in data.items()}
    switch.modify(Entry("Ingress.w", {"$WRED_INDEX": 0}, None, data))
    low, middle, high = (sum(last_bytes(switch, [[depth]] * 400)) for depth in (50, 100, 151))
    assert (low, high) == (0, 400) and 70 < middle < 130


TABLE = """action set(bit<8> v) { hdr.d.d = v; }
    table t { key = { hdr.d.a : exact; hdr.d.b : exact; } actions = { set; } size = 4; %s }"""


def entry(a, value, **more):
    return Entry("Ingress.t", {"hdr.d.a": a, "hdr.d.b": 0}, "Ingress.set", {"v": value, **more})


def test_entry_goes_idle_once_and_a_hit_delays_it(build):
    switch = build(declare=TABLE % "idle_timeout = true;", apply="t.apply();")
    switch.put([*(entry(a, 1, **{"$ENTRY_TTL": 1000}) for a in (1, 2)), entry(3, 1)])
    assert switch.advance(SECOND // 2) == []
    switch.send(8, [b"\2"])
    for expected in ([1], [2], []):
        assert [each.key["hdr.d.a"] for each in switch.advance(SECOND // 2)] == expected
    switch.modify(Entry("Ingress.t", entry(1, 0).key, None, {"$ENTRY_TTL": 70}))
    assert switch.get(entry(1, 0)).data == {
        "v": 1,
        "$ENTRY_TTL": 70,
        "$ENTRY_HIT_STATE": "ENTRY_IDLE",
    }


def block(a=(3, 1, 2), v=(30, 10, 20)):
    return EntryBlock(
        "Ingress.t", {"hdr.d.b": (0,) * len(a), "hdr.d.a": a}, "Ingress.set", {"v": v}
    )


def test_block_of_entries_acts_as_its_entries(build, through):
    switch, frames = build(declare=TABLE % "", apply="t.apply();"), [[n] for n in range(5)]
    switch.put([block(), block()])
    assert [each[3] for each in through(switch, frames)] == [0, 10, 20, 30, 0]
    assert switch.read("Ingress.t") == expanded([block()])
    switch.put([block(a=(2, 4), v=(21, 40))])
    switch.delete(entry(1, 0))
    assert [each[3] for each in through(switch, frames)] == [0, 0, 21, 30, 40]


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (block(a=(1, 1, 2)), "one key twice"),
        (block(v=(1, 2)), "equally long"),
        (block(a=(), v=()), "not be empty"),
        (block(v=(1, 256, 2)), "at most 8 bits"),
        (block(a=(1, 2, 3, 4, 5), v=(0,) * 5), "is full"),
    ],
)
def test_faulty_block_is_refused_whole(build, faulty, message):
    switch = build(declare=TABLE % "", apply="t.apply();")
    with pytest.raises(Netsm4Error, match=message):
        switch.add(faulty)
    assert switch.read("Ingress.t") == []


def test_block_goes_through_a_file_a_client_and_the_shells_script(build, tmp_path):
    session = Entry("$mirror.cfg", {"$sid": 1}, "$normal", {"$direction": "BOTH"})
    node = Entry("$pre.node", {"$MULTICAST_NODE_ID": 1}, None, {"$DEV_PORT": [1, 2]})
    (tmp_path / "e.json").write_text(entries_text(EntriesFile("p", (), [block(), session, node])))
    entries = read_entries(tmp_path / "e.json").entries
    assert entries == [block(), session, node]
    switch = build(declare=TABLE % "", apply="t.apply();")
    with serve(switch) as address, Client(address) as client:
        assert client.unlike(entries) == entries
        client.put(entries)
        assert client.unlike(entries) == []
    assert switch.read("Ingress.t") == expanded([block()])


def test_emulate_gives_a_meter_the_captures_times(source, cli, tmp_path):
    holes = {"declare": "Meter<bit<8>>(1, MeterType_t.PACKETS) m;"}
    (tmp_path / "m.p4").write_text(source(**holes, apply="hdr.d.d = m.execute(0);"))
    data = {f"$METER_SPEC_{name}": 1 for name in ("CIR_PPS", "PIR_PPS", "CBS_PKTS", "PBS_PKTS")}
    entry = {"table": "Ingress.m", "key": {"$METER_INDEX": 0}, "data": data}
    (tmp_path / "m.json").write_text(json.dumps({"entries": [entry]}))
    with write_capture(tmp_path / "in.pcap") as write:
        for second in range(1000, 1004):
            write(Packet(bytes(60), second * SECOND))
    files = "--entries", tmp_path / "m.json", "--pcap", tmp_path / "in.pcap"
    ran = cli("emulate", tmp_path / "m.p4", *files, "--out", tmp_path / "out.pcap")
    assert ran.code == 0, ran.err
    with read_capture(tmp_path / "out.pcap") as capture:
        assert [packet.frame[3] for packet in capture] == [0] * 4


def test_only_a_program_that_depends_on_time_reads_the_clock(build):
    assert build(apply="hdr.d.a = prsr.global_tstamp[7:0];").reads_clock
    assert not build(apply="hdr.d.a = 1;").reads_clock


@pytest.mark.parametrize("types", ["_, _, bit<8>", "_, _, _"])
def test_a_register_action_may_leave_its_types_to_the_register(build, types):
    body = "void apply(inout bit<8> v, out bit<8> rv) { v = v + 1; rv = v; }"
    declare = f"Register<bit<8>, _>(4) r; RegisterAction<{types}>(r) count = {{ {body} }};"
    switch = build(declare=declare, apply="hdr.d.d = count.execute(0);")
    assert last_bytes(switch, [b""] * 3) == [1, 2, 3]


def test_emulate_counts_each_port_and_takes_no_other_counter_for_ours(source, cli, tmp_path):
    declare = "Counter<bit<32>, bit<8>>(8, CounterType_t.BYTES) drops;"
    apply = """tm.ucast_egress_port = (bit<9>) hdr.d.a;
        if (hdr.d.a == 0) { drops.count(1); dprsr.drop_ctl = 1; }"""
    (tmp_path / "m.p4").write_text("// Program: mine\n" + source(declare=declare, apply=apply))
    with write_capture(tmp_path / "in.pcap") as write:
        for port in (0, 5, 4, 5):
            write(Packet(bytes([port]) * 60, 0))
    files = "--pcap", tmp_path / "in.pcap", "--out", tmp_path / "out.pcap"
    ran = cli("emulate", tmp_path / "m.p4", *files, "--json")
    assert json.loads(ran.out)["dropped"] == {"uncounted": 1}
    assert "left by port: 4 (1), 5 (2)" in ran.err
