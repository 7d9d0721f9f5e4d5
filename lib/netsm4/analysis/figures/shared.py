"""The tables and the modelled points that several exhibits share."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from netsm4.analysis import builds, citations, series
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, tabled
from netsm4.analysis.figures import choosing
from netsm4.analysis.figures.choosing import SHARES, required
from netsm4.model.latency import latency_ns
from netsm4.model.ports import SM4_SPLIT, throughput
from netsm4.targets import PER_STAGE, TOFINO1

TABLES = TOFINO1.stages * PER_STAGE["tables"]  # that a pipe has room for
# NET-SM4's own shares of the PHV are whole numbers of containers. These designs' are not, so they
# are held against the share of bits, the other total that the compiler prints.
PHV_BY_BITS = ("chacha20", "aes-256", "sipid", "sipid-ingress")


def resource_table(rows: pd.DataFrame) -> Exhibit:
    """Tabulate the share of the chip that each of these builds takes."""
    points = required(rows, f"{choosing.RESOURCE_ROWS} of its programs")
    columns = ["program", *SHARES, "stages", "computing_stages", "keys"]
    if points["phv_bits"][points["program"].isin(builds.both(*PHV_BY_BITS))].notna().any():
        columns.append("phv_bits")
    if not points["fits"].all():
        columns += ["fits", "reason"]
    return tabled(points, *columns)


def overview(evidence: Evidence, counted: pd.DataFrame) -> pd.DataFrame:
    """Make a row for each build of these counted passes, at its payload nearest to 64 B.

    It has the loops, what the model makes of them on one loop port, and any keys and resources.
    """
    build = ["program", "chip"]
    distance = (counted["payload_bytes"] - 64).abs()
    nearest = counted.loc[distance.groupby([counted[name] for name in build]).idxmin()]
    keys, resources = (
        choosing.unpublished(rows).drop_duplicates(build).set_index(build).to_dict("index")
        for rows in (evidence.keys, evidence.resources)
    )
    rows = []
    for source, (point, cost) in zip(nearest["source"], choosing.costs(nearest), strict=True):
        name, rate = (point["program"], point["chip"]), throughput(cost)
        held, built = keys.get(name, {}), resources.get(name, {})
        sources = (source, "modelled", held.get("source"), built.get("source"))
        rows.append(
            point
            | {"loops": cost.loops, "loop_frame_bytes": cost.loop_frame_bytes, "gbps": rate.gbps}
            | {"latency_us": latency_ns(cost) / 1e3, "keys": held.get("keys")}
            | {column: built.get(column) for column in (*SHARES, "stages")}
            | {"origin": citations.joined(row.get("origin") for row in (point, held, built))}
            | {"source": ", ".join(filter(None, dict.fromkeys(sources)))}
        )
    numbers = dict.fromkeys(("keys", *SHARES, "stages"), float)
    return series.in_order(pd.DataFrame(rows).astype(numbers))


def modelled_on(counted: pd.DataFrame, loop_ports: Iterable[int], **switch: Any) -> pd.DataFrame:
    """Model each row of counted passes on the paper's switch, with each number of loop ports."""
    rows = []
    for (point, cost), ports in product(choosing.costs(counted), loop_ports):
        rate = throughput(cost, replace(SM4_SPLIT, front=ports, **switch))
        rows.append(point | {"loop_ports": ports, "gbps": rate.gbps, "cap": rate.cap})
    return pd.DataFrame(rows, columns=None if rows else ["payload_bytes"])


def uncapped(evidence: Evidence, loop_ports: Iterable[int]) -> pd.DataFrame:
    """Model the as-published (4,2) without the unconfirmed limit on the pipes' packet rate."""
    counted = evidence.loops.query("program == 'sm4-4x2-paper' and chip == ''")
    return modelled_on(counted, loop_ports, pipes=None).assign(setup="no pipe limit")
