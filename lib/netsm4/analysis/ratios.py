"""Compare points in pairs: two runs with each other, or every program with a baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netsm4.analysis import series, summaries
from netsm4.analysis.evidence import RESULTS, Evidence, read_evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, tabled
from netsm4.analysis.tables import Table, heading
from netsm4.errors import Netsm4Error
from netsm4.records.formats import OWN
from netsm4.records.reading import stacked

_MUST_AGREE = (*series.PLACES, "port_kind", "port_gbps", "chip")
_MAY_DIFFER = ("source", "input_ports", "latency_at", "run", "loop_ports")


def compare(before: Any, after: Any, columns: Mapping[str, str] | None = None, **how: Any) -> Table:
    """Return a row for each point that both runs have: both means, their ratio and its interval.

    Each run is an `Evidence`, or anything that `read_evidence` takes; the other arguments go to
    that function. `difference` is "~" where the spread of the trials supports no difference.
    The table's `attrs` count the points `only_before` and `only_after`, and it prints those counts.
    """
    old, new = (
        run if isinstance(run, Evidence) else read_evidence(run, columns, **how)
        for run in (before, after)
    )
    found, only_before, only_after = [], 0, 0
    for table, (result, _) in RESULTS.items():
        earlier, later = (_own(run, getattr(run, table)) for run in (old, new))
        found.append(paired := pairs(earlier, later, result, "program"))
        only_before += len(earlier) - len(set(paired.get("nth_old", ())))
        only_after += len(later) - len(set(paired.get("nth", ())))
    if (points := stacked(found)).empty:
        raise Netsm4Error(
            "the two runs have no point in common: a point needs the same program, size, ports and "
            "chip in both. To compare two programs, give analyze --baseline PROGRAM"
        )
    shown = ("program", *_places(points), "quantity", "before", "after", *_verdict(points))
    rows = Table(tabled(points, *shown).rows)
    note = f"Points that only one run has: {only_before:,} before and {only_after:,} after."
    rows.attrs = {"only_before": only_before, "only_after": only_after, "note": note}
    return rows


def gains(evidence: Evidence, baseline: str) -> Exhibit:
    """Tabulate the gain of every other program over the baseline, at each point that both have."""
    tables = {table: getattr(evidence, table) for table in RESULTS}
    everything = stacked(list(tables.values()))
    everything["system"] = series.systems(everything)
    is_base = series.of_system(everything, baseline)
    label, bases = everything["system"][is_base].iloc[0], everything[is_base][["program", "source"]]
    found = []
    for table, points in tables.items():
        of_base = points.set_index(list(bases)).index.isin(pd.MultiIndex.from_frame(bases))
        found.append(pairs(points[of_base], _own(evidence, points[~of_base]), RESULTS[table][0]))
    if (points := stacked(found)).empty:
        raise Skipped(f"no other program with a result at the same size and ports as {label}")
    points = points.rename(columns={"before": "baseline", "after": "value"})
    points["gain_percent"] = 100 * (points["ratio"] - 1)
    shown = (*_places(points), "quantity", "baseline", "value", "gain_percent", *_verdict(points))
    caption = (
        f"Each result is divided by that of {label} at the same size and ports, so a negative gain "
        "in latency is an improvement. The interval is the 95% confidence interval of the ratio, "
        "and ~ means that the spread of the trials supports no difference."
    )
    exhibit = tabled(points, "program", *shown)
    return replace(exhibit, name="gains", title=f"Gain over {label}", caption=caption)


def pairs(before: pd.DataFrame, after: pd.DataFrame, result: str, *same: str) -> pd.DataFrame:
    """Pair the points that agree in size, ports, chip and the columns `same`, and divide them.

    If there is a choice, the points that differ in the fewest other conditions are paired. The
    column `changed` names each such difference, so that none goes unseen.
    """
    keys = [name for name in (*same, *_MUST_AGREE) if name in after]
    if "bytes" in keys and not same:  # Traffic in clear, a usual baseline, has no loop ports.
        keys.remove("loop_ports")
    own = [name for name in dict.fromkeys([*before, *after]) if name.startswith(OWN)]
    others = [name for name in (*_MAY_DIFFER, *own) if name not in keys]
    wanted = [*keys, *others, result, "std", "trials", "low", "high", "origin", "saturated"]
    old = before[before[result] > 0].reindex(columns=wanted).rename_axis("nth").reset_index()
    new = after.reindex(columns=list(dict.fromkeys([*wanted, "program", "setup"])))
    if old.empty or new.empty:
        return pd.DataFrame()
    rows = new.rename_axis("nth").reset_index().merge(old, on=keys, suffixes=("", "_old"))
    changes = [list(_changes(row, others)) for row in rows.to_dict("records")]
    rows["changed"] = pd.Series(map("; ".join, changes), dtype=str)
    count = pd.Series(map(len, changes), dtype=int)
    count += len(others) * rows["changed"].str.startswith("source:")  # which outweighs the rest
    nearest = count == count.groupby(rows["nth"]).transform("min")
    nearest &= count == count.groupby([rows["nth_old"], rows["program"]]).transform("min")
    rows = rows[nearest].assign(before=rows[f"{result}_old"], after=rows[result])
    origins = rows["origin"] + "\n" + rows["origin_old"]
    rows = rows.assign(quantity=heading(result), origin=origins, **_ratio(rows))
    return series.in_order(rows.drop(columns=["trials", "saturated"]), *_places(rows))


def _ratio(rows: pd.DataFrame) -> dict[str, Any]:
    """Work out the ratio of the means, with Welch's 95% interval for its logarithm.

    If a file gives only an error bar, the interval comes from the ends of the two bars.
    """
    ratio = rows["after"] / rows["before"]
    counts = [rows[name].where(rows[name] > 1) for name in ("trials", "trials_old")]
    new = (rows["std"] / rows["after"]) ** 2 / counts[0]
    old = (rows["std_old"] / rows["before"]) ** 2 / counts[1]
    freedom = (new + old) ** 2 / (new**2 / (counts[0] - 1) + old**2 / (counts[1] - 1))
    reach = np.exp(summaries.t_95(freedom.fillna(1).to_numpy()) * np.sqrt(new + old))
    low = (ratio / reach).fillna(rows["low"] / rows["high_old"])
    high = (ratio * reach).fillna(rows["high"] / rows["low_old"])
    no_peak = rows["saturated"].eq(False) | rows["saturated_old"].eq(False)
    cases = {"no peak": no_peak, "one trial": low.isna(), "higher": low > 1, "lower": high < 1}
    difference = np.select(list(cases.values()), list(cases), "~")
    return {"ratio": ratio, "low": low, "high": high, "difference": difference}


def _changes(row: Mapping[Any, Any], names: list[str]) -> Iterator[str]:
    for name in names:
        old, new = (
            "" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)
            for value in (row[f"{name}_old"], row[name])
        )
        if old != new:
            yield f"{name.removeprefix(OWN)}: {old or 'not given'} → {new or 'not given'}"


def _own(evidence: Evidence, points: pd.DataFrame) -> pd.DataFrame:
    """Keep the user's points or, if they gave none, all that are not the papers'."""
    return points[points["given"] if evidence.given else points["source"] != "published"]


def _places(points: pd.DataFrame) -> list[str]:
    return [name for name in series.PLACES if name in points and points[name].notna().any()]


def _verdict(points: pd.DataFrame) -> list[str]:
    return ["ratio", "low", "high", "difference", *["changed"] * bool(points["changed"].any())]
