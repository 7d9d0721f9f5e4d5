"""NET-SM4's Figs. 6 to 8 and its two tables, each with the series that the paper has."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from netsm4.analysis import pairing
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, drawn
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import BASELINES, PAPER, of_the_paper, on_one_port, required
from netsm4.analysis.figures.sentences import INSIDE, LATENCY, ONE_PORT, PIPES, RDMA, RESOURCES
from netsm4.analysis.plots import Marks
from netsm4.analysis.style import look
from netsm4.analysis.tables import number
from netsm4.model.ports import SM4_SPLIT
from netsm4.records.reading import stacked

SECTION = Section("The NET-SM4 paper")
_COMPARED = ("sm4-4x2", *BASELINES)
# The paper does not state these points outright, and a figure says so beside each.
_REMARKS = {
    "chacha.one_port.gbps": "derived",
    "chacha.twenty_nine_ports.gbps": "derived",
    "sm4.thirty_ports.gbps": "payload assumed",
}
_DERIVED = "The paper gives P4-ChaCha's point only as a percentage, from which we derived it."
_NAMES = "NET-SM4(n,m) encrypts n blocks at once, with m rounds in ingress and m more in egress."
_KEYS = """The number of keys that a switch holds at once. A count marked ≥ is the largest that
worked of those that were tried, so the true limit may be higher."""


@SECTION.add(
    "Fig. 6(a): Throughput of NET-SM4, P4-ChaCha and P4-AES on one loop port",
    f"{ONE_PORT} {_DERIVED}",
    modelled="""P4-AES as published encrypts one block per packet, so our hardened build, which
    encrypts several, stands in for the extension that the paper compares with.""",
)
def fig6a(evidence: Evidence) -> Exhibit:
    return _rates(evidence, of_the_paper(on_one_port(evidence.rates), *_COMPARED), "one loop port")


@SECTION.add(
    "Fig. 6(b): Peak throughput of NET-SM4 and P4-ChaCha",
    f"""The highest rate of payload when most ports loop packets: in the paper, 30 for NET-SM4 and
    29 for P4-ChaCha. The paper does not say at which payload it peaks, and we assume 64 B.
    {_DERIVED}""",
    modelled=f"{PIPES} NET-SM4 is therefore also drawn without it.",
)
def fig6b(evidence: Evidence) -> Exhibit:
    rates = of_the_paper(choosing.at_peak(evidence.rates), "sm4-4x2", "chacha20")
    points = stacked([rates, shared.uncapped(evidence, [SM4_SPLIT.front])])
    return _rates(evidence, points, "more than two loop ports", "cap")


@SECTION.add(
    "Fig. 6(c): Keys that NET-SM4, P4-ChaCha and P4-AES hold",
    f"""{_KEYS} The paper gives only an upper bound (≤) for P4-AES. Our reproductions of P4-ChaCha
    and P4-AES are written for a single key, so they test no limit and are not drawn.""",
)
def fig6c(evidence: Evidence) -> Exhibit:
    rows = of_the_paper(evidence.keys, *_COMPARED)
    ours = rows["program"].isin(BASELINES) & rows["source"].str.startswith("compiler")
    return _keys(rows[~ours], log=True)


@SECTION.add("Table I: Hardware resources of NET-SM4, P4-ChaCha and P4-AES", RESOURCES)
def table1(evidence: Evidence) -> Exhibit:
    return shared.resource_table(of_the_paper(evidence.resources, *_COMPARED))


@SECTION.add(
    "Fig. 7(a): Throughput of NET-SM4's four configurations",
    f"{ONE_PORT} {_NAMES}",
    modelled="(2,2) and (4,1) loop equally often, so their lines lie on each other.",
)
def fig7a(evidence: Evidence) -> Exhibit:
    return _rates(evidence, of_the_paper(on_one_port(evidence.rates), *PAPER), "one loop port")


@SECTION.add("Fig. 7(b): Latency of NET-SM4's four configurations", f"{LATENCY} {_NAMES}", INSIDE)
def fig7b(evidence: Evidence) -> Exhibit:
    rows = of_the_paper(on_one_port(evidence.latencies), *PAPER)
    points = required(rows, f"{choosing.LATENCY_ROWS} of these programs on one loop port")
    low, high = evidence.number("sm4.latency_low"), evidence.number("sm4.latency_high")

    def band(axes: Axes) -> Marks:
        mark = axes.axhspan(low, high, color=look("sm4-4x2").colour, alpha=0.12, lw=0)
        axes.set_ylim(top=max(axes.get_ylim()[1], 1.05 * high))
        return {"Paper's range for (4,2)": mark}

    note = f"The paper gives only a range, {low:g} to {high:g} µs."
    return drawn(points, "payload_bytes", "latency_us", note=note, reference=band)


@SECTION.add(
    "Fig. 7(c): Keys that NET-SM4's four configurations hold",
    f"{_KEYS} The paper's text gives a number for only two configurations. {_NAMES}",
)
def fig7c(evidence: Evidence) -> Exhibit:
    return _keys(of_the_paper(evidence.keys, *PAPER))


@SECTION.add("Table II: Hardware resources of NET-SM4's four configurations", RESOURCES)
def table2(evidence: Evidence) -> Exhibit:
    return shared.resource_table(of_the_paper(evidence.resources, *PAPER))


@SECTION.add(
    "Fig. 8(a): RDMA throughput with and without encryption",
    """The throughput of RDMA messages through two switches. If there are several links, each has
    its best result. Headers take a part of the link, so a design fills the link if it keeps up with
    the unencrypted traffic. The paper's text gives no numbers.""",
    modelled=f"Our modelled switches do best with 30 loop ports each. {RDMA}",
)
def fig8a(evidence: Evidence) -> Exhibit:
    points = required(_rdma_of_the_paper(evidence.rdma_rates), choosing.RDMA_ROWS.format("gbps"))
    if (x := _varying(points, "link_gbps", "bytes")) == "link_gbps":
        points = _best_on_each_link(points)
    sizes = " to ".join(dict.fromkeys(map(number, points["bytes"].agg(["min", "max"]))))
    note, columns = (
        f"The results are for messages of {sizes} B.",
        ("link_gbps", "bytes", "loop_ports"),
    )
    return drawn(points, x, "gbps", *columns, note=note, along=("bytes",))


