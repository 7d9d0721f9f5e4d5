"""Reduce grouped rows to points: the mean over trials, its spread, and where it came from."""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netsm4.analysis import citations
from netsm4.analysis.builds import is_as_published, marked_in_setup
from netsm4.errors import Netsm4Error
from netsm4.model.ports import SM4_SPLIT
from netsm4.programs.common.wire import SWITCH_IDS
from netsm4.records.cells import FLAGS
from netsm4.records.formats import OWN, SPREAD, conditions, own_columns, renaming
from netsm4.records.grouping import tells_apart
from netsm4.records.reading import stacked

MOST_POINTS = 20_000

# Two-sided 95% points of Student's t by degrees of freedom. Between them it is linear in 1/df.
_FREEDOMS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 15, 30, np.inf])
_T_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.306, 2.228, 2.131, 2.042, 1.960)
_TOO_MANY_STAGES = re.compile(r"\w+ supports up to (\d+) stages, using (\d+)")
# The columns that say where a point lies, by which figures and claims choose their rows.
_PLACE = (
    *("program", "source", "target", "payload_bytes", "loop_ports"),
    *("link_gbps", "encrypted", "bytes"),
)
# These say which run made a row. Rows that agree in all else are numbered instead.
_PROVENANCE = re.compile(r"origin|reason|\w+_sha256")
# Conditions that are always spelt out, unless they have this value.
_USUAL = {"port_kind": "front", "port_gbps": 100.0, "chip": "", "latency_at": "switch"}
_WORDING = {
    "port_kind": "{} ports",
    "port_gbps": "{} Gbps ports",
    "chip": "{}",
    "latency_at": "at the {}",
    "input_ports": "{} input ports",
    "run": "{}",
}


def t_95(freedom: ArrayLike) -> np.ndarray:
    """Return Student's t for a two-sided 95% interval, with that many degrees of freedom."""
    return np.interp(-1 / np.maximum(freedom, 1), -1 / _FREEDOMS, _T_95)


