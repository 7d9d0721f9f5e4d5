"""What the paper does not have: the hardened builds, our own designs, and a second chip."""

import pandas as pd

from netsm4.analysis import builds, citations, ratios, series, summaries
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, drawn, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import OURS, PAPER, hardened, on_one_port, required, rows_of
from netsm4.analysis.plots import Chart
from netsm4.model.ports import SM4_SPLIT, best_split, throughput
from netsm4.programs.timed import is_timed
from netsm4.records.reading import stacked
from netsm4.targets import TOFINO2

ESP = "sm4-esp"
_DESIGNS = ("sm4-4x2", *OURS)


def faster(evidence: Evidence) -> Exhibit:
    """Draw the throughput of our designs and of the paper's on one loop port."""
    points = _with_ours(hardened(on_one_port(evidence.rates), *_DESIGNS), choosing.RATE_ROWS)
    return drawn("faster", Chart(points, "payload_bytes", "gbps"))


def faster_latency(evidence: Evidence) -> Exhibit:
    """Draw the latency of our designs and of the paper's hardened configurations."""
    rows = hardened(on_one_port(evidence.latencies), *PAPER, *OURS)
    chart = Chart(_with_ours(rows, choosing.LATENCY_ROWS), "payload_bytes", "latency_us")
    return drawn("faster-latency", chart)


def faster_peak(evidence: Evidence) -> Exhibit:
    """Draw the throughput of our designs on as many loop ports as the paper uses."""
    rates = hardened(choosing.at_peak(evidence.rates), *_DESIGNS, "chacha20")
    points = _with_ours(rates, "throughput rows on more than two loop ports")
    return drawn("faster-peak", Chart(points, "payload_bytes", "gbps"), "cap")


def speedup(evidence: Evidence) -> Exhibit:
    """Tabulate the throughput of our designs over that of the paper's design."""
    rates = choosing.unpublished(on_one_port(evidence.rates))
    base = hardened(rates[rates["saturated"]], "sm4-4x2")
    pairs = ratios.pairs(base, rows_of(rates, *OURS), "gbps", "source")
    points = required(pairs, f"payload with throughput rows of sm4-4x2 and {' or '.join(OURS)}")
    points = points.rename(columns={"before": "paper_gbps"})
    return tabled("speedup", points, "program", "payload_bytes", "gbps", "paper_gbps", "ratio")


def hardened_throughput(evidence: Evidence) -> Exhibit:
    """Draw the modelled throughput of the hardened builds of the papers' designs."""
    rates = hardened(on_one_port(evidence.rates), *PAPER, *choosing.BASELINES)
    points = required(rates[rates["source"] == "modelled"], f"modelled {choosing.RATE_ROWS}")
    return drawn("hardened-throughput", Chart(points, "payload_bytes", "gbps"))


def best_ports(evidence: Evidence) -> Exhibit:
    """Tabulate the modelled peak of each design, if its ports are shared out in the best way."""
    rows = []
    for point, cost in choosing.costs(rows_of(evidence.loops, *_DESIGNS, "chacha20", new=True)):
        ports = best_split(cost)
        rate = throughput(cost, ports)
        rows.append(point | {"gbps": rate.gbps, "loop_ports": ports.front, "cap": rate.cap})
    points = required(pd.DataFrame(rows), choosing.LOOP_ROWS, "payload_bytes")
    return tabled("best-ports", points, "program", "payload_bytes", "loop_ports", "gbps", "cap")


def scaling(evidence: Evidence) -> Exhibit:
    """Draw the throughput at 64 B against the number of loop ports."""
    ports = range(1, SM4_SPLIT.front + 1)
    counted, rates = (
        rows_of(rows, *_DESIGNS, new=True) for rows in (evidence.loops, evidence.rates)
    )
    modelled = shared.modelled_on(counted[counted["payload_bytes"] == 64], ports)
    parts = [rates[rates["source"] != "modelled"], modelled, shared.uncapped(evidence, ports)]
    points = stacked(parts).query("payload_bytes == 64")
    several = points.groupby(["program", "source"])["loop_ports"].transform("nunique") > 1
    wanted = f"{choosing.RATE_ROWS} of one program at 64 B on several numbers of loop ports"
    chart = Chart(required(points[several], wanted), "loop_ports", "gbps")
    return drawn("scaling", chart, "cap")


def esp(evidence: Evidence) -> Exhibit:
    """Draw the throughput of sm4-esp against packet size, beside the paper's design."""
    return drawn("esp", _esp_chart(evidence, evidence.rates, "gbps", choosing.RATE_ROWS))


def esp_latency(evidence: Evidence) -> Exhibit:
    """Draw the latency of sm4-esp against packet size, beside the paper's design."""
    chart = _esp_chart(evidence, evidence.latencies, "latency_us", choosing.LATENCY_ROWS)
    return drawn("esp-latency", chart)


def tofino2(evidence: Evidence) -> Exhibit:
    """Draw the throughput on Tofino 2, beside that of the same programs on Tofino 1."""
    rates = choosing.unpublished(on_one_port(evidence.rates))
    rates = choosing.whole_groups(rates[rates["payload_bytes"] <= 384])
    wanted = f"{choosing.RATE_ROWS} of {TOFINO2.label} on one loop port"
    ported = required(rates[rates["target"] == TOFINO2.name], wanted)["program"]
    return drawn("tofino2", Chart(rates[rates["program"].isin(ported)], "payload_bytes", "gbps"))


def tofino2_builds(evidence: Evidence) -> Exhibit:
    """Tabulate each build for Tofino 2: its loops, modelled rate and resources, or its refusal."""
    counted, built = (
        rows[(rows["target"] == TOFINO2.name) & ~rows["program"].map(is_timed).astype(bool)]
        for rows in (evidence.loops, evidence.resources)
    )
    if counted.empty and built.empty:
        raise Skipped(f"no counted passes or resources of {TOFINO2.label}")
    others = built[~built["program"].isin(counted["program"])]
    parts = [others.assign(note=others["reason"].map(summaries.plain_refusal))]
    parts += [] if counted.empty else [shared.overview(evidence, counted).assign(note="")]
    columns = ["program", "payload_bytes", "loops", "gbps", "latency_us", *choosing.SHARES]
    columns += ["stages", "note"]
    points = stacked(parts).reindex(columns=[*columns, "source", "setup", "origin"])
    return tabled("tofino2-builds", series.in_order(points), *columns)


def _with_ours(points: pd.DataFrame, wanted: str) -> pd.DataFrame:
    required(rows_of(points, *OURS), f"{wanted} of {' or '.join(OURS)}")
    return points


def _esp_chart(evidence: Evidence, points: pd.DataFrame, y: str, wanted: str) -> Chart:
    points = rows_of(choosing.unpublished(on_one_port(points)), ESP, "sm4-4x2")
    required(rows_of(points, ESP), f"{wanted} of {ESP} on one loop port")
    mixes = rows_of(on_one_port(builds.with_one_chip_column(evidence.records["mix"])), ESP)
    mixes = mixes.assign(
        payload_bytes=mixes["mean_bytes"],
        latency_us=mixes["mean_latency_ns"] / 1e3,
        setup=mixes["mix"],
        origin=citations.of_each_row(mixes),
    )
    points = stacked([points[points["program"] != "sm4-4x2"], mixes])
    return Chart(points, "payload_bytes", y, x_label="Bytes encrypted per packet")
