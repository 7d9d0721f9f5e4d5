"""Where a controller could be right here and wrong on a Tofino, the server does as the driver."""

import time
from contextlib import ExitStack
from queue import Queue, SimpleQueue

import grpc
import pytest

from netsm4 import Client, Entry, Netsm4Error, bfrt_shell, serve
from netsm4.bfrt.codec import encode_key
from netsm4.bfrt.messages import SERVICE, pb
from netsm4.bfrt.session import Session

PIPE_PORTS = (0, 128, 256, 384)
TABLES = """
    DirectCounter<bit<32>>(CounterType_t.PACKETS) hits;
    Register<bit<8>, bit<8>>(2, 5) r;
    Meter<bit<8>>(1, MeterType_t.BYTES) m;
    ActionProfile(8) members;
    action put(bit<8> v) { hdr.d.b = v; hits.count(); }
    action pick(bit<8> v) { hdr.d.c = v; }
    table t { key = { hdr.d.a : exact; } actions = { put; } counters = hits; idle_timeout = true; }
    table u { key = { hdr.d.a : exact; } actions = { pick; } implementation = members; }
"""
COUNT = b"$COUNTER_SPEC_PKTS"


@pytest.fixture
def switch(build):
    return build(
        declare=TABLES, apply="t.apply(); u.apply(); r.write(0, 9); hdr.d.d = m.execute(0);"
    )


@pytest.fixture
def address(switch):
    with serve(switch) as address:
        yield address


@pytest.fixture
def bfrt(address):
    with bfrt_shell(address) as bfrt:
        yield bfrt


@pytest.fixture
def ingress(bfrt):
    return bfrt.test.pipe.Ingress


def byte_in_each_pipe(switch, at):
    return [switch.send(port, [bytes(60)]).departures[0].frame[at] for port in PIPE_PORTS]


def test_a_count_is_stale_until_its_sync_and_starts_afresh_with_its_entry(switch, ingress):
    def count(**options):
        return ingress.t.get(0, print_ents=False, **options).data[COUNT]

    ingress.t.add_with_put(0, 1)
    byte_in_each_pipe(switch, 1)
    assert count() == 0
    ingress.t.operation_counter_sync()
    switch.send(128, [bytes(60)])
    assert [count(), count(from_hw=True, pipe=1), count(), count(from_hw=True)] == [4, 2, 5, 5]
    ingress.t.delete(0)
    ingress.t.add_with_put(0, 1)
    assert count() == 0


def test_a_register_is_read_as_it_was_written_until_its_sync(switch, address):
    with Client(address) as client:
        client.put([Entry("Ingress.r", {"$REGISTER_INDEX": 1}, None, {"Ingress.r.f1": 7})])
        switch.send(128, [bytes(60)])
        assert [e.data["Ingress.r.f1"] for e in client.read("Ingress.r")] == [[5] * 4, [7] * 4]
        client.sync("Ingress.r")
        assert client.read("Ingress.r")[0].data["Ingress.r.f1"] == [5, 9, 5, 5]


def test_each_pipe_has_its_own_entries_once_a_table_is_asymmetric(switch, ingress):
    with pytest.raises(Netsm4Error, match="Invalid arguments"):
        ingress.t.add_with_put(0, 7, pipe=1)
    ingress.t.symmetric_mode_set(False)
    with pytest.raises(Netsm4Error, match="Invalid arguments"):
        ingress.t.add_with_put(0, 7)
    ingress.t.add_with_put(0, 7, pipe=1)
    ingress.t.add_with_put(0, 8, pipe=3)
    ingress.t.set_default_with_put(2, pipe=2)
    assert byte_in_each_pipe(switch, 1) == byte_in_each_pipe(switch.copy(), 1) == [0, 7, 2, 8]
    assert ingress.t.get(0, pipe=3, from_hw=True).data[COUNT] == 1
    assert len(ingress.t.get(regex=True)) == 2 and not ingress.t.symmetric_mode_get()
    with pytest.raises(Netsm4Error, match="Invalid arguments"):
        ingress.t.symmetric_mode_set(True)  # It is not empty.
    ingress.t.clear()
    ingress.t.symmetric_mode_set(True)
    ingress.t.add_with_put(0, 1)
    assert byte_in_each_pipe(switch, 1) == [1] * 4


def test_a_scope_may_hold_several_pipes_and_takes_the_profile_with_it(switch, ingress):
    for table in ("Ingress.u", "Ingress.r"):
        switch.set_scopes(table, [[0, 2], [1]])
    for pipe in (0, 1):
        ingress.members.add_with_pick(1, v=pipe + 3, pipe=pipe)
        ingress.u.add(0, ACTION_MEMBER_ID=1, pipe=pipe)
    assert byte_in_each_pipe(switch, 2) == [3, 4, 3, 0]
    ingress.r.mod(1, 7, pipe=0)
    assert ingress.r.get(1).data == {b"Ingress.r.f1": [7, 5, 7, 5]}


