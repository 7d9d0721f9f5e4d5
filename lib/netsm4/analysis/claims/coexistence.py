"""Judge NET-SM4's claim that other network functions fit into the switch beside it."""

from netsm4.analysis.builds import as_published
from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import BY_COMPILER, yes_or_no
from netsm4.programs.builds import WITH_SWITCH


def _coexists(facts: Facts) -> bool:
    rows = facts.rows("resources", as_published("sm4-4x2") + WITH_SWITCH)
    both = facts.take(rows, "build of NET-SM4(4,2) together with the reference switch")[0]
    if both["fits"]:
        taken = "{stages:.0f} stages, {sram:.1f}% of the SRAM and {tcam:.1f}% of the TCAM"
        facts.note(f"Together they take {taken.format(**both)}.")
    else:
        facts.note(f"The compiler refused the two together: {both['reason']}.")
    return bool(both["fits"])


CLAIMS = (
    yes_or_no(
        "sm4.coexists",
        "I; IV-B",
        "NET-SM4(4,2) leaves room for other network functions in its pipe",
        BY_COMPILER,
        _coexists,
        assumes="The paper names no functions, so we compiled our P4 with those of a small "
        "top-of-rack switch: bridging, routing with ECMP, an ACL and a sketch. They handle the "
        "packets that are not being encrypted.",
    ),
)