def rates(sweep: pd.DataFrame, trials: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """Average peak throughput over the trials of sweeps and over summary rows."""
    given = summary.assign(saturated=True, swamped=False, lossless_gbps=np.nan)
    rows = stacked([trials, given])
    keys = conditions("throughput", rows.drop(columns=["saturated", "swamped"]))
    groups = rows.groupby(keys, dropna=False)
    points = _mean(rows, keys, "gbps").assign(
        mpps=groups["pps"].mean() / 1e6,
        lossless_gbps=groups["lossless_gbps"].mean(),
        saturated=groups["saturated"].all(),
        swamped=groups["swamped"].any(),
        cap=groups["cap"].first(),
    )
    points = _labelled(_cited(points, stacked([sweep, summary])), keys)
    # In the paper's experiment on peak throughput, the design and not the load must set the limit.
    peak = (points["loop_ports"] == SM4_SPLIT.front) & (points["payload_bytes"] == 64)
    wording = f"the run has {{:g}} of the paper's {SM4_SPLIT.inputs} input ports"
    few = points["input_ports"][peak & (points["input_ports"] < SM4_SPLIT.inputs)]
    why = few.map(wording.format).astype(str).reindex(points.index, fill_value="")
    return points.assign(unusable=why, blamed=points["origin"])


def curves(sweep: pd.DataFrame) -> pd.DataFrame:
    """Average the received rate at each offered rate."""
    keys = conditions("sweep", sweep)
    rows = sweep.assign(
        offered_mpps=sweep["offered_pps"] / 1e6, received_mpps=sweep["received_pps"] / 1e6
    )
    return _labelled(_cited(_mean(rows, [*keys, "offered_mpps"], "received_mpps"), rows), keys)


def latencies(samples: pd.DataFrame) -> pd.DataFrame:
    """Average each trial's mean latency, and add the median and 99th percentile of all samples."""
    keys = conditions("latency", samples)
    rows = samples.assign(latency_us=samples["latency_ns"] / 1e3)
    rows[list(SPREAD)] /= 1e3
    pooled = rows.groupby(keys, dropna=False)["latency_us"]
    trials = rows.groupby([*keys, "trial"], dropna=False)[["latency_us", "trials", *SPREAD]].mean()
    points = _mean(trials.reset_index(), keys, "latency_us").assign(
        median_us=pooled.median(),
        p99_us=pooled.quantile(0.99),
        samples=pooled.size(),
        each_sample=pooled.agg(list),
    )
    return _labelled(_cited(points, rows), keys)


def rdma(results: pd.DataFrame, value: str) -> pd.DataFrame:
    """Average `gbps` or `rtt_us`. A row with no program is of `clear` or of `encrypted`."""
    rows = results[results[value].notna()]
    named = rows["program"].where(rows["program"] != "", "encrypted")
    rows = rows.assign(program=named.where(rows["encrypted"].astype(bool), "clear"))
    keys = conditions("rdma", rows)
    return _labelled(_cited(_mean(rows, keys, value), rows), keys)


def builds(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Label rows that are never averaged, such as resources and counts of keys or passes."""
    keys = [key for key in conditions(kind, rows) if not _PROVENANCE.fullmatch(key)]
    _check_size(rows, keys, len(rows))
    points = _labelled(rows.assign(origin=rows.get("origin", citations.of_each_row(rows))), keys)
    if "reason" in points:
        points["reason"] = points["reason"].map(plain_refusal).astype(str)
    repeat = points.groupby([k for k in (*_PLACE, "setup") if k in points], dropna=False).cumcount()
    return marked_in_setup(points, repeat > 0, "row " + (repeat + 1).astype(str))


def most_keys(tried: pd.DataFrame) -> pd.DataFrame:
    """Find the largest count that worked, the most that is still `possible`, and its `limit`."""
    keys = [key for key in conditions("keys", tried) if not _PROVENANCE.fullmatch(key)]
    answers = tried[["compiled", "accepted"]].map(lambda text: FLAGS.get(text.casefold()) is False)
    rows = tried.assign(refused=answers.any(axis="columns")).sort_values(["keys", "refused"])
    # For each count, find the next larger one that was refused, and the next stated limit.
    above = pd.DataFrame({"limit": rows["limit"].mask(rows["limit"] == "")})
    above["refused"] = rows["keys"].where(rows["refused"])
    above = above.groupby([rows[key] for key in keys], dropna=False).bfill()
    found = rows.drop(columns="refused")[~rows["refused"]].drop_duplicates(keys, keep="last")
    pairs = zip(found.to_dict("records"), above.loc[found.index].to_numpy(), strict=True)
    ends = (_keys_possible(row, *limits) for row, limits in pairs)
    points = builds("keys", _cited(found.set_index(keys), rows))
    points[["possible", "limit"]] = pd.DataFrame(ends, columns=["possible", "limit"])
    return points.assign(note=points["note"].where(points["note"] != "", points["limit"]))


def _keys_possible(row: dict, limit: str, refused: float) -> tuple[float, str]:
    """Return the most keys that a build might hold, and a sentence on what limits it."""
    if pd.isna(limit) and pd.isna(refused):  # A count that was only stated is taken as the most.
        return (np.inf, "No larger count was tried.") if row["accepted"] else (row["keys"], "")
    why = "" if pd.isna(limit) else f"A larger count was refused: {plain_refusal(limit)}."
    # An as-published build has no key epochs, so it can use only one key for each switch id.
    if is_as_published(row["program"]) and row["keys"] == len(SWITCH_IDS):
        why = "That is one key for each of our switch ids, so it is not a limit of the chip."
    return np.fmax(row["keys"], refused - 1), why


def plain_refusal(message: str) -> str:
    """Say what the compiler or the driver refused, without its file and line, in plain words."""
    said = message.rpartition("error: ")[2].rstrip(".")
    return _TOO_MANY_STAGES.sub(r"the build would need \2 stages, and the chip has \1", said)


def _mean(trials: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """Return each point's mean and spread, indexed by `keys`.

    `each` holds the trials' values, and `least` and `most` their extremes. `low` and `high` are the
    ends of the error bar, and `bars` says what kind of bar it is.

    A point that is one row of a file may bring its own spread, which then stands for its trials.
    """
    groups = trials.groupby(keys, dropna=False)
    _check_size(trials, keys, groups.ngroups)
    found = groups[value].agg(["mean", "std", "size", "min", "max"])
    mean, alone = found["mean"], found["size"] == 1
    stated = pd.DataFrame(np.nan, found.index, [*SPREAD, "trials"])
    if "std" in trials:
        stated = groups[list(stated)].first().where(alone, axis="index")
    count = stated["trials"].fillna(found["size"]).astype(int)
    std = found["std"].fillna(stated["std"])
    half = stated["ci"].fillna((std / np.sqrt(count) * t_95(count - 1)).where(count > 1, std))
    low = stated["low"].fillna((mean - half).clip(lower=0))
    high = stated["high"].fillna(mean + half)
    bars = np.select(
        [stated[["low", "high", "ci"]].notna().any(axis="columns"), half.isna(), count > 1],
        ["the file's own interval", "", "95% confidence interval"],
        "standard deviation",
    )
    least = found["min"].mask(alone, low.fillna(mean))
    most = found["max"].mask(alone, high.fillna(mean))
    spread = {"low": low, "high": high, "bars": bars, "std": std, "least": least, "most": most}
    return pd.DataFrame({value: mean, "trials": count, "each": groups[value].agg(list), **spread})


def _cited(points: pd.DataFrame, raw: pd.DataFrame) -> pd.DataFrame:
    """Make columns of the points' index, and cite all the raw rows of each point as `origin`."""
    keys = [str(name) for name in points.index.names]
    if points.empty:  # Most kinds of row are absent, and grouping none of them takes time too.
        return points.reset_index().assign(origin=pd.Series(dtype=str))
    return points.reset_index().merge(citations.of_each_group(raw, keys), on=keys, how="left")


def _check_size(rows: pd.DataFrame, keys: list[str], points: int) -> None:
    if points > MOST_POINTS:
        column = max(keys, key=lambda key: rows[key].nunique()).removeprefix(OWN)
        raise Netsm4Error(
            f"the rows make {points:,} separate points, and the limit is {MOST_POINTS:,}; if the "
            f"column {column} is only a remark, give {renaming(column, 'note')}"
        )


def _labelled(points: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Add `setup`, which gives in words the conditions that are unusual or that tell points apart.

    A condition that tells two points apart is named for all of their source, so that points with
    the same setup may be compared. `own_setup` has only the run and the user's own columns.
    """
    own = ["run", *(name for name in own_columns(points) if tells_apart(points, name))]
    keys = [key for key in keys if key in own or not key.startswith(OWN)]
    fixed = [key for key in keys if key in _PLACE or key in _USUAL and key != "latency_at"]
    together = points.groupby([*fixed, *own], dropna=False)
    words = {}
    for key in (key for key in keys if key not in _PLACE):
        shown = points[key] != _USUAL[key] if key in _USUAL else pd.Series(key in own, points.index)
        if key not in (*fixed, *own) and points[key].nunique(dropna=False) > 1:
            split = together[key].transform("nunique", dropna=False) > 1
            shown |= split.groupby(points["source"]).transform("any")
        words[key] = [_word(key, v) if on else "" for v, on in zip(points[key], shown, strict=True)]

    def setups(columns: list[list[str]]) -> pd.Series:
        texts = [", ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]
        return pd.Series(texts, index=points.index, dtype=str)

    return points.assign(setup=setups([*words.values()]), own_setup=setups([words[k] for k in own]))


def _word(key: str, value: str | float) -> str:
    if pd.isna(value) or value == "":
        return ""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return _WORDING[key].format(text) if key in _WORDING else f"{key.removeprefix(OWN)} {text}"
