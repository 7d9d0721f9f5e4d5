"""RDMA across two switches: the paper's Fig. 8, and the loop ports that a link needs."""

import pandas as pd

from netsm4.analysis import plots
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, exhibit
from netsm4.analysis.figures import choosing
from netsm4.analysis.figures.choosing import OURS, required
from netsm4.analysis.summaries import stacked
from netsm4.model.ports import loop_ports_for

LINK_GBPS = (10, 25, 40, 50, 100)
_COLUMNS = "RDMA rows (link_gbps,encrypted,bytes,trial,{})"
_UNITS = {"bytes": "{:g} B", "link_gbps": "{:g} Gbps link", "loop_ports": "{:g} loop ports"}


def fig8a(evidence: Evidence) -> Exhibit:
    """RDMA throughput against the link's capacity, with and without encryption."""
    points = required(evidence.rdma_rates, _COLUMNS.format("gbps"))
    x = _axis(points, "link_gbps", "bytes")
    points = plots.in_order(_told_apart(points, x), x)
    caption = "Throughput of RDMA messages through two switches, with and without encryption."
    columns = ["program", "link_gbps", "bytes", "loop_ports", "gbps", "source"]
    draw = plots.chart(points, x, "gbps")
    return exhibit("fig8a", "NET-SM4 Fig. 8(a)", caption, points, columns, draw)


def fig8b(evidence: Evidence) -> Exhibit:
    """The round trip with and without encryption, and the paper's overhead."""
    points = required(evidence.round_trips, _COLUMNS.format("rtt_us"))
    x = _axis(points, "bytes", "link_gbps")
    points = plots.in_order(_told_apart(points, x), x)
    overhead = evidence.number("sm4.rtt_overhead")
    clear = points[points["program"] == "clear"].sort_values(["source", x]).head(1)
    marked = clear[["link_gbps", "bytes", "rtt_us"]].assign(
        program="sm4-4x2", source="published", setup=f"clear + {overhead:g} µs"
    )
    points = stacked([points, marked.assign(rtt_us=marked["rtt_us"] + overhead)])
    caption = (
        "The round trip through two switches; modelled times leave out hosts and cables. The "
        f"paper gives only an overhead, {overhead:g} µs, and no message size: it is marked above "
        "the first round trip in clear."
    )
    columns = ["program", "link_gbps", "bytes", "rtt_us", "source"]
    draw = plots.chart(points, x, "rtt_us")
    return exhibit("fig8b", "NET-SM4 Fig. 8(b)", caption, points, columns, draw)


def loop_ports(evidence: Evidence) -> Exhibit:
    """The loop ports that each link speed needs."""
    rows = [
        point | {f"for_{speed}_gbps": loop_ports_for(cost, speed) for speed in LINK_GBPS}
        for point, cost in choosing.costs(evidence, ("sm4-4x2", *OURS))
        if cost.payload_bytes >= 64
    ]
    if not rows:
        raise Skipped(f"no {choosing.LOOP_COLUMNS}")
    points = plots.in_order(pd.DataFrame(rows), "payload_bytes")
    caption = (
        "Looped 100 Gbps ports that each switch needs to fill one direction of a link of each "
        "speed. Both directions at once need twice as many."
    )
    columns = ["program", "payload_bytes", *(f"for_{speed}_gbps" for speed in LINK_GBPS), "source"]
    return exhibit("loop-ports", "Loop ports for a link", caption, points, columns)


def _axis(points: pd.DataFrame, usual: str, other: str) -> str:
    """A run on one link over many sizes, as perftest's -a makes, is drawn against size."""
    return other if points[usual].nunique() == 1 < points[other].nunique() else usual


def _told_apart(points: pd.DataFrame, x: str) -> pd.DataFrame:
    """Name in `setup` what differs between two points of one series at the same x."""
    words = [points["setup"]]
    for column, wording in _UNITS.items():
        counts = points.groupby(["program", "source", x])[column].transform("nunique")
        shown = (counts > 1).groupby([points["program"], points["source"]]).transform("any")
        words.append(points[column].map(wording.format).where(shown & points[column].notna(), ""))
    return points.assign(setup=[", ".join(filter(None, row)) for row in zip(*words, strict=True)])
