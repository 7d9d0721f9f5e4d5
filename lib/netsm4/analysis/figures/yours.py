"""The user's own results, whatever their programs and ports."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, drawn, tabled
from netsm4.analysis.figures.choosing import LATENCY_ROWS, RATE_ROWS, required

SECTION = Section("Your data")
_MOST_STEPS = 2000  # of one distribution; more could not be seen, and would swell a PDF


@SECTION.add("Throughput in your data", "The highest rate of payload of each program in your data.")
def throughput(evidence: Evidence) -> Exhibit:
    points = required(evidence.rates.query("given"), f"{RATE_ROWS} of your own")
    return drawn(points, "payload_bytes", "gbps")


@SECTION.add("Latency in your data", "The mean latency of each program in your data.")
def latency(evidence: Evidence) -> Exhibit:
    points = required(evidence.latencies.query("given"), f"{LATENCY_ROWS} of your own")
    return drawn(points, "payload_bytes", "latency_us")


@SECTION.add(
    "Distribution of latency",
    "The fraction of all samples, over all trials, that took at most each time (a CDF).",
)
def latency_cdf(evidence: Evidence, payload_bytes: int | None = None) -> Exhibit:
    points = evidence.latencies.query("samples > 1")
    if payload_bytes is not None:
        points = points[points["payload_bytes"] == payload_bytes]
    points = required(points, f"{LATENCY_ROWS} with several samples", "payload_bytes")
    steps = []
    for point in points.to_dict("records"):
        values = np.sort(point["each_sample"])
        counts = np.unique(np.linspace(0, len(values), _MOST_STEPS).round().astype(int))
        series = {
            k: point[k] for k in ("program", "source", "setup", "payload_bytes", "loop_ports")
        }
        step = {"latency_us": values[(counts - 1).clip(0)], "share": counts / len(values)}
        steps.append(pd.DataFrame(series | step))
    figure = drawn(pd.concat(steps), "latency_us", "share")
    columns = ["program", "payload_bytes", "median_us", "p99_us", "samples"]
    summary = tabled(points.drop(columns="bars"), *columns)
    return replace(summary, draw=figure.draw, chart=figure.chart)
