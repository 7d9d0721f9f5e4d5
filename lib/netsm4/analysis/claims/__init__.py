"""Every checkable claim of the four papers, and its verdict on the evidence."""

from dataclasses import dataclass

import pandas as pd

from netsm4.analysis.claims import aes, primitives, rdma, resources, sipid, slips, speed
from netsm4.analysis.claims.verdicts import VERDICTS, verdict
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Skipped

COLUMNS = (
    *("id", "paper", "section", "claim", "published", "ours", "unit", "source", "tolerance"),
    *("verdict", "why", "program", "kind", "assumes", "low", "high", "raw_rows"),
)
PAPERS = {
    "net-sm4": "NET-SM4",
    "p4-aes": "P4-AES",
    "sipid": "SipID",
    "chacha-primitives": "ChaCha primitives",
}
# Each group's heading in the report, its paper, and its claims.
GROUPS = (
    ("NET-SM4: speed", "net-sm4", speed.CLAIMS + rdma.CLAIMS),
    ("NET-SM4: keys and resources", "net-sm4", resources.CLAIMS),
    ("P4-AES", "p4-aes", aes.CLAIMS),
    ("SipID", "sipid", sipid.CLAIMS),
    ("ChaCha primitives", "chacha-primitives", primitives.CLAIMS),
    ("NET-SM4: errata", "net-sm4", slips.CLAIMS + rdma.SLIPS),
    ("SipID: errata", "sipid", sipid.SLIPS),
)
# What NET-SM4's abstract, introduction and conclusion say, and the results that those rest on.
HEADLINES = (
    *("sm4.fits", "sm4.loops", "sm4.4x2.keys", "sm4.one_port.gbps", "sm4.gain_over_aes"),
    *("sm4.gain_over_chacha", "sm4.full_bandwidth", "sm4.thirty_ports.gbps", "sm4.rtt_overhead"),
    *("sm4.least_phv", "sm4.coexists", "sm4.overhead_bound"),
)


@dataclass(frozen=True, eq=False)
class Judged:
    """The verdicts. `rows` is claims.csv, and `skipped` says by id what each other claim lacks."""

    rows: pd.DataFrame
    skipped: dict[str, str]
    touched_ids: tuple[str, ...] = ()

    @property
    def touched(self) -> "Judged":
        """Keep the claims that the user's rows decide, or for which some were left out."""
        return Judged(self.rows[self.rows["id"].isin(self.touched_ids)], {}, self.touched_ids)

    @property
    def counts(self) -> dict[str, int]:
        """Count the rows that have each verdict, errata included."""
        return _counts(self.rows)

    @property
    def tallies(self) -> dict[str, dict[str, int]]:
        """Count each paper's results by verdict, and its `errata` that were borne out."""
        found = {}
        for paper in PAPERS:
            rows = self.rows[self.rows["paper"] == paper]
            slip = rows["kind"] == "slip"
            found[paper] = _counts(rows[~slip]) | {"errata": _counts(rows[slip])["differs"]}
        return found

    def summary(self) -> list[str]:
        """Return a line for each paper that has verdicts."""
        return [
            f"{PAPERS[paper]}: " + ", ".join(f"{name} {n}" for name, n in tally.items() if n)
            for paper, tally in self.tallies.items()
            if any(tally.values())
        ]


def judge(evidence: Evidence) -> Judged:
    """Compute every verdict."""
    rows, skipped = [], {}
    for title, paper, claims in GROUPS:
        kind = "slip" if title.endswith("errata") else "result"
        for claim in claims:
            try:
                rows.append(verdict(claim, evidence) | {"paper": paper, "kind": kind})
            except Skipped as missing:
                skipped[claim.id] = str(missing)
    touched = tuple(row["id"] for row in rows if row["touched"])
    return Judged(pd.DataFrame(rows, columns=list(COLUMNS), dtype=object), skipped, touched)


def _counts(rows: pd.DataFrame) -> dict[str, int]:
    return {name: int((rows["verdict"] == name).sum()) for name in VERDICTS}
