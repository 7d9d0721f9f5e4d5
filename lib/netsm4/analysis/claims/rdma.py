"""NET-SM4's claims on RDMA across two switches."""

import pandas as pd

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import (
    BELOW,
    LATENCY,
    RATE_PERCENT,
    TIMED,
    Claim,
    statement,
)
from netsm4.analysis.exhibit import Skipped


def _pairs(facts: Facts, points: pd.DataFrame, value: str) -> pd.DataFrame:
    """Encrypted results beside those in clear on the same link and message size.

    The paper's program is judged if it ran; else the rows that name none, else our other two.
    """
    clear = facts.rows(points, "clear")
    for program in ("sm4-4x2", "encrypted", "sm4-ctr", "sm4-fast"):
        encrypted = facts.rows(points, program)
        if encrypted.empty:
            continue
        encrypted = facts.one_setup(encrypted, value)
        same = clear["setup"] == encrypted["setup"].iloc[0]
        baseline = clear[same] if same.any() else facts.one_setup(clear, f"{value} in clear")
        pairs = encrypted.merge(baseline, on=["link_gbps", "bytes"], suffixes=("", "_clear"))
        if not pairs.empty:
            if program not in ("sm4-4x2", "encrypted"):
                facts.note(f"The rows are those of {program}.")
            return pairs
    raise Skipped(f"no RDMA {value} both in clear and encrypted, on one link and message size")


def _overhead(facts: Facts) -> float:
    """The paper names no message size, so the smallest stands for it."""
    if facts.source == "published":
        return facts.evidence.number("sm4.rtt_overhead")
    pairs = _pairs(facts, facts.evidence.round_trips, "rtt_us")
    first = pairs.sort_values(["bytes", "link_gbps"], ascending=[True, False]).iloc[0]
    facts.note(f"Judged for the smallest message, {first['bytes']:g} B.")
    return first["rtt_us"] - first["rtt_us_clear"]


def _fills_the_link(facts: Facts) -> bool:
    """Every link, with the largest message and the most loop ports that were tried on it."""
    pairs = _pairs(facts, facts.evidence.rdma_rates, "gbps")
    best = pairs.sort_values(["bytes", "loop_ports"]).drop_duplicates("link_gbps", keep="last")
    shares = 100 * best["gbps"] / best["gbps_clear"]
    link = best["link_gbps"][shares.fillna(0).idxmin()]
    facts.note(f"At worst it has {shares.min():.0f}% of the rate in clear, on {link:g} Gbps.")
    return bool((shares >= 100 - RATE_PERCENT).all())


CLAIMS = (
    statement(
        "sm4.full_bandwidth", "I; V", "Encrypted RDMA uses the link's full bandwidth",
        TIMED, _fills_the_link,
    ),
    Claim(
        "sm4.rtt_overhead", "Encryption and decryption add 23.4 µs to RDMA's round trip",
        LATENCY, TIMED, _overhead,
        "The paper gives no message size, and each further 64 B adds as many passes again.",
    ),
    Claim(
        "sm4.overhead_bound", "The overhead is under 20 µs",
        BELOW, ("measured", "published"), _overhead,
        "The paper's own section V measures more, for encryption plus decryption.",
    ),
)  # fmt: skip
