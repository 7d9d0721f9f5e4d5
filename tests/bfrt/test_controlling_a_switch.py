"""A controller writes and reads a switch's tables over gRPC."""

import socket

import pytest

from netsm4.bfrt import fixed
from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry, Fresh, Lpm, Range, Ternary
from netsm4.emulator.server import serve
from netsm4.errors import Netsm4Error

FRAME = bytes.fromhex("0a0b0c0d0e0f 000000000001 0800") + bytes(46)
DST = "hdr.ethernet.dst"


def route(inward, outward):
    return Entry(
        "Ingress.by_port", {"ig_intr_md.ingress_port": inward}, "Ingress.send", {"port": outward}
    )


def mark(table, key, source, priority=None):
    return Entry(f"Ingress.{table}", key, "Ingress.mark", {"src": source}, priority)


def source_of(switch, frame=FRAME):
    (out,) = switch.send(0, [frame]).departures
    return int.from_bytes(out.frame[6:12])


def test_entries_change_what_the_switch_does_until_they_are_deleted(client, switch):
    client.add([route(0, 5)])
    assert switch.send(0, [FRAME]).departures[0].port == 5
    client.modify([route(0, 6)])
    assert switch.send(0, [FRAME]).departures[0].port == 6
    client.delete([route(0, 6)])
    assert switch.send(0, [FRAME]).departures == []


def test_longest_prefix_and_lowest_priority_win(client, switch):
    client.add([route(0, 5)])
    client.add(mark("by_prefix", {DST: Lpm(0x0A0B0C0D0E0F, n)}, n) for n in (8, 24, 16))
    assert source_of(switch) == 24
    client.add(
        [
            mark("by_rule", {DST: Ternary(0x0F, 0xFF)}, 1, priority=9),
            mark("by_rule", {"hdr.ethernet.kind": Range(0x7FF, 0x801)}, 2, priority=3),
        ]
    )
    assert source_of(switch) == 2
    assert source_of(switch, FRAME[:12] + b"\x86\xdd" + FRAME[14:]) == 1


def test_an_empty_key_sets_the_default_action_and_deleting_it_resets_it(client, switch):
    default = mark("by_prefix", {}, 7)
    client.add([route(0, 5), default])
    assert source_of(switch) == 7
    assert client.read("Ingress.by_prefix") == [] == client.unlike([default])
    client.delete([default])
    assert source_of(switch) == 1


def test_reading_back_finds_only_what_differs(client):
    wanted = [
        route(0, 5),
        route(1, 6),
        mark("by_prefix", {DST: Lpm(0xAABBCCDDEEFF, 12)}, Fresh(48)),
        mark("by_rule", {DST: Ternary(0xFFFF, 0xFF)}, 3, priority=2),
    ]
    client.add(wanted)
    assert client.unlike(wanted) == []
    client.modify([route(1, 7)])
    client.clear("Ingress.by_rule")
    assert [entry.table for entry in client.unlike(wanted)] == [wanted[1].table, wanted[3].table]


def test_put_can_run_twice_and_draws_fresh_values_each_time(client):
    drawn = set()
    for _ in range(3):
        client.put([mark("by_prefix", {DST: Lpm(0, 0)}, Fresh(48))])
        drawn |= {entry.data["src"] for entry in client.read("Ingress.by_prefix")}
    assert len(drawn) == 3


def test_thousands_of_errors_in_one_batch_all_arrive(client):
    entries = [mark("by_prefix", {DST: Lpm(n, 48)}, n) for n in range(2500)]
    client.add(entries)
    with pytest.raises(WriteError) as caught:
        client.add(entries)
    assert {failure.code for failure in caught.value.failures} == {"ALREADY_EXISTS"}
    assert (caught.value.written, len(caught.value.failures)) == (0, 2000)


def test_counters_are_summed_and_registers_listed_by_pipe(client, switch):
    client.add([route(0, 5), route(128, 5)])
    switch.send(0, [FRAME] * 3)
    switch.send(128, [FRAME])
    cell = Entry("Ingress.sent", {"$COUNTER_INDEX": 5}, None)
    assert client.get([cell])[0].data["$COUNTER_SPEC_PKTS"] == 4
    client.sync("Ingress.seen")
    assert client.read("Ingress.seen")[0].data["Ingress.seen.f1"][:2] == [3, 1]
    assert client.read("Ingress.seen", pipe=1)[0].data["Ingress.seen.f1"] == 1
    client.clear("Ingress.sent")
    assert client.get([cell])[0].data["$COUNTER_SPEC_PKTS"] == 0


