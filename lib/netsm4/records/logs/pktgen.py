"""Pktgen-DPDK's main page, copied as text: one row a page, from its packet rates alone."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import FCS, IDLE_PPS, Reading, add_steps

SIGN = re.compile(r"Pkts/s +(?:Max/)?Rx")
IF_EMPTY = "no page of Pktgen shows traffic; copy its main page, as text, during a run"

# What each label's cells hold, in three generations of the page. Labels are without their spaces.
# The maxima are never used: Pktgen keeps them through any change of size or rate.
_RATES = {
    "pkts/smax/rx": ("highest", "rx"),
    "max/tx": ("highest", "tx"),
    "pkts/srx": ("rx",),
    "tx": ("tx",),
    "pkts/srx:tx": ("rx", "tx"),
}
_LABEL = re.compile(r"((?:Rx:Tx|[^:]){1,40}?)(?<!Rx(?=:Tx)):")
_COUNT = re.compile(r"\d{1,15}|\d{1,3}(?:[,.'’]\d{3}){1,4}")
_SIZE_LABEL = re.compile(r"Pkt ?Size/(?:Rx:)?Tx Burst *:")
_SIZE = re.compile(r"\b(\d{1,5}) */ *\d+")
_TYPE = re.compile(r"\b(IPv4|IPv6|ARP|Other) */ *(\w+):")
_HEADERS = {"IPv4": 20, "IPv6": 40, "UDP": 8, "TCP": 20, "ICMP": 8}


@dataclass(frozen=True)
class _Page:
    """One copy of the main page. Each rate has a value for each port, and then the total."""

    line: int
    rates: dict[str, list[int]] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    types: list[tuple[str, str]] = field(default_factory=list)

    def reading(self) -> Reading:
        """Return the total rates, with the size and headers if all sending ports agree on them."""
        received, sent = (self.rates[way] for way in ("rx", "tx"))
        ports = [port for port, pps in enumerate(sent[: len(self.sizes)]) if pps >= IDLE_PPS]
        sizes = {self.sizes[port] for port in ports}
        types = {self.types[port] for port in ports if port < len(self.types)} or {("IPv4", "UDP")}
        layers = types.pop()
        known = not types and _HEADERS.keys() >= set(layers)
        frame = sizes.pop() if len(sizes) == 1 else 0
        around = 14 + FCS + sum(_HEADERS[layer] for layer in layers) if known else None
        return Reading((self.line,), sent[-1], received[-1], frame, around=around)


def read(log: Log) -> None:
    pages, steps = _pages(log), list[Reading]()
    for page in pages:
        if "tx" not in page.rates:
            raise log.error(page.line, "no Tx line follows this one; copy the whole main page")
    for before, now in pairwise([Reading(()), *(page.reading() for page in pages)]):
        if replace(before, lines=now.lines) == now and not now.idle:
            log.notes.append(f"the page at line {now.lines[0]} repeats the last, so it is left out")
        else:
            steps.append(now)
    add_steps(log, steps)
    log.notes.append("Pktgen's MBits/s line is not used; wire_gbps assumes the size sent")


def _pages(log: Log) -> list[_Page]:
    pages: list[_Page] = []
    for number, line in enumerate(log.lines, start=1):
        label = _LABEL.match(line.lstrip("# \t"))
        names = _RATES.get("".join(label[1].lower().split()), ()) if label else ()
        if "rx" in names:
            pages.append(_Page(number))
        if not pages:
            continue
        if label and names:
            values = label.string[label.end() :]
            cells = [
                re.split("[/:]", cell) for cell in re.sub(r" ?([/:]) *", r"\1", values).split()
            ]
            whole = (len(cell) == len(names) and all(map(_COUNT.fullmatch, cell)) for cell in cells)
            if not cells or not all(whole):
                shown = values.strip()[:40]
                raise log.error(number, f"{shown!r} is not a packet rate; copy the page again")
            for at, name in enumerate(names):
                pages[-1].rates[name] = [int(re.sub(r"\D", "", cell[at])) for cell in cells]
        elif size := _SIZE_LABEL.search(line):
            pages[-1].sizes[:] = map(int, _SIZE.findall(line[size.end() :]))
        elif "VLAN ID" in line:
            pages[-1].types[:] = _TYPE.findall(line)
    return pages
