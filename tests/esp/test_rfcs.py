"""What the RFCs ask of a tunnel's ends beyond the cipher: the window, ECN, padding and dummies."""

import json
import os
import random
import sys
from dataclasses import replace
from itertools import count, product
from pathlib import Path

import pytest
from scapy.layers.inet import IP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.utils import RawPcapWriter

from netsm4 import HOST_PORT, LINK_PORT, Key, Netsm4Error, SoftwareSwitch, get_program
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.common.site import DEFAULT_SITE
from netsm4.programs.framings.esp.trials import sample_packet
from netsm4.sde.chip_model import check_machine

NOT_ECT, ECT_1, ECT_0, CE = range(4)
# RFC 6040, figure 4: by inner field, the result under an outer Not-ECT, ECT(1), ECT(0) and CE.
DECAPSULATED = {
    NOT_ECT: (NOT_ECT, NOT_ECT, NOT_ECT, None),
    ECT_1: (ECT_1, ECT_1, ECT_1, CE),
    ECT_0: (ECT_0, ECT_1, ECT_0, CE),
    CE: (CE, CE, CE, CE),
}


def ipv4(tos, **fields):
    return bytes(IP(src="10.0.1.1", dst="10.0.2.1", tos=tos, **fields) / UDP(sport=1, dport=2))


def ipv6(tos):
    return bytes(IPv6(src="fd00:1::1", dst="fd00:2::1", tc=tos, fl=0xFEDCB) / UDP(sport=1, dport=2))


def delivered(switch, link, tags=()):
    """What each ESP packet becomes, or None where it is dropped."""
    ids = switch.switch.inject(LINK_PORT, [ip_frame(esp, tags) for esp in link])
    left = {out.packet: ip_packet(out.frame) for out in switch.send(LINK_PORT, []).departures}
    return [left.get(packet) for packet in ids]


def with_tos(esp, tos):
    outer = IP(esp)
    outer.tos, outer.chksum = tos, None
    return bytes(outer)


def test_the_outer_header_takes_the_dscp_and_ecn_of_the_inner_one(switch):
    cases = list(product((ipv4, ipv6), (0, 0x6A, 0xB9, 0xFF), ([], [7], [7, 8])))
    frames = [ip_frame(make(tos), tags) for make, tos, tags in cases]
    link = [ip_packet(out.frame) for out in sorted(switch.send(HOST_PORT, frames).departures)]
    assert link == [with_tos(esp, tos) for esp, (_, tos, _) in zip(link, cases, strict=True)]


def test_a_mark_made_on_the_link_reaches_the_inner_header_or_drops_the_packet(switch, peer):
    numbers = count(1)
    for make, tags in ((ipv4, []), (ipv6, [7]), (ipv4, [7, 8])):
        fields = list(product(range(4), range(4)))
        link = [with_tos(peer.seal(make(0x68 | i), next(numbers)), 0xA0 | o) for i, o in fields]
        results = [DECAPSULATED[inner][outer] for inner, outer in fields]
        wanted = [None if ecn is None else make(0x68 | ecn) for ecn in results]
        assert delivered(switch, link, tags) == wanted
    assert switch.drops() == {"congested": 3}


def test_a_marked_packet_has_the_right_checksum_where_that_wraps_round(switch, peer):
    link, wanted = [], []
    for (inner, outer), options in product(
        ((ECT_0, CE), (ECT_1, CE), (ECT_0, ECT_1)), ([], [IPOption_NOP()] * 4)
    ):
        zero = IP(ipv4(inner, id=0, options=options)).chksum  # With this id the checksum is 0.
        for identification in range(zero - 3, zero + 4):
            fields = {"id": identification, "options": options}
            link.append(with_tos(peer.seal(ipv4(inner, **fields), len(link) + 1), outer))
            wanted.append(ipv4(outer, **fields))
    assert {0, 1, 0xFFFE} <= {int.from_bytes(packet[10:12]) for packet in wanted}
    assert delivered(switch, link) == wanted


def test_the_window_has_a_lower_edge_and_number_0_is_never_taken(switch, peer):
    numbers = [0, 1_000_000, 5, 0, 1_000_000 - 2016, 1_000_000 - 2048]
    link = [peer.seal_raw(sample_packet(22) + b"\0\4", number) for number in numbers]
    assert list(map(bool, delivered(switch, link))) == [False, True, False, False, True, False]
    assert switch.drops() == {"replayed": 4}


