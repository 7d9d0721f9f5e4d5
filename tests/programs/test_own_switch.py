"""A researcher puts the cipher into a switch program of their own, in both ways."""

import json
import re
from pathlib import Path

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from netsm4 import TOFINO1, Entry, Lpm, Switch, Ternary, get_program
from netsm4.emulator.loading import load_entries
from netsm4.packets.frames import udp_frame
from netsm4.programs import PROGRAMS
from netsm4.programs.builds import get_build
from netsm4.programs.common.entries import loading_entries
from netsm4.programs.library import library_p4
from netsm4.programs.own import with_own
from netsm4.programs.router import Wiring
from netsm4.programs.trial import trial_entries
from netsm4.sde.cases import trial_switch
from netsm4.testbed.software import served

KEY = bytes.fromhex("0123456789abcdeffedcba9876543210")
# The example of GB/T 32907: this key encrypts itself to these bytes.
CIPHERTEXT = bytes.fromhex("681edf34d206965e86b3e94f536e4246")
PAGE = (Path(__file__).parents[2] / "docs/your-own-switch.md").read_text(encoding="utf-8")
OWN = re.search(r"```p4\n(control Own.*?)```", PAGE, re.DOTALL)[1]
HARDENED_SM4 = [name for name in PROGRAMS if name.startswith("sm4") and "paper" not in name]


def opened(p4):
    switch = Switch(p4.read_text(), p4.stem, str(p4))
    load_entries(switch, p4.parent / "entries.json")
    return switch


def through(switch, port, frame):
    return [(out.port, out.frame) for out in switch.send(port, [frame]).departures]


def routed(frame, mac):
    """What the example router makes of a frame, according to scapy."""
    packet = Ether(frame)
    packet.dst, packet[IP].ttl, packet[IP].chksum = mac, packet[IP].ttl - 1, None
    return bytes(packet)


# A pipe of its own.


@pytest.mark.parametrize("name", HARDENED_SM4)
def test_a_library_declares_no_name_that_a_user_could_have(name):
    text = re.sub(r"//.*", "", library_p4(get_program(name).p4()))
    declarations = re.findall(r"^(?!#include)[\w#@].*", text, re.MULTILINE)
    assert len(declarations) > 50
    named = r"""(#define|\w+( bit<\d+>)?) netsm4_|@pa_\w+\("netsm4", |Pipeline\(netsm4_"""
    assert [line for line in declarations if not re.match(named, line)] == []


@pytest.mark.parametrize("name, target", [("sm4-4x2", "tofino2"), ("sm4-esp", "tofino1")])
def test_the_example_router_encrypts_and_decrypts(cli, tmp_path, name, target):
    program = get_program(name, target)
    key, ports = (KEY + b"abc")[: program.key_bytes], Wiring.of(program.target)
    cli("generate", name, "--library", "--target", target, "--key", key.hex(), "--out", tmp_path)
    switch, sent = opened(tmp_path / "router.p4"), udp_frame(KEY * 8)
    ((port, frame),) = through(switch, ports.hosts, sent)
    assert port == ports.link and KEY not in frame
    assert name != "sm4-4x2" or frame.endswith(CIPHERTEXT * 8)

    # The plain program is the far end of the link.
    peer, host = Switch(program.p4()), program.target.first_port
    peer.put(loading_entries(program, key))
    assert through(peer, host + 1, frame) == [(host, routed(sent, "02:00:00:00:02:01"))]
    reply = udp_frame(KEY * 8, source="10.0.2.1", destination="10.0.1.1")
    ((_, frame),) = through(peer, host, reply)
    assert through(switch, ports.link, frame) == [(ports.hosts, routed(reply, "02:00:00:00:01:01"))]
    assert through(switch, ports.link, reply) == []


def test_the_labs_commands_leave_the_routers_table_alone(cli, tmp_path):
    cli("generate", "sm4-1x2", "--library", "--key", KEY.hex(), "--out", tmp_path)
    p4, testbed = tmp_path / "router.p4", tmp_path / "router.toml"
    switch, ports = (
        Switch(p4.read_text(), "my_switch", str(p4)),
        Wiring.of(TOFINO1),
    )
    switch.put(ports.routes())
    routes = switch.read("Ingress.routes")
    with served(switch) as client:
        address = client.address
        testbed.write_text(testbed.read_text().replace("127.0.0.1:50052", address))
        client.close()
        for command in (["keys", "make"], ["load"], ["keys", "rotate"], ["counters"], ["doctor"]):
            done = cli(*command, testbed)
            assert done.code == 0, done.err
    assert switch.read("Ingress.routes") == routes and len(routes) == 2
    ((port, frame),) = through(switch, ports.hosts, udp_frame(KEY * 8))
    assert port == ports.link and KEY not in frame

    cli("generate", "sm4-1x2", "--library", "--testbed", testbed, "--out", tmp_path / "again")
    for name in ("entries.json", "setup_bfrt.py", "setup_bfrt.json"):
        assert not re.search(r"Ingress\.routes", (tmp_path / "again" / name).read_text())


