"""NET-SM4's claims on keys and on the chip's resources, and the rows of the papers' tables."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from netsm4.analysis import builds
from netsm4.analysis.claims import rules
from netsm4.analysis.claims.causes import CAUSES, EXTENDED_AES
from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import BY_COMPILER, COUNT, SHARE, Claim, yes_or_no
from netsm4.analysis.exhibit import Skipped
from netsm4.analysis.figures.choosing import PAPER, SHARES
from netsm4.analysis.figures.shared import FILLS_THE_IDS, PHV_BY_BITS, TABLES, fills_the_ids
from netsm4.analysis.style import look

_NAMES = {
    "sram": "share of SRAM",
    "tcam": "share of TCAM",
    "vliw": "share of VLIW instructions",
    "phv": "share of the PHV (the space for packet headers)",
    "hash_units": "share of hash units",
    "stages": "pipeline stages allocated",
    "computing_stages": "pipeline stages that compute the cipher",
}


def _cell(facts: Facts, design: str, column: str) -> float:
    if column == "phv" and design in PHV_BY_BITS and facts.source != "measured":
        facts.note("We count bits, since the published share is no whole number of PHV containers.")
        column = "phv_bits"
    return facts.resource(design, column)


def table_row(row: str, program: str, columns: tuple[str, ...]) -> Iterator[Claim]:
    """Make a claim of each cell in one row of a published table of resources."""
    for column in columns:
        yield Claim(
            f"{row}.{column}",
            f"{look(program).label}: {_NAMES[column]}",
            SHARE if column in SHARES else COUNT,
            BY_COMPILER,
            partial(_cell, design=program, column=column),
            CAUSES[program].get(column, ""),
        )


def table_share(facts: Facts, program: str) -> float:
    """Return the share of a pipe's logical tables that a program takes."""
    stages = facts.take(facts.rows("stages", program), f"use of each stage by {program}")
    return 100 * sum(stage["tables"] for stage in stages) / TABLES


def _uses_most(facts: Facts) -> bool:
    first, *others = ([facts.resource(program, share) for share in SHARES] for program in PAPER)
    return all(a >= b for other in others for a, b in zip(first, other, strict=True))


def _least_phv(facts: Facts) -> bool:
    ours, chacha, aes = (facts.resource(name, "phv") for name in ("sm4-4x2", "chacha20", "aes-256"))
    facts.note(
        f"NET-SM4 takes {ours:.1f}% of the PHV, P4-ChaCha {chacha:.1f}% and P4-AES {aes:.1f}%."
    )
    return ours < min(chacha, aes)


def _keys(facts: Facts, design: str) -> float:
    most = facts.most_keys(design)
    if most["limit"]:
        facts.note("This is the largest count that worked, of those tried.")
        facts.note(FILLS_THE_IDS * fills_the_ids(most))
        facts.note(f"A larger one was refused: {most['limit']}.")
    elif most["lower_bound"]:
        facts.note("No larger count was tried.")
        facts.trail.bounds = (most["keys"], math.inf, "The run does not look for the limit.")
    if most["keys"] < most["refused_at"]:
        gap = f"No count between {most['keys']:,} and {most['refused_at']:,.0f} was tried."
        facts.trail.bounds = (most["keys"], most["refused_at"] - 1, gap)
    return most["keys"]


def _baseline_keys(facts: Facts, design: str, at_most: float) -> float:
    """Judge a baseline's number of keys. Only a known limit can show that it holds `at_most`."""
    with suppress(Skipped):
        if facts.source != "measured" and facts.resource(design, "keys") == 1:
            facts.trail.untested = (
                "Our builds of P4-ChaCha and P4-AES hold one key because we wrote them that way. "
                "Only their authors' programs could show a real limit."
            )
            with suppress(Skipped):
                other = Facts(facts.evidence, facts.source).hardened
                held = other.most_keys(design)["keys"]
                facts.note(f"Our hardened build of {design} holds {held:,} keys.", other)
            return 1
    facts.trail.rows[:] = [row for row in facts.trail.rows if row["program"] != design]
    most = facts.most_keys(design)
    if most["lower_bound"] and most["keys"] <= at_most:
        facts.trail.untested = f"No count above {most['keys']:,} was tried for {most['program']}."
    return most["keys"]


def _keys_ranked(facts: Facts) -> bool:
    found = [facts.most_keys(design) for design in PAPER]
    if any(builds.is_as_published(row["program"]) for row in found):
        found = facts.trail.rows[:] = [r for r in found if builds.is_as_published(r["program"])]
    facts.note(
        "The builds hold these numbers of keys: "
        + ", ".join(f"{row['program']} {row['keys']:,}" for row in found)
        + "."
    )
    if len(found) < len(PAPER) or any(row["lower_bound"] for row in found):
        facts.trail.untested = "Not every build was tried up to its limit."
        return False
    first, *middle, last = (row["keys"] for row in found)
    return all(first >= keys >= last for keys in middle)


