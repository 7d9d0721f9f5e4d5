"""What the paper does not have: the hardened builds, our own designs, and a second chip."""

import pandas as pd

from netsm4.analysis import builds, citations, ratios
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, drawn, tabled
from netsm4.analysis.figures import choosing, sentences, shared
from netsm4.analysis.figures.choosing import OURS, PAPER, hardened, on_one_port, required, rows_of
from netsm4.analysis.figures.sentences import HARDENED, LATENCY, ON_TOFINO2, ONE_PORT, RDMA
from netsm4.programs.builds import WITH_SWITCH
from netsm4.programs.timed import is_timed
from netsm4.records.reading import stacked
from netsm4.targets import PER_STAGE, TOFINO2

SECTION = Section("Our designs")
_OURS = """sm4-fast and sm4-wide do more rounds in each pass through the chip, and sm4-ctr uses
counter mode. All three are hardened: they have what a real network needs, such as a policy and key
rotation. So they stand beside the hardened builds of the paper's designs."""
_ESP = """sm4-esp encrypts and authenticates a whole IP packet. The paper's design encrypts a
payload of whole 64 B groups, and authenticates nothing. IMIX, a usual mix of packet sizes, is
marked at its mean size."""
_ADDED = ("loops", "sram", "tcam", "phv", "stages")


@SECTION.add("Throughput of our designs", f"{ONE_PORT} {_OURS}")
def faster(evidence: Evidence) -> Exhibit:
    points = _beside_ours(on_one_port(evidence.rates), choosing.RATE_ROWS, "sm4-4x2")
    return drawn(points, "payload_bytes", "gbps")


@SECTION.add("Latency of our designs", f"{LATENCY} {_OURS}")
def faster_latency(evidence: Evidence) -> Exhibit:
    points = _beside_ours(on_one_port(evidence.latencies), choosing.LATENCY_ROWS, *PAPER)
    return drawn(points, "payload_bytes", "latency_us")


@SECTION.add(
    "Peak throughput of our designs",
    f"The highest rate of payload when most ports loop packets. {_OURS}",
    modelled=f"{sentences.PIPES} {sentences.FLOWS}",
)
def faster_peak(evidence: Evidence) -> Exhibit:
    rates, wanted = choosing.at_peak(evidence.rates), "throughput rows on more than two loop ports"
    return drawn(_beside_ours(rates, wanted, "sm4-4x2", "chacha20"), "payload_bytes", "gbps", "cap")


@SECTION.add(
    "Gain of our designs over the paper's",
    f"Throughput on one loop port, divided by that of the hardened NET-SM4(4,2). {_OURS}",
)
def speedup(evidence: Evidence) -> Exhibit:
    rates = choosing.unpublished(on_one_port(evidence.rates))
    base = hardened(rates[rates["saturated"]], "sm4-4x2")
    pairs = ratios.pairs(base, rows_of(rates, *OURS), "gbps", "source")
    points = required(pairs, f"payload with throughput rows of sm4-4x2 and {' or '.join(OURS)}")
    points = points.rename(columns={"before": "paper_gbps"})
    return tabled(points, "program", "payload_bytes", "gbps", "paper_gbps", "ratio")


@SECTION.add("Throughput of the hardened builds", f"{ONE_PORT} {HARDENED}")
def hardened_throughput(evidence: Evidence) -> Exhibit:
    rates = hardened(on_one_port(evidence.rates), *PAPER, *choosing.BASELINES)
    return drawn(choosing.modelled(rates, choosing.RATE_ROWS), "payload_bytes", "gbps")


@SECTION.add(
    "What hardening costs",
    f"""{HARDENED} Throughput is modelled for one looped front port, and added resources are in
    percentage points of a pipe.""",
)
def hardening(evidence: Evidence) -> Exhibit:
    counted = rows_of(evidence.loops, *choosing.OF_EACH_PAPER)
    alike = [counted["program"].map(builds.design_of), "payload_bytes", "setup"]
    both_built = counted.groupby(alike)["program"].transform("nunique") == 2
    found = shared.overview(evidence, required(counted[both_built], choosing.LOOP_ROWS))
    found = found.drop_duplicates("program").set_index("program")
    after = found[found.index.isin(choosing.OF_EACH_PAPER)]
    before = found.loc[after.index.map(builds.as_published)].set_axis(after.index)
    columns = {
        "as_published_gbps": before["gbps"],
        "hardened_gbps": after["gbps"],
        "added_frame_bytes": after["loop_frame_bytes"] - before["loop_frame_bytes"],
        **{f"added_{name}": (after[name] - before[name]).round(2) for name in _ADDED},
    }
    points = after.assign(**columns, origin=before["origin"] + "\n" + after["origin"])
    return tabled(points.reset_index(), "program", "payload_bytes", *columns)