# The same pipe.


@pytest.mark.parametrize("name", ["sm4-1x2", "sm4-ctr", "sm4-esp", "sm4-1x2-paper"])
def test_the_pages_control_gets_the_traffic_that_the_cipher_leaves(name):
    program = get_program(name)
    switch = Switch(with_own(program, OWN).p4())
    route = Entry(
        "Ingress.own.routes", {"hdr.ipv4.dst_addr": Lpm(0, 0)}, "Ingress.own.send", {"port": 7}
    )
    switch.put([*trial_entries(program), route])
    sent = program.sample_frame(128)
    ((port, encrypted),) = through(switch, 0, sent)
    assert port == 1 and sent[-64:] not in encrypted
    assert [frame for _, frame in through(switch, 1, encrypted)] == [sent]
    clear = udp_frame(bytes(range(192)), destination="192.0.2.1")
    assert through(switch, 0, clear) == [(7, clear)]
    counted = switch.read("Ingress.own.seen")
    assert sum(cell.data["$COUNTER_SPEC_PKTS"] for cell in counted) == 1


def test_the_script_does_not_empty_the_tables_of_a_users_control(cli, tmp_path):
    (own := tmp_path / "own.p4").write_text(OWN)
    cli("generate", "sm4-1x2", "--with", own, "--key", KEY.hex(), "--out", tmp_path)
    assert OWN in (tmp_path / "sm4-1x2.p4").read_text()
    emptied = json.loads((tmp_path / "setup_bfrt.json").read_text())["tables"]
    assert emptied and not [table for table in emptied if ".own." in table]


def test_the_reference_switch_routes_filters_and_counts():
    switch, own = trial_switch(get_build("sm4-1x2-tor")), "Ingress.own"
    mac, address = {"mac_high": 0x02000000, "mac_low": 0x0909}, "hdr.ipv4.dst_addr"
    member = {"$ACTION_MEMBER_ID": 1}
    switch.put(
        [
            Entry(
                f"{own}.prefixes", {address: Lpm(0xC0000200, 24)}, f"{own}.use_group", {"number": 5}
            ),
            Entry(f"{own}.members", member, f"{own}.next_hop", mac),
            Entry(f"{own}.ecmp", {"group": 5}, None, member),
            Entry(f"{own}.destination_macs", mac, f"{own}.send", {"port": 9}),
            Entry(f"{own}.acl", {"hdr.ports.dst_port": Ternary(23, 0xFFFF)}, f"{own}.drop", {}, 1),
        ]
    )
    # These identifications bring IP's checksum through the values at which its update wraps.
    packet = Ether(udp_frame(bytes(128), destination="192.0.2.1"))
    for checksum in (0x1234, 0xFEFE, 0xFEFF, 0xFF00, 0xFFFE, 0):
        packet[IP].id, packet[IP].chksum = 0, None
        packet[IP].id = (Ether(bytes(packet))[IP].chksum - checksum) % 0xFFFF
        frame = bytes(packet)
        assert Ether(frame)[IP].chksum == checksum
        assert through(switch, 0, frame) == [(9, routed(frame, "02:00:00:00:09:09"))]
    packet[IP].ttl = 1
    assert through(switch, 0, bytes(packet)) == [(switch.chip.cpu_port, bytes(packet))]
    packet[IP].ttl, packet[UDP].dport = 64, 23
    assert through(switch, 0, bytes(packet)) == []
    for row in range(3):
        cells = [sum(*cell.data.values()) for cell in switch.read(f"{own}.sketch{row}")]
        assert sorted(filter(None, cells)) == [1, 7]


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("sm4-4x2-paper --library", "has no policy"),
        ("sm4-4x2-router", "name sm4-4x2 and give --library"),
        ("sm4-4x2 --library --with own.p4", "leave out --with"),
        ("chacha20 --with own.p4", "cannot share its pipe"),
        ("sm4-4x2 --with other.p4", "other.p4 declares no `control Own"),
    ],
)
def test_what_cannot_be_built_is_refused_in_one_line(cli, tmp_path, monkeypatch, words, complaint):
    monkeypatch.chdir(tmp_path)
    Path("own.p4").write_text("control Own() { apply {} }")
    Path("other.p4").write_text("control Mine() { apply {} }")
    done = cli("generate", *words.split(), "--key", KEY.hex(), "--out", "build")
    assert done.code == 2 and complaint in done.err and not Path("build").exists()
