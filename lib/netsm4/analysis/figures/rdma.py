"""RDMA across two switches: the paper's Fig. 8, our designs, and the ports that a link needs."""

from typing import Any

import pandas as pd

from netsm4.analysis import pairing
from netsm4.analysis.builds import marked_in_setup
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, drawn, tabled
from netsm4.analysis.figures import choosing
from netsm4.analysis.figures.choosing import OURS, required, rows_of
from netsm4.analysis.plots import Chart
from netsm4.analysis.tables import number
from netsm4.model.ports import loop_ports_for
from netsm4.records.reading import stacked

LINK_GBPS = (10, 25, 40, 50, 100)
_OF_THE_PAPER = ("clear", "encrypted", "sm4-4x2")
_RATES, _TRIPS = (choosing.RDMA_ROWS.format(column) for column in ("gbps", "rtt_us"))


def fig8a(evidence: Evidence) -> Exhibit:
    """Draw RDMA throughput against the link's speed, with and without encryption."""
    points = required(_of_the_paper(evidence.rdma_rates), _RATES)
    if (x := _varying(points, "link_gbps", "bytes")) == "link_gbps":
        points = _best_on_each_link(points, evidence.rate_pairs)
    sizes = " to ".join(dict.fromkeys(map(number, points["bytes"].agg(["min", "max"]))))
    chart = Chart(_drops_marked(points, evidence), x, "gbps", along=("bytes",))
    return drawn("fig8a", chart, "link_gbps", "bytes", "loop_ports", sizes=sizes)


def fig8b(evidence: Evidence) -> Exhibit:
    """Draw the round-trip time with and without encryption, and the paper's overhead."""
    points = required(_of_the_paper(_round_trips(evidence)), _TRIPS)
    overhead = evidence.number("sm4.rtt_overhead")
    stated: dict[str, Any] = {"program": "sm4-4x2", "source": "published", "overhead_us": overhead}
    stated["origin"] = evidence.number_origin("sm4.rtt_overhead")
    clear = points[points["program"] == "clear"].sort_values(["bytes", "rtt_us"])
    for first in clear.head(1).to_dict("records"):
        stated |= {name: first[name] for name in ("link_gbps", "bytes")}
        stated |= {"rtt_us": first["rtt_us"] + overhead, "remark": "derived"}
    x = _varying(points, "bytes", "link_gbps")
    chart = Chart(stacked([points, pd.DataFrame([stated])]), x, "rtt_us")
    return drawn("fig8b", chart, "link_gbps", "bytes", "overhead_us", overhead=overhead)


def rdma_throughput(evidence: Evidence) -> Exhibit:
    """Draw the modelled RDMA throughput of every design, on one loop port and on many."""
    points = required(_modelled(evidence.rdma_rates), f"modelled {_RATES}")
    size = points["bytes"].mode().max()
    points = _drops_marked(points[points["bytes"] == size], evidence)
    return drawn("rdma-throughput", Chart(points, "link_gbps", "gbps", log=True), size=size)


def rdma_latency(evidence: Evidence) -> Exhibit:
    """Draw the modelled RDMA round-trip time of every design."""
    points = required(_modelled(_round_trips(evidence)), f"modelled {_TRIPS}")
    return drawn("rdma-latency", Chart(points, "bytes", "rtt_us", log=True), "overhead_us")


def loop_ports(evidence: Evidence) -> Exhibit:
    """Tabulate the loop ports that each link speed needs."""
    rows = [
        point | {f"for_{speed}_gbps": loop_ports_for(cost, speed) for speed in LINK_GBPS}
        for point, cost in choosing.costs(rows_of(evidence.loops, "sm4-4x2", *OURS, new=True))
        if cost.payload_bytes >= 64
    ]
    points = required(pd.DataFrame(rows), choosing.LOOP_ROWS, "payload_bytes")
    columns = ["program", "payload_bytes", *(f"for_{speed}_gbps" for speed in LINK_GBPS)]
    return tabled("loop-ports", points, *columns)


def all_rdma(evidence: Evidence) -> Exhibit:
    """Tabulate each RDMA rate and round trip."""
    rows = stacked([evidence.rdma_rates, evidence.round_trips])
    points = required(rows, choosing.RDMA_ROWS.format("gbps or rtt_us"), "link_gbps", "bytes")
    columns = ["program", "link_gbps", "bytes", "loop_ports", "gbps", "rtt_us"]
    return tabled("all-rdma", points, *columns)


def _of_the_paper(points: pd.DataFrame) -> pd.DataFrame:
    shown = points.index.isin(rows_of(points, *_OF_THE_PAPER, new=True).index)
    return points[shown | (points["source"] == "measured")]


def _modelled(points: pd.DataFrame) -> pd.DataFrame:
    return points[points["source"] == "modelled"]


def _varying(points: pd.DataFrame, usual: str, other: str) -> str:
    """Choose the horizontal axis. A run of many sizes on one link is drawn against size."""
    return other if points[usual].nunique() == 1 < points[other].nunique() else usual


def _best_on_each_link(points: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Keep each series' result that the verdict uses on each link, or else its highest."""
    one, place = ["source", "program", "setup", "link_gbps"], ["source", "link_gbps", "bytes"]
    deciding = pairing.deciding_rates(pairs)[[*one, "bytes", "gbps"]].assign(decides=True)
    ranked = points.merge(deciding, "left").sort_values(["decides", "gbps"], ascending=False)
    best = ranked[ranked["program"] != "clear"].drop_duplicates(one)
    mates = ranked[ranked["program"] == "clear"].merge(best[place].drop_duplicates())
    alone = pd.concat([mates, ranked[ranked["program"] == "clear"]]).drop_duplicates(one)
    kept = pd.concat([best, mates, alone]).drop_duplicates([*one, "bytes", "gbps"])
    measured = kept["bytes"].where(kept["source"] == "measured")
    sizes = measured.map("{:,.0f} B".format, na_action="ignore")
    return kept.assign(remark=sizes.where((kept["program"] != "clear") & (measured.nunique() > 1)))


def _round_trips(evidence: Evidence) -> pd.DataFrame:
    """List the round trips. An encrypted one has its overhead over the same setup in clear."""
    trips, pairs = evidence.round_trips, evidence.round_trip_pairs
    added = (pairs["rtt_us"] - pairs["clear"]).where(pairs["unusable"] == "")
    points = stacked([trips[trips["program"] == "clear"], pairs.assign(overhead_us=added)])
    return _drops_marked(points, evidence)


def _drops_marked(points: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """Mark a program that drops RoCE's short packets, since the model gives it a rate anyway."""
    dropped = points["program"].map(pairing.roce_dropped(evidence.records["carried"]))
    return marked_in_setup(points, (dropped > 0) & (points["source"] == "modelled"), "drops ACKs")
