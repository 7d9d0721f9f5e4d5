"""NET-SM4's claims on loops, throughput and latency."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from operator import gt, lt

import numpy as np

from netsm4.analysis.claims import rules
from netsm4.analysis.claims.facts import Facts, Series
from netsm4.analysis.claims.rules import BY_EMULATION, BY_MODEL, COUNT, Claim, yes_or_no
from netsm4.analysis.claims.scenarios import Scenario
from netsm4.analysis.claims.spans import Span, combined, every
from netsm4.analysis.figures.choosing import PAPER
from netsm4.model.ports import CHACHA_SPLIT, SM4_SPLIT, payload_gbps, throughput

SM4 = "sm4-4x2"


def _largest_gain(facts: Facts, theirs_of: Callable[[Facts], Series]) -> Span:
    rows = facts.at_each_size(facts.rates(SM4), theirs_of(facts))
    gains = {size: (ours / theirs - 1) * 100 for size, (ours, theirs) in rows.items()}
    largest = combined(np.max, gains.values())
    size = next(size for size, gain in gains.items() if gain.value == largest.value)
    facts.note(f"Of the payloads in the data, the gain is largest at {size} B.")
    return largest


def _aes(facts: Facts) -> Series:
    """Use our hardened AES, since NET-SM4 compares with a P4-AES that takes several blocks."""
    return facts.hardened.rates("aes-256")


def _gain_over_aes(facts: Facts) -> Span:
    gain = _largest_gain(facts, _aes)
    if facts.source == "modelled":
        with facts.aside("modelled") as alone:
            ours, theirs = alone.rate(SM4, 64).value, alone.rate("aes-256", 16).value
            facts.note(
                f"P4-AES as its own paper describes it takes one block per packet, and gives "
                f"{theirs:.3g} Gbps. The gain over that is {100 * (ours / theirs - 1):.0f}%."
            )
    return gain


def _at_peak(facts: Facts) -> list[Series]:
    return [facts.rates(SM4, SM4_SPLIT.front), facts.rates("chacha20", CHACHA_SPLIT.front)]


def _peak(facts: Facts) -> Span:
    gbps = facts.rate(SM4, 64, SM4_SPLIT.front)
    if reason := facts.trail.rows[-1]["unusable"]:
        facts.trail.untested = f"{reason.capitalize()}."
    if facts.source == "modelled":
        with facts.aside("emulated") as counted:
            cheapest = replace(counted, scenario=Scenario("cheapest"))
            costs = counted.cost(SM4, 64), cheapest.cost(SM4, 64)
            ours, most = (
                payload_gbps(throughput(cost, SM4_SPLIT).caps["input ports"], 64) for cost in costs
            )
            facts.note(
                f"In any case, the paper's {SM4_SPLIT.inputs} input ports carry at most "
                f"{ours:.0f} Gbps of payload in {costs[0].frame_bytes} B frames"
                + f", and {most:.0f} in the smallest frames that its text allows" * (most > ours)
                + "."
            )
    return gbps


def _peak_gain(facts: Facts) -> Span:
    return (_peak(facts) / facts.rate("chacha20", 64, CHACHA_SPLIT.front) - 1) * 100


def _largest_payload(facts: Facts) -> float:
    """Find the largest payload that went through the switch encrypted, and came back as it was."""
    offered = facts.take(facts.rows("carried", SM4, packet="data"), f"payloads offered to {SM4}")
    largest = max((row["payload_bytes"] for row in offered if row["carried"]), default=0)
    if refused := [row["payload_bytes"] for row in offered if row["payload_bytes"] > largest]:
        facts.note(f"A payload of {min(refused)} B was offered too, and was dropped.")
    return largest


def _first_beats(facts: Facts, series: Iterable[Series], better: Callable = gt) -> Span:
    rows = facts.at_each_size(*series).values()
    return every(better(first, other) for first, *others in rows for other in others)


def _three_systems(facts: Facts) -> list[Series]:
    return [facts.rates(SM4), facts.rates("chacha20"), _aes(facts)]


def _alike(facts: Facts, series_of: Callable[[str], Series], percent: float) -> Span:
    """Compare (2,2) with (4,1)."""
    rows = facts.at_each_size(series_of("sm4-2x2"), series_of("sm4-4x1")).values()
    return every(one.within(percent, of=other) for one, other in rows)


def _twice(facts: Facts) -> Span:
    """Judge by the median over the payloads, since the paper says "almost always"."""
    rows = facts.at_each_size(facts.rates(SM4), facts.rates("sm4-4x1")).values()
    return combined(np.median, (two_rounds / one_round for two_rounds, one_round in rows))


def _linear(facts: Facts) -> Span:
    return _peak(facts).within(rules.RATIO_PERCENT, of=facts.rate(SM4, 64) * SM4_SPLIT.front)


def _latencies(facts: Facts) -> list[Span]:
    return [latency for (latency,) in facts.at_each_size(facts.latencies(SM4)).values()]


def _least_latency(facts: Facts) -> Span:
    least = combined(np.min, _latencies(facts))
    if facts.source != "modelled":
        return least
    facts.trail.unknown = (
        "The model counts only the time inside the switch, with empty queues. The paper does not "
        "say where it measured latency, and measuring at a host would add time."
    )
    return Span.between(least.value, least.low[0], math.inf)


def _aes_loops_more(facts: Facts) -> bool:
    most = max(facts.loops(SM4, 64), facts.loops("chacha20", 64))
    return facts.hardened.loops("aes-256", 64) > most


def _state_bytes(facts: Facts) -> bool:
    cost = facts.cost("chacha20", 64)
    extra = cost.loop_frame_bytes - cost.payload_bytes
    facts.note(f"Its recirculating frame carries {extra} B besides the payload.")
    return extra >= facts.number("sm4.chacha_state_bytes")


_FRAME = (
    "The paper does not give its frame format. We chose the headers already knowing its result, "
    "so the agreement shows that the result is plausible, and is not a validation."
)
_AES = (
    "The paper compares with a version of P4-AES that takes several blocks per packet, which is "
    "not public. Our own AES-256 for several blocks takes its place."
)
_PIPES = "The paper does not say how many pipes its switch has, or how fast they are."
_INSIDE = "Latency is taken inside the switch, and a pass takes as long as was measured for P4EAD."

CLAIMS = (
    Claim(
        "sm4.loops", "NET-SM4(4,2) recirculates (loops) a 64 B payload 7 times",
        COUNT, BY_EMULATION, lambda f: f.loops(SM4, 64),
    ),
    Claim(
        "sm4.pass_rounds", "NET-SM4(4,2) does 4 rounds of SM4 in each pass through the switch",
        COUNT, BY_EMULATION, lambda f: f.number("sm4.rounds") / f.cost(SM4, 64).passes,
    ),
    Claim(
        "sm4.largest_payload", "NET-SM4 encrypts payloads of up to 384 B",
        rules.AT_LEAST, BY_EMULATION, _largest_payload, assumes=rules.BUILT_SO,
    ),
    Claim(
        "sm4.chacha_loops", "P4-ChaCha loops a 64 B payload 10 times",
        COUNT, BY_EMULATION, lambda f: f.loops("chacha20", 64),
    ),
    Claim(
        "sm4.chacha_resubmits", "P4-ChaCha also resubmits each packet once",
        COUNT, BY_EMULATION, lambda f: f.cost("chacha20", 64).resubmits, assumes=rules.BUILT_SO,
    ),
    yes_or_no(
        "sm4.chacha_state", "II-C; IV-A", "P4-ChaCha carries 64 B of state in a looping packet",
        BY_EMULATION, _state_bytes, assumes=rules.BUILT_SO,
    ),
    yes_or_no(
        "sm4.aes_loops_more", "IV-A", "For 64 B, P4-AES loops more than NET-SM4 and P4-ChaCha",
        BY_EMULATION, _aes_loops_more, assumes=_AES,
    ),
    yes_or_no(
        "sm4.equal_loops", "IV-B", "NET-SM4(2,2) and NET-SM4(4,1) loop equally often",
        BY_EMULATION, lambda f: _alike(f, f.passes, 0),
    ),
    Claim(
        "sm4.one_port.gbps", "NET-SM4(4,2) reaches 7.365 Gbps with 64 B payloads on one loop port",
        rules.RATE, BY_MODEL, lambda f: f.rate(SM4, 64),
        "The paper gives neither its frame format nor the kind of loop port.", assumes=_FRAME,
    ),
    Claim(
        "sm4.gain_over_chacha", "On one loop port, NET-SM4 is up to 104.58% faster than P4-ChaCha",
        rules.GAIN, BY_MODEL, partial(_largest_gain, theirs_of=lambda f: f.rates("chacha20")),
        "Both rates depend on the size of the looping frame, which the paper does not give.",
        assumes=f"{_FRAME} P4-ChaCha's frame has the size of its authors' own.",
    ),
    Claim(
        "sm4.gain_over_aes", "On one loop port, NET-SM4 is up to 293.85% faster than P4-AES",
        rules.GAIN, BY_MODEL, _gain_over_aes,
        "The paper takes the rate of P4-AES from the paper on P4-ChaCha.", assumes=_AES,
    ),
    yes_or_no(
        "sm4.fastest", "IV-A",
        "On one loop port, NET-SM4 is faster than P4-ChaCha and P4-AES at every payload size",
        BY_MODEL, lambda f: _first_beats(f, _three_systems(f)), assumes=_AES,
    ),
    yes_or_no(
        "sm4.all_fall", "IV-A", "NET-SM4, P4-ChaCha and P4-AES all slow down as the payload grows",
        BY_MODEL, lambda f: f.fall(*_three_systems(f)), assumes=_AES,
    ),
    Claim(
        "sm4.thirty_ports.gbps", "NET-SM4(4,2) reaches 214 Gbps on 30 loop ports",
        rules.RATE, BY_MODEL, _peak, assumes=_PIPES,
    ),
    Claim(
        "sm4.gain_over_chacha_all_ports",
        "With all ports in use, NET-SM4 is 106.96% faster than P4-ChaCha",
        rules.GAIN, BY_MODEL, _peak_gain, assumes=_PIPES,
    ),
    yes_or_no(
        "sm4.fastest_at_peak", "IV-A",
        "With all ports in use, NET-SM4 is faster than P4-ChaCha at every payload size",
        BY_MODEL, lambda f: _first_beats(f, _at_peak(f)),
    ),
    yes_or_no(
        "sm4.linear", "IV-B", "Throughput grows in proportion to the loop ports, up to 30 of them",
        BY_MODEL, _linear, assumes=_PIPES,
    ),
    yes_or_no(
        "sm4.best_configuration", "IV-B",
        "NET-SM4(4,2) is the fastest of the four configurations at every payload size",
        BY_MODEL, lambda f: _first_beats(f, [f.rates(p) for p in PAPER]),
    ),
    yes_or_no(
        "sm4.equal_throughput", "IV-B", "NET-SM4(2,2) and NET-SM4(4,1) have similar throughput",
        BY_MODEL, lambda f: _alike(f, f.rates, rules.RATE_PERCENT),
    ),
    yes_or_no(
        "sm4.configurations_fall", "IV-B", "All four configurations slow down as the payload grows",
        BY_MODEL, lambda f: f.fall(*map(f.rates, PAPER)),
    ),
    Claim(
        "sm4.ratio_4x2_to_4x1", "NET-SM4(4,2) has twice the throughput of NET-SM4(4,1)",
        rules.RATIO, BY_MODEL, _twice,
    ),
    Claim(
        "sm4.latency_low", "The latency of NET-SM4(4,2) is from 10 to 40 µs: never under 10 µs",
        rules.AT_LEAST, BY_MODEL, _least_latency, assumes=_INSIDE,
    ),
    Claim(
        "sm4.latency_high", "The latency of NET-SM4(4,2) is from 10 to 40 µs: never over 40 µs",
        rules.AT_MOST, BY_MODEL, lambda f: combined(np.max, _latencies(f)), assumes=_INSIDE,
    ),
    yes_or_no(
        "sm4.lowest_latency", "IV-B",
        "NET-SM4(4,2) has the lowest latency of the four configurations at every payload size",
        BY_MODEL, lambda f: _first_beats(f, map(f.latencies, PAPER), lt),
    ),
    yes_or_no(
        "sm4.equal_latency", "IV-B",
        "Using more stages adds almost no delay: NET-SM4(2,2) has the latency of NET-SM4(4,1)",
        rules.BY_MEASUREMENT, lambda f: _alike(f, f.latencies, rules.LATENCY_PERCENT),
        rules.MODEL_ASSUMES_IT,
    ),
)  # fmt: skip
