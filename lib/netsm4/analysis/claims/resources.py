"""NET-SM4's claims on keys and on the chip's resources, and the rows of the papers' tables."""

import math
from collections.abc import Iterator
from functools import partial

from netsm4.analysis import builds
from netsm4.analysis.claims import rules
from netsm4.analysis.claims.causes import CAUSES, EXTENDED_AES
from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import BY_COMPILER, COUNT, SHARE, Claim, yes_or_no
from netsm4.analysis.claims.spans import Span, every
from netsm4.analysis.figures.choosing import BASELINES, PAPER, SHARES
from netsm4.analysis.figures.shared import PHV_BY_BITS, TABLES
from netsm4.analysis.style import look
from netsm4.programs.builds import WITH_SWITCH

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


def _keys(facts: Facts, design: str) -> Span:
    """Return the most keys: at least the largest count that worked, and below any that failed."""
    for_one = [row for row in facts.rows("resources", design) if row["keys"] == 1]
    if for_one and design in BASELINES and facts.source != "measured":
        facts.take(for_one, f"build of {design}")
        facts.trail.unknown = (
            "Our builds of P4-ChaCha and P4-AES hold one key because we wrote them that way. Only "
            "their authors' programs could show a real limit."
        )
        return Span.between(1, 1, math.inf)
    most = facts.take(facts.rows("keys", design), f"keys of {design}")[0]
    keys, possible = most["keys"], most["possible"]
    facts.note(f"{most['program']} holds {keys:,} key{'s' * (keys != 1)}.")
    facts.note(most["limit"])
    if possible > keys:
        untried = f"above {keys:,}" + f" and below {possible + 1:,.0f}" * (possible < math.inf)
        facts.trail.unknown = f"No count {untried} was tried for {most['program']}."
    return Span.between(keys, keys, possible)


def _keys_ranked(facts: Facts) -> Span:
    first, *middle, last = (_keys(facts, design) for design in PAPER)
    if len({builds.is_as_published(row["program"]) for row in facts.trail.rows}) > 1:
        facts.trail.untested = "Some counts are of as-published builds, and some of hardened ones."
    pairs = (pair for keys in middle for pair in ((first, keys), (keys, last)))
    return every(more > fewer - 1 for more, fewer in pairs)  # Equal counts keep the order.


def _most_keys(facts: Facts) -> Span:
    ours = _keys(facts, "sm4-4x2")
    return every(ours > _keys(facts, design) for design in BASELINES)


def _coexists(facts: Facts) -> bool:
    rows = facts.rows("resources", builds.as_published("sm4-4x2") + WITH_SWITCH)
    both = facts.take(rows, "build of NET-SM4(4,2) together with the reference switch")[0]
    if both["fits"]:
        taken = "{stages:.0f} stages, {sram:.1f}% of the SRAM and {tcam:.1f}% of the TCAM"
        facts.note(f"Together they take {taken.format(**both)}.")
    else:
        facts.note(f"The compiler refused the two together: {both['reason']}.")
    return bool(both["fits"])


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
        rules.AT_MOST, BY_COMPILER, lambda f: _keys(f, "chacha20"),
        "P4-ChaCha compiles its key in; our ChaCha20 reads it from a table.",
    ),
    Claim(
        "aes.keys", "P4-AES holds at most 6 keys",
        rules.AT_MOST, BY_COMPILER, lambda f: _keys(f, "aes-256"),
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
    yes_or_no(
        "sm4.coexists", "I; IV-B",
        "NET-SM4(4,2) leaves room for other network functions in its pipe",
        BY_COMPILER, _coexists,
        assumes="The paper names no functions, so we compiled our P4 with those of a small "
        "top-of-rack switch: bridging, routing with ECMP, an ACL and a sketch. They handle the "
        "packets that are not being encrypted.",
    ),
)  # fmt: skip
