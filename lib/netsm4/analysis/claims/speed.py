"""NET-SM4's claims on loops, throughput and latency."""

from dataclasses import replace

import pandas as pd

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import (
    AT_LEAST,
    AT_MOST,
    COUNT,
    COUNTED,
    GAIN,
    LATENCY_PERCENT,
    ONLY_MEASURED,
    RATE,
    RATE_PERCENT,
    RATIO,
    RATIO_PERCENT,
    TIMED,
    Claim,
    near,
    statement,
)
from netsm4.analysis.exhibit import Skipped
from netsm4.analysis.figures.choosing import PAPER
from netsm4.model.ports import CHACHA_SPLIT, SM4_SPLIT, payload_gbps, throughput

SM4 = "sm4-4x2"


def _largest_gain(facts: Facts, other: str) -> float:
    ours, theirs = facts.beside(facts.rates(SM4), facts.rates(other))
    gains = 100 * (ours / theirs - 1)
    facts.notes.append(f"The gain is largest at {gains.fillna(0).idxmax()} B.")
    return gains.max(skipna=False)


def _at_peak(facts: Facts) -> list[pd.Series]:
    return [facts.rates(SM4, SM4_SPLIT.front), facts.rates("chacha20", CHACHA_SPLIT.front)]


def _peak(facts: Facts) -> float:
    gbps = facts.rate(SM4, 64, SM4_SPLIT.front)
    if facts.source == "modelled" and SM4 in set(facts.evidence.loops["program"]):
        caps = throughput(facts.cost(SM4, 64), SM4_SPLIT).caps
        each = (
            f"{name} {payload_gbps(caps[name], 64):.0f}"
            for name in sorted(caps, key=caps.__getitem__)
        )
        facts.notes.append(f"The model's caps in Gbps: {', '.join(each)}.")
    return gbps


def _peak_gain(facts: Facts) -> float:
    ours, theirs = (facts.at(rates, 64) for rates in _at_peak(facts))
    if facts.source == "modelled" and {SM4, "chacha20"} <= set(facts.evidence.loops["program"]):
        a = throughput(facts.cost(SM4, 64), replace(SM4_SPLIT, pipes=None)).gbps
        b = throughput(facts.cost("chacha20", 64), replace(CHACHA_SPLIT, pipes=None)).gbps
        facts.notes.append(f"Without the pipes' cap the model gives {100 * (a / b - 1):.0f}%.")
    return 100 * (ours / theirs - 1)


def _first_is_highest(facts: Facts, series: list[pd.Series]) -> bool:
    first, *others = facts.beside(*series)
    return all((first > other).all() for other in others)


def _falls(facts: Facts, programs: tuple[str, ...]) -> bool:
    series = facts.beside(*map(facts.rates, programs))
    if len(series[0]) < 2:
        raise Skipped(f"no second payload of {', '.join(programs)}")
    return all(rates.iloc[-1] < rates.iloc[0] for rates in series)


def _alike(facts: Facts, a: pd.Series, b: pd.Series, percent: float) -> bool:
    return all(near(x, y, percent) for x, y in zip(*facts.beside(a, b), strict=True))


def _twice(facts: Facts) -> float:
    """The paper says "almost always", so the median over payloads stands for them."""
    both, one = facts.beside(facts.rates(SM4), facts.rates("sm4-4x1"))
    return (both / one).median(skipna=False)


def _linear(facts: Facts) -> bool:
    many = facts.rate(SM4, 64, SM4_SPLIT.front)
    return near(many, SM4_SPLIT.front * facts.rate(SM4, 64), RATIO_PERCENT)


def _latency_range(facts: Facts) -> pd.Series:
    return facts.beside(facts.latencies(SM4))[0]


def _state_bytes(facts: Facts) -> bool:
    extra = facts.cost("chacha20", 64).loop_frame_bytes - facts.cost(SM4, 64).loop_frame_bytes
    facts.notes.append(f"Its looping frame is {extra} B longer than NET-SM4's.")
    return extra >= facts.evidence.number("sm4.chacha_state_bytes")


_ASSUMED = "The model assumes this, so it cannot test it."
_PIPES = (
    "The model lets each of two pipes take one pass a clock tick, which no source confirms and "
    "which the published rate would exceed."
)