def test_a_full_table_says_how_far_the_write_got(client):
    with pytest.raises(WriteError, match=r"took 4 of 6 entries.*by_port.*larger table"):
        client.add(route(port, 5) for port in range(6))


def test_deleting_what_is_not_there_is_an_error_unless_allowed(client):
    client.delete([route(0, 5)], missing_ok=True)
    with pytest.raises(WriteError) as caught:
        client.delete([route(0, 5)])
    assert caught.value.failures[0].code == "NOT_FOUND"


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (route(512, 5), "9 bits wide; 0x200 does not fit"),
        (route(-1, 5), "does not fit"),
        (Entry("by_port", {}, "NoAction"), "did you mean Ingress.by_port"),
        (Entry("Ingress.by_port", {"port": 1}, "NoAction"), "no key field 'port'"),
        (Entry("Ingress.by_port", {}, "Ingress.mark"), "no action 'Ingress.mark'"),
        (Entry("Ingress.by_port", {}, "Ingress.send"), "needs a value for port"),
        (Entry("Ingress.by_port", {}, None), "needs an action"),
        (mark("by_prefix", {DST: 5}, 0), "takes a value and a prefix_len"),
        (mark("by_prefix", {DST: Lpm(0, 49)}, 0), "prefix_len of 0 to 48"),
        (mark("by_prefix", {DST: Lpm(0, 0)}, 0, priority=2), "takes no priority"),
        (mark("by_rule", {"hdr.ethernet.kind": Range(2, 1)}, 0), "in that order"),
    ],
)
def test_one_bad_entry_is_named_and_nothing_is_written(client, entry, said):
    with pytest.raises(Netsm4Error, match=said):
        client.add([route(0, 5), entry])
    assert client.read("Ingress.by_port") == []


def test_data_that_is_too_wide_stays_out_of_the_message(client):
    secret = 0xDEADBEEFDEADBEEF
    with pytest.raises(Netsm4Error, match="at most 48 bits") as caught:
        client.add([mark("by_prefix", {}, secret)])
    assert "deadbeef" not in str(caught.value).lower() and str(secret) not in str(caught.value)


def test_a_port_in_loopback_sends_packets_round_again(client, switch):
    settings = {"$SPEED": "BF_SPEED_100G", "$FEC": "BF_FEC_TYP_NONE", "$PORT_ENABLE": True}
    port = Entry(fixed.PORT, {"$DEV_PORT": 8}, None, settings)
    client.add([route(0, 8), route(8, 5), port])
    assert switch.send(0, [FRAME]).departures[0].port == 8
    client.modify([Entry(fixed.PORT, port.key, None, {"$LOOPBACK_MODE": "BF_LPBK_MAC_NEAR"})])
    (out,) = switch.send(0, [FRAME]).departures
    assert (out.port, out.passes) == (5, 2)
    assert client.read(fixed.PORT)[0].data["$PORT_UP"] is True
    with pytest.raises(WriteError, match=r"both \$SPEED and \$FEC"):
        client.add([Entry(fixed.PORT, {"$DEV_PORT": 12}, None, {"$PORT_ENABLE": True})])


@pytest.mark.parametrize("client_id", [0, 7])
def test_a_second_controller_is_told_of_the_lock_and_gets_it_afterwards(address, client_id):
    with Client(address) as first:
        with pytest.raises(Netsm4Error, match="another client holds the lock"):
            Client(address, client_id=client_id)
        first.add([route(0, 5)])
        with Client(address, client_id=client_id, bind=False) as onlooker:
            assert len(onlooker.read("Ingress.by_port")) == 1
    with Client(address, client_id=client_id) as second:
        second.clear("Ingress.by_port")


def test_the_wrong_program_is_named_and_an_underscore_is_a_hyphen(address):
    with pytest.raises(Netsm4Error, match="runs toy-router, not sm4-4x2; restart it"):
        Client(address, "sm4-4x2")
    with Client(address, "toy_router") as client:
        assert client.program == "toy-router"


def test_a_switch_that_is_not_there_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(Netsm4Error, match=f"cannot reach a switch at {address}"):
            Client(address)


def test_a_switch_that_stops_during_a_write_says_how_far_it_got(switch):
    with serve(switch) as address:
        client = Client(address)
    with client, pytest.raises(WriteError, match="cannot reach.*0 of 1 entries were written"):
        client.add([route(0, 5)])


def test_two_switches_cannot_share_a_port(switch, address):
    with pytest.raises(Netsm4Error, match="the port is in use"), serve(switch, address):
        pass


def test_a_web_proxy_in_the_environment_never_sees_the_entries(address, monkeypatch):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "example.invalid")
        with Client(address) as client:
            assert client.program == "toy-router"