def test_the_window_decides_as_rfc_6479s_does_on_any_numbers(switch, peer):
    rng, numbers, wanted, newest, seen = random.Random(5), [], [], 0, {0}
    for _ in range(600):
        step = rng.choice([1, 33, 2048, 5000, 0, -1, -32, -2016, -2047, -rng.randrange(4200)])
        number = rng.choice(numbers[-20:] or [1]) if rng.random() < 0.2 else max(newest + step, 0)
        wanted.append(number not in seen and number // 32 > newest // 32 - 64)
        numbers.append(number)
        seen.add(number)
        newest = max(newest, number)
    link = [peer.seal_raw(sample_packet(22) + b"\0\4", number) for number in numbers]
    assert list(map(bool, delivered(switch, link))) == wanted
    assert 150 < sum(wanted) < 450


def test_a_pad_length_that_reaches_into_the_packet_is_refused(switch, peer):
    cases = list(product(range(40, 57), (0, 1, 255)))
    link = []
    for number, (size, excess) in enumerate(cases, 1):
        padding = bytes(range(1, 1 + (2 - size) % 4))
        trailer = bytes([min(len(padding) + excess, 255), 4])
        link.append(peer.seal_raw(sample_packet(size) + padding + trailer, number))
    assert delivered(switch, link) == [None if more else sample_packet(n) for n, more in cases]
    assert switch.drops() == {"length_mismatch": 34}


def test_a_dummy_packet_of_any_length_is_discarded_as_no_error(switch, peer):
    contents = [b"\1\2", bytes(14), b"\xff" * 18, sample_packet(30), ipv6(0) + b"\1\2", bytes(1534)]
    link = [peer.seal_raw(data + bytes([0, 59]), n) for n, data in enumerate(contents, 1)]
    assert not any(delivered(switch, link)) and switch.drops() == {"dummy": len(link)}
    delivered(switch, [link[0], link[1][:-1] + bytes([link[1][-1] ^ 1])])
    assert switch.drops() == {"dummy": len(link), "replayed": 1, "auth_failed": 1}


def test_pcap_leaves_a_dummy_packet_out_and_still_succeeds(cli, tmp_path, peer, secret):
    link = [peer.seal(sample_packet(46), 1), peer.seal_raw(b"\1\2\2\x3b", 2)]
    with RawPcapWriter(str(tmp_path / "in.pcap"), linktype=1) as capture:
        capture.write(list(map(ip_frame, link)))
    ran = cli(
        "pcap", tmp_path / "in.pcap", tmp_path / "out.pcap", "--decrypt", "--key", secret.hex()
    )
    assert ran.code == 0 and "1 as dummy" in ran.err and "no error" in ran.err


@pytest.mark.sde
@pytest.mark.parametrize("target", ["tofino1", "tofino2"])
def test_intels_model_agrees_on_what_only_a_peer_can_send(cli, tmp_path, peer, secret, target):
    """`conform` has no peer, and sends ESP one packet at a time, so it cannot try these."""
    try:
        check_machine()
    except Netsm4Error as error:
        pytest.skip(str(error))
    numbers, good = count(1), sample_packet(22)
    zero = IP(ipv4(ECT_0, id=0)).chksum
    marks = [
        (make(inner), outer) for make in (ipv4, ipv6) for inner in range(4) for outer in (1, 3)
    ]
    marks += [(ipv4(ECT_0, id=zero), CE), (ipv4(ECT_0, id=zero + 1), ECT_1)]
    odd = [b"\1\2\2\x3b", good + b"\0\x3b", good + b"\1\4", good + bytes(200) + b"\0\4"]
    late = [0, 5000, 5000, 5, 5000 - 2016, 5000 - 2048, 2**31 + 7, 5001, 2**32 - 1]
    link = [
        [with_tos(peer.seal(packet, next(numbers)), outer) for packet, outer in marks],
        [peer.seal_raw(plaintext, next(numbers)) for plaintext in odd],
        [peer.seal(sample_packet(size), next(numbers)) for size in (300, 46, 140, 46)],
        [peer.seal_raw(good + b"\0\4", number) for number in late],
    ]
    bursts = [(0, [sample_packet(size) for size in (300, 46, 140, 46)]), *((1, b) for b in link)]
    path, builds = tmp_path / "bursts.json", os.environ.get("NETSM4_BUILDS", tmp_path)
    path.write_text(json.dumps([(mode, [ip_frame(p).hex() for p in b]) for mode, b in bursts]))
    script = [sys.executable, Path(__file__).with_name("beside_the_model.py"), target, secret.hex()]
    assert (
        cli("model", "sm4-esp", "--target", target, "--out", builds, "--", *script, path).code == 0
    )
    answers = json.loads(path.read_text())
    assert answers["model"] == answers["software"]
    assert answers["model"][-1] == {"congested": 2, "dummy": 2, "length_mismatch": 1, "replayed": 5}


def test_a_tunnel_addresses_its_frames_to_the_next_hop_on_each_side(secret):
    router, host = bytes.fromhex("02aabbccdd01"), bytes.fromhex("02aabbccdd02")
    hops = int.from_bytes(router), int.from_bytes(host)
    site = replace(DEFAULT_SITE, policies=(replace(DEFAULT_SITE.policies[0], next_hops=hops),))
    frame = ip_frame(sample_packet(60), [7])
    with SoftwareSwitch(get_program("sm4-esp"), [Key(secret)], site) as switch:
        (sent,) = switch.send(HOST_PORT, [frame]).departures
        (back,) = switch.send(LINK_PORT, [sent.frame]).departures
    assert (sent.frame[:16], back.frame) == (router + frame[6:16], host + frame[6:])
