"""One script gives the same results in the SDE's shell as in ours. See tour/record.py."""

import runpy
from pathlib import Path

import pytest

from netsm4 import Switch, bfrt_shell

TOUR = Path(__file__).with_name("tour")
# In dump(table=True), the SDE's shell prints this for every table that has no entry scope.
STRAY = "entry_scope_attributes_allocate failed"


def lines(text):
    return [line for line in text.splitlines() if line and not line.startswith(STRAY)]


def recorded(shell):
    version, *printed = lines((TOUR / f"{shell}.txt").read_text(encoding="utf-8"))
    assert version.startswith("tofino-model") and printed[-1] == "=== the end"
    return printed


@pytest.fixture
def switch():
    return Switch((TOUR / "lab.p4").read_text(encoding="utf-8"), "lab")


def test_our_shell_on_the_software_switch_prints_what_the_sdes_did_on_the_model(
    switch, address, capsys
):
    def send(frame):
        return [(out.port, out.frame) for out in switch.send(0, [frame]).departures]

    def wait(queue):
        switch.advance(10**9)
        return queue.get(timeout=30)

    with bfrt_shell(address) as bfrt:
        runpy.run_path(str(TOUR / "tour.py"), {"bfrt": bfrt, "send": send, "wait": wait})
    assert lines(capsys.readouterr().out) == recorded("sde-shell")


def test_both_shells_printed_the_same_on_the_model():
    assert recorded("our-shell") == recorded("sde-shell")
