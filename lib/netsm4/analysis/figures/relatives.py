"""The figures and tables of P4-AES, SipID and the slides on ChaCha primitives."""

from collections.abc import Sequence

import pandas as pd

from netsm4.analysis import citations, series
from netsm4.analysis.builds import marked_in_setup
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, drawn, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import required, rows_of
from netsm4.analysis.figures.sentences import RESOURCES
from netsm4.analysis.style import KNOWN
from netsm4.records.reading import stacked

SECTION = Section("Related papers")
AES = tuple(name for name in KNOWN if name.startswith("aes-") and not name.endswith("paper"))
HASHES = ("sipid", "sipid-ingress", "halfsiphash", "halfsiphash-ingress")
PRIMITIVES = tuple(name for name in KNOWN if name.startswith("nic-") and name != "nic-forward")

_LONGEST_INPUT = 32  # bytes, in the experiments of P4-AES and SipID
_INTERNAL = "Packets loop through the chip's two internal ports unless the legend says otherwise."
_PEAK = "The paper gives only the peak, which we draw as if it was reached without loss."
_OVERLOAD = """Past the peak, the model assumes that a full loop port drops new and half-finished
packets alike. No published number tests that."""


@SECTION.add(
    "P4-AES Fig. 3: Received rate as the offered rate rises",
    f"Each packet carries one block of 16 B. {_INTERNAL} {_PEAK}",
    modelled=_OVERLOAD,
)
def aes_fig3(evidence: Evidence) -> Exhibit:
    return _saturation(evidence, ("aes-128", "aes-128-1round"))


@SECTION.add(
    "P4-AES Fig. 4: Throughput by key size",
    f"""The highest throughput with one block of 16 B per packet. P4-AES does two rounds in each
    pass through the chip, and its variant does one. {_INTERNAL}""",
)
def aes_fig4(evidence: Evidence) -> Exhibit:
    rates = rows_of(evidence.rates.query("payload_bytes == 16"), *AES)
    points = required(_like_the_paper(rates, AES), f"{choosing.RATE_ROWS} of AES at 16 B")
    points["rounds"] = [evidence.number(f"aes.{name[4:7]}.rounds") for name in points["program"]]
    points["system"] = series.systems(points).str.replace(r"-\d{3}", "", regex=True)
    label = "Rounds (AES-128, AES-192, AES-256)"
    return drawn(points, "rounds", "gbps", "loop_ports", x_label=label)


@SECTION.add(
    "P4-AES section 5.2: Hardware resources",
    "Each percentage is a share of one Tofino 1 pipe. The paper gives only upper bounds.",
)
def aes_resources(evidence: Evidence) -> Exhibit:
    wanted = f"{choosing.RESOURCE_ROWS} of an AES program"
    points = required(rows_of(choosing.unpublished(evidence.resources), *AES), wanted)
    stages = evidence.as_read("stages").groupby(build := ["program", "source", "target"])
    points = points.join(stages.agg(tables=("tables", "sum"), of=("origin", "\n".join)), on=build)
    points["tables"] *= 100 / shared.TABLES
    points["origin"] = points[["origin", "of"]].apply(citations.joined, axis="columns")
    bounds = {name: evidence.number(f"aes.{name}") for name in ("sram", "tables", "vliw")}
    stated = {"program": "aes-256", "source": "published", "setup": "upper bounds", **bounds}
    stated["origin"] = citations.joined(evidence.numbers.origin[f"aes.{name}"] for name in bounds)
    points = series.in_order(stacked([points, pd.DataFrame([stated])]))
    return tabled(points, "program", *bounds, "tcam", "phv", "stages")


@SECTION.add(
    "SipID Fig. 2: Received rate as the offered rate rises",
    f"Each packet carries an input of 16 B. {_INTERNAL} {_PEAK}",
    modelled=_OVERLOAD,
)
def sipid_fig2(evidence: Evidence) -> Exhibit:
    return _saturation(evidence, HASHES[:2])


@SECTION.add(
    "SipID Fig. 3: Hash rate by input size",
    f"The highest number of inputs that the switch hashes per second. {_INTERNAL}",
)
def sipid_fig3(evidence: Evidence) -> Exhibit:
    rates = _like_the_paper(_in_mpps(evidence.rates), HASHES)
    points = required(rates, f"{choosing.RATE_ROWS} of sipid or halfsiphash")
    labels = {"x_label": "Input (B)", "y_label": "Million hashes/s"}
    return drawn(points, "payload_bytes", "mpps", "loop_ports", **labels)


@SECTION.add("SipID Table 5: Hardware resources", RESOURCES)
def sipid_table5(evidence: Evidence) -> Exhibit:
    return shared.resource_table(rows_of(evidence.resources, *HASHES))


@SECTION.add(
    "ChaCha primitives on a SmartNIC: Throughput",
    """The published message rates on a SmartNIC and on its host. ENC and DEC encrypt and decrypt,
    and AUTH_set and AUTH_test add and check a tag. Our own port of these primitives runs on a
    switch, so it is not drawn here.""",
)
def chacha_throughput(evidence: Evidence) -> Exhibit:
    points = rows_of(_in_mpps(evidence.rates), "nic-forward", *PRIMITIVES, "host-enc")
    stated = points["source"] == "published"
    note = f"The SmartNIC is the {', '.join(sorted(set(points['chip'][stated])))}."
    points = points.assign(setup=points["setup"].mask(stated, ""))
    labels = {"x_label": "Message (B)", "y_label": "Million messages/s"}
    return drawn(points, "payload_bytes", "mpps", "chip", note=note, kind="bars", **labels)


@SECTION.add(
    "ChaCha primitives on a SmartNIC: Latency",
    """How much lower the latency is on the SmartNIC than with encryption on the host, for the
    primitive that gains least and for the one that gains most.""",
)
def chacha_latency(evidence: Evidence) -> Exhibit:
    stated = evidence.numbers[evidence.numbers.index.str.startswith("primitives.latency_cut_")]
    alike = ["payload_bytes", "source", "own_setup"]
    host = rows_of(evidence.latencies.query("latency_us > 0"), "host-enc")
    cuts = rows_of(evidence.latencies, *PRIMITIVES).merge(host, on=alike, suffixes=("", "_host"))
    cuts["value"] = 100 * (1 - cuts["latency_us"] / cuts["latency_us_host"])
    cuts["origin"] += "\n" + cuts["origin_host"]
    groups = stacked([stated, cuts]).groupby(["payload_bytes", "source", "setup"], as_index=False)
    points = groups.agg(
        least_cut=("value", "min"), greatest_cut=("value", "max"), origin=("origin", "\n".join)
    )
    return tabled(points, "payload_bytes", "least_cut", "greatest_cut")


def _saturation(evidence: Evidence, programs: Sequence[str]) -> Exhibit:
    """Draw received against offered rate. A published peak is marked where the two are equal."""
    peaks = evidence.rates[evidence.rates["source"] == "published"]
    peaks = peaks.assign(offered_mpps=peaks["mpps"], received_mpps=peaks["mpps"])
    rows = stacked([evidence.curves, peaks]).query("payload_bytes == 16")
    wanted = f"{choosing.SWEEP_ROWS} of {' or '.join(programs)} at 16 B"
    points = required(_like_the_paper(rows, programs), wanted)
    points["remark"] = pd.Series("peak", points.index).where(points["source"] == "published")
    return drawn(points, "offered_mpps", "received_mpps", "loop_ports")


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
