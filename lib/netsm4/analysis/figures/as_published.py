"""The as-published builds: what they had to choose, what hardening adds, and how PHV is counted."""

import pandas as pd

from netsm4.analysis import builds, citations, series
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, tabled
from netsm4.analysis.figures import choosing, shared
from netsm4.programs import SHIPPED
from netsm4.programs.open_choices import CHOICES, choices_of

_DESIGNS = ("sm4-4x2", "aes-256", "chacha20", "sipid")  # one of each paper
_PAPERS = dict(zip(_DESIGNS, ("NET-SM4", "P4-AES", "P4-ChaCha", "SipID"), strict=True))
_ADDED = ("loops", "sram", "tcam", "phv", "stages")
_PHV_MEASURES = ("phv", "phv_bits", "phv_containers_normal", "phv_bits_normal")
_CONTAINERS = 336  # in Tofino 1's PHV, the tagalong ones included


def hardening(evidence: Evidence) -> Exhibit:
    """Tabulate what the hardened build of each design costs over the as-published one."""
    counted = choosing.rows_of(evidence.loops, *_DESIGNS)
    size = ["design", "payload_bytes", "setup"]
    counted = counted.assign(design=counted["program"].map(builds.design_of))
    both_built = counted.groupby(size)["program"].transform("nunique") == 2
    counted = choosing.required(counted[both_built], choosing.LOOP_ROWS)
    found = shared.overview(evidence, counted).drop_duplicates("program").set_index("program")
    rows = []
    for design in counted["design"].unique():
        before, after = (found.loc[name].to_dict() for name in builds.both(design))
        rows.append(
            after
            | {f"added_{name}": round(after[name] - before[name], 2) for name in _ADDED}
            | {"added_frame_bytes": after["loop_frame_bytes"] - before["loop_frame_bytes"]}
            | {"as_published_gbps": before["gbps"], "hardened_gbps": after["gbps"]}
            | {"program": design, "origin": citations.joined([before["origin"], after["origin"]])}
        )
    columns = ["program", "payload_bytes", "as_published_gbps", "hardened_gbps"]
    columns += ["added_frame_bytes", *(f"added_{name}" for name in _ADDED)]
    points = series.in_order(pd.DataFrame(rows))
    return tabled("hardening", points, *columns)


def open_choices(evidence: Evidence) -> Exhibit:
    """Tabulate each choice that a paper leaves open, with our value and a plausible range."""
    rows = [
        {
            "paper": ", ".join(
                paper
                for design, paper in _PAPERS.items()
                if choice in choices_of(SHIPPED[builds.as_published(design)])
            ),
            "choice": choice.name,
            **{"ours": choice.ours, "least": choice.low, "most": choice.high, "unit": choice.unit},
            "moves": "rates and times" if choice.change else "resources",
            "why": choice.why,
            "source": "our choice",
        }
        for choice in CHOICES
    ]
    points = pd.DataFrame(rows)
    return tabled("open-choices", points, *points.columns)


def phv(evidence: Evidence) -> Exhibit:
    """Tabulate the papers' shares of the PHV beside ours, counted in each possible way."""
    rows = evidence.resources[evidence.resources["chip"] == ""]
    stated = rows[rows["source"] == "published"].drop_duplicates("program")
    stated = stated.assign(program=stated["program"].map(builds.as_published))
    points = choosing.unpublished(rows.dropna(subset="phv_bits")).merge(
        stated[["program", "phv", "origin"]].add_prefix("published_"),
        left_on="program",
        right_on="published_program",
    )
    if points.empty:
        raise Skipped("no resource rows of an as-published build with the column phv_bits")
    both = zip(points["origin"], points["published_origin"], strict=True)
    points["origin"] = list(map(citations.joined, both))
    containers = (points["published_phv"] * _CONTAINERS / 100).round()
    whole = (100 * containers / _CONTAINERS).round(1) == points["published_phv"].round(1)
    points["published_containers"] = containers.where(whole)
    columns = ["program", "published_phv", "published_containers", *_PHV_MEASURES]
    return tabled("phv", series.in_order(points), *columns, containers=_CONTAINERS)
