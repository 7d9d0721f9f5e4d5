"""NET-SM4 against P4-ChaCha and P4-AES: the paper's Fig. 6 and Table I, and all systems at once."""

import pandas as pd
from matplotlib.figure import Figure

from netsm4.analysis import plots
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped, exhibit
from netsm4.analysis.figures import choosing, shared
from netsm4.analysis.figures.choosing import AT_PEAK, COMPARED, SHARES, of_or_new, required
from netsm4.analysis.summaries import stacked
from netsm4.model.ports import CHACHA_SPLIT, SM4_SPLIT, best_split, throughput


def fig6a(evidence: Evidence) -> Exhibit:
    """Throughput of NET-SM4, P4-ChaCha and P4-AES on one loop port."""
    return shared.one_port_rates(evidence, "fig6a", "NET-SM4 Fig. 6(a)", COMPARED)


def fig6b(evidence: Evidence) -> Exhibit:
    """Peak throughput on the paper's split of ports, and on the best split."""
    rates = of_or_new(evidence.rates, *AT_PEAK)
    rates = rates[rates["loop_ports"] > 2]
    chacha = rates["program"] == "chacha20"
    as_published = rates["loop_ports"] == chacha.map({True: CHACHA_SPLIT.front}).fillna(
        SM4_SPLIT.front
    )
    parts = [
        rates[as_published].assign(split="paper"),
        _best_tried(rates, as_published).assign(split="best"),
        _best_modelled(evidence).assign(split="best"),
    ]
    wanted = f"{choosing.RATE_COLUMNS} with loop_ports above 2"
    points = required(choosing.whole_groups(stacked(parts)), wanted, "split", "payload_bytes")
    plots.check_series(points)
    titles = {
        "paper": f"The paper's split: {SM4_SPLIT.front} loop ports, ChaCha {CHACHA_SPLIT.front}",
        "best": "The best split for each payload",
    }
    panels = [split for split in titles if (points["split"] == split).any()]

    def draw(figure: Figure) -> None:
        figure.set_figwidth(plots.PAGE_INCHES if len(panels) > 1 else figure.get_figwidth())
        marks: plots.Marks = {}
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, split in zip(row, panels, strict=True):
            marks |= plots.curves(axes, points[points["split"] == split], "payload_bytes", "gbps")
            axes.set_title(titles[split])
        top = max(axes.get_ylim()[1] for axes in row)
        for axes in row:
            axes.set_ylim(0, top)
        plots.legend(figure, marks)

    caption = (
        "Peak throughput when the switch's 34 ports are shared between looping and input. The "
        "best split is the model's, or the best of those measured. Column cap names the limit; "
        f"that of the pipes, one pass a clock tick, is unconfirmed. {shared.CHACHA_IS_DERIVED}"
    )
    columns = ["program", "payload_bytes", "gbps", "source", "split", "loop_ports", "cap"]
    return exhibit("fig6b", "NET-SM4 Fig. 6(b)", caption, points, columns, draw)


def fig6c(evidence: Evidence) -> Exhibit:
    """The keys that NET-SM4, P4-ChaCha and P4-AES hold."""
    return shared.key_counts(evidence, "fig6c", "NET-SM4 Fig. 6(c)", COMPARED, log=True)


def table1(evidence: Evidence) -> Exhibit:
    """The resources of NET-SM4, P4-ChaCha and P4-AES."""
    rows = of_or_new(evidence.resources, *COMPARED)
    return shared.resource_table(rows, "table1", "NET-SM4 Table I")


def systems(evidence: Evidence) -> Exhibit:
    """Every program by loops, frame, throughput, keys and resources."""
    if evidence.loops.empty:
        raise Skipped(f"no {choosing.LOOP_COLUMNS}")
    rows = []
    for point, cost in choosing.costs(evidence):
        rate = {"loops": cost.loops, "loop_frame_bytes": cost.loop_frame_bytes}
        rows.append(point | rate | {"gbps": throughput(cost).gbps})
    points = pd.DataFrame(rows)
    nearest = (points["payload_bytes"] - 64).abs().groupby(points["program"]).idxmin()
    points = points.loc[nearest].set_index("program")
    keys = choosing.unpublished(evidence.keys).groupby("program").first()
    built = choosing.unpublished(evidence.resources).groupby("program").first()
    points = points.join(keys[["keys"]]).join(built[[*SHARES, "stages"]])
    others = [table["source"].reindex(points.index) for table in (keys, built)]
    points["source"] = [
        ", ".join(dict.fromkeys(["emulated", "modelled", *(s for s in found if pd.notna(s))]))
        for found in zip(*others, strict=True)
    ]
    caption = (
        "Each program at 64 B, or at the nearest payload that it takes. Loops and frames are "
        "counted in the software switch, throughput is modelled for one looped front port, and "
        "the rest is the compiler's. Keys are those of the largest build, resources those of the "
        "default build."
    )
    columns = ["program", "payload_bytes", "loops", "loop_frame_bytes", "gbps", "keys"]
    columns += [*SHARES, "stages", "source"]
    return exhibit("systems", "All systems", caption, plots.in_order(points.reset_index()), columns)


def _best_tried(rates: pd.DataFrame, as_published: pd.Series) -> pd.DataFrame:
    """The highest rate among the splits measured, for programs measured on another split."""
    measured = rates["source"] == "measured"
    tried = rates[measured & rates["program"].isin(rates["program"][measured & ~as_published])]
    alike = ["program", "payload_bytes", "port_kind", "port_gbps", "chip"]
    return tried.loc[tried.groupby(alike)["gbps"].idxmax()]


def _best_modelled(evidence: Evidence) -> pd.DataFrame:
    rows = []
    for point, cost in choosing.costs(evidence, AT_PEAK):
        ports = best_split(cost)
        rate = throughput(cost, ports)
        rows.append(point | {"gbps": rate.gbps, "loop_ports": ports.front, "cap": rate.cap})
    return pd.DataFrame(rows)
