"""For each published result that the model does not reach, the assumption that would reach it."""

import math
from collections.abc import Iterator

import pandas as pd

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.analysis.figures import choosing
from netsm4.model.latency import latency_ns, round_trip_ns
from netsm4.model.parameters import INTERNAL_GBPS, PASS_NS, PIPE_PPS
from netsm4.model.ports import SM4_SPLIT, Cost, payload_gbps, throughput

_COLUMNS = ["id", "claim", "assumption", "assumed", "would_need", "unit"]
_Solved = tuple[str, str, str, float, float, str]


def assumptions(evidence: Evidence) -> pd.DataFrame:
    """List the assumptions that fall short of a published result, each with the value it needs."""
    one_group = "program == 'sm4-4x2-paper' and chip == '' and payload_bytes == 64"
    counted = choosing.required(evidence.loops.query(one_group), choosing.LOOP_ROWS)
    point, cost = next(choosing.costs(counted))
    rows = pd.DataFrame([*_net_sm4(evidence, cost), *_missed(evidence)], columns=_COLUMNS)
    rows["origin"] = rows["id"].map(evidence.numbers.origin)
    rows.loc[rows["id"].str.startswith("sm4."), "origin"] += "\n" + point["origin"]
    if (short := rows.query("would_need > assumed")).empty:
        raise Skipped("no published result that the model falls short of")
    return short


def _net_sm4(evidence: Evidence, cost: Cost) -> Iterator[_Solved]:
    """Solve for NET-SM4's results. `cost` is that of one 64 B group in the as-published build."""
    name = "sm4.thirty_ports.gbps"
    claim = f"{evidence.number(name):g} Gbps on {SM4_SPLIT.front} loop ports"
    pps = evidence.number(name) / payload_gbps(1, cost.payload_bytes)
    pipes, inputs = SM4_SPLIT.pipes or 0, SM4_SPLIT.inputs
    passes, pipe = pps * cost.passes, PIPE_PPS.value
    yield name, claim, "passes per second", pipes * pipe / 1e9, passes / 1e9, "G"
    needed = math.ceil(passes / pipe)
    yield name, claim, "pipes, at one pass per clock cycle", pipes, needed, "pipes"
    one_port = throughput(cost, SM4_SPLIT).caps["input ports"] / inputs
    yield name, claim, "input ports", inputs, math.ceil(pps / one_port), "ports"

    name = "sm4.latency_low"
    outside = evidence.number(name) - latency_ns(cost) / 1e3
    claim = f"a latency of at least {evidence.number(name):g} µs"
    yield name, claim, "time outside the switch", 0, round(outside, 1), "µs"

    # Each of the four crossings of a switch takes that many more passes than in clear.
    name = "sm4.rtt_overhead"
    short = 1e3 * evidence.number(name) - (round_trip_ns(cost, cost) - round_trip_ns())
    claim = f"{evidence.number(name):g} µs more for an RDMA round trip"
    if cost.loops:
        needed = round(PASS_NS.value + short / (4 * cost.loops))
        yield name, claim, "time of a pass for 64 B", round(PASS_NS.value), needed, "ns"


def _missed(evidence: Evidence) -> Iterator[_Solved]:
    """Solve for other papers' results on the internal ports, whose rate comes from P4-AES."""
    setups = evidence.records["hardware"]
    internal = set(setups["id"][setups["internal_ports"] > 0])
    for point in evidence.validation.to_dict("records"):
        if point["id"] in internal and not point["within_aim"] and point["cap"] == "loop ports":
            claim = f"{point['system']}: {point['published']:g} {point['unit']}"
            gbps = INTERNAL_GBPS.value
            needed = round(gbps * point["published"] / point["modelled"], 1)
            yield point["id"], claim, "speed of an internal port", gbps, needed, "Gbps"