def _most_keys(facts: Facts) -> bool:
    ours = facts.most_keys("sm4-4x2")
    keys = ours["keys"]
    chacha, aes = (_baseline_keys(facts, design, keys - 1) for design in ("chacha20", "aes-256"))
    facts.note(
        f"The keys held are {keys:,} by NET-SM4, {chacha:,} by P4-ChaCha and {aes:,} by P4-AES."
    )
    if keys <= max(chacha, aes):  # One baseline with as many refutes it, whatever the other holds.
        facts.trail.untested = "No larger count was tried for NET-SM4." * ours["lower_bound"]
    return keys > max(chacha, aes)


_CELLS = (*SHARES, "computing_stages")

CLAIMS = (
    yes_or_no(
        "sm4.fits", "III-C1; IV-B", "All four configurations of NET-SM4 fit a Tofino 1",
        BY_COMPILER, lambda f: all([f.resource(program, "fits") for program in PAPER]),  # noqa: C419
    ),
    Claim(
        "sm4.tables", "NET-SM4(4,2) uses 64 lookup tables (T-tables) for its rounds",
        COUNT, BY_COMPILER, lambda f: f.tables("sm4-4x2", r"block\d+[._]t[0-3]"),
    ),
    Claim(
        "sm4.round_stages", "One round of SM4 takes 5 pipeline stages",
        COUNT, BY_COMPILER, lambda f: f.round_stages("sm4-4x2"),
    ),
    Claim(
        "sm4.4x2.keys", "NET-SM4(4,2) holds 3,838 keys",
        rules.AT_LEAST, BY_COMPILER, lambda f: _keys(f, "sm4-4x2"),
    ),
    Claim(
        "sm4.4x1.keys", "NET-SM4(4,1) holds 1,918 keys",
        rules.AT_LEAST, BY_COMPILER, lambda f: _keys(f, "sm4-4x1"),
    ),
    yes_or_no(
        "sm4.keys_ranked", "IV-B",
        "Of the four configurations, NET-SM4(4,2) holds the most keys and NET-SM4(4,1) the fewest",
        BY_COMPILER, _keys_ranked,
        "Our NET-SM4(4,1) leaves stages free, and the compiler fills them with more keys.",
    ),
    Claim(
        "chacha.keys", "P4-ChaCha holds only one key",
        rules.AT_MOST, BY_COMPILER,
        lambda f: _baseline_keys(f, "chacha20", f.number("chacha.keys")),
        "P4-ChaCha compiles its key in; our ChaCha20 reads it from a table.",
    ),
    Claim(
        "aes.keys", "P4-AES holds at most 6 keys",
        rules.AT_MOST, BY_COMPILER, lambda f: _baseline_keys(f, "aes-256", f.number("aes.keys")),
        "The paper counts 32 new tables for each key; in ours, keys share the tables.",
    ),
    yes_or_no(
        "sm4.most_keys", "IV-A", "NET-SM4 holds more keys than P4-ChaCha and P4-AES",
        BY_COMPILER, _most_keys,
    ),
    yes_or_no(
        "sm4.least_phv", "IV-A",
        "NET-SM4 takes less PHV (the space for packet headers) than P4-ChaCha and P4-AES",
        BY_COMPILER, _least_phv, EXTENDED_AES,
    ),
    yes_or_no(
        "sm4.uses_most", "IV-B",
        "Of the four configurations, NET-SM4(4,2) takes the most of every resource",
        BY_COMPILER, _uses_most,
    ),
    Claim(
        "sm4.free_tables", "NET-SM4(4,2) leaves more than 40% of the switch's tables free",
        rules.ABOVE, BY_COMPILER, lambda f: 100 - table_share(f, "sm4-4x2"),
    ),
    Claim(
        "sm4.free_tcam", "NET-SM4(4,2) leaves nearly 80% of the TCAM free",
        SHARE, BY_COMPILER, lambda f: 100 - f.resource("sm4-4x2", "tcam"),
        CAUSES["sm4-4x2"]["tcam"],
    ),
    *table_row("sm4.table2.4x2", "sm4-4x2", (*SHARES, "stages", "computing_stages")),
    *table_row("sm4.table2.2x2", "sm4-2x2", _CELLS),
    *table_row("sm4.table2.1x2", "sm4-1x2", _CELLS),
    *table_row("sm4.table2.4x1", "sm4-4x1", _CELLS),
    *table_row("sm4.table1.chacha", "chacha20", _CELLS),
    *table_row("sm4.table1.aes", "aes-256", _CELLS),
)  # fmt: skip
