"""Checksums against scapy, hashes against published check values, counters and registers."""

import zlib

import pytest
from scapy.layers.inet import IP, UDP

from netsm4.bfrt.entries import Entry
from netsm4.emulator.switch import Switch

IP_UDP = """bit<16> start; bit<16> length; bit<32> id; bit<8> ttl; bit<8> protocol; bit<16> ip_sum;
    bit<32> src; bit<32> dst; bit<32> ports; bit<16> udp_length; bit<16> udp_sum;"""


def packet(n, **changes):
    fields = {"src": f"10.0.{n}.{255 - n}", "dst": "10.9.9.9", "ttl": 64} | changes
    return bytes(IP(**fields) / UDP(sport=n, dport=4791) / bytes(range(n, n + 41)))


def test_patched_checksums_are_those_that_scapy_computes(build, through):
    switch = build(
        top="header rest_h { bit<24> odd; }",
        fields=IP_UDP,
        headers="rest_h rest;",
        metadata="bit<16> residual; bool bad;",
        parser_locals="Checksum() ip; Checksum() udp;",
        parse="""ip.add({hdr.d.start, hdr.d.length, hdr.d.id, hdr.d.ttl});
            ip.add({hdr.d.protocol, hdr.d.ip_sum, hdr.d.src, hdr.d.dst});
            md.bad = ip.verify();
            udp.subtract({hdr.d.src, hdr.d.udp_sum});
            udp.subtract_all_and_deposit(md.residual);
            pkt.extract(hdr.rest);
            transition accept;""",
        apply="hdr.d.ttl = 9; hdr.d.src = 0xC0A80001; dprsr.drop_ctl = (bit<3>) (bit<1>) md.bad;",
        deparser_locals="Checksum() ip; Checksum() udp;",
        deparse="""hdr.d.ip_sum = ip.update({hdr.d.start, hdr.d.length, hdr.d.id, hdr.d.ttl,
                hdr.d.protocol, hdr.d.src, hdr.d.dst});
            hdr.d.udp_sum = udp.update({hdr.d.src, md.residual, hdr.rest.odd}, true);""",
    )
    left = through(switch, [*map(packet, range(8)), packet(0, chksum=1)], 100)
    assert left == [*(list(packet(n, src="192.168.0.1", ttl=9)) for n in range(8)), None]


@pytest.mark.parametrize(("as_ones", "expected"), [("true", 255), ("false", 0)])
def test_zero_checksum_and_fields_of_invalid_headers(build, through, as_ones, expected):
    switch = build(
        fields="bit<16> sum; bit<16> x;",
        headers="data_h absent;",
        apply="hdr.absent.x = 5;",
        deparser_locals="Checksum() c;",
        deparse=f"hdr.d.sum = c.update({{hdr.d.x, hdr.absent.x}}, zeros_as_ones = {as_ones});",
    )
    assert through(switch, [[1, 1, 255, 255], [1, 1, 0, 0]], 2) == [[expected] * 2, [255, 255]]


@pytest.mark.parametrize(
    ("algorithm", "check"),  # of "123456789", as the catalogues of CRCs give them
    [
        ("CRC8", 0xF4),
        ("CRC16", 0xBB3D),
        ("CRC32", zlib.crc32(b"123456789")),
        ("CUSTOM, xmodem", 0x31C3),
        ("IDENTITY", int.from_bytes(b"6789")),
    ],
)
def test_hashes_give_their_check_values(build, through, algorithm, check):
    switch = build(
        fields="bit<32> sum; bit<4> x; bit<68> y;",
        declare=f"""CRCPolynomial<bit<16>>(0x1021, false, false, false, 0, 0) xmodem;
            Hash<bit<32>>(HashAlgorithm_t.{algorithm}) hash;""",
        apply="@in_hash { hdr.d.sum = hash.get({hdr.d.x, hdr.d.y}); }",
    )
    first, other = through(switch, [b"....123456789", b"....923456780"])
    assert int.from_bytes(first) == check != int.from_bytes(other)


def test_random_repeats_only_under_one_seed(source):
    text = source(fields="bit<64> x;", declare="Random<bit<64>>() r;", apply="hdr.d.x = r.get();")

    def drawn(seed):
        return [each.frame for each in Switch(text, seed=seed).send(0, [b""] * 9).departures]

    assert drawn(1) == drawn(1)
    assert len({*drawn(None), *drawn(None)}) == 18


def test_counters_count_by_pipe_and_by_entry(build):
    switch = build(
        declare="""Counter<bit<64>, bit<8>>(3, CounterType_t.PACKETS_AND_BYTES) seen;
            DirectCounter<bit<32>>(CounterType_t.PACKETS) hits;
            action hit() { hits.count(); }
            table t { key = { hdr.d.a : exact; } actions = { hit; } counters = hits; }""",
        apply="seen.count(hdr.d.a); t.apply();",
    )
    switch.add(Entry("Ingress.t", {"hdr.d.a": 1}, "Ingress.hit"))
    switch.send(0, [b"\1", b"\2", b"\1" * 100, b"\7"])
    switch.send(128, [b"\1"])

    def counts(pipe=None):
        return [list(each.data.values()) for each in switch.read("Ingress.seen", pipe)]

    assert counts() == [[0, 0], [232, 3], [64, 1]]
    assert counts(pipe=1) == [[0, 0], [64, 1], [0, 0]]
    assert switch.read("Ingress.t")[0].data == {"$COUNTER_SPEC_PKTS": 3}
    switch.clear("Ingress.seen")
    assert counts() == [[0, 0]] * 3


REGISTER = """Register<bit<8>, bit<8>>(2, 10) r;
    Counter<bit<32>, bit<1>>(1, CounterType_t.PACKETS) seen;
    RegisterAction<bit<8>, bit<8>, bit<8>>(r) add = {
        void apply(inout bit<8> value, out bit<8> old) { old = value; value += hdr.d.c; } };"""


def test_register_serves_packets_in_order_in_each_pipe(build):
    switch = build(declare=REGISTER, apply="hdr.d.d = add.execute(hdr.d.b);")
    switch.modify(Entry("Ingress.r", {"$REGISTER_INDEX": 1}, None, {"Ingress.r.f1": 50}))
    switch.inject(0, [bytes([0, 0, 1]), bytes([0, 1, 2]), bytes([0, 0, 3])])
    switch.inject(128, [bytes([0, 0, 4])])
    assert [each.frame[3] for each in switch.step().departures] == [10, 50, 11, 10]
    cells = [each.data["Ingress.r.f1"] for each in switch.read("Ingress.r")]
    assert cells == [[14, 14, 10, 10], [52, 50, 50, 50]]


def test_register_keeps_arrival_order_across_branches(build):
    switch = build(
        declare=REGISTER,
        apply="""if (ig.ingress_port == 0) {
                seen.count(0);
                if (hdr.d.a == 0) { hdr.d.d = add.execute(0); } else { r.write(0, hdr.d.a); }
                tm.ucast_egress_port = 68;
            }""",
    )
    outcome = switch.send(0, [bytes([0, 0, 1]), bytes([40]), bytes([0, 0, 1]), bytes([0, 0, 1])])
    assert [each.frame[3] for each in outcome.departures] == [10, 0, 40, 41]
    assert switch.read("Ingress.seen")[0].data == {"$COUNTER_SPEC_PKTS": 4}
