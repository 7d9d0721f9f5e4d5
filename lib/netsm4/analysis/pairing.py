"""Pair each encrypted RDMA result with the unencrypted ("clear") run of the same setup."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from netsm4.model.ports import wire_bits
from netsm4.records.formats import SPREAD, own_columns
from netsm4.records.reading import stacked

Row = Mapping[Any, Any]

FILLED_PERCENT = 90  # of what a link can carry; a clear run below this does not load it
_MOST_OF_CLEAR = 1.1  # Two runs that both fill a link differ by less than this.

# The base transport header and the ICRC stand around at most 256 B of a message. That is the
# smallest path MTU, so a link that any MTU fills counts as filled.
ROCE_PAYLOAD_BYTES, PATH_MTU = 12 + 4, 256
_UDP_FRAME_BYTES = 14 + 20 + 8

_PLACE = ("source", "link_gbps", "bytes", "chip", "port_gbps")


def one_way(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Halve the rate of each bidirectional test, for which perftest adds up both directions."""
    both_ways = rows["test"].str.contains("bidirectional", case=False) & rows["gbps"].notna()
    halved = rows.copy()
    halved.loc[both_ways, ["gbps", *SPREAD]] /= 2
    return halved, [
        f"{file}: a bidirectional test gives the sum of both directions, so half of it is taken"
        for file in rows["file"][both_ways].unique()
    ]


def with_clear(points: pd.DataFrame, value: str) -> pd.DataFrame:
    """Return the encrypted points, each with the clear run's `value` in the column `clear`.

    `baseline` holds that run's whole row. `unusable` says why a pair tests no claim, and `blamed`
    cites the rows that show it.
    """
    in_clear = points["program"] == "clear"
    shared = ["run", "test", "latency_at", *own_columns(points)]
    baselines: dict[tuple, list[Row]] = {}
    for row in points[in_clear].to_dict("records"):
        baselines.setdefault(tuple(row[name] for name in _PLACE), []).append(row)
    pairs = []
    for row in points[~in_clear].to_dict("records"):
        clear = _baseline(row, baselines.get(tuple(row[name] for name in _PLACE), []), shared)
        why = "no unencrypted run has the same setup, link and message size"
        found = (
            _compared(row, clear, value) if clear else {"unusable": why, "blamed": row["origin"]}
        )
        pairs.append({str(name): cell for name, cell in row.items()} | found)
    return pd.DataFrame(pairs, columns=[*points, "clear", "baseline", "unusable", "blamed"])


def deciding_rates(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the usable pair with the highest rate on each link, which the verdict rests on."""
    usable = pairs[pairs["unusable"] == ""].sort_values("gbps", kind="stable")
    return usable.drop_duplicates(["source", "program", "setup", "link_gbps"], keep="last")


def reported(pairs: pd.DataFrame, value: str = "rtt_us") -> pd.DataFrame:
    """Choose the pairs that get a warning if they test no claim.

    Short messages seldom fill a link, so a run over many sizes is named only if none of them does.
    """
    rows, run = (
        pairs.sort_values(value, ascending=False),
        ["source", "program", "setup", "link_gbps"],
    )
    lacking = rows["clear"].isna() | (value == "gbps")
    tested = (rows["unusable"] == "").groupby([rows[name] for name in run]).transform("any")
    return stacked([rows[~lacking], rows[lacking & ~tested.astype(bool)].drop_duplicates(run)])


def roce_dropped(carried: pd.DataFrame) -> dict[str, float]:
    """Return the share of a RoCE conversation's packets that each program did not carry."""
    rows = carried[carried["packet"] != "data"]
    sums = rows.groupby("program")[["offered", "carried"]].sum()
    return {str(name): 1 - done / offered for name, offered, done in sums.itertuples() if offered}


def _baseline(row: Row, candidates: list[Row], shared: list[str]) -> Row | None:
    """Choose the clear run that agrees in most conditions, and contradicts none that it states."""
    fitting = [one for one in candidates if all(one[name] in ("", row[name]) for name in shared)]
    # Clear traffic does not loop, so its loop ports matter only to choose among several.
    ranked = [*shared, "loop_ports"]
    return max(fitting, key=lambda one: [one[name] == row[name] for name in ranked], default=None)


def _compared(row: Row, clear: Row, value: str) -> dict[str, Any]:
    unusable, blamed = "", row
    if value == "rtt_us" and row[value] <= clear[value]:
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
        blamed = clear
        unusable = (
            f"the unencrypted run does not fill the link, with {clear[value]:g} of "
            f"{row['link_gbps']:g} Gbps"
        )
    origin = f"{row['origin']}\n{clear['origin']}"
    found = {"clear": clear[value], "baseline": clear, "origin": origin}
    return found | {"unusable": unusable, "blamed": blamed["origin"]}


def _most_gbps(row: Row) -> float:
    """Return what the link carries of such messages, less the headers of their packets."""
    data = min(row["bytes"], PATH_MTU)
    return row["link_gbps"] * 8 * data / wire_bits(_UDP_FRAME_BYTES + ROCE_PAYLOAD_BYTES + data)
