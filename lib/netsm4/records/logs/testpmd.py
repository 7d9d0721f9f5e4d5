"""DPDK testpmd's port statistics: one row for each stretch at one rate, summed over its ports."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import FCS, Reading, add_steps, by_totals, steady_steps

SIGN = re.compile(r"NIC statistics for port|Accumulated forward statistics")
IF_EMPTY = """testpmd shows no rate that it generated or received; run it with --stats-period 1, and
keep the line that names its forwarding mode. Its closing totals need --set run_seconds=N"""

_PORT = re.compile(r"NIC statistics for port +(\d+)")
_VALUE = re.compile(r"\b([RT][Xx]-(?:packets|missed|pps|bps)): *(\d{1,20})\b")
_MODE = re.compile(
    r"\b(\w{1,20}) packet forwarding (?:mode|with|-|packets)|(?:--forward-mode[= ]|set fwd )(\w+)"
)
_GENERATING = ("txonly", "flowgen")  # In its other modes, testpmd sends on what it has received.


@dataclass(frozen=True)
class _Display:
    """One showing of all ports, or the totals that `stop` prints, which name no port."""

    line: int
    generating: bool
    ports: set[str] = field(default_factory=set)
    values: Counter[str] = field(default_factory=Counter)

    def reading(self) -> Reading:
        def frame(way: str) -> float:
            pps, bps = self.values[f"{way}-pps"], self.values[f"{way}-bps"]
            return bps / 8 / pps + FCS if pps and bps else 0  # DPDK's counters leave out the FCS.

        rates = self.values["Tx-pps"], self.values["Rx-pps"]
        counts = self.values["TX-packets"], self.values["RX-packets"]
        whole = Reading((self.line,), *rates, frame("Tx"), frame("Rx"), *counts)
        return whole if self.generating else replace(whole, offered_pps=0, sent_frame=0, sent=0)


def read(log: Log) -> None:
    displays = _displays(log)
    totals = [display.reading() for display in displays if not display.ports]
    if totals and "run_seconds" in log.settings:
        steps = [by_totals(reading, log) for reading in totals]
    else:
        readings = [display.reading() for display in displays if display.ports]
        steps = steady_steps(readings, log.notes)
    add_steps(log, steps)
    if not all(display.generating for display in displays):
        log.notes.append("Tx is an offered rate only after the log names txonly or flowgen")
    if any(display.values["RX-missed"] for display in displays):
        log.notes.append("RX-missed is above 0: this host lost packets that the switch delivered")


def _displays(log: Log) -> list[_Display]:
    displays: list[_Display] = []
    generating = inside = False
    for number, line in enumerate(log.lines, start=1):
        if mode := _MODE.search(line):
            generating = (mode[1] or mode[2]) in _GENERATING
        elif port := _PORT.search(line):
            if not displays or not displays[-1].ports or port[1] in displays[-1].ports:
                displays.append(_Display(number, generating))
            displays[-1].ports.add(port[1])
            inside = True
        elif "Accumulated forward statistics" in line:
            displays.append(_Display(number, generating))
            inside = True
        elif "####" in line or "++++" in line:
            inside = False
        elif inside and "Stats reg" not in line:  # which is one queue's part
            displays[-1].values.update({name: int(n) for name, n in _VALUE.findall(line)})
    if inside:
        raise log.error(displays[-1].line, "these statistics are cut off; copy them whole")
    return displays