CLAIMS = (
    Claim(
        "sm4.loops", "NET-SM4(4,2) loops 7 times for 64 B",
        COUNT, COUNTED, lambda f: f.loops(SM4, 64),
    ),
    Claim(
        "sm4.pass_rounds", "Each pass of (4,2) does 4 rounds, on four blocks at once",
        COUNT, COUNTED, lambda f: f.evidence.number("sm4.rounds") / f.cost(SM4, 64).passes,
    ),
    Claim(
        "sm4.largest_payload", "Payloads go up to 384 B",
        AT_LEAST, COUNTED, lambda f: f.passes(SM4).index.max(),
    ),
    Claim(
        "sm4.chacha_loops", "P4-ChaCha loops 10 times for 64 B",
        COUNT, COUNTED, lambda f: f.loops("chacha20", 64),
    ),
    Claim(
        "sm4.chacha_resubmits", "P4-ChaCha also needs a resubmit",
        COUNT, COUNTED, lambda f: f.cost("chacha20", 64).resubmits,
        "Our ChaCha20 draws its nonce without one.",
    ),
    statement(
        "sm4.chacha_state", "II-C; IV-A", "P4-ChaCha carries 64 B more state in a looping packet",
        COUNTED, _state_bytes,
    ),
    statement(
        "sm4.aes_loops_more", "IV-A", "P4-AES loops more often than either for 64 B",
        COUNTED, lambda f: f.loops("aes-256", 64) > max(f.loops(SM4, 64), f.loops("chacha20", 64)),
    ),
    statement(
        "sm4.equal_loops", "IV-B", "NET-SM4(2,2) and (4,1) loop equally often",
        COUNTED,
        lambda f: _alike(f, f.passes("sm4-2x2"), f.passes("sm4-4x1"), 0),
    ),
    Claim(
        "sm4.one_port.gbps", "NET-SM4(4,2) reaches 7.365 Gbps at 64 B on one loop port",
        RATE, TIMED, lambda f: f.rate(SM4, 64),
        "The paper gives neither its looping frame nor the kind of port. Ours keeps the UDP "
        "header; a frame of about 100 B on a front port would give the published rate.",
    ),
    Claim(
        "sm4.gain_over_chacha", "On one loop port, (4,2) beats P4-ChaCha by up to 104.58%",
        GAIN, TIMED, lambda f: _largest_gain(f, "chacha20"),
        "Our baseline is our own ChaCha20, whose looping frame is longer than P4-ChaCha's 155 B.",
    ),
    Claim(
        "sm4.gain_over_aes", "On one loop port, (4,2) beats P4-AES by up to 293.85%",
        GAIN, TIMED, lambda f: _largest_gain(f, "aes-256"),
        "The paper takes its baseline from P4-ChaCha's paper; ours is our own AES-256.",
    ),
    statement(
        "sm4.fastest", "IV-A", "On one loop port, (4,2) beats both at every payload",
        TIMED, lambda f: _first_is_highest(f, [f.rates(p) for p in (SM4, "chacha20", "aes-256")]),
    ),
    statement(
        "sm4.all_fall", "IV-A", "The throughput of all three falls as the payload grows",
        TIMED, lambda f: _falls(f, (SM4, "chacha20", "aes-256")),
    ),
    Claim(
        "sm4.thirty_ports.gbps", "NET-SM4(4,2) reaches 214 Gbps on 30 loop ports",
        RATE, TIMED, _peak, _PIPES,
    ),
    Claim(
        "sm4.gain_over_chacha_all_ports", "At its peak, (4,2) beats P4-ChaCha by 106.96%",
        GAIN, TIMED, _peak_gain, f"{_PIPES} The baseline is our own ChaCha20.",
    ),
    statement(
        "sm4.fastest_at_peak", "IV-A", "At its peak, (4,2) beats P4-ChaCha at every payload",
        TIMED, lambda f: _first_is_highest(f, _at_peak(f)),
    ),
    statement(
        "sm4.linear", "IV-B", "More loop ports bring a linear gain, up to the paper's 30",
        TIMED, _linear, _PIPES,
    ),
    statement(
        "sm4.best_configuration", "IV-B", "(4,2) is the fastest configuration at every payload",
        TIMED, lambda f: _first_is_highest(f, [f.rates(p) for p in PAPER]),
    ),
    statement(
        "sm4.equal_throughput", "IV-B", "NET-SM4(2,2) and (4,1) have comparable throughput",
        TIMED, lambda f: _alike(f, f.rates("sm4-2x2"), f.rates("sm4-4x1"), RATE_PERCENT),
    ),
    statement(
        "sm4.configurations_fall", "IV-B", "Each configuration slows as the payload grows",
        TIMED, lambda f: _falls(f, PAPER),
    ),
    Claim(
        "sm4.ratio_4x2_to_4x1", "NET-SM4(4,2) has twice the throughput of (4,1)",
        RATIO, TIMED, _twice,
    ),
    Claim(
        "sm4.latency_low", "Latency of (4,2) is 10 to 40 µs: the lower end",
        AT_LEAST, TIMED, lambda f: _latency_range(f).min(),
        "The model counts only time inside the switch, with empty queues. The paper does not say "
        "where it measured, or under what load.",
    ),
    Claim(
        "sm4.latency_high", "Latency of (4,2) is 10 to 40 µs: the upper end",
        AT_MOST, TIMED, lambda f: _latency_range(f).max(),
    ),
    statement(
        "sm4.lowest_latency", "IV-B", "NET-SM4(4,2) has the lowest latency at every payload",
        TIMED, lambda f: _first_is_highest(f, [-f.latencies(p) for p in PAPER]),
    ),
    statement(
        "sm4.equal_latency", "IV-B", "More stages cost almost no time: (2,2) is as quick as (4,1)",
        ONLY_MEASURED,
        lambda f: _alike(f, f.latencies("sm4-2x2"), f.latencies("sm4-4x1"), LATENCY_PERCENT),
        _ASSUMED,
    ),
)  # fmt: skip
