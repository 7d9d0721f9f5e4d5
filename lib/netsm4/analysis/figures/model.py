"""The port model: its errors on published hardware, what it predicts, and what it assumes."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from netsm4.analysis import builds, citations
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Section, Skipped, drawn, tabled
from netsm4.analysis.figures import choosing, fitted, shared
from netsm4.analysis.figures.choosing import OF_EACH_PAPER, OURS, required, rows_of
from netsm4.analysis.figures.sentences import FLOWS, PIPES
from netsm4.analysis.plots import Marks, PaperFigure
from netsm4.analysis.style import BLUE, GREY, SKY, VERMILION
from netsm4.model.parameters import PARAMETERS
from netsm4.model.ports import SM4_SPLIT, best_split, loop_ports_for, throughput
from netsm4.model.validation import AIM_PERCENT, COLUMNS, summary
from netsm4.programs import SHIPPED
from netsm4.programs.open_choices import CHOICES, choices_of
from netsm4.records.reading import stacked

SECTION = Section("The model and its assumptions")
_WEAK = "held out, but not independent"
_ROLES = {
    "held out": (BLUE, "o"),
    _WEAK: (SKY, "d"),
    "fitted": (VERMILION, "s"),
    "validates nothing": (GREY, "X"),
}
_LINKS = {f"for_{gbps}_gbps": gbps for gbps in (10, 25, 40, 50, 100)}
_CONTAINERS = 336  # in Tofino 1's PHV, the tagalong ones included


@SECTION.add(
    "How well the model predicts published hardware results",
    """The model's error at each result that was published for real hardware. A result is held out
    if no parameter was fitted to it. NET-SM4's own results validate nothing, because the paper does
    not give the size of its frame.""",
)
def model_validation(evidence: Evidence) -> Exhibit:
    points = evidence.validation.assign(origin=lambda rows: _origins(evidence, rows["id"]))
    independent = points["independent"].astype(bool)
    roles = points["role"].mask((points["role"] == "held out") & ~independent, _WEAK)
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

    missed = points[independent & ~points["within_aim"].astype(bool)].itertuples()
    misses = "".join(f" It misses {row.system} by {row.error_percent:+.1f}%." for row in missed)
    return replace(tabled(points, *COLUMNS, note=summary(points) + misses), draw=draw)


@SECTION.add(
    "The model against a published latency sweep",
    """The median latency of P4EAD, which runs the Ascon cipher, on a real Tofino 1. The load rises
    to the right, as the time between packets shrinks. The model's latency is fitted to the first
    point, but the load at which the loop port saturates is a prediction.""",
)
def model_sweep(evidence: Evidence) -> Exhibit:
    checks = evidence.validation.set_index("quantity")["modelled"]
    if (saturation := checks.get("generator period at saturation")) is None:
        raise Skipped("no sweep of generator periods that reaches saturation")
    sweep = evidence.as_read("periods")
    sweep["latency_us"] = sweep["median_ns"] / 1e3
    line = pd.DataFrame({"period_ns": [saturation, sweep["period_ns"].max()], "source": "modelled"})
    line["latency_us"] = checks["latency at the lightest load"] / 1e3
    line["origin"] = evidence.as_read("hardware").set_index("id")["origin"]["ascon"]

    def edge(axes: Axes) -> Marks:
        axes.invert_xaxis()
        return {"Modelled saturation": axes.axvline(saturation, color="black", lw=0.8, ls="--")}

    points = stacked([sweep, line]).assign(program="p4ead")
    return drawn(points, "period_ns", "latency_us", log=True, reference=edge)


@SECTION.add(
    "The model's parameters",
    "If a parameter was solved from a published result, it never confirms that result.",
)
def model_parameters(evidence: Evidence) -> Exhibit:
    rows = pd.DataFrame(map(vars, PARAMETERS)).rename(columns={"origin": "taken_from"})
    return tabled(rows.assign(source="modelled"), "name", "value", "unit", "meaning", "taken_from")


@SECTION.add(
    "Throughput as loop ports are added",
    "The highest rate of 64 B payloads as more ports recirculate (loop) the packets.",
    modelled=f"The modelled switch has four input ports, as the paper's does. {PIPES} {FLOWS}",
)
def scaling(evidence: Evidence) -> Exhibit:
    ports = range(1, SM4_SPLIT.front + 1)
    counted, rates = (
        rows_of(rows, "sm4-4x2", *OURS, new=True) for rows in (evidence.loops, evidence.rates)
    )
    modelled = shared.modelled_on(counted[counted["payload_bytes"] == 64], ports)
    parts = [rates[rates["source"] != "modelled"], modelled, shared.uncapped(evidence, ports)]
    points = stacked(parts).query("payload_bytes == 64")
    several = points.groupby(["program", "source"])["loop_ports"].transform("nunique") > 1
    wanted = f"{choosing.RATE_ROWS} of one program at 64 B on several numbers of loop ports"
    return drawn(required(points[several], wanted), "loop_ports", "gbps", "cap")


@SECTION.add(
    "The best number of loop ports",
    f"""Each of the switch's 34 ports either loops packets or brings them in. These are the numbers
    of loop ports that give the highest throughput. {PIPES} {FLOWS}""",
)
def best_ports(evidence: Evidence) -> Exhibit:
    rows, counted = [], rows_of(evidence.loops, "sm4-4x2", *OURS, "chacha20", new=True)
    for point, cost in choosing.costs(counted):
        ports = best_split(cost)
        rate = throughput(cost, ports)
        rows.append(point | {"gbps": rate.gbps, "loop_ports": ports.front, "cap": rate.cap})
    points = required(pd.DataFrame(rows), choosing.LOOP_ROWS, "payload_bytes")
    return tabled(points, "program", "payload_bytes", "loop_ports", "gbps", "cap")


@SECTION.add(
    "Loop ports that it takes to fill a link",
    """The number of looped 100 Gbps ports that each switch needs to fill one direction of a link of
    each speed. Both directions at once need twice as many.""",
)
def loop_ports(evidence: Evidence) -> Exhibit:
    rows = [
        point | {column: loop_ports_for(cost, gbps) for column, gbps in _LINKS.items()}
        for point, cost in choosing.costs(rows_of(evidence.loops, "sm4-4x2", *OURS, new=True))
        if cost.payload_bytes >= 64
    ]
    points = required(pd.DataFrame(rows), choosing.LOOP_ROWS, "payload_bytes")
    return tabled(points, "program", "payload_bytes", *_LINKS)


@SECTION.add(
    "What would have to be true to reach the published results",
    """The model falls short of these published results. Each row gives the value that one
    assumption would need to reach the result. That value is fitted to the result, so it proves
    nothing and changes no verdict, but it says what to check on a real switch.""",
)
def would_have_to_be_true(evidence: Evidence) -> Exhibit:
    points = fitted.assumptions(evidence).assign(status="fitted", source="modelled")
    return tabled(points, "claim", "assumption", "assumed", "would_need", "unit", "status")


@SECTION.add(
    "What the papers leave open",
    """The papers do not state these values, so we had to choose them. Where a choice moves rates
    and times, each modelled verdict is worked out again at both ends of its range. Resources were
    compiled only for our own choice.""",
)
def open_choices(evidence: Evidence) -> Exhibit:
    papers = zip(("NET-SM4", "P4-AES", "P4-ChaCha", "SipID"), OF_EACH_PAPER, strict=True)
    made = {paper: choices_of(SHIPPED[builds.as_published(design)]) for paper, design in papers}
    points = pd.DataFrame(map(vars, CHOICES)).assign(
        paper=[", ".join(paper for paper in made if choice in made[paper]) for choice in CHOICES],
        moves=["rates and times" if choice.change else "resources" for choice in CHOICES],
        source="our choice",
    )
    points = points.rename(columns={"name": "choice", "low": "least", "high": "most"})
    return tabled(points, "paper", "choice", "ours", "least", "most", "unit", "moves", "why")


@SECTION.add(
    "Four ways to count the use of the PHV",
    f"""The PHV holds a packet's fields in containers, and the papers do not say whether their
    shares count containers or bits. NET-SM4's shares are whole numbers of the chip's {_CONTAINERS}
    containers, so its verdicts count containers, and the others count bits. One share in three
    would be a whole number by chance. Tagalong containers hold fields that no table uses.""",
)
def phv(evidence: Evidence) -> Exhibit:
    rows = evidence.resources.query("chip == ''")
    stated = rows[rows["source"] == "published"].drop_duplicates("program")
    stated = stated.set_index(stated["program"].map(builds.as_published)).add_prefix("published_")
    ours = choosing.unpublished(rows.dropna(subset="phv_bits")).join(stated, "program", "inner")
    points = required(ours, "resource rows of an as-published build with the column phv_bits")
    points["origin"] += "\n" + points["published_origin"]
    containers = (points["published_phv"] * _CONTAINERS / 100).round()
    whole = (100 * containers / _CONTAINERS).round(1) == points["published_phv"].round(1)
    points["published_containers"] = containers.where(whole)
    measures = ["phv", "phv_bits", "phv_containers_normal", "phv_bits_normal"]
    return tabled(points, "program", "published_phv", "published_containers", *measures)


def _origins(evidence: Evidence, ids: pd.Series) -> list[str]:
    """Cite a published rate's row and setup, or the whole sweep that a point is read from."""
    setups = evidence.as_read("hardware").set_index("id")["origin"]
    sweep = citations.joined([setups.get("ascon"), *evidence.as_read("periods")["origin"]])
    return [f"{setups[n]}\n{evidence.numbers.origin[n]}" if n in setups else sweep for n in ids]
