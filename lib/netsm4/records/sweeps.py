"""Work out what each trial of a sweep found: its peak, and whether it saturated."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from netsm4.records.formats import conditions

ALLOWED_LOSS = 0.001
_BACKGROUND_LOSS = 0.01  # A single step that loses no more than this may have met no full port.
_SWAMPED = 0.5  # A step that loses more than this is far past the peak.
_PLATEAU = 0.02  # Received rates within this share of each other are level.


def trials(sweep: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each trial of each point, with the file and line of its peak.

    `pps` and `gbps` are the peak received. `lossless_gbps` is the highest rate received with at
    most 0.1% lost, and is empty if every step lost more. A rate that was offered more than once
    counts with its mean. A `swamped` trial offered too much at every step.
    """
    keys = [*conditions("sweep", sweep), "trial"]
    rows = sweep.sort_values("offered_pps", kind="stable", ignore_index=True)
    repeated = rows.groupby([*keys, "offered_pps"], dropna=False)["received_pps"]
    rows["received_pps"] = repeated.transform("mean")
    received, offered = rows["received_pps"], rows["offered_pps"]
    loss = (1 - received / offered).where(offered > 0).clip(lower=0).round(9)
    rows = rows.assign(_loss=loss, _lossless=received.where(loss <= ALLOWED_LOSS))
    groups = rows.groupby(keys, dropna=False)
    # Loss that is as large at the lowest rate as at the highest does not come from a full port.
    several = groups["offered_pps"].transform("nunique") > 1
    floor = groups["_loss"].transform("first").where(several, _BACKGROUND_LOSS - ALLOWED_LOSS)
    overloaded = groups["_loss"].transform("last") - floor > ALLOWED_LOSS
    # Full loop ports deliver less as more is offered, so the peak may lie below the lowest rate.
    later = received.where(offered > groups["offered_pps"].transform("first"))
    second = later.groupby(groups.ngroup()).transform("first")
    level = second >= groups["received_pps"].transform("first") * (1 - _PLATEAU)
    swamped = (groups["_loss"].transform("first") > _SWAMPED) & ~level
    gbps_per_pps = rows["payload_bytes"] * 8 / 1e9
    found = rows[[*keys, "cap", "file", "line"]].assign(
        pps=received,
        gbps=received * gbps_per_pps,
        lossless_gbps=groups["_lossless"].transform("max") * gbps_per_pps,
        saturated=overloaded & ~swamped & groups["saturated"].transform("any"),
        swamped=swamped,
    )
    return found.loc[groups["received_pps"].idxmax()].reset_index(drop=True)


def why_no_peak(row: Mapping[Any, Any]) -> str:
    """Say what is wrong with a sweep whose peak is only a lower bound."""
    return "is far past its peak at every rate" if row["swamped"] else "never saturates"


def unsaturated(found: pd.DataFrame) -> list[str]:
    """Return a warning for each of these trials whose peak is only a lower bound."""
    return [
        f"{row['file']}:{row['line']}: the sweep of {row['program']} at {row['payload_bytes']} B "
        f"{why_no_peak(row)}, so {row['gbps']:.4g} Gbps is only a lower bound; "
        f"offer a {'lower' if row['swamped'] else 'higher'} rate"
        for row in found[~found["saturated"]].to_dict("records")
    ]
