"""The ECB programs, through their P4, against the standard, OpenSSL and pysm4."""

import random
from dataclasses import replace
from ipaddress import ip_network

import pysm4
import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs import get_program
from netsm4.programs.common.site import DEFAULT_SITE, HOST_PORT, LINK_PORT, Key, Policy
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.admission import epoch_entry
from netsm4.testbed.software import SoftwareSwitch

PASSES_PER_64_BYTES = {"sm4-4x2": 8, "sm4-2x2": 16, "sm4-1x2": 32, "sm4-4x1": 16, "sm4-fast": 5}
KEYS = [Key(random.Random(n).randbytes(16), switch_id=n) for n in range(1, 13)]


def net(n):
    return (ip_network(f"10.0.{n}.0/24"),)


# Key n protects what hosts send to 10.0.n.0/24. Each policy also takes its own ciphertext back.
SITE = replace(
    DEFAULT_SITE,
    policies=tuple(Policy(net(n), net(n), n, n) for n in (key.switch_id for key in KEYS)),
)


def frame_for(key, payload, **options):
    n = key.switch_id
    return udp_frame(payload, source=f"10.0.{n}.1", destination=f"10.0.{n}.2", **options)


def through(switch, port, frames):
    return sorted(switch.send(port, frames).departures, key=lambda out: out.packet)


def with_fresh_checksums(frame):
    packet = Ether(frame)
    del packet[IP].len, packet[IP].chksum, packet[UDP].len, packet[UDP].chksum
    return bytes(packet)


@pytest.fixture(scope="module", params=PASSES_PER_64_BYTES)
def switch(request):
    with SoftwareSwitch(get_program(request.param), KEYS, SITE) as running:
        yield running


def test_every_size_under_many_keys_at_once_equals_openssl_and_comes_back(switch, openssl):
    draw = random.Random(1)
    cases = [(key, draw.randbytes(size)) for key in KEYS for size in range(64, 385, 64)]
    draw.shuffle(cases)
    frames = [frame_for(key, data, checksum=n % 2) for n, (key, data) in enumerate(cases)]

    link = through(switch, HOST_PORT, frames)
    for n, ((key, data), out) in enumerate(zip(cases, link, strict=True)):
        ciphertext = switch.program.output(out.frame, Mode.ENCRYPT)
        assert ciphertext == openssl(key.secret, data)
        last_block = pysm4.encrypt(int.from_bytes(data[-16:]), int.from_bytes(key.secret))
        assert ciphertext[-16:] == last_block.to_bytes(16)
        assert out.port == LINK_PORT
        assert out.passes == PASSES_PER_64_BYTES[switch.program.name] * len(data) // 64
        assert out.loop_frame_bytes == 46 + len(data)
        fresh = with_fresh_checksums(out.frame)
        assert out.frame == (fresh if n % 2 else fresh[:40] + bytes(2) + fresh[42:])

    back = through(switch, LINK_PORT, [out.frame for out in link])
    assert [(out.port, out.frame) for out in back] == [(HOST_PORT, frame) for frame in frames]


def test_the_standards_vectors_in_both_directions(switch, known_answers):
    program, first = switch.program, KEYS[0]
    for case in known_answers["sm4-ecb"]:
        key = replace(first, secret=case.key, epoch=2)
        switch.client.put([*program.key_entries(key), epoch_entry(key.switch_id, 2)])
        plain, cipher = (text * (64 // len(text)) for text in (case.plaintext, case.ciphertext))
        (out,) = through(switch, HOST_PORT, [frame_for(key, plain)])
        assert program.output(out.frame, Mode.ENCRYPT) == cipher
        (out,) = through(
            switch, LINK_PORT, [frame_for(key, program.link_payload(cipher, key, None))]
        )
        assert udp_payload(out.frame) == plain
    switch.client.put([epoch_entry(first.switch_id, first.epoch)])


def test_a_miss_in_any_key_table_drops_the_packet_and_counts_it_once(switch):
    key = replace(KEYS[0], modes=(Mode.ENCRYPT,))
    last_rows = {entry.table: entry for entry in switch.program.key_entries(key)}
    for entry in last_rows.values():
        before = switch.drops().get("no_key", 0)
        switch.client.delete([entry])
        departures = through(switch, HOST_PORT, [frame_for(key, bytes(64))])
        switch.client.add([entry])
        assert departures == []
        assert switch.drops()["no_key"] == before + 1


def test_a_payload_that_does_not_fit_is_counted_by_its_reason(switch):
    frames = [frame_for(KEYS[0], bytes(size)) for size in (0, 48, 65, 68, 132, 385, 448)]
    assert through(switch, HOST_PORT, frames) == []
    drops = switch.drops()
    assert (drops["too_short"], drops["not_whole_blocks"], drops["too_long"]) == (2, 3, 2)


def test_unprotected_traffic_is_not_left_rotated(switch):
    draw = random.Random(2)
    frames = [udp_frame(draw.randbytes(n), destination="10.9.9.9") for n in (64, 68, 192, 388, 500)]
    assert [out.frame for out in through(switch, HOST_PORT, frames)] == frames


def test_sm4_fast_and_the_papers_program_read_each_others_frames():
    frames = [frame_for(KEYS[0], random.Random(3).randbytes(192))]
    with (
        SoftwareSwitch(get_program("sm4-fast"), KEYS[:1], SITE) as fast,
        SoftwareSwitch(get_program("sm4-4x2"), KEYS[:1], SITE) as paper,
    ):
        for sender, receiver in ((fast, paper), (paper, fast)):
            (link,) = through(sender, HOST_PORT, frames)
            assert [out.frame for out in through(receiver, LINK_PORT, [link.frame])] == frames


def test_flows_spread_over_any_number_of_loop_ports():
    site = replace(DEFAULT_SITE, loop_ports=(8, 16, 68))
    with SoftwareSwitch(get_program("sm4-4x1"), KEYS[:1], site) as switch:
        frames = [udp_frame(bytes(64), source_port=port) for port in range(1000, 1030)]
        outcome = switch.send(HOST_PORT, frames, trace=True)
    assert len(outcome.departures) == len(frames)
    assert {one.port for one in outcome.trace} == {HOST_PORT, *site.loop_ports}
