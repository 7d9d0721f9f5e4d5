"""Pktgen-DPDK's main page, copied as text: one row a page, from its packet rates alone."""

import re
from dataclasses import dataclass, field

from netsm4.records.logs.found import Found, Log, add_step

KIND = "sweep"
SIGN = re.compile(r"Pkts/s +(?:Max/)?Rx")

# Labels without their spaces. Older pages show `highest/now`; newer ones, a line for each.
_RATES = {
    "pkts/smax/rx": "rx",
    "max/tx": "tx",
    "pkts/srx": "rx",
    "tx": "tx",
    "pkts/srxmax": "highest rx",
    "txmax": "highest tx",
}
_RATE = re.compile(r"(?:(\d{1,15})/)?(\d{1,15})")
_SIZE_LABEL = re.compile(r"Pkt ?Size/(?:Rx:)?Tx Burst *:")
_SIZE = re.compile(r"\b(\d{1,5}) */ *\d+")


@dataclass(frozen=True)
class _Page:
    """Each rate has a value for each port, then the total."""

    line: int
    rates: dict[str, list[int]] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)


def read(log: Log) -> Found:
    found = Found()
    for page in _pages(log):
        if "tx" not in page.rates:
            raise log.error(page.line, "no Tx line follows this one; copy the whole main page")
        received, sent = page.rates["rx"], page.rates["tx"]
        if not sent[-1] and not received[-1]:
            received, sent = (page.rates.get(f"highest {way}", [0]) for way in ("rx", "tx"))
            moved = sent[-1] or received[-1]
            outcome = "its highest rates are taken" if moved else "it is left out"
            found.notes.append(f"the page at line {page.line} shows no traffic now, so {outcome}")
            if not moved:
                continue
        sizes = {size for size, pps in zip(page.sizes, sent, strict=False) if pps}
        frame = sizes.pop() if len(sizes) == 1 else None
        # A host that only sends, or only receives, knows nothing of the other rate.
        add_step(found, log, sent[-1] or None, received[-1] or None, frame, None)
    if not found.rows:
        raise log.error(
            len(log.lines), "no page of Pktgen shows traffic; copy its main page, as text, in a run"
        )
    found.notes.append("Pktgen's MBits/s line is not used; wire_gbps assumes the size sent")
    return found


def _pages(log: Log) -> list[_Page]:
    pages: list[_Page] = []
    for number, line in enumerate(log.lines, start=1):
        label, _, values = line.partition(":")
        name = _RATES.get("".join(label.lstrip("#").lower().split()))
        if name == "rx":
            pages.append(_Page(number))
        if pages and name:
            cells = re.sub(r" ?/ *", "/", values.replace(",", "")).split()
            rates = [rate for rate in map(_RATE.fullmatch, cells) if rate]
            if not rates or len(rates) != len(cells):
                shown = values.strip()[:40]
                raise log.error(number, f"{shown!r} is no packet rate; copy the page again")
            pages[-1].rates[name] = [int(rate[2]) for rate in rates]
            if rates[-1][1]:
                pages[-1].rates[f"highest {name}"] = [int(rate[1] or 0) for rate in rates]
        elif pages and (size := _SIZE_LABEL.search(line)):
            pages[-1].sizes[:] = map(int, _SIZE.findall(line[size.end() :]))
    return pages
