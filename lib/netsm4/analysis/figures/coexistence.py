"""Show what room each SM4 program leaves in its pipe for other network functions."""

import pandas as pd

from netsm4.analysis import builds, citations, summaries
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, tabled
from netsm4.analysis.figures.choosing import OURS, PAPER, required
from netsm4.programs.builds import WITH_SWITCH
from netsm4.targets import PER_STAGE, TOFINO1

_FREE = ["free_sram", "free_tcam", "free_tables", "full_stages"]


def coexistence(evidence: Evidence) -> Exhibit:
    """Tabulate what each program leaves free, and whether the reference switch fits beside it."""
    built = evidence.resources.query("chip == '' and source != 'published'")
    found = {row["program"]: row for row in built.to_dict("records")}
    stages = builds.with_one_chip_column(evidence.records["stages"]).query("chip == ''")
    rows = []
    for program in builds.both(*PAPER, *OURS, "sm4-esp"):
        used = stages[stages["program"] == program]
        if program in found and not used.empty:
            alone, both = found[program], found.get(program + WITH_SWITCH, {})
            origins = [both.get("origin"), alone["origin"], *citations.of_each_row(used)]
            rows.append(
                alone
                | {"source": (both or alone)["source"], "origin": citations.joined(origins)}
                | {f"free_{unit}": 100 - alone[unit] for unit in ("sram", "tcam")}
                | {"free_tables": TOFINO1.stages * PER_STAGE["tables"] - used["tables"].sum()}
                | {"full_stages": (used["tables"] == PER_STAGE["tables"]).sum()}
                | {"reference_switch": _verdict(both)}
            )
    points = required(pd.DataFrame(rows), "compiler's records of each stage of an SM4 program")
    return tabled("coexistence", points, "program", *_FREE, "reference_switch")


def _verdict(both: dict) -> str:
    if not both:
        return "not compiled"
    if both["fits"]:
        return f"fits, in {both['stages']:.0f} stages"
    return f"does not fit: {summaries.plain_refusal(both['reason'])}"
