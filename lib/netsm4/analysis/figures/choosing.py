"""Choose the rows that a figure takes, and say what is missing when there are none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsm4.analysis import builds
from netsm4.analysis.exhibit import Skipped
from netsm4.analysis.series import in_order
from netsm4.analysis.style import KNOWN
from netsm4.model.ports import CHACHA_SPLIT, SM4_SPLIT, Cost
from netsm4.targets import TOFINO1

PAPER = ("sm4-4x2", "sm4-2x2", "sm4-1x2", "sm4-4x1")
BASELINES = ("chacha20", "aes-256")
OURS = ("sm4-fast", "sm4-wide", "sm4-ctr")
OF_EACH_PAPER = ("sm4-4x2", "aes-256", "chacha20", "sipid")
SHARES = ("sram", "tcam", "vliw", "phv", "hash_units")

RATE_ROWS = "throughput rows (program,payload_bytes,gbps, or a sweep)"
SWEEP_ROWS = "sweep rows (program,payload_bytes,loop_ports,trial,offered_pps,received_pps)"
LATENCY_ROWS = "latency rows (program,payload_bytes,latency_ns)"
LOOP_ROWS = "counted passes (loops.csv); --ours adds those of our programs"
RDMA_ROWS = "RDMA rows (link_gbps,encrypted,bytes,trial,{})"
KEY_ROWS = "key rows (program,keys)"
RESOURCE_ROWS = "resource rows (program,sram,tcam,vliw,phv,hash_units)"


def rows_of(points: pd.DataFrame, *designs: str, new: bool = False) -> pd.DataFrame:
    """Keep both builds of these designs and, with `new`, any program of the user's own.

    Rows for Tofino 2 have exhibits of their own, so they stay only if they were measured.
    """
    names, source = points["program"].astype(str), points["source"].astype(str)
    kept = names.isin(builds.both(*designs))
    if new:
        configured = names.str.fullmatch(r"sm4-\d+x\d+") & ~names.isin(PAPER)
        # The compiler's records also hold variants of our programs, such as the timed builds.
        variant = source.str.startswith("compiler") & names.str.startswith(KNOWN)
        kept |= (configured | ~names.isin(KNOWN)) & ~variant
    return points[kept & ((points["target"] == TOFINO1.name) | (source == "measured"))]


def of_the_paper(points: pd.DataFrame, *designs: str) -> pd.DataFrame:
    """Keep what the paper's figure shows: its values, our reproduction, and the user's rows.

    As in the verdicts, our hardened build stands in only where the as-published one has no rows.
    """
    points = whole_groups(rows_of(points, *designs, *OURS, new=True))
    ours = ~points["source"].isin(["published", "measured"])
    reproduced = [builds.design_of(n) for n in points["program"][ours] if builds.is_as_published(n)]
    return points[~(ours & points["program"].isin([*reproduced, *OURS]))]


def hardened(points: pd.DataFrame, *designs: str) -> pd.DataFrame:
    """Keep the results of the hardened builds of these designs."""
    points = whole_groups(unpublished(rows_of(points, *designs)))
    return points[points["program"].isin(designs)]


def whole_groups(points: pd.DataFrame) -> pd.DataFrame:
    """Keep modelled lines to the paper's payloads, since the true curve zigzags between them."""
    if "payload_bytes" not in points:
        return points
    ours = (points["source"] == "modelled") & points["program"].isin(KNOWN)
    return points[~ours | (points["payload_bytes"] % 64 == 0)]


def on_one_port(points: pd.DataFrame) -> pd.DataFrame:
    return points[points["loop_ports"] == 1]


def at_peak(points: pd.DataFrame) -> pd.DataFrame:
    """Keep each program's run on many loop ports whose number of them is nearest to the paper's."""
    points = points[points["loop_ports"] > 2]
    chacha = points["program"].isin(builds.both("chacha20"))
    away = (points["loop_ports"] - np.where(chacha, CHACHA_SPLIT.front, SM4_SPLIT.front)).abs()
    return points[away == away.groupby([points["program"], points["source"]]).transform("min")]


def unpublished(points: pd.DataFrame) -> pd.DataFrame:
    return points[points["source"] != "published"]


def required(points: pd.DataFrame, wanted: str, *order: str) -> pd.DataFrame:
    """Return the rows in order, or raise `Skipped` if there are only the papers' own values."""
    if points.empty or points["origin"].fillna("").str.startswith("data/published/").all():
        raise Skipped(f"no {wanted}")
    return in_order(points, *order)


def modelled(points: pd.DataFrame, wanted: str) -> pd.DataFrame:
    return required(points[points["source"] == "modelled"], f"modelled {wanted}")


def costs(counted: pd.DataFrame) -> Iterator[tuple[dict, Cost]]:
    """Yield each row of counted passes as the start of a modelled point, with its cost."""
    for row in counted.to_dict("records"):
        shared = ("program", "payload_bytes", "chip", "target", "setup", "origin")
        yield {name: row[name] for name in shared} | {"source": "modelled"}, Cost.of(row)