def test_an_idle_entry_is_reported_with_its_pipe(switch, ingress):
    idle = Queue()
    ingress.t.symmetric_mode_set(False)
    ingress.t.idle_table_set_notify(True, lambda dev, pipe, *_: idle.put(pipe))
    ingress.t.add_with_put(0, 1, ENTRY_TTL=9, pipe=0)
    ingress.t.add_with_put(0, 1, ENTRY_TTL=1, pipe=2)
    switch.advance(2_000_000)
    assert idle.get(timeout=30) == 2


def test_a_meter_adds_its_adjustment_to_each_packet(switch, ingress):
    def colours():
        ingress.m.mod(0, 1, 1, 1, 1)  # Each bucket holds a kilobit, which is two of these frames.
        return [out.frame[3] for out in switch.send(0, [bytes(60)] * 3).departures]

    assert colours() == [0, 0, 3]
    ingress.m.meter_byte_count_adjust_set(70)
    assert colours() == [0, 3, 3] and ingress.m.meter_byte_count_adjust_get() == 70


def test_an_entry_is_found_again_by_its_handle(ingress, address, switch):
    ingress.t.add_with_put(4, 7)
    session = Session(address, program=None, client_id=1, device=0, bind=False)
    table, keyed = switch.schema.table("Ingress.t"), pb.TableEntry()
    encode_key(keyed, table, {"hdr.d.a": 4}, None)
    request = session.request(pb.ReadRequest)
    request.entities.add(handle=pb.HandleId(table_id=table.id, key=keyed.key))
    ((found,), _) = session.read(request)
    request.entities[0].table_entry.CopyFrom(
        pb.TableEntry(table_id=table.id, handle_id=found.handle.handle_id)
    )
    assert session.read(request)[0][0].table_entry.key == keyed.key
    ingress.t.delete(4)
    assert session.read(request)[1][0].canonical_code == grpc.StatusCode.NOT_FOUND.value[0]
    session.close()


def test_the_chip_describes_itself_and_reports_a_port_that_comes_up(bfrt):
    facts = bfrt.tf1.dev.device_configuration.get_default().data
    assert (facts[b"num_pipes"], facts[b"num_stages"], facts[b"pcie_cpu_port"]) == (4, 12, 320)
    changes = Queue()
    bfrt.port.port.port_status_notif_cb_set(lambda dev, port, up: changes.put((port, up)))
    bfrt.port.port.add(8, "BF_SPEED_100G", "BF_FEC_TYP_NONE", PORT_ENABLE=True)
    assert changes.get(timeout=30) == (8, True)


def test_a_periodic_timer_sends_until_it_is_disabled(bfrt, switch):
    generator = bfrt.tf1.pktgen

    def sent():
        return generator.app_cfg.get(1, print_ents=False).data[b"pkt_counter"]

    generator.port_cfg.mod(68, pktgen_enable=True)
    generator.app_cfg.mod_with_trigger_timer_periodic(1, 1000, True, pkt_len=54, pipe=0)
    deadline = time.monotonic() + 30
    while sent() < 3 and time.monotonic() < deadline:
        time.sleep(0.01)
    generator.app_cfg.mod_with_trigger_timer_periodic(1, 1000, False, pipe=0)
    before = sent()
    time.sleep(0.05)
    assert before == sent() == switch.port_counts(1)[1][0] >= 3


def test_idle_streams_keep_nobody_out(address, monkeypatch):
    monkeypatch.setattr("netsm4.emulator.server.service.MOST_STREAMS", 70)
    with Client(address) as owner, ExitStack() as stack:
        channel = stack.enter_context(
            grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        )
        streams = []
        for number in range(1, 81):
            outbox = SimpleQueue()
            stack.callback(outbox.put, None)
            streams.append(
                channel.stream_stream(f"/{SERVICE}/StreamChannel")(iter(outbox.get, None))
            )
            if number < 75:  # The others never even subscribe.
                hello = pb.StreamMessageRequest(client_id=number, subscribe=pb.Subscribe())
                outbox.put(hello.SerializeToString())
                next(streams[-1])
        assert owner.read("Ingress.t") == []  # It is the oldest, but it holds the lock.
        owner.close()
        with Client(address, client_id=99) as newcomer:
            assert newcomer.read("Ingress.t") == []
        with pytest.raises(grpc.RpcError):  # The oldest of the others has made room.
            next(streams[0])
