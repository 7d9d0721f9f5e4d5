"""NET-SM4's Figs. 6 and 7 and its two tables, each with the series that the paper has."""

import pandas as pd
from matplotlib.axes import Axes

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, drawn
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import BASELINES, PAPER, of_the_paper, on_one_port, required
from netsm4.analysis.plots import Chart, Marks
from netsm4.analysis.style import look
from netsm4.model.ports import SM4_SPLIT
from netsm4.records.reading import stacked

_COMPARED = ("sm4-4x2", *BASELINES)
# The paper does not state these points outright, and a figure says so beside each.
_REMARKS = {
    "chacha.one_port.gbps": "derived",
    "chacha.twenty_nine_ports.gbps": "derived",
    "sm4.thirty_ports.gbps": "payload assumed",
}


def fig6a(evidence: Evidence) -> Exhibit:
    """Draw the throughput of NET-SM4, P4-ChaCha and P4-AES on one loop port."""
    points = of_the_paper(on_one_port(evidence.rates), *_COMPARED)
    return _rates(evidence, "fig6a", points, "one loop port")


def fig6b(evidence: Evidence) -> Exhibit:
    """Draw the peak throughput of NET-SM4 and P4-ChaCha, with most ports looped."""
    rates = of_the_paper(choosing.at_peak(evidence.rates), "sm4-4x2", "chacha20")
    points = stacked([rates, shared.uncapped(evidence, [SM4_SPLIT.front])])
    return _rates(evidence, "fig6b", points, "more than two loop ports", "cap")


def fig6c(evidence: Evidence) -> Exhibit:
    """Draw the number of keys that NET-SM4, P4-ChaCha and P4-AES hold."""
    rows = of_the_paper(evidence.keys, *_COMPARED)
    ours = rows["program"].isin(BASELINES) & rows["source"].str.startswith("compiler")
    return _keys("fig6c", rows[~ours], log=True)


def table1(evidence: Evidence) -> Exhibit:
    """Tabulate the resources of NET-SM4, P4-ChaCha and P4-AES."""
    return shared.resource_table("table1", of_the_paper(evidence.resources, *_COMPARED))


def fig7a(evidence: Evidence) -> Exhibit:
    """Draw the throughput of each configuration on one loop port."""
    points = of_the_paper(on_one_port(evidence.rates), *PAPER)
    return _rates(evidence, "fig7a", points, "one loop port")


def fig7b(evidence: Evidence) -> Exhibit:
    """Draw the latency of each configuration, and the range that the paper gives for (4,2)."""
    rows = of_the_paper(on_one_port(evidence.latencies), *PAPER)
    points = required(rows, f"{choosing.LATENCY_ROWS} of these programs on one loop port")
    low, high = evidence.number("sm4.latency_low"), evidence.number("sm4.latency_high")

    def band(axes: Axes) -> Marks:
        mark = axes.axhspan(low, high, color=look("sm4-4x2").colour, alpha=0.12, lw=0)
        return {"Paper's range for (4,2)": mark}

    chart = Chart(points, "payload_bytes", "latency_us", reference=band)
    return drawn("fig7b", chart, low=low, high=high)


def fig7c(evidence: Evidence) -> Exhibit:
    """Draw the number of keys that each configuration holds."""
    return _keys("fig7c", of_the_paper(evidence.keys, *PAPER))


def table2(evidence: Evidence) -> Exhibit:
    """Tabulate the resources of each configuration."""
    return shared.resource_table("table2", of_the_paper(evidence.resources, *PAPER))


def _rates(evidence: Evidence, name: str, rows: pd.DataFrame, ports: str, *columns: str) -> Exhibit:
    points = required(rows, f"{choosing.RATE_ROWS} of these programs on {ports}")
    remarks = {evidence.number_origin(number): text for number, text in _REMARKS.items()}
    if points["lossless_gbps"][points["source"] == "measured"].notna().any():
        columns += ("lossless_gbps",)
    chart = Chart(points.assign(remark=points["origin"].map(remarks)), "payload_bytes", "gbps")
    return drawn(name, chart, *columns)


def _keys(name: str, rows: pd.DataFrame, log: bool = False) -> Exhibit:
    points = shared.key_counts(rows)
    at_least = points["lower_bound"] | (points["source"] == "compiler")
    at_most = (points["program"] == "aes-256") & (points["source"] == "published")
    signs = at_least.map({True: "≥", False: ""}).mask(at_most, "≤")
    points["remark"] = signs + points["keys"].map("{:,.0f}".format)
    return drawn(name, Chart(points, "program", "keys", kind="bars", log=log), "note")
