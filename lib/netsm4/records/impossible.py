"""Find rows that cannot be true. Each is left out, with a warning of its line and its cause."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsm4.records.formats import NOT_IN_A_SWITCH, conditions

# Each fault is the rows that have it, and a message that is formatted with one of those rows.
Faults = Iterator[tuple[pd.Series, str]]

_SLACK = 0.02  # between two counters that are read one after the other
_INTERNAL_PORT = 1.25  # the most, beside a front port's speed, that published results imply
_SHORTEST_PASS_NS = 100  # A pass through a Tofino takes several times as long.
_LONGEST_LATENCY_NS = 1e9  # A switch's buffers empty in a small part of this.
_SLOWEST_PPS = 1000  # No switch peaks below this, and every one does if Mpps are taken for pps.
_MOST_WARNINGS = 10  # of one cause
_NOTHING_ARRIVED = "nothing was received (did the run fail?)"


def possible_rows(kind: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the grouped rows that may be true, and a warning for each of the others."""
    if kind not in _CHECKS:
        return rows, []
    checked = rows.assign(in_switch=~rows["program"].str.startswith(NOT_IN_A_SWITCH))
    if kind == "sweep":
        checked["pps"] = rows["received_pps"]
    if "pps" in checked:
        checked["payload_rate"] = checked["pps"] * rows["payload_bytes"] * 8 / 1e9
    wrong, warnings = pd.Series(False, rows.index), []
    outcome = "its whole trial is left out" if kind == "sweep" else "the row is left out"
    for faulty, why in _CHECKS[kind](checked):
        new = checked[faulty & ~wrong]
        for row in new.head(_MOST_WARNINGS).to_dict("records"):
            warnings.append(f"{row['file']}:{row['line']}: {why.format_map(row)}, so {outcome}")
        if len(new) > _MOST_WARNINGS:
            warnings[-1] += f", like {len(new) - _MOST_WARNINGS:,} more"
        wrong |= faulty
    if kind == "sweep":  # The peak of the other steps is not the trial's.
        wrong = wrong.groupby(_trial(rows)).transform("any")
    return rows[~wrong].reset_index(drop=True), warnings


def _trial(sweep: pd.DataFrame) -> pd.Series:
    return sweep.groupby([*conditions("sweep", sweep), "trial"], dropna=False).ngroup()


def _sweep(rows: pd.DataFrame) -> Faults:
    yield (
        rows["pps"] > rows["offered_pps"] * (1 + _SLACK),
        "{pps:,.0f} pps received is more than the {offered_pps:,.0f} offered (are the columns "
        "swapped, or is each packet counted twice?)",
    )
    trial = _trial(rows.drop(columns=["pps", "payload_rate"]))
    peak = rows.index.isin(rows["pps"].groupby(trial).idxmax())
    for faulty, why in _peaks(rows, "is received_pps in bits a second, or a count of packets?"):
        yield faulty & peak, why


def _throughput(rows: pd.DataFrame) -> Faults:
    gbps, by_packets = rows["gbps"], rows["payload_rate"]
    rounding = np.select([gbps == gbps.round(n) for n in (0, 1, 2)], [0.5, 0.05, 0.005], 0)
    yield (
        (gbps - by_packets).abs() > np.maximum(_SLACK * by_packets, rounding),
        "gbps is {gbps:g}, but {pps:,.0f} pps of {payload_bytes} B are {payload_rate:.4g} Gbps "
        "(gbps counts payload only; name a rate on the wire wire_gbps)",
    )
    yield from _peaks(rows, "is it in Mbps, or is loop_ports or port_gbps too low?")


def _peaks(rows: pd.DataFrame, question: str) -> Faults:
    """Check peak rates. Where there are loop ports, every payload crosses one at least once."""
    speed = rows["port_gbps"] * np.where(rows["port_kind"] == "internal", _INTERNAL_PORT, 1)
    looped = rows["in_switch"] & (rows["loop_ports"] > 0)
    yield (
        looped & (rows["payload_rate"] > rows["loop_ports"] * speed),
        "{payload_rate:,.6g} Gbps is more than the loop ports can carry, which is {loop_ports} x "
        f"{{port_gbps:g}} Gbps ({question})",
    )
    yield rows["pps"] == 0, _NOTHING_ARRIVED
    yield (
        rows["in_switch"] & (rows["source"] == "measured") & (rows["pps"] < _SLOWEST_PPS),
        "a peak of {pps:g} pps is too slow for a switch (is it in Mpps, or did the run fail?)",
    )


def _latency(rows: pd.DataFrame) -> Faults:
    yield (
        rows["in_switch"] & (rows["latency_ns"] < _SHORTEST_PASS_NS),
        "{latency_ns:g} ns is less than one pass through a switch (is it in µs, or was the packet "
        "lost?)",
    )
    yield (
        rows["in_switch"] & (rows["latency_ns"] > _LONGEST_LATENCY_NS),
        "{latency_ns:,.0f} ns is longer than a switch can hold a packet (did a timer wrap round, "
        "or is it a timestamp?)",
    )


def _rdma(rows: pd.DataFrame) -> Faults:
    least_ns = np.maximum(2 * _SHORTEST_PASS_NS, 8 * rows["bytes"] / rows["link_gbps"])
    yield (
        rows["rtt_us"] * 1e3 < least_ns,
        "{rtt_us:g} µs is too short for {bytes:,} B to cross a switch and a link of {link_gbps:g} "
        "Gbps (is it in ms, or did the run fail?)",
    )
    yield (
        rows["gbps"] > rows["link_gbps"] * (1 + _SLACK),
        "{gbps:g} Gbps is more than a link of {link_gbps:g} Gbps carries (is link_gbps too low?)",
    )
    yield rows["gbps"] == 0, _NOTHING_ARRIVED


def _resources(rows: pd.DataFrame) -> Faults:
    for name in ("sram", "tcam", "vliw", "phv", "hash_units"):
        yield rows["fits"] & (rows[name] > 100), f"{name} is over 100% (is it a count?)"


_CHECKS = {
    "sweep": _sweep,
    "throughput": _throughput,
    "latency": _latency,
    "rdma": _rdma,
    "resources": _resources,
}
