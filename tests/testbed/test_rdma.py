"""Host, switch, link, switch, host: RoCE and UDP through testbeds/two-switches.toml."""

import random
from dataclasses import replace

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, Ether

from netsm4.packets import roce
from netsm4.packets.frames import udp_frame, udp_payload, with_payload
from netsm4.packets.leaks import leaked
from netsm4.testbed.keyring import read_keys
from netsm4.testbed.lab import Lab

HOSTS = [("10.0.1.1", "10.0.2.1"), ("fd00:1::1", "fd00:2::1")]


def test_roce_crosses_both_ways_unreadable_and_arrives_as_sent(lab):
    talks = [
        roce.conversation(*pair, vlan=vlan) for pair, vlan in zip(HOSTS, (7, None), strict=True)
    ]
    requests, answers = ([frame for talk in talks for frame in talk[side]] for side in (0, 1))
    lab.wire("a").send(0, requests)
    lab.wire("b").send(0, answers)
    assert sorted(lab.wire("b").collect()[0]) == sorted(requests)
    assert sorted(lab.wire("a").collect()[0]) == sorted(answers)

    link = [crossing.frame for crossing in lab.network.tap()]
    assert len(link) == len(requests + answers)
    assert not any(map(roce.icrc_valid, link))
    # Past the counter block, whose small numbers can look like RoCE's by chance.
    assert not leaked(map(udp_payload, requests + answers), (udp_payload(f)[20:] for f in link))
    # A router on the link finds lengths and checksums right, and a zero checksum still zero.
    assert all(frame == with_payload(frame, udp_payload(frame)) for frame in link)
    assert {Ether(frame)[UDP].chksum for frame in link} == {0}


def test_plain_udp_comes_back_and_is_openssls_ctr_on_the_link(lab, openssl):
    rng = random.Random(0)
    frames = [
        udp_frame(rng.randbytes(size), source=source, destination=destination, vlan=vlan,
                  source_port=1024 + size)
        for size in (0, 17, 320)
        for source, destination in HOSTS
        for vlan in (None, 7)
    ]  # fmt: skip
    lab.wire("a").send(0, frames)
    assert sorted(lab.wire("b").collect()[0]) == sorted(frames)

    epochs = read_keys(lab.testbed)[1]
    link = [crossing.frame for crossing in lab.network.tap()]
    payloads = list(map(udp_payload, link))
    opened = [openssl(epochs.secrets[epochs.active], p[20:], p[4:20]) for p in payloads]
    assert sorted(opened) == sorted(map(udp_payload, frames))
    assert all(f.startswith(with_payload(f, p)) for f, p in zip(link, payloads, strict=True))
    blocks = [int.from_bytes(p[4:20]) + n for p in payloads for n in range(-(-len(p[20:]) // 16))]
    assert len(set(blocks)) == len(blocks)


def test_a_router_may_mark_congestion_on_the_link(lab):
    (frame, *_), _ = roce.conversation()
    lab.wire("a").send(0, [frame])
    lab.wire("b").collect()
    (crossing,) = lab.network.tap()
    marked = Ether(crossing.frame)
    marked[IP].tos, marked[IP].ttl, marked[IP].chksum = 3, 9, None
    lab.wire("b").send(4, [bytes(marked)])
    (arrived,) = lab.wire("b").collect()[0]
    assert roce.icrc_valid(arrived) and Ether(arrived)[IP].tos == 3


def test_arp_passes_and_ipv6_extension_headers_do_not(lab):
    link = Ether(dst="ff:ff:ff:ff:ff:ff", src="02:00:00:00:00:01")
    ask = bytes(link / ARP(hwsrc=link.src, psrc="10.0.1.1", pdst="10.0.2.1")).ljust(60, b"\0")
    ipv6 = [link / IPv6(src="fd00:1::1", dst="fd00:2::1", nh=nh) / bytes(64) for nh in (0, 44, 58)]
    lab.wire("a").send(0, [ask, *map(bytes, ipv6)])
    assert lab.wire("b").collect() == {0: [ask]}


@pytest.fixture
def unordered(lab):
    """The same lab with `ordered` off in switch a: the entries of one table differ."""

    def write(ordered):
        entries = lab.testbed.program.fixed_entries(replace(lab.testbed.site("a"), ordered=ordered))
        lab.clients["a"].put(entry for entry in entries if entry.table.endswith("payload_size"))

    write(ordered=False)
    yield lab
    write(ordered=True)


def interleaved(lab: Lab):
    """Six flows of mixed sizes, entering over four passes. Gives each flow's order of arrival."""
    for turn, size in enumerate([192, 64, 128, 32]):
        frames = [udp_frame(bytes([turn]) * size, source_port=port) for port in range(6)]
        lab.wire("a").send(0, frames)
        lab.network.step()
    order = {}
    for frame in lab.wire("b").collect()[0]:
        order.setdefault(frame[34:36], []).append(udp_payload(frame)[0])
    return list(order.values())


def test_ordered_mode_keeps_each_flow_in_order(lab):
    assert interleaved(lab) == [[0, 1, 2, 3]] * 6


def test_without_it_short_packets_overtake(unordered):
    assert interleaved(unordered) == [[1, 3, 2, 0]] * 6


def test_a_flow_keeps_to_one_loop_port_and_flows_use_all(unordered):
    switch = unordered.network.switches["a"]
    frames = [udp_frame(bytes(size), source_port=n) for n in range(4) for size in (32, 64)]
    first = switch.inject(0, frames, trace=True).start
    ports = {one.packet - first: one.egress_port for one in switch.step().trace}
    assert all(ports[n] == ports[n + 1] for n in range(0, 8, 2))
    assert set(ports.values()) == {68, 196}
