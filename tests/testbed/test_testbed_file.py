"""Testbed files as people write them, and the mistakes that they make."""

import re
from ipaddress import ip_address, ip_network

import pytest

from netsm4 import Lab, new_keys, udp_frame
from netsm4.errors import Netsm4Error
from netsm4.files import TESTBEDS
from netsm4.testbed import doctor
from netsm4.testbed.keyring import switch_keys
from netsm4.testbed.testbed_file import read_testbed

LOOP = '{ port = 68, role = "loop" }'


@pytest.mark.parametrize("path", sorted(TESTBEDS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_testbed_gives_entries_and_names_only_this_machine(path):
    testbed = read_testbed(path)
    for name, switch in testbed.switches.items():
        assert testbed.program_for(name).site_entries(testbed.site(name))
        assert switch.address is None or ip_address(switch.address.split(":")[0]).is_loopback


@pytest.mark.parametrize("path", sorted(TESTBEDS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_testbed_opens_no_port_and_says_if_it_protects_nothing(path):
    testbed, first_line = read_testbed(path), path.read_text(encoding="utf-8").partition("\n")[0]
    assert [tunnel.clear_tcp_port for tunnel in testbed.tunnels] == [None]
    assert ("protects nothing" in first_line) == (testbed.program.name != "sm4-esp")


def test_packets_keep_their_order_unless_the_file_or_a_campaign_says_otherwise(edited):
    assert read_testbed(edited("esp")).site("a").ordered
    assert not read_testbed(edited("esp"), measuring=True).ordered
    assert not read_testbed(edited("esp", ("format = 1", "ordered = false"))).ordered
    assert not read_testbed(edited("laptop")).ordered  # Its program cannot keep order.


def test_a_tofino_2s_cables_have_a_connector_each(edited):
    def notes(path):
        spec = read_testbed(path).only()
        return [text for _, text in doctor._connectors(spec)]

    assert notes(edited("tofino2")) == []
    (note,) = notes(edited("tofino2", ("port = 16,", "port = 12,")))
    assert "port 12 is on the upper half" in note


def test_a_host_port_that_returns_to_ones_own_pipe_is_looped(edited):
    testbed = read_testbed(edited("laptop", ('role = "host"', 'role = "host", returns_to = 196')))
    assert testbed.site().returns == ((0, 196),)
    assert [port.loopback for port in testbed.only().front_ports("host", "link")] == [True, False]


def test_the_papers_labs_have_its_numbers_of_ports():
    one, thirty = (read_testbed(TESTBEDS / f"{n}.toml") for n in ("one-loop", "thirty-loops"))
    assert len(one.site().loop_ports) == 1
    assert (len(thirty.site().loop_ports), len(thirty.site().host_ports)) == (30, 4)


def test_one_tunnel_gives_mirrored_policies():
    testbed = read_testbed(TESTBEDS / "two-switches.toml")
    (a,), (b,) = (testbed.site(name).policies for name in "ab")
    assert (a.send_id, a.receive_id, b.send_id, b.receive_id) == (1, 2, 2, 1)
    assert (a.local, a.remote) == (b.remote, b.local)
    assert ip_network("10.0.2.0/24") in a.remote


def test_a_file_typed_on_windows_in_capitals_means_the_same(edited):
    path = edited(
        "one-loop",
        ('"sm4-4x2"', '"SM4-4x2"'),
        ('"tofino"', '"Tofino"'),
        ('role = "host", gbps = 100, fec = "rs"', 'role = "HOST", gbps = "100G", fec = "RS"'),
        ('["10.0.1.0/24"]', '" 10.0.1.0/24"'),
    )
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    typed, clean = read_testbed(path), read_testbed(TESTBEDS / "one-loop.toml")
    assert (typed.program, typed.switches) == (clean.program, clean.switches)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (LOOP, '{ port = 4, role = "loop" }', "port 4 is used twice, as link and as loop"),
        (LOOP, '{ port = 196, role = "generator" }', "used twice, as generator and as loop"),
        (LOOP, '{ port = 6, role = "loop", gbps = 25 }', "ports 4 and 6 share a lane"),
        (LOOP, '{ port = 9, role = "loop" }', "port 9 cannot run at 100 Gbps"),
        (LOOP, '{ port = 100, role = "loop" }', "there is no port 100"),
        (LOOP, '{ port = "1/0", role = "loop" }', "port is '1/0'.*D_P column"),
        (LOOP, '{ port = 68, role = "host" }', "port 68 has no connector"),
        (LOOP, '{ port = 8, role = "generator" }', "port 8 has no packet generator"),
        (LOOP, '{ port = 8, role = "loop", routes = "10.9.0.0/16" }', "takes no routes"),
        (LOOP, '{ port = 8, role = "host", routes = "10.0.1.0/24" }', "routed twice"),
        (LOOP, '{ port = 68, role = "loop", returns_to = 324 }', "only a host port"),
        (LOOP, '{ port = 68, role = "host", returns_to = 8 }', "in the cipher's pipe"),
        (LOOP, "{ port = 68 }", "switches #1 ports #3 role is missing"),
        ('fec = "rs"', 'fec = "reed"', "fec is 'reed'.*'none', 'fc' or 'rs'"),
        ("pass_arp =", "pas_arp =", "did you mean pass_arp"),
        ("[[tunnels]]", "[[tunnel]]", "did you mean tunnels"),
        ("# clear_tcp_port = 18515", "ordered = true", "wrong table"),
        ('["10.0.1.0/24"', '["10.0.1.1/24"', "10.0.1.1/24 has host bits set"),
        ("key_id = 2", "key_id = 1", "key_id 1 is used twice"),
        ('switch = "b"', 'switch = "c"', "names switch 'c'; use a, b"),
        ('2, networks = ["10.0.2.0/24"', '2, networks = ["10.0.0.0/8"', "overlap"),
        ('name = "b"', 'name = "a"', "two switches have the same name"),
        ('"127.0.0.1:50053"', '"127.0.0.1:50052"', "two switches are at"),
        ('"127.0.0.1:50053"', '"127.0.0.1"', "is not HOST:PORT"),
        ('"b:4"', '"b:68"', "b:68 is no host or link port"),
        ('"b:4"', '"a:4"', "a:4 is used twice"),
        ('"sm4-ctr"', '"sm4-4x2"\nordered = true', "no ordered mode"),
        ('"sm4-ctr"', '"sm5"', "there is no program 'sm5'"),
        ('kind = "tofino"', 'chip = "tofino2"', "did you mean target"),
        ('kind = "tofino"', 'kind = "tofino"\ntarget = "tofino3"', "there is no target 'tofino3'"),
        ('kind = "tofino"', 'kind = "tofino"\ntarget = "Tofino 2"', "no port 0 on Tofino 2"),
        ("gbps = 100", "gbps = 400", '400 Gbps needs a switch with target = "tofino2"'),
        ("format = 1", 'format = "1"', "write a number without quotes"),
        ("format = 1", "format = 2", "format is 2"),
        ("format = 1", "format = ", r"not TOML.*line \d+"),
        ("format = 1", "format = " + "[" * 5000, "not TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_file(edited, old, new, message):
    path = edited("two-switches", (old, new))
    with pytest.raises(Netsm4Error, match=f"^{re.escape(str(path))}: .*{message}"):
        read_testbed(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('port = 6, role = "generator"', 'port = 68, role = "generator"', "use 6 or 134"),
        ('port = 24, role = "loop", gbps = 100', 'port = 1, role = "loop"', "only 50 Gbps"),
        ('port = 24, role = "loop", gbps = 100', 'port = 28, role = "loop", gbps = 400', "of 8"),
        ('"sm4-fast"', '"aes-128"', "not ported to Tofino 2"),
    ],
)
def test_tofino_2_has_ports_of_its_own(edited, old, new, message):
    with pytest.raises(Netsm4Error, match=message):
        read_testbed(edited("tofino2", (old, new)))


def test_a_tofino_2_decrypts_what_a_tofino_1_sends_and_the_reverse(edited):
    b = '{ port = 0, role = "host", gbps = 100, fec = "rs", routes = ["10.0.2.0/24"'
    path = edited(
        "two-switches",
        ('name = "b"', 'name = "b"\ntarget = "tofino2"'),
        ('"b:4"', '"b:12"'),
        (b, b.replace("port = 0", "port = 8")),
        (
            '4, role = "link", gbps = 100, fec = "rs", routes = ["10.0.1',
            '12, role = "link", routes = ["10.0.1',
        ),
        (
            '68, role = "loop" },\n    { port = 196, role = "loop" },\n]\n\n#',
            '6, role = "loop" },\n]\n#',
        ),
    )
    testbed = read_testbed(path).in_software()
    there = udp_frame(b"hello")
    back = udp_frame(b"and back", source="10.0.2.1", destination="10.0.1.1")
    with Lab(testbed) as lab:
        keys = new_keys(testbed)
        for name, switch in lab.network.switches.items():  # Over gRPC this takes far longer.
            held = switch_keys(testbed, keys, name)
            switch.put(testbed.program_for(name).entries(testbed.site(name), held))
        assert [one.target.name for one in lab.network.switches.values()] == ["tofino1", "tofino2"]
        lab.wire("a").send(0, [there])
        lab.wire("b").send(8, [back])
        assert (lab.wire("b").collect(), lab.wire("a").collect()) == ({8: [there]}, {0: [back]})
        assert not any(b"hello" in crossing.frame for crossing in lab.network.tap())


@pytest.mark.parametrize("setting", ["key", "keys"])
def test_a_key_typed_into_the_testbed_file_is_refused_and_not_shown(edited, setting):
    path = edited("two-switches", ('keys = "two-switches.keys"', f'{setting} = "{"c0de" * 8}"'))
    with pytest.raises(Netsm4Error) as raised:
        read_testbed(path)
    assert "c0dec0de" not in str(raised.value)
