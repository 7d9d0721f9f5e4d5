"""Real sockets and interfaces, in network namespaces that the tests make for themselves."""

import json
import os
import shlex
import socket
import sys
import time
from contextlib import ExitStack

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Ether

from netsm4.emulator.server import serve
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs import get_program
from netsm4.testbed import mtu
from netsm4.testbed.interfaces import InterfaceWire, attach
from netsm4.testbed.live import echo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def namespace():
    from netsm4.testbed.live.namespaces import Namespace

    try:
        made = Namespace()
    except Netsm4Error as error:
        pytest.skip(str(error))
    with made:
        yield made


def test_two_udp_programs_talk_and_the_link_shows_nothing(namespace, cli, tmp_path, packets_of):
    interfaces = socket.if_nameindex()
    ran = cli("live", "--program", "sm4-ctr", "--out", tmp_path, "--json")
    report = json.loads(ran.out)
    assert (ran.code, report["datagrams"], report["leaked_runs"]) == (0, 10, 0)
    frames = [packet.frame for packet in packets_of(tmp_path / "link.pcap")]
    sizes = [len(payload) - 20 for payload in map(udp_payload, frames) if payload is not None]
    assert sorted(sizes) == sorted([1, 15, 64, 200, 320] * 2)
    assert not any(b"swordfish" in frame for frame in frames)
    assert socket.if_nameindex() == interfaces


def test_by_default_ping_and_tcp_cross_and_only_esp_shows(namespace, cli, tmp_path, packets_of):
    ran = cli("live", "--out", tmp_path, "--json")
    report = json.loads(ran.out)
    assert (ran.code, report["leaked_runs"], report["dropped"]) == (0, 0, {"a": {}, "b": {}})
    frames = [packet.frame for packet in packets_of(tmp_path / "link.pcap")]
    assert len(frames) == report["packets"] >= 12 and max(map(len, frames)) == 14 + 1556
    assert {(frame[23], frame[29], frame[33]) for frame in frames} == {(50, 1, 2), (50, 2, 1)}


def test_a_port_that_ones_own_testbed_opens_in_clear_is_reported(namespace, cli, edited):
    path = edited("two-switches", ("# clear_tcp_port = 18515", f"clear_tcp_port = {echo.PORT}"))
    client = shlex.join([sys.executable, echo.__file__, "ask", "10.0.2.1", "tcp"])
    ran = cli("live", "--testbed", path, "--client", client, "--out", path.parent, "--json")
    report = json.loads(ran.out)
    assert (ran.code, report["client_status"]) == (1, 0) and report["leaked_runs"] > 0


@pytest.mark.parametrize("name", ["sm4-esp", "sm4-ctr"])
def test_the_search_for_plaintext_covers_every_protocol(name):
    from netsm4.testbed.live.session import secret_part

    program, link = get_program(name), Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    four, six = IP(src="10.0.1.1", dst="10.0.2.1"), IPv6(src="fd00:1::1", dst="fd00:2::1")
    for headers in (link / four / TCP(), link / four / ICMP(), link / six / UDP(), link):
        frame = bytes(headers / b"swordfish")
        assert all(b"swordfish" in secret_part(program, frame, side) for side in (True, False))


def test_a_link_whose_mtu_is_too_small_is_named_and_its_losses_are_counted(namespace, cli, edited):
    program = get_program("sm4-1x2")  # Its longest packet has 48 B of headers, 384 B and 4 B more.
    switch = Switch(program.p4(), program.name)
    namespace.cable("link", namespace, "far", mtu=400)
    with ExitStack() as stack:
        namespace.run(lambda: stack.enter_context(attach(switch, {4: "link"})))
        address = f'"{stack.enter_context(serve(switch))}"'
        path = edited("one-loop", ('"127.0.0.1:50052"', address), ("sm4-4x2", program.name))
        cli("keys", "make", path)
        for ran in (cli("load", path), cli("doctor", path)):
            assert ran.code == 1 and "MTU of 400 B" in ran.out + ran.err
            assert "mtu 436" in ran.out + ran.err
        switch.inject(0, [udp_frame(bytes(384))])
        deadline = time.monotonic() + 30
        while not switch.attached[4].failed_sends and time.monotonic() < deadline:
            time.sleep(0.05)
        assert "switch sw dropped 1 as send_failed" in cli("counters", path).out


def test_esp_needs_56_bytes_more_than_its_hosts_send():
    needs = [mtu._encrypted_size(get_program("sm4-esp"), host) for host in (1444, 1500, 9000)]
    assert needs == [1500, 1556, 1556]


def test_without_root_it_says_so(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    ran = cli("live", "--out", tmp_path)
    assert ran.code == 2 and "root" in ran.err


def test_a_wire_keeps_vlan_tags_and_does_not_hear_itself(namespace):
    namespace.cable("left", namespace, "right")
    frames = [udp_frame(b"plain"), udp_frame(b"tagged", vlan=7), udp_frame(b"zero", vlan=0)]
    with namespace.run(lambda: InterfaceWire({0: "left", 1: "right"})) as wire:
        wire.send(0, frames)
        assert wire.collect(3, timeout=30) == {1: frames}
        with pytest.raises(Netsm4Error, match="'left'.*MTU"):
            wire.send(0, [udp_frame(bytes(2000))])
    with pytest.raises(Netsm4Error, match="no interface 'absent'"):
        namespace.run(lambda: InterfaceWire({0: "absent"}))
