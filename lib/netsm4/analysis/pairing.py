"""Pair each encrypted RDMA result with the unencrypted ("clear") run of the same setup."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import pandas as pd

from netsm4.analysis import summaries
from netsm4.analysis.builds import marked_in_setup
from netsm4.model.ports import wire_bits
from netsm4.records.formats import SPREAD, own_columns
from netsm4.records.reading import Records

Row = Mapping[Any, Any]

FILLED_PERCENT = 90  # of what a link can carry; a clear run below this does not load it
_MOST_OF_CLEAR = 1.1  # Two runs that both fill a link differ by less than this.

# The base transport header and the ICRC stand around at most 256 B of a message. That is the
# smallest path MTU, so a link that any MTU fills counts as filled.
ROCE_PAYLOAD_BYTES, PATH_MTU = 12 + 4, 256
_UDP_FRAME_BYTES = 14 + 20 + 8

RUN = ["source", "program", "setup", "link_gbps"]  # One run of perftest covers many sizes.
_PAIR = ["baseline", "overhead_us", "unusable", "blamed", "origin"]  # columns that pairing fills
_place = itemgetter("source", "link_gbps", "bytes", "chip", "port_gbps")


def one_way(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Halve the rate of each bidirectional test, for which perftest adds up both directions."""
    both_ways = rows["test"].str.contains("bidirectional", case=False) & rows["gbps"].notna()
    halved = rows.copy()
    halved.loc[both_ways, ["gbps", *SPREAD]] /= 2
    return halved, [
        f"{file}: a bidirectional test gives the sum of both directions, so half of it is taken"
        for file in rows["file"][both_ways].unique()
    ]


def rdma_points(records: Records, value: str) -> pd.DataFrame:
    """Return the points of `gbps` or `rtt_us`. An encrypted one has its clear run as `baseline`.

    `unusable` says why a pair tests no claim, and `blamed` cites the rows that show it.
    """
    points = summaries.rdma(records["rdma"], value)
    # The model gives a rate even to a program that drops RoCE's short packets.
    drops = points["program"].map(roce_dropped(records["carried"])) > 0
    points = marked_in_setup(points, drops & (points["source"] == "modelled"), "drops ACKs")
    rows, shared = points.to_dict("records"), ["run", "test", "latency_at", *own_columns(points)]
    in_clear: dict[tuple, list[Row]] = {}
    for row in (row for row in rows if row["program"] == "clear"):
        in_clear.setdefault(_place(row), []).append(row)
    pairs = [_pair(row, in_clear.get(_place(row), []), shared, value) for row in rows]
    found = pd.DataFrame(pairs, columns=_PAIR)
    return points.drop(columns="origin").join(found.astype({"overhead_us": float, "origin": str}))


def best_rates(points: pd.DataFrame) -> pd.DataFrame:
    """Keep each series' highest rate on each link, from a usable pair if it has one.

    Short messages seldom fill a link, so the verdict and the warnings rest on these alone.
    """
    ranked = points.assign(usable=points["unusable"] == "").sort_values(["usable", "gbps"])
    return ranked.drop_duplicates(RUN, keep="last")


def roce_dropped(carried: pd.DataFrame) -> dict[str, float]:
    """Return the share of a RoCE conversation's packets that each program did not carry."""
    rows = carried[carried["packet"] != "data"]
    sums = rows.groupby("program")[["offered", "carried"]].sum()
    return {str(name): 1 - done / offered for name, offered, done in sums.itertuples() if offered}


def _pair(row: Row, candidates: list[Row], shared: list[str], value: str) -> tuple:
    """Return the row's `_PAIR`. Its clear run agrees in most conditions, and contradicts none."""
    if row["program"] == "clear":
        return None, None, "", "", row["origin"]
    fitting = [one for one in candidates if all(one[name] in ("", row[name]) for name in shared)]
    # Clear traffic does not loop, so its loop ports matter only to choose among several.
    ranked = [*shared, "loop_ports"]
    clear = max(fitting, key=lambda one: [one[name] == row[name] for name in ranked], default=None)
    unusable, blamed = "", row
    if clear is None:
        unusable = "no unencrypted run has the same setup, link and message size"
    elif value == "rtt_us" and row[value] <= clear[value]:
        unusable = (
            f"the encrypted round trip of {row[value]:g} µs is no longer than the unencrypted one "
            f"of {clear[value]:g} µs (is the column encrypted swapped?)"
        )
    elif value == "gbps" and row[value] > _MOST_OF_CLEAR * clear[value]:
        unusable = (
            f"the encrypted rate of {row[value]:g} Gbps is well above the unencrypted one of "
            f"{clear[value]:g} Gbps (is the column encrypted swapped?)"
        )
    elif value == "gbps" and clear[value] < FILLED_PERCENT / 100 * _most_gbps(row):
        rate = f"{clear[value]:g} of {row['link_gbps']:g} Gbps"
        unusable, blamed = f"the unencrypted run does not fill the link, with {rate}", clear
    elif value == "rtt_us":
        return clear, row[value] - clear[value], "", "", f"{row['origin']}\n{clear['origin']}"
    return clear, None, unusable, blamed["origin"], row["origin"]


def _most_gbps(row: Row) -> float:
    """Return what the link carries of such messages, less the headers of their packets."""
    data = min(row["bytes"], PATH_MTU)
    return row["link_gbps"] * 8 * data / wire_bits(_UDP_FRAME_BYTES + ROCE_PAYLOAD_BYTES + data)
