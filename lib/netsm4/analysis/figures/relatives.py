"""The figures and tables of P4-AES, SipID and the slides on ChaCha primitives."""

from collections.abc import Sequence

import pandas as pd

from netsm4.analysis import citations, series
from netsm4.analysis.builds import marked_in_setup
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, drawn, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import required, rows_of
from netsm4.analysis.plots import Chart
from netsm4.analysis.style import KNOWN
from netsm4.records.reading import stacked

TABLES = 12 * 16  # logical tables in a pipe of Tofino 1
AES = tuple(name for name in KNOWN if name.startswith("aes-") and not name.endswith("paper"))
HASHES = ("sipid", "sipid-ingress", "halfsiphash", "halfsiphash-ingress")
PRIMITIVES = tuple(name for name in KNOWN if name.startswith("nic-") and name != "nic-forward")

_LONGEST_INPUT = 32  # bytes, in the experiments of P4-AES and SipID


def aes_fig3(evidence: Evidence) -> Exhibit:
    """Draw the received against the offered rate of AES-128, at one and two rounds per pass."""
    return _saturation(evidence, "aes-fig3", ("aes-128", "aes-128-1round"))


def aes_fig4(evidence: Evidence) -> Exhibit:
    """Draw the peak throughput against the number of AES rounds."""
    rates = rows_of(evidence.rates[evidence.rates["payload_bytes"] == 16], *AES)
    points = required(_like_the_paper(rates, AES), f"{choosing.RATE_ROWS} of AES at 16 B")
    points["rounds"] = [evidence.number(f"aes.{name[4:7]}.rounds") for name in points["program"]]
    points["system"] = series.systems(points).str.replace(r"-\d{3}", "", regex=True)
    chart = Chart(points, "rounds", "gbps", x_label="Rounds (AES-128, AES-192, AES-256)")
    return drawn("aes-fig4", chart, "loop_ports")


def aes_resources(evidence: Evidence) -> Exhibit:
    """Tabulate the resources of P4-AES, beside the bounds in section 5.2 of its paper."""
    wanted = f"{choosing.RESOURCE_ROWS} of an AES program"
    points = required(rows_of(choosing.unpublished(evidence.resources), *AES), wanted)
    build, stages = ["program", "source", "target"], evidence.records["stages"]
    points = points.join(stages.groupby(build)["tables"].sum() * 100 / TABLES, on=build)
    if not stages.empty:
        cited = points[build].merge(citations.of_each_group(stages, build), "left", build)
        both = zip(points["origin"], cited["origin"], strict=True)
        points["origin"] = list(map(citations.joined, both))
    bounds = {name: evidence.number(f"aes.{name}") for name in ("sram", "tables", "vliw")}
    stated = {"program": "aes-256", "source": "published", "setup": "upper bounds", **bounds}
    stated["origin"] = citations.joined(evidence.number_origin(f"aes.{name}") for name in bounds)
    points = series.in_order(stacked([points, pd.DataFrame([stated])]))
    columns = ["program", "sram", "tables", "vliw", "tcam", "phv", "stages"]
    return tabled("aes-resources", points, *columns)


def sipid_fig2(evidence: Evidence) -> Exhibit:
    """Draw the received against the offered rate of SipID, with and without rounds in egress."""
    return _saturation(evidence, "sipid-fig2", HASHES[:2])


def sipid_fig3(evidence: Evidence) -> Exhibit:
    """Draw the hash rate against the length of the input."""
    rates = _like_the_paper(_in_mpps(evidence.rates), HASHES)
    points = required(rates, f"{choosing.RATE_ROWS} of sipid or halfsiphash")
    chart = Chart(points, "payload_bytes", "mpps", x_label="Input (B)", y_label="Million hashes/s")
    return drawn("sipid-fig3", chart, "loop_ports")


def sipid_table5(evidence: Evidence) -> Exhibit:
    """Tabulate the resources of SipID."""
    return shared.resource_table("sipid-table5", rows_of(evidence.resources, *HASHES))


