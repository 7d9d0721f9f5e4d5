"""NET-SM4's claims on RDMA across two switches."""

import numpy as np
import pandas as pd

from netsm4.analysis.claims.facts import Facts, Row
from netsm4.analysis.claims.rules import BELOW, BY_MODEL, LATENCY, RATE_PERCENT, Claim, yes_or_no
from netsm4.analysis.claims.spans import UNKNOWN, Span, combined
from netsm4.analysis.exhibit import Skipped
from netsm4.analysis.pairing import best_rates, roce_dropped
from netsm4.model.latency import round_trip_ns

# Only the paper's design, or rows that name no program, can test the paper's claims.
_THE_PAPERS = ("sm4-4x2", "encrypted")
_OURS = ("sm4-ctr", "sm4-fast", "sm4-wide", "sm4-esp")


def _pairs(facts: Facts, table: str, what: str, designs: tuple[str, ...]) -> list[Row]:
    """Return the encrypted results of the first design that has any, each with its clear run.

    A measurement shows by itself that the traffic passed. A modelled row counts only for a program
    that carried every kind of RoCE packet in the software switch.
    """
    dropped = roce_dropped(facts.evidence.records["carried"])
    for design in designs:
        rows = facts.rows(table, design)
        if facts.source == "modelled":
            rows = [row for row in rows if dropped.get(row["program"]) == 0]
        if pairs := [row for row in rows if not row["unusable"]]:
            if design in _OURS:
                _mark_as_another_design(facts, design, dropped.get("sm4-4x2", 0))
            return facts.take(pairs, what)
        facts.trail.left_out += [f"Rows were left out: {row['unusable']}." for row in rows[:1]]
    raise Skipped(f"no usable pair of encrypted and unencrypted RDMA {what}")


def _mark_as_another_design(facts: Facts, design: str, dropped: float) -> None:
    facts.trail.untested = (
        f"These results are of {design}, a design of our own, so they neither support nor refute "
        "the paper."
    )
    if dropped:
        offered = facts.evidence.as_read("carried").query("program == 'sm4-4x2' and chip == ''")
        facts.trail.cited += list(offered["origin"])
        facts.note(
            "The paper's design, as described, cannot run this test. It takes only multiples of "
            f"64 B, so it drops {dropped:.0%} of the packets of our synthetic RDMA conversation, "
            "including the acknowledgements. The authors must have padded such packets, or let "
            "them pass unencrypted."
        )


def _overhead(facts: Facts, designs: tuple[str, ...] = _THE_PAPERS + _OURS) -> Span:
    """The paper names no message size, so the smallest stands for it."""
    pairs = _pairs(facts, "round_trips", "round trips", designs)
    first = min(pairs, key=lambda row: (row["bytes"], -row["link_gbps"]))
    if facts.source == "measured":
        facts.trail.rows[:] = [first]
        facts.note(f"It is judged at the smallest message size, {first['bytes']:g} B.")
        return Span.of_point(first, "rtt_us") - Span.of_point(first["baseline"], "rtt_us")
    added = [row["overhead_us"] for row in pairs]
    facts.trail.unknown = (
        f"The time added depends on the message size, which the paper does not give: "
        f"{min(added):.3g} µs for {first['bytes']:g} B, and {max(added):.3g} µs for "
        f"{max(row['bytes'] for row in pairs):g} B."
    )
    facts.note(facts.trail.unknown)
    facts.note(
        "The model assumes that ordered mode is off. The RDMA testbeds turn it on, which makes "
        "every packet loop as long as the longest."
    )
    with facts.aside("emulated") as counted:
        group = counted.cost("sm4-4x2", 64)
        least = (round_trip_ns(group, group) - round_trip_ns()) / 1e3
        facts.note(f"The paper's design would add {least:.3g} µs for 64 B each way.")
    return Span.between(first["overhead_us"], min(added), max(added))


def _overhead_of_the_papers_design(facts: Facts) -> Span | float:
    if facts.source != "published":
        return _overhead(facts, _THE_PAPERS)
    measured = facts.number("sm4.rtt_overhead")
    facts.note(f"The paper's own section V measures {measured:g} µs.")
    return measured


def _fills_the_link(facts: Facts) -> Span:
    """Judge each link with the message size and the loop ports that gave its highest rate."""
    pairs = _pairs(facts, "rdma_rates", "rates", _THE_PAPERS + _OURS)
    best = facts.trail.rows[:] = list(best_rates(pd.DataFrame(pairs)).to_dict("records"))
    shares = [Span.of_point(row, "gbps") / Span.of_point(row["baseline"], "gbps") for row in best]
    tried = facts.rows("rdma_rates", best[0]["program"], setup=best[0]["setup"])
    for link in sorted({row["link_gbps"] for row in tried} - {row["link_gbps"] for row in best}):
        facts.trail.missing.append(f"an unencrypted run that fills the link of {link:g} Gbps")
        shares.append(UNKNOWN)
    worst = combined(np.min, shares) * 100
    links = ", ".join(f"{link:g}" for link in sorted(row["link_gbps"] for row in best))
    facts.note(
        f"On links of {links} Gbps, the encrypted rate is at worst {worst.value:.1f}% of the "
        "unencrypted rate."
    )
    return worst > 100 - RATE_PERCENT - 1e-9


_CTR = "The paper's design drops RDMA's acknowledgements, so we could model only our own sm4-ctr."

CLAIMS = (
    yes_or_no(
        "sm4.full_bandwidth", "Abstract; I; V", "Encrypted RDMA uses the link's full bandwidth",
        BY_MODEL, _fills_the_link,
        assumes=f"{_CTR} It has 30 loop ports in each switch, and many flows in one direction.",
    ),
    Claim(
        "sm4.rtt_overhead", "Encryption and decryption add 23.4 µs to RDMA's round trip",
        LATENCY, BY_MODEL, _overhead,
        "The model takes the time of one pass from another program's published latency.",
        assumes=f"{_CTR} The paper does not give its message size.",
    ),
)  # fmt: skip

SLIPS = (
    Claim(
        "sm4.overhead_bound", "Encryption adds less than 20 µs of latency",
        BELOW, ("measured", "published"), _overhead_of_the_papers_design,
        assumes="The abstract means the same round trip that section V measures.",
    ),
)  # fmt: skip
