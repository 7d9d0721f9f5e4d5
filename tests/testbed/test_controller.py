"""`netsm4 load`, `doctor` and `keys` against a switch that runs on its own, as a Tofino does."""

import json
import socket
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from netsm4 import Lab, rotate
from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.control.driver import check_stages
from netsm4.control.ports import port_states
from netsm4.emulator.server import serve
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs import get_program
from netsm4.programs.library import library_p4
from netsm4.targets import TOFINO2
from netsm4.testbed import draining
from netsm4.testbed.keyring import read_keys
from netsm4.testbed.testbed_file import read_testbed

PROGRAM = get_program("sm4-1x2")  # the one with the fewest entries
MESSAGE = bytes(range(64))


@pytest.fixture
def start(edited, cli, request):
    """Serve a switch, and give it with a copy of one-loop.toml that names it."""

    def serving(source=None, name=PROGRAM.name):
        switch = Switch(source or PROGRAM.p4(), name)
        server = serve(switch)
        address = server.__enter__()
        request.addfinalizer(lambda: server.__exit__(None, None, None))
        path = edited("one-loop", ('"127.0.0.1:50052"', f'"{address}"'), ("sm4-4x2", PROGRAM.name))
        cli("keys", "make", path)
        return switch, path

    return serving


def change(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def ciphertexts(switch):
    return [udp_payload(d.frame)[4:] for d in switch.send(0, [udp_frame(MESSAGE)]).departures]


def secret_of(path):
    epochs = read_keys(read_testbed(path))[1]
    return epochs.secrets[epochs.active]


def held(switch):
    tables = [t["name"] for t in switch.bfrt_json()["tables"] if t["table_type"] != "Counter"]
    return {name: switch.read(name) for name in tables}, set(switch.loop_ports)


def test_an_owner_checks_loads_twice_recables_rotates_and_removes(start, cli, openssl):
    switch, path = start()
    empty = held(switch)
    ran = cli("doctor", path)
    assert ran.code == 1 and "ports 0, 4, 8 are not set up" in ran.out
    assert held(switch) == empty

    with Client(read_testbed(path).only().address) as client:  # left on a lane of port 8
        settings = {"$SPEED": "BF_SPEED_10G", "$FEC": "BF_FEC_TYP_NONE"}
        client.add([Entry("$PORT", {"$DEV_PORT": 9}, None, settings)])
    first = json.loads(cli("load", path, "--json").out)["sw"]
    assert first["written"] == first["entries"] and first["ports_set"] == 3
    assert ciphertexts(switch) == [openssl(secret_of(path), MESSAGE)]
    again = json.loads(cli("load", path, "--json").out)["sw"]
    assert again == first | {"written": 0, "ports_set": 0}
    assert json.loads(cli("doctor", path, "--json").out)["ok"]

    # The loop port and the link port change places.
    change(path, 'port = 4, role = "link"', 'port = 8, role = "link"')
    change(path, 'port = 8, role = "loop"', 'port = 4, role = "loop"')
    change(path, 'routes = ["10.0.1.0/24"]', 'routes = ["10.0.1.0/25"]')
    assert "2 stale" in cli("doctor", path).out
    assert json.loads(cli("load", path, "--json").out)["sw"]["removed"] == 2
    assert [d.port for d in switch.send(0, [udp_frame(MESSAGE)]).departures] == [8]
    with Client(read_testbed(path).only().address) as client:
        assert port_states(client)[4]["$LOOPBACK_MODE"] == "BF_LPBK_MAC_NEAR"
        assert set(port_states(client)) == {0, 4, 8}

    old = secret_of(path)
    assert "key 1 (sw -> outside) is at epoch 2" in cli("keys", "rotate", path, "--drain", 0).out
    assert secret_of(path) != old
    assert ciphertexts(switch) == [openssl(secret_of(path), MESSAGE)]

    assert cli("keys", "remove", path, 1, "--drain", 0).code == 0
    assert ciphertexts(switch) == []
    report = cli("doctor", path).out
    assert "has no key 1" in report and "1 no_key" in report and "and no others" in report


def test_an_unreachable_switch_is_named(edited, cli):
    with socket.socket() as ours:  # bound, so that it stays ours, and never listening
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        path = edited("one-loop", ('"127.0.0.1:50052"', f'"{address}"'))
        cli("keys", "make", path)
        loaded, examined = cli("load", path), cli("doctor", path)
    assert loaded.code == 2 and f"cannot reach a switch at {address}" in loaded.err
    assert examined.code == 1 and f"cannot reach a switch at {address}" in examined.out


def test_a_lock_another_program_and_an_unloaded_switch_are_named(start, cli):
    switch, path = start()
    empty = held(switch)
    with Client(read_testbed(path).only().address):
        assert "another client holds the lock" in cli("load", path).err
        assert "another client holds the lock" in cli("doctor", path).out
    assert "run `netsm4 load` first" in cli("keys", "rotate", path).err
    change(path, PROGRAM.name, "sm4-4x2")
    assert "runs sm4-1x2, not sm4-4x2" in cli("load", path).err
    assert held(switch) == empty


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PROGRAM.p4().replace("route_ipv4", "routes_v4"), "no table 'Ingress.routing.route_ipv4'"),
        (replace(PROGRAM, keys=0).p4().replace("size = 0;", "size = 1;"), "has room for 1 entries"),
    ],
    ids=["renamed", "small"],
)
def test_another_build_is_refused_before_anything_is_written(start, cli, source, message):
    switch, path = start(source)
    empty = held(switch)
    ran = cli("load", path)
    assert ran.code == 2 and message in ran.err
    assert held(switch) == empty


