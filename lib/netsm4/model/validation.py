"""The model against the published hardware points: each error, and what the point is worth."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from netsm4.model.latency import latency_ns
from netsm4.model.parameters import PARAMETERS
from netsm4.model.ports import Cost, Ports, throughput

AIM_PERCENT = 5
COLUMNS = (
    *("id", "system", "quantity", "unit", "published", "modelled", "error_percent"),
    *("role", "within_aim", "independent", "cap", "note", "source"),
)
# The row of hardware.csv that describes the switch behind the sweep of generator periods.
_SWEPT = "ascon"

Row = Mapping[Any, Any]


def validate(hardware: pd.DataFrame, numbers: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """Make a row for each point, whose role is `fitted`, `held out` or `validates nothing`.

    A held-out point is `independent` if it is a measurement of its own: not derived from another
    paper's ratio, and not the fitted point again at another load.

    The arguments are `records["hardware"]`, `published.numbers(records)` and `records["periods"]`.
    """
    rows: list[Row] = []
    for point in hardware.to_dict("records"):
        if point["id"] == _SWEPT and not periods.empty:
            rows += _sweep_rows(point, periods.sort_values("period_ns", ascending=False))
        elif point["id"] in numbers.index:
            rows.append(_rate_row(point, numbers.loc[[point["id"]]].to_dict("records")[0]))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def summary(points: pd.DataFrame) -> str:
    """Sum up in one sentence what `validate` found. Only the independent points are counted."""
    counted = points[points["independent"].astype(bool)]
    weak = (points["role"] == "held out").sum() - len(counted)
    return (
        f"The model is within {AIM_PERCENT}% on {counted['within_aim'].sum()} of {len(counted)} "
        f"independent published points that it was not fitted to; {weak} more are weak evidence."
    )


def _rate_row(point: Row, number: Row) -> Row:
    rate = throughput(_cost(point), _ports(point))
    modelled = rate.pps / 1e6 if number["unit"] == "Mpps" else rate.gbps
    return _row(point, "throughput", number["unit"], number["value"], modelled, cap=rate.cap)


def _sweep_rows(point: Row, periods: pd.DataFrame) -> Iterator[Row]:
    """Compare the model with a sweep whose `periods` run from the lightest load to the heaviest."""
    steps = periods.to_dict("records")
    lightest, modelled = steps[0], latency_ns(_cost(point))
    # A queue that fills multiplies the latency; below saturation it moves by a few percent.
    calm = [step for step in steps if step["median_ns"] < 2 * lightest["median_ns"]]
    if overloaded := [step for step in steps if step not in calm]:
        rate = throughput(_cost(point), _ports(point))
        edges = calm[-1]["period_ns"], overloaded[0]["period_ns"]
        yield _row(
            {**point, "id": f"{_SWEPT}.saturation"},
            "generator period at saturation",
            "ns",
            sum(edges) / 2,
            lightest["packets_per_period"] * 1e9 / rate.pps,
            cap=rate.cap,
        )
    first = {**point, "id": lightest["id"]}
    yield _row(first, "latency at the lightest load", "ns", lightest["median_ns"], modelled)
    if others := calm[1:]:
        worst = max(others, key=lambda step: abs(step["median_ns"] - modelled))
        note = "the passes are those of the fitted point, so this tests only the effect of load"
        yield _row(
            {**point, "id": worst["id"], "note": note, "derived": True},
            f"latency, worst of {len(others)} other loads",
            "ns",
            worst["median_ns"],
            modelled,
        )


def _row(
    point: Row, quantity: str, unit: str, published: float, modelled: float, cap: str = ""
) -> Row:
    if any(point["id"] in parameter.solved_from for parameter in PARAMETERS):
        role = "fitted"
    else:
        role = "held out" if point["frame_known"] else "validates nothing"
    error = 100 * (modelled / published - 1) if published else float("nan")
    values = (point["id"], point["system"], quantity, unit, published, modelled, error)
    independent = role == "held out" and not point["derived"]
    verdict = (role, abs(error) <= AIM_PERCENT, independent, cap, point["note"], "modelled")
    return dict(zip(COLUMNS, values + verdict, strict=True))


def _cost(point: Row) -> Cost:
    """Read a point's cost. A host's frame that is not published is at most the looping frame."""
    given = {name: value for name, value in point.items() if not pd.isna(value)}
    frame = given.get("frame_bytes", given["loop_frame_bytes"])
    return Cost.of({"payload_bytes": 0, **given, "frame_bytes": frame, "link_frame_bytes": frame})


def _ports(point: Row) -> Ports:
    return Ports(point["front_ports"], point["internal_ports"], point["input_ports"])