@SECTION.add(
    "Fig. 8(b): RDMA round-trip time with and without encryption",
    """The round-trip time of an RDMA message through two switches. The paper gives only the time
    that encryption adds, so its point is drawn that far above the smallest unencrypted message.""",
    modelled=RDMA,
)
def fig8b(evidence: Evidence) -> Exhibit:
    points = required(_rdma_of_the_paper(evidence.round_trips), choosing.RDMA_ROWS.format("rtt_us"))
    overhead = evidence.number("sm4.rtt_overhead")
    stated: dict[str, Any] = {"program": "sm4-4x2", "source": "published", "overhead_us": overhead}
    stated["origin"] = evidence.numbers.origin["sm4.rtt_overhead"]
    clear = points[points["program"] == "clear"].sort_values(["bytes", "rtt_us"])
    for first in clear.head(1).to_dict("records"):
        stated |= {name: first[name] for name in ("link_gbps", "bytes")}
        stated |= {"rtt_us": first["rtt_us"] + overhead, "remark": "derived"}
    x, note = _varying(points, "bytes", "link_gbps"), f"That time is {overhead:g} µs."
    points = stacked([points, pd.DataFrame([stated])])
    return drawn(points, x, "rtt_us", "link_gbps", "bytes", "overhead_us", note=note)


def _rates(evidence: Evidence, rows: pd.DataFrame, ports: str, *columns: str) -> Exhibit:
    points = required(rows, f"{choosing.RATE_ROWS} of these programs on {ports}")
    remarks = {evidence.numbers.origin[name]: text for name, text in _REMARKS.items()}
    if points["lossless_gbps"][points["source"] == "measured"].notna().any():
        columns += ("lossless_gbps",)
    points["remark"] = points["origin"].map(remarks)
    return drawn(points, "payload_bytes", "gbps", *columns)


def _keys(rows: pd.DataFrame, log: bool = False) -> Exhibit:
    points = required(rows, choosing.KEY_ROWS)
    at_least = (points["possible"] > points["keys"]) | (points["source"] == "compiler")
    at_most = (points["program"] == "aes-256") & (points["source"] == "published")
    signs = at_least.map({True: "≥", False: ""}).mask(at_most, "≤")
    points["remark"] = signs + points["keys"].map("{:,.0f}".format)
    return drawn(points, "program", "keys", "note", kind="bars", log=log)


def _rdma_of_the_paper(points: pd.DataFrame) -> pd.DataFrame:
    rows = choosing.rows_of(points, "clear", "encrypted", "sm4-4x2", new=True)
    return points[points.index.isin(rows.index) | (points["source"] == "measured")]


def _varying(points: pd.DataFrame, usual: str, other: str) -> str:
    """Choose the horizontal axis. A run of many sizes on one link is drawn against size."""
    return other if points[usual].nunique() == 1 < points[other].nunique() else usual


def _best_on_each_link(points: pd.DataFrame) -> pd.DataFrame:
    """Keep the pairs that the verdict uses, and the best of each series that is in no pair."""
    best = pairing.best_rates(points[points["program"] != "clear"])
    mates = pd.DataFrame(best["baseline"].dropna().tolist())
    clear = stacked([mates, pairing.best_rates(points[points["program"] == "clear"])])
    sizes = best["bytes"][best["source"] == "measured"]
    best["remark"] = sizes.map("{:,.0f} B".format) if sizes.nunique() > 1 else ""
    wanted = (clear.index < len(mates)) | ~clear.duplicated(["source", "setup", "link_gbps"])
    return stacked([best, clear[wanted].drop_duplicates("origin")])