def chacha_throughput(evidence: Evidence) -> Exhibit:
    """Draw the published message rates of the ChaCha primitives on a SmartNIC."""
    points = rows_of(_in_mpps(evidence.rates), "nic-forward", *PRIMITIVES, "host-enc")
    stated = points["source"] == "published"
    chips = ", ".join(sorted(set(points["chip"][stated])))
    points = points.assign(
        setup=points["setup"].mask(stated & (points["setup"] == points["chip"]), "")
    )
    chart = Chart(
        points, "payload_bytes", "mpps", "bars", x_label="Message (B)", y_label="Million messages/s"
    )
    return drawn("chacha-throughput", chart, "chip", chips=chips)


def chacha_latency(evidence: Evidence) -> Exhibit:
    """Tabulate how far the primitives on a SmartNIC reduce latency against the host."""
    numbers = evidence.numbers[evidence.numbers.index.str.startswith("primitives.latency_cut_")]
    by_size = numbers.assign(origin=numbers.index.map(evidence.number_origin)).groupby(
        "payload_bytes"
    )
    stated = by_size.agg(
        least_cut=("value", "min"),
        greatest_cut=("value", "max"),
        origin=("origin", citations.joined),
    )
    parts = [stated.reset_index().assign(source="published"), _latency_cuts(evidence.latencies)]
    points = stacked(parts).sort_values("payload_bytes", kind="stable")
    return tabled("chacha-latency", points, "payload_bytes", "least_cut", "greatest_cut")


def _latency_cuts(latencies: pd.DataFrame) -> pd.DataFrame:
    """Find the primitives' least and greatest cut in latency, in percent, by size and setup."""
    alike = ["payload_bytes", "source", "own_setup"]
    host = rows_of(latencies, "host-enc")[[*alike, "latency_us", "origin"]]
    both = rows_of(latencies, *PRIMITIVES).merge(
        host[host["latency_us"] > 0], on=alike, suffixes=("", "_host")
    )
    both["cut"] = 100 * (1 - both["latency_us"] / both["latency_us_host"])
    both["origin"] += "\n" + both["origin_host"]
    groups = both.groupby(["payload_bytes", "source", "setup"])
    return groups.agg(
        least_cut=("cut", "min"), greatest_cut=("cut", "max"), origin=("origin", citations.joined)
    ).reset_index()


def _saturation(evidence: Evidence, name: str, programs: Sequence[str]) -> Exhibit:
    """Draw received against offered rate. A published peak is marked where the two are equal."""
    peaks = evidence.rates[evidence.rates["source"] == "published"]
    peaks = peaks.assign(offered_mpps=peaks["mpps"], received_mpps=peaks["mpps"])
    rows = stacked([evidence.curves, peaks]).query("payload_bytes == 16")
    wanted = f"{choosing.SWEEP_ROWS} of {' or '.join(programs)} at 16 B"
    points = required(_like_the_paper(rows, programs), wanted)
    points["remark"] = pd.Series("peak", points.index).where(points["source"] == "published")
    return drawn(name, Chart(points, "offered_mpps", "received_mpps"), "loop_ports")


def _like_the_paper(points: pd.DataFrame, programs: Sequence[str]) -> pd.DataFrame:
    """Keep the rows on two loop ports, as P4-AES and SipID ran, and measured rows on any ports.

    A program of the user's own joins them only if it was measured in the same way.
    """
    points = rows_of(points, *programs, new=True)
    two, measured = points["loop_ports"] == 2, points["source"] == "measured"
    front = points["port_kind"] != "internal"
    alike = two & measured & ~front & (points["payload_bytes"] <= _LONGEST_INPUT)
    setups = points["setup"].str.replace("internal ports(, )?", "", regex=True)
    marked = marked_in_setup(points.assign(setup=setups), front, "front ports")
    return marked[points["program"].isin(KNOWN) & (two | measured) | alike]


def _in_mpps(rates: pd.DataFrame) -> pd.DataFrame:
    """Move the interval of each point from its `gbps` to its `mpps`."""
    scale = (rates["mpps"] / rates["gbps"]).fillna(0)
    return rates.assign(low=rates["low"] * scale, high=rates["high"] * scale)
