"""Show what room each SM4 program leaves in its pipe for other network functions."""

import pandas as pd

from netsm4.analysis import builds, citations, summaries
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, tabled
from netsm4.analysis.figures.choosing import required
from netsm4.programs.builds import WITH_SWITCH
from netsm4.targets import PER_STAGE, TOFINO1

_FREE = ["free_sram", "free_tcam", "free_tables", "full_stages"]


def coexistence(evidence: Evidence) -> Exhibit:
    """Tabulate what each program leaves free, and whether the reference switch fits beside it."""
    built = evidence.resources.query("chip == '' and source != 'published'")
    alone = built.drop_duplicates("program").set_index("program").to_dict("index")
    stages = builds.with_one_chip_column(evidence.records["stages"]).query("chip == ''")
    rows = []
    for both in built[built["program"].str.endswith(WITH_SWITCH)].to_dict("records"):
        program = both["program"].removesuffix(WITH_SWITCH)
        used = stages[stages["program"] == program]
        if program in alone and not used.empty:
            origins = [both["origin"], alone[program]["origin"], *citations.of_each_row(used)]
            rows.append(
                both
                | {"program": program, "origin": citations.joined(origins)}
                | {f"free_{unit}": 100 - alone[program][unit] for unit in ("sram", "tcam")}
                | {"free_tables": TOFINO1.stages * PER_STAGE["tables"] - used["tables"].sum()}
                | {"full_stages": (used["tables"] == PER_STAGE["tables"]).sum()}
                | {"reference_switch": _verdict(both)}
            )
    points = required(pd.DataFrame(rows), "builds of a program with the reference switch")
    return tabled("coexistence", points, "program", *_FREE, "reference_switch")


def _verdict(both: dict) -> str:
    if both["fits"]:
        return f"fits, in {both['stages']:.0f} stages"
    return f"does not fit: {summaries.plain_refusal(both['reason'])}"
