"""Every checkable claim of the four papers, and its verdict on the evidence."""

from dataclasses import dataclass

import pandas as pd

from netsm4.analysis.claims import aes, primitives, rdma, resources, sipid, slips, speed
from netsm4.analysis.claims.verdicts import VERDICTS, verdict
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Skipped

COLUMNS = (
    *("id", "paper", "section", "claim", "published", "ours", "unit", "source", "tolerance"),
    *("verdict", "why"),
)
# Each group's heading in the report, its paper, and its claims.
GROUPS = (
    ("NET-SM4: speed", "net-sm4", speed.CLAIMS + rdma.CLAIMS),
    ("NET-SM4: keys and resources", "net-sm4", resources.CLAIMS),
    ("NET-SM4: slips in the text", "net-sm4", slips.CLAIMS),
    ("P4-AES", "p4-aes", aes.CLAIMS),
    ("SipID", "sipid", sipid.CLAIMS),
    ("ChaCha primitives", "chacha-primitives", primitives.CLAIMS),
)


@dataclass(frozen=True, eq=False)
class Judged:
    """`rows` is claims.csv. `skipped` says, by id, what each claim that is not in it lacks."""

    rows: pd.DataFrame
    skipped: dict[str, str]

    @property
    def counts(self) -> dict[str, int]:
        """How many claims have each verdict."""
        return {name: int((self.rows["verdict"] == name).sum()) for name in VERDICTS}


def judge(evidence: Evidence) -> Judged:
    """Compute every verdict."""
    rows, skipped = [], {}
    for _, paper, claims in GROUPS:
        for claim in claims:
            try:
                rows.append(verdict(claim, paper, evidence))
            except Skipped as missing:
                skipped[claim.id] = str(missing)
    return Judged(pd.DataFrame(rows, columns=list(COLUMNS), dtype=object), skipped)
