"""Wrong arguments and entries end in one clear line, and leave the switch's memory as it was."""

import threading

import pytest
import wasmtime

from netsm4.bfrt.entries import Entry, EntryBlock
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

STATE = """action stamp(bit<8> v) { hdr.d.b = v; }
    table t { key = { hdr.d.a : exact; } actions = { stamp; } }
    Register<bit<8>, bit<8>>(4) r;"""


@pytest.fixture
def switch(build):
    return build(declare=STATE, apply="t.apply(); hdr.d.c = r.read(3);")


def session(**data):
    return Entry("$mirror.cfg", {"$sid": 1}, "$normal", {f"${k}": v for k, v in data.items()})


@pytest.mark.parametrize("port", [72, 512, 1 << 20])
def test_no_entry_sends_a_copy_to_a_port_that_does_not_exist(switch, port):
    cpu = Entry("$pre.port", {"$DEV_PORT": port}, None, {"$COPY_TO_CPU_PORT_ENABLE": True})
    with pytest.raises(Netsm4Error, match=f"there is no port {port}"):
        switch.add(cpu)
    switch.add(session(ucast_egress_port=1, ucast_egress_port_valid=True))
    with pytest.raises(Netsm4Error, match=f"there is no port {port}"):
        switch.modify(session(ucast_egress_port=port))
    switch.modify(session(ucast_egress_port=port, ucast_egress_port_valid=False))
    with pytest.raises(Netsm4Error, match=f"there is no port {port}"):
        switch.modify(session(ucast_egress_port_valid=True))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda s: s.send(0, bytes(64)), "a list of frames"),
        (lambda s: s.send(0, [64]), "a list of frames"),
        (lambda s: s.send(0, ["text"]), "a list of frames"),
        (lambda s: s.play(0, bytes(2), [0, 0]), "a list of frames"),
        (lambda s: s.play(0, [b"", b""], [0]), "one time for each frame"),
        (lambda s: s.read("Ingress.r", pipe=-1), "there is no pipe -1"),
        (lambda s: s.read("Ingress.r", pipe=4), "there is no pipe 4"),
        (lambda s: s.reset(Entry("Ingress.r", {"$REGISTER_INDEX": -1}, None)), "does not fit"),
    ],
)
def test_wrong_argument_is_refused_and_changes_nothing(switch, misuse, message):
    with pytest.raises(Netsm4Error, match=message):
        misuse(switch)
    assert [out.frame for out in switch.send(0, [b"\7"]).departures] == [b"\7" + bytes(59)]


def test_play_takes_the_frames_that_send_takes_and_times_with_fractions(switch):
    _, outcome = switch.play(0, [[1], memoryview(b"\2")], [1e3, 2.5e3])
    assert [out.frame[0] for out in outcome.departures] == [1, 2] and switch.time_ns == 2500


def test_block_keeps_its_values_when_the_caller_reuses_its_lists(switch):
    keys, values = [1], [7]
    switch.add(EntryBlock("Ingress.t", {"hdr.d.a": keys}, "Ingress.stamp", {"v": values}))
    keys[0], values[0] = 2, 8
    assert [out.frame[1] for out in switch.send(0, [b"\1", b"\2"]).departures] == [7, 0]


@pytest.mark.parametrize(
    "place", ["machine.Machine._collect", "state.whole.State.place_tables", "switch.Switch._tell"]
)
def test_interrupted_call_leaves_no_packet_for_the_next_one(switch, monkeypatch, place):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("netsm4.emulator.switch._PASSES_AT_A_TIME", 2)
        patch.setattr(f"netsm4.emulator.{place}", interrupt)
        switch.play(0, [b"\1"] * 3, [0] * 3)
    assert [out.frame[0] for out in switch.play(0, [b"\2"], [0])[1].departures] == [2]


def test_switches_that_fail_at_once_each_raise_their_own_error(source, monkeypatch):
    text, both, errors = source().replace("? 9w1", "? 9w68"), threading.Barrier(2), {}
    convert = wasmtime.WasmtimeError._from_ptr

    def convert_together(pointer):
        both.wait(timeout=30)
        return convert(pointer)

    def loop(passes):
        try:
            Switch(text, max_passes=passes).send(0, [b""])
        except Exception as error:
            errors[passes] = str(error)

    monkeypatch.setattr(wasmtime.WasmtimeError, "_from_ptr", convert_together)
    threads = [threading.Thread(target=loop, args=[passes]) for passes in (3, 4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert "after 3 passes" in errors[3] and "after 4 passes" in errors[4]
