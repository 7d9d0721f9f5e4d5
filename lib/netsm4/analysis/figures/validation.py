"""The port model against published hardware: its errors, its parameters, and the one raw sweep."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from netsm4.analysis import citations
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, drawn, tabled
from netsm4.analysis.plots import Chart, Marks, PaperFigure
from netsm4.analysis.style import BLUE, GREY, SKY, VERMILION
from netsm4.model.parameters import PARAMETERS
from netsm4.model.validation import AIM_PERCENT, COLUMNS, summary

_WEAK = "held out, but not independent"
_ROLES = {
    "held out": (BLUE, "o"),
    _WEAK: (SKY, "d"),
    "fitted": (VERMILION, "s"),
    "validates nothing": (GREY, "X"),
}


def model_validation(evidence: Evidence) -> Exhibit:
    """Draw the model's error at each hardware result, and whether it was fitted to that result."""
    points = evidence.validation.assign(origin=_validation_origins(evidence))
    independent = points["independent"].astype(bool)
    roles = points["role"].mask((points["role"] == "held out") & ~independent, _WEAK)
    missed = points[independent & ~points["within_aim"].astype(bool)]
    names = [
        system if quantity == "throughput" else f"{system.split(' (')[0]}, {quantity}"
        for system, quantity in zip(points["system"], points["quantity"], strict=True)
    ]

    def draw(figure: PaperFigure) -> None:
        figure.set_figheight(0.5 + 0.15 * len(points))
        axes = figure.subplots()
        marks: Marks = {}
        for role, (colour, marker) in _ROLES.items():
            rows = points[roles == role]
            (marks[role],) = axes.plot(rows["error_percent"], rows.index, marker, color=colour)
        band = axes.axvspan(-AIM_PERCENT, AIM_PERCENT, color=BLUE, alpha=0.1, lw=0)
        axes.axvline(0, color="black", lw=0.5)
        axes.set(xlabel="Error of the model (%)", ylim=(len(names) - 0.4, -0.6))
        axes.set_yticks(points.index, [n.split(" at ")[0].replace("generator ", "") for n in names])
        figure.add_legends(marks | {f"within {AIM_PERCENT}%": band}, {})

    misses = "; ".join(
        f"{row['system']} by {row['error_percent']:+.1f}%" for _, row in missed.iterrows()
    )
    found = summary(points) + (f" It misses {misses}." if misses else "")
    return replace(tabled("model-validation", points, *COLUMNS, summary=found), draw=draw)


def model_sweep(evidence: Evidence) -> Exhibit:
    """Draw P4EAD's latency as its load rises, with the model's latency and saturation point."""
    checks = evidence.validation.set_index("quantity")["modelled"]
    try:
        latency = checks["latency at the lightest load"] / 1e3
        saturation = checks["generator period at saturation"]
    except KeyError:
        raise Skipped("no sweep of generator periods that reaches saturation") from None
    sweep = evidence.records["periods"].sort_values("period_ns")
    line = {"period_ns": [saturation, sweep["period_ns"].max()], "latency_us": latency}
    parts = [
        sweep.assign(latency_us=sweep["median_ns"] / 1e3, origin=citations.of_each_row(sweep)),
        pd.DataFrame(line).assign(source="modelled", origin=_setup_origins(evidence)["ascon"]),
    ]
    points = pd.concat(parts, ignore_index=True).assign(program="p4ead", setup="")

    def edge(axes: Axes) -> Marks:
        axes.invert_xaxis()
        return {"Modelled saturation": axes.axvline(saturation, color="black", lw=0.8, ls="--")}

    chart = Chart(points, "period_ns", "latency_us", log=True, reference=edge)
    return drawn("model-sweep", chart)


def model_parameters(evidence: Evidence) -> Exhibit:
    """Tabulate each parameter of the model, with its meaning and where its value comes from."""
    rows = pd.DataFrame(map(vars, PARAMETERS)).rename(columns={"origin": "taken_from"})
    columns = ["name", "value", "unit", "meaning", "taken_from"]
    return tabled("model-parameters", rows.assign(source="modelled"), *columns)


def _setup_origins(evidence: Evidence) -> dict[str, str]:
    """Cite the row of hardware.csv behind each published result, by the result's id."""
    setups = evidence.records["hardware"]
    return dict(zip(setups["id"], citations.of_each_row(setups), strict=True))


def _validation_origins(evidence: Evidence) -> list[str]:
    """Cite a published rate's row and setup, or the whole sweep that a point is read from."""
    setups, sweep = _setup_origins(evidence), citations.of_each_row(evidence.records["periods"])
    return [
        citations.joined(
            [setups[name], evidence.number_origin(name)]
            if name in setups
            else [setups.get(name.partition(".")[0]), *sweep]
        )
        for name in evidence.validation["id"]
    ]
