"""MoonGen's closing summaries: one row a run, summed over its devices."""

import re
from dataclasses import dataclass

from netsm4.records.logs.found import Found, Log, add_step

KIND = "sweep"
SIGN = re.compile(r"\] (?:RX|TX): [\d.]+ (?:\(StdDev|Mpps)")

_COUNTER = re.compile(r"\[(?P<name>[^\[\]]{1,80})\] (?P<way>RX|TX): (?P<mpps>\d+\.?\d*) ")
_TOTAL = re.compile(r"total (\d{1,20}) packets with (\d{1,20}) bytes")


@dataclass(frozen=True)
class _Summary:
    pps: float
    packets: int
    octets: int


_Run = dict[tuple[str, str], _Summary]


def read(log: Log) -> Found:
    runs: list[_Run] = []
    for number, line in enumerate(log.lines, start=1):
        # Threads write over each other, so a summary may follow the start of another line.
        counters = list(_COUNTER.finditer(line))
        ends = [counter.start() for counter in counters[1:]] + [len(line)]
        for counter, end in zip(counters, ends, strict=False):
            rest = line[counter.end() : end]
            if not rest.startswith("(StdDev"):
                continue
            if not (total := _TOTAL.search(rest)):
                raise log.error(number, "this summary is cut off; mend the line or run again")
            key = counter["way"], counter["name"]
            if not runs or key in runs[-1]:
                runs.append({})
            runs[-1][key] = _Summary(float(counter["mpps"]) * 1e6, int(total[1]), int(total[2]))
    if not runs:
        raise log.error(
            len(log.lines), "the log ends before MoonGen's summary; let the run finish by itself"
        )
    found = Found(notes=["MoonGen's rates are its means over the whole run"])
    for run in runs:
        (offered, sent_bytes), (received, received_bytes) = _total(run, "TX"), _total(run, "RX")
        add_step(found, log, offered, received, sent_bytes, received_bytes)
    return found


def _total(run: _Run, way: str) -> tuple[float | None, float | None]:
    """The rate and mean frame of one direction. A script's own counters repeat the devices'."""
    named = {name: summary for (direction, name), summary in run.items() if direction == way}
    parts = [s for name, s in named.items() if name.startswith("Device")] or list(named.values())
    packets = sum(part.packets for part in parts)
    frame = sum(part.octets for part in parts) / packets if packets else None
    return (sum(part.pps for part in parts) if parts else None), frame
