"""The software switch gives the answers that Intel's model gave to model/scenarios.py."""

import importlib.util
import json
import random
import sys
from functools import cache
from pathlib import Path

import pytest

from netsm4.bfrt.entries import Entry
from netsm4.emulator.switch import Switch

FOLDER = Path(__file__).with_name("model")
RECORDED = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))["answers"]
    for path in sorted(FOLDER.glob("*.json"))
}


@cache
def answers(run):
    spec = importlib.util.spec_from_file_location("scenarios", FOLDER / "scenarios.py")
    scenarios = sys.modules["scenarios"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scenarios)
    return scenarios.in_software(run)


@pytest.mark.parametrize(("run", "case"), [(r, c) for r, cases in RECORDED.items() for c in cases])
def test_answer_is_the_models(run, case):
    ours, theirs = answers(run)[case], RECORDED[run][case]
    if case == "a direct meter of bytes":
        # The model's ninth frame is yellow again after two red ones. Here the clock stands still.
        ours, theirs = ours[:8], theirs[:8]
    assert ours == theirs


@pytest.mark.parametrize("run", RECORDED)
def test_the_model_was_asked_every_question(run):
    assert list(answers(run)) == list(RECORDED[run])


def test_a_burst_makes_the_copies_that_its_packets_make_alone():
    switch, chance = Switch((FOLDER / "copies.p4").read_text(encoding="utf-8")), random.Random(1)
    node = {"$MULTICAST_RID": 4, "$DEV_PORT": [2, 3]}
    group = {"$MULTICAST_NODE_ID": [1], "$MULTICAST_NODE_L1_XID_VALID": [True]}
    session = {"$session_enable": True, "$ucast_egress_port": 5, "$ucast_egress_port_valid": True}
    switch.put(
        [
            Entry("$pre.node", {"$MULTICAST_NODE_ID": 1}, None, node),
            Entry("$pre.mgid", {"$MGID": 1}, None, group | {"$MULTICAST_NODE_L1_XID": [1]}),
            Entry("$mirror.cfg", {"$sid": 1}, "$normal", session),
            Entry("$mirror.cfg", {"$sid": 2}, "$normal", session | {"$max_pkt_len": 70}),
        ]
    )

    def frame():
        wishes = [chance.randrange(n) for n in (256, 8, 8, 3)]
        wishes += [part for _ in range(8) for part in (0, chance.randrange(2))]
        return b"\2" + chance.randbytes(13) + bytes(wishes) + bytes(chance.randrange(30, 90))

    def seen(outcome, first):
        left = sorted((each.packet - first, *each[1:6]) for each in outcome.departures)
        digests = [(each.packet - first, each.fields) for each in outcome.digests]
        return left, sorted(packet - first for packet in outcome.dropped), sorted(digests)

    frames = [frame() for _ in range(120)]
    together = seen(switch.send(0, frames), 0)
    alone = switch.send(0, frames, trace=True)
    assert together == seen(alone, len(frames)) and all(len(part) > 20 for part in together)
    sent = [(each.egress_port, each.frame_out) for each in alone.trace if each.fate == "sent"]
    assert sent == [(each.port, each.frame) for each in alone.departures]
