"""Show the user's own results, and list every point that was read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netsm4.analysis import builds, citations
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, drawn, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import BASELINES, OURS, PAPER, SHARES, required, rows_of
from netsm4.analysis.plots import Chart
from netsm4.model.parameters import INTERNAL_FRAME_BYTES

_TAIL = ("median_us", "p99_us", "samples")
_MOST_STEPS = 2000  # of one distribution; more could not be seen, and would swell a PDF


def throughput(evidence: Evidence) -> Exhibit:
    """Draw the throughput of every program in the user's data, on any ports."""
    points = required(evidence.rates.query("given"), f"{choosing.RATE_ROWS} of your own")
    return drawn("throughput", Chart(points, "payload_bytes", "gbps"))


def latency(evidence: Evidence) -> Exhibit:
    """Draw the mean latency of every program in the user's data."""
    points = required(evidence.latencies.query("given"), f"{choosing.LATENCY_ROWS} of your own")
    return drawn("latency", Chart(points, "payload_bytes", "latency_us"))


def latency_cdf(evidence: Evidence, payload_bytes: int | None = None) -> Exhibit:
    """Draw the cumulative distribution of the latency samples, at every payload or at one."""
    points = evidence.latencies.query("samples > 1")
    if payload_bytes is not None:
        points = points[points["payload_bytes"] == payload_bytes]
    points = required(points, f"{choosing.LATENCY_ROWS} with several samples", "payload_bytes")
    keys = ["program", "source", "setup", "payload_bytes", "loop_ports"]
    steps = []
    for point, rows in evidence.samples.merge(points[keys]).groupby(keys):
        values = np.sort(rows["latency_us"])
        counts = np.unique(np.linspace(0, len(values), _MOST_STEPS).round().astype(int))
        step = {"latency_us": values[(counts - 1).clip(0)], "share": counts / len(values)}
        steps.append(pd.DataFrame(dict(zip(keys, point, strict=True)) | step))
    figure = drawn("latency-cdf", Chart(pd.concat(steps), "latency_us", "share"))
    summary = tabled(figure.name, points.drop(columns="bars"), "program", "payload_bytes", *_TAIL)
    return replace(summary, draw=figure.draw, chart=figure.chart)


def all_throughput(evidence: Evidence) -> Exhibit:
    """Tabulate each peak rate, beside the highest rate that lost at most 0.1%."""
    rates = choosing.unpublished(evidence.rates)
    points = required(rates, choosing.RATE_ROWS, "loop_ports", "payload_bytes")
    columns = ["program", "payload_bytes", "loop_ports", "gbps", "lossless_gbps", "mpps"]
    frames = INTERNAL_FRAME_BYTES[0], INTERNAL_FRAME_BYTES[-1]
    table = tabled("all-throughput", points, *columns, frames=frames)
    return replace(table, chart=Chart(points, "payload_bytes", "gbps"))


def all_latency(evidence: Evidence) -> Exhibit:
    """Tabulate each mean latency, beside the median and the 99th percentile."""
    points = required(evidence.latencies, choosing.LATENCY_ROWS, "loop_ports", "payload_bytes")
    columns = ["program", "payload_bytes", "loop_ports", "latency_us", *_TAIL]
    chart = Chart(points, "payload_bytes", "latency_us")
    return replace(tabled("all-latency", points, *columns), chart=chart)


def all_keys(evidence: Evidence) -> Exhibit:
    """Tabulate the keys that each build holds, and what stopped a larger count."""
    points = shared.key_counts(choosing.unpublished(evidence.keys))
    return tabled("all-keys", points, "program", "keys", "note")


def all_resources(evidence: Evidence) -> Exhibit:
    """Tabulate the resources of both builds of the paper's designs, and of our own designs."""
    rows = rows_of(evidence.resources, *PAPER, *BASELINES, *OURS, "sm4-esp", new=True)
    return shared.resource_table("all-resources", choosing.unpublished(rows))


def systems(evidence: Evidence) -> Exhibit:
    """Tabulate every program's loops, frame, throughput, keys and resources."""
    counted = required(evidence.loops[evidence.loops["chip"] == ""], choosing.LOOP_ROWS)
    columns = ["program", "payload_bytes", "loops", "loop_frame_bytes", "gbps", "keys", *SHARES]
    return tabled("systems", shared.overview(evidence, counted), *columns, "stages")


def conformance(evidence: Evidence) -> Exhibit:
    """Tabulate each compiled program's run on Intel's model."""
    runs = builds.with_one_chip_column(evidence.records["conformance"])
    runs = runs.assign(origin=citations.of_each_row(runs), setup=runs["chip"])
    points = required(runs, "runs on Intel's model (data/compiler/model.csv)")
    columns = ["program", "control_path", "packets", "mismatches", "outcome"]
    return tabled("conformance", points, *columns)