def test_a_write_that_fails_halfway_leaks_nothing_and_the_next_load_completes_it(
    start, cli, monkeypatch, openssl
):
    switch, path = start()
    add = switch.add

    def faulty(entry: Entry, *pipe):
        if entry.table.endswith("Egress.round0.round_key"):
            raise Netsm4Error("parity error")
        add(entry, *pipe)

    with monkeypatch.context() as patch:
        patch.setattr(switch, "add", faulty)
        ran = cli("load", path)
    assert ran.code == 2 and "Egress.round0.round_key" in ran.err and "loading again" in ran.err
    assert ciphertexts(switch) == []
    assert cli("load", path).code == 0
    assert ciphertexts(switch) == [openssl(secret_of(path), MESSAGE)]


def test_doctor_names_traffic_that_no_tunnel_covers(edited, cli):
    path = edited("laptop", ('routes = ["10.0.2.0/24"]', 'routes = ["10.0.3.0/24"]'))
    report = cli("doctor", path).out
    assert "protected 10.0.2.0/24 has no route" in report
    assert "no tunnel covers all of 10.0.3.0/24" in report


def test_a_rotation_with_no_room_for_a_second_epoch_changes_nothing(start, cli):
    switch, path = start(replace(PROGRAM, keys=1).p4())
    assert cli("load", path).code == 0
    before = held(switch), read_keys(read_testbed(path))
    ran = cli("keys", "rotate", path)
    assert ran.code == 2 and "has room for" in ran.err
    assert (held(switch), read_keys(read_testbed(path))) == before


def test_counters_are_read_while_another_controller_holds_the_switch(start, cli):
    switch, path = start()
    switch.send(0, [udp_frame(MESSAGE)])
    with Client(read_testbed(path).only().address, client_id=7):
        ran = cli("counters", path, "--json")
    assert json.loads(ran.out)["dropped"] == {"sw": {"no_policy": 1}}


FIREWALL = """
    action block() { ig_dprsr_md.drop_ctl = 1; }
    table firewall { key = { hdr.ipv4.src_addr : exact; } actions = { block; NoAction; } }
"""


def with_firewall(source):
    """Add a table of the user's to Ingress, and apply it last."""
    start = source.index("    apply {", source.index("control Ingress("))
    end = source.index("\n    }\n}", start)
    return source[:start] + FIREWALL + source[start:end] + "\nfirewall.apply();" + source[end:]


@pytest.mark.parametrize("prefix", ["", "netsm4_"], ids=["same-pipe", "library"])
def test_the_commands_find_the_cipher_in_ones_own_program_and_leave_the_rest_alone(
    start, cli, openssl, prefix
):
    source = with_firewall(PROGRAM.p4())
    if prefix:
        source = library_p4(source) + "Switch(netsm4) main;"
    switch, path = start(source, "my_router")
    ingress = f"{prefix}Ingress"
    switch.add(Entry(f"{ingress}.firewall", {"hdr.ipv4.src_addr": 7}, f"{ingress}.block"))
    rules = switch.read(f"{ingress}.firewall")
    assert cli("load", path).code == cli("keys", "rotate", path, "--drain", 0).code == 0
    assert cli("doctor", path).code == 0
    assert switch.read(f"{ingress}.firewall") == rules != []
    assert ciphertexts(switch) == [openssl(secret_of(path), MESSAGE)]
    switch.send(0, [udp_frame(b"short")])
    assert json.loads(cli("counters", path, "--json").out)["dropped"] == {"sw": {"too_short": 1}}


def test_another_cipher_under_a_name_of_ones_own_is_refused(start, cli):
    _, path = start(get_program("sm4-2x2").p4(), "mine")
    assert "runs mine, not sm4-1x2, which has no table" in cli("load", path).err
    change(path, PROGRAM.name, "sipid")
    assert "runs mine, not sipid, whose table" in cli("counters", path).err


def test_a_rotation_keeps_the_old_key_until_a_slow_packet_has_left(start, cli, openssl):
    switch, path = start()
    switch.send(0, [udp_frame(MESSAGE)])  # It is dropped before any port counts.
    cli("load", path)
    old, testbed, left = secret_of(path), read_testbed(path), []
    switch.inject(0, [udp_frame(MESSAGE)])
    switch.step()
    later = threading.Timer(0.5, lambda: left.extend(switch.send(0, []).departures))
    with Lab(testbed) as lab:
        for step in rotate(lab, [1], drain_seconds=0):
            if step == "switched sw over":
                later.start()
        later.join()
        assert [udp_payload(out.frame)[4:] for out in left] == [openssl(old, MESSAGE)]


def test_a_packet_that_never_leaves_delays_a_rotation_only_so_long(monkeypatch):
    monkeypatch.setattr(draining, "PATIENCE_SECONDS", 0)
    assert draining.wait_for_departures(entered=lambda: 5, left=lambda: 3) == 2


def test_a_tofino_2_with_12_stages_is_named():
    table = "tf2.dev.device_configuration"

    def part(stages):
        found = [Entry(table, {}, None, {"num_stages": stages})]
        return SimpleNamespace(address="sw", schema={table}, get=lambda _: found)

    check_stages(part(20), TOFINO2)
    with pytest.raises(Netsm4Error, match="has 12 pipeline stages.*have 20"):
        check_stages(part(12), TOFINO2)