@SECTION.add(
    "What fits beside each SM4 program",
    """The numbers say what the program leaves free in one pipe of Tofino 1. A pipe has room for 192
    tables, 16 in each stage, and a full stage takes no further table however much memory it has
    left. The last column says whether the compiler fits our reference switch into the same pipe.
    That switch has two MAC tables of 32,768 entries, 65,536 host routes, 8,192 prefixes, ECMP over
    4,096 members, an ACL of 2,048 rules, and a count-min sketch of three rows of 32,768 cells.""",
)
def coexistence(evidence: Evidence) -> Exhibit:
    built = evidence.resources.query("chip == '' and source != 'published'")
    found = {row["program"]: row for row in built.to_dict("records")}
    stages = rows_of(evidence.as_read("stages").query("chip == ''"), *PAPER, *OURS, "sm4-esp")
    rows = []
    for program, used in stages[stages["program"].isin(found)].groupby("program"):
        alone, both = found[program], found.get(f"{program}{WITH_SWITCH}", {})
        origin = citations.joined([both.get("origin"), alone["origin"], *used["origin"]])
        rows.append(
            alone
            | {"source": (both or alone)["source"], "origin": origin}
            | {f"free_{unit}": 100 - alone[unit] for unit in ("sram", "tcam")}
            | {"free_tables": shared.TABLES - used["tables"].sum()}
            | {"full_stages": (used["tables"] == PER_STAGE["tables"]).sum()}
            | {"reference_switch": _fit(both) if both else "not compiled"}
        )
    points = required(pd.DataFrame(rows), "compiler's records of each stage of an SM4 program")
    free = ["free_sram", "free_tcam", "free_tables", "full_stages"]
    return tabled(points, "program", *free, "reference_switch")


@SECTION.add("Throughput of authenticated encryption (IPsec ESP)", f"{ONE_PORT} {_ESP}")
def esp(evidence: Evidence) -> Exhibit:
    return _esp(evidence, evidence.rates, "gbps", choosing.RATE_ROWS)


@SECTION.add("Latency of authenticated encryption (IPsec ESP)", f"{LATENCY} {_ESP}")
def esp_latency(evidence: Evidence) -> Exhibit:
    return _esp(evidence, evidence.latencies, "latency_us", choosing.LATENCY_ROWS)


@SECTION.add(
    "RDMA throughput of our designs",
    """The throughput of RDMA messages through two switches. A flat line has too few loop ports to
    fill the link. Our counter mode, sm4-ctr, carries packets of any size.""",
    modelled=RDMA,
)
def rdma_throughput(evidence: Evidence) -> Exhibit:
    points = choosing.modelled(evidence.rdma_rates, choosing.RDMA_ROWS.format("gbps"))
    size = points["bytes"].mode().max()
    note = f"The results are for messages of {size:,.0f} B."
    return drawn(points[points["bytes"] == size], "link_gbps", "gbps", note=note, log=True)


@SECTION.add(
    "RDMA round-trip time of our designs",
    f"The round-trip time of an RDMA message through two switches. {RDMA}",
)
def rdma_latency(evidence: Evidence) -> Exhibit:
    points = choosing.modelled(evidence.round_trips, choosing.RDMA_ROWS.format("rtt_us"))
    return drawn(points, "bytes", "rtt_us", "overhead_us", log=True)


@SECTION.add(
    "Throughput on Tofino 1 and Tofino 2",
    f"""{ONE_PORT} Unless the legend says otherwise, the chip is Tofino 1 and the port carries 100
    Gbps.""",
    modelled=ON_TOFINO2,
)
def tofino2(evidence: Evidence) -> Exhibit:
    rates = choosing.unpublished(on_one_port(evidence.rates))
    rates = choosing.whole_groups(rates[rates["payload_bytes"] <= 384])
    wanted = f"{choosing.RATE_ROWS} of {TOFINO2.label} on one loop port"
    ported = required(rates[rates["target"] == TOFINO2.name], wanted)["program"]
    return drawn(rates[rates["program"].isin(ported)], "payload_bytes", "gbps")


@SECTION.add(
    "Builds for Tofino 2",
    "Each percentage is a share of one Tofino 2 pipe. These rows decide no claim.",
    modelled=f"Throughput and latency are modelled for one looped 100 Gbps port. {ON_TOFINO2}",
)
def tofino2_builds(evidence: Evidence) -> Exhibit:
    counted, built = (
        rows[(rows["target"] == TOFINO2.name) & ~rows["program"].map(is_timed).astype(bool)]
        for rows in (evidence.loops, evidence.resources)
    )
    others = built[~built["program"].isin(counted["program"])]
    parts = [others.assign(note=others["reason"])]
    parts += [] if counted.empty else [shared.overview(evidence, counted).assign(note="")]
    points = required(stacked(parts), f"counted passes or resources of {TOFINO2.label}")
    columns = ["program", "payload_bytes", "loops", "gbps", "latency_us", *choosing.SHARES]
    columns += ["stages", "note"]
    return tabled(points.reindex(columns=[*columns, "source", "setup", "origin"]), *columns)


def _beside_ours(points: pd.DataFrame, wanted: str, *designs: str) -> pd.DataFrame:
    """Keep our designs, which must have rows, and the hardened builds of these."""
    required(hardened(points, *OURS), f"{wanted} of {' or '.join(OURS)}")
    return hardened(points, *designs, *OURS)


def _fit(build: dict) -> str:
    if build["fits"]:
        return f"fits, in {build['stages']:.0f} stages"
    return f"does not fit: {build['reason']}"


def _esp(evidence: Evidence, points: pd.DataFrame, y: str, wanted: str) -> Exhibit:
    """Draw sm4-esp at each size and for each mix of sizes, beside the paper's design."""
    mixes = evidence.as_read("mix")
    mixes["latency_us"] = mixes["mean_latency_ns"] / 1e3
    mixes = mixes.assign(payload_bytes=mixes["mean_bytes"], setup=mixes["mix"])
    rows = rows_of(
        choosing.unpublished(on_one_port(stacked([points, mixes]))), "sm4-esp", "sm4-4x2"
    )
    required(rows_of(rows, "sm4-esp"), f"{wanted} of sm4-esp on one loop port")
    rows = rows[rows["program"] != "sm4-4x2"]
    return drawn(rows, "payload_bytes", y, x_label="Bytes encrypted per packet")
