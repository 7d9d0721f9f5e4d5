"""Every point that was read, whether or not a paper's figure has a place for it."""

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, exhibit
from netsm4.analysis.figures import choosing
from netsm4.analysis.figures.choosing import required
from netsm4.analysis.summaries import stacked


def all_throughput(evidence: Evidence) -> Exhibit:
    """Each peak rate, beside the highest that lost at most 0.1%."""
    rates = choosing.unpublished(evidence.rates)
    points = required(rates, choosing.RATE_COLUMNS, "loop_ports", "payload_bytes")
    caption = "The mean over trials of the peak received, and of the highest rate without loss."
    columns = ["program", "payload_bytes", "loop_ports", "gbps", "lossless_gbps", "mpps", "source"]
    return exhibit("all-throughput", "All throughput", caption, points, columns)


def all_latency(evidence: Evidence) -> Exhibit:
    """Each mean latency, beside the median and the tail."""
    points = required(evidence.latencies, choosing.LATENCY_COLUMNS, "loop_ports", "payload_bytes")
    caption = "The mean over trials of each trial's mean; median and tail are over all samples."
    columns = ["program", "payload_bytes", "loop_ports", "latency_us", "median_us", "p99_us"]
    return exhibit("all-latency", "All latency", caption, points, [*columns, "samples", "source"])


def all_rdma(evidence: Evidence) -> Exhibit:
    """Each RDMA rate and round trip."""
    rows = stacked([evidence.rdma_rates, evidence.round_trips])
    points = required(rows, choosing.RDMA_COLUMNS.format("gbps or rtt_us"), "link_gbps", "bytes")
    columns = ["program", "link_gbps", "bytes", "loop_ports", "gbps", "rtt_us", "source"]
    return exhibit("all-rdma", "All RDMA results", "The mean over trials.", points, columns)


def conformance(evidence: Evidence) -> Exhibit:
    """Each compiled program's run on Intel's model."""
    runs = evidence.records["conformance"]
    runs = runs.assign(origin=runs["file"].astype(str) + ":" + runs["line"].astype(str))
    points = required(runs, "runs on Intel's model (data/compiler/model.csv)")
    caption = "Packets that left Intel's model of Tofino 1, compared with the software switch's."
    columns = ["program", "control_path", "packets", "mismatches", "outcome", "source"]
    return exhibit("conformance", "Runs on Intel's model", caption, points, columns)
