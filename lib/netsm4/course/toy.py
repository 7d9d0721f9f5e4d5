"""Run a student's first P4, which is one header and one control, inside a whole program."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from netsm4.bfrt.entries import Entry
from netsm4.emulator.switch import Switch

_REST = Path(__file__).with_name("toy.p4")
_SHORTEST_FRAME = 60
_MOST_PASSES = 300  # enough for any count of rounds that fits in a byte


def run_toy(toy: str, packet: bytes, entries: Mapping[int, int]) -> pd.DataFrame:
    """Send one packet through the toy, and tabulate the header's fields after each pass.

    `entries` fills the table `substitute`: it maps a `letter` to the `other` that replaces it.
    """
    # The student's text stands on the first lines, so that an error gives their own line's number.
    source = "\n".join((toy, _REST.read_text(encoding="utf-8")))
    switch = Switch(source, "toy", max_passes=_MOST_PASSES)
    switch.put(
        Entry("Ingress.toy.substitute", {"h.letter": old}, "Ingress.toy.replace", {"other": new})
        for old, new in entries.items()
    )
    trace = switch.send(0, [packet.ljust(_SHORTEST_FRAME, b"\0")], trace=True).trace
    rows = {"as sent": {**trace[0].parsed["ingress"], "port": "", "fate": ""}}
    for one in trace:
        rows[f"pass {one.number}"] = {
            **one.headers["ingress"],
            "port": one.egress_port,
            "fate": one.fate,
        }
    return pd.DataFrame(rows).T.rename(columns=lambda name: name.removeprefix("hdr.toy."))
