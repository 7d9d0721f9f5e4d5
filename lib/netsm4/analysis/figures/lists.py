"""Tables of every point, also of those that no figure has a place for."""

from dataclasses import replace

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import BASELINES, OURS, PAPER, SHARES, required, rows_of
from netsm4.analysis.figures.sentences import FLOWS, HARDENED, INSIDE, ON_TOFINO2, RDMA, RESOURCES
from netsm4.analysis.plots import Chart
from netsm4.model.parameters import INTERNAL_FRAME_BYTES
from netsm4.records.reading import stacked

SECTION = Section("All results")


@SECTION.add(
    "All programs side by side",
    """Each program on Tofino 1, with a payload of 64 B or the nearest size that it takes. Loops are
    counted in the software switch, throughput is modelled for one looped front port, and keys and
    resources come from the compiler.""",
)
def systems(evidence: Evidence) -> Exhibit:
    counted = required(evidence.loops.query("chip == ''"), choosing.LOOP_ROWS)
    columns = ["program", "payload_bytes", "loops", "loop_frame_bytes", "gbps", "keys", *SHARES]
    return tabled(shared.overview(evidence, counted), *columns, "stages")


@SECTION.add(
    "All throughput results",
    "The highest rate that was received, and the highest that lost almost no packets.",
    modelled=f"""{FLOWS} The model of the chip's internal loop ports is validated only for frames of
    {INTERNAL_FRAME_BYTES[0]} to {INTERNAL_FRAME_BYTES[-1]} B. {ON_TOFINO2}""",
)
def all_throughput(evidence: Evidence) -> Exhibit:
    rates = choosing.unpublished(evidence.rates)
    points = required(rates, choosing.RATE_ROWS, "loop_ports", "payload_bytes")
    columns = ["program", "payload_bytes", "loop_ports", "gbps", "lossless_gbps", "mpps"]
    return replace(tabled(points, *columns), chart=Chart(points, "payload_bytes", "gbps"))


@SECTION.add(
    "All latency results",
    "The mean latency, and the median and the 99th percentile of all samples.",
    modelled=f"{INSIDE} {ON_TOFINO2}",
)
def all_latency(evidence: Evidence) -> Exhibit:
    points = required(evidence.latencies, choosing.LATENCY_ROWS, "loop_ports", "payload_bytes")
    results = ["latency_us", "median_us", "p99_us", "samples"]
    table = tabled(points, "program", "payload_bytes", "loop_ports", *results)
    return replace(table, chart=Chart(points, "payload_bytes", "latency_us"))


@SECTION.add(
    "All RDMA results",
    "The throughput and the round-trip time of RDMA messages through two switches.",
    modelled=RDMA,
)
def all_rdma(evidence: Evidence) -> Exhibit:
    rows = stacked([evidence.rdma_rates, evidence.round_trips])
    points = required(rows, choosing.RDMA_ROWS.format("gbps or rtt_us"), "link_gbps", "bytes")
    return tabled(points, "program", "link_gbps", "bytes", "loop_ports", "gbps", "rtt_us")


@SECTION.add(
    "Keys that each build holds",
    """The largest number of keys that worked, of those that were tried. Our hardened P4-ChaCha and
    P4-AES store keys in another way than the published programs do, so they test no claim.""",
)
def all_keys(evidence: Evidence) -> Exhibit:
    points = required(choosing.unpublished(evidence.keys), choosing.KEY_ROWS)
    return tabled(points, "program", "keys", "note")


@SECTION.add("Hardware resources of each build", f"{RESOURCES} {HARDENED}")
def all_resources(evidence: Evidence) -> Exhibit:
    rows = rows_of(evidence.resources, *PAPER, *BASELINES, *OURS, "sm4-esp", new=True)
    return shared.resource_table(choosing.unpublished(rows))


@SECTION.add(
    "Runs on Intel's model of the chip",
    """Each compiled program ran on Intel's model of the chip, and its packets were compared with
    those of our software switch. The chip is Tofino 1 unless a row names another.""",
)
def conformance(evidence: Evidence) -> Exhibit:
    points = required(
        evidence.as_read("conformance"), "runs on Intel's model (data/compiler/model.csv)"
    )
    return tabled(points, "program", "control_path", "packets", "mismatches", "outcome")
