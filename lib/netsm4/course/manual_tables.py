"""Write the manual's tables of figures from data/, so that nobody types them.

A page marks each such table with a line `<!-- generated: NAME -->` above it. NAME is a function
of this module. `make record` rewrites the tables, and a test fails if one is out of date.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from netsm4.analysis import claims
from netsm4.analysis.claims.verdicts import VERDICTS
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.figures import designs as our_designs
from netsm4.analysis.figures import model
from netsm4.files import DATA

Rows = Iterator[Iterable[object]]  # The first row holds the headings.

_MARKED = re.compile(r"^(<!-- generated: (\w+) -->\n+)(?:\|.*\n)+", re.MULTILINE)
_SM4 = ("sm4-4x2", "sm4-2x2", "sm4-1x2", "sm4-4x1", "sm4-fast", "sm4-wide", "sm4-ctr")
_RELATIVES = ("aes-128", "aes-192", "aes-256", "chacha20", "chacha-primitives", "sipid")


def pages() -> list[Path]:
    """List the manual's pages."""
    root = DATA.parent
    return [root / "README.md", root / "artifact.md", *sorted((root / "docs").glob("*.md"))]


def refreshed(text: str, evidence: Evidence) -> str:
    """Return a page's text with each marked table written anew."""

    def table(marked: re.Match[str]) -> str:
        headings, *rows = (list(map(str, row)) for row in _TABLES[marked[2]](evidence))
        lines = [f"| {' | '.join(row)} |\n" for row in (headings, *rows)]
        lines.insert(1, "|---" * len(headings) + "|\n")
        return marked[1] + "".join(lines)

    return _MARKED.sub(table, text)


def _one(points: pd.DataFrame, program: str, target: str = "tofino1", **columns: object) -> Any:
    """Find our only point for this build that has these values, and not a paper's."""
    chosen = points[points["source"] != "published"]
    for column, value in {"program": program, "target": target, **columns}.items():
        chosen = chosen[chosen[column] == value]
    (point,) = chosen.itertuples()
    return point


def _loops(evidence: Evidence, program: str, target: str = "tofino1", size: int = 64) -> int:
    return _one(evidence.loops, program, target, payload_bytes=size).passes - 1


def _gbps(evidence: Evidence, program: str, target: str = "tofino1", size: int = 64) -> float:
    """Give the modelled rate on one loop port."""
    return _one(evidence.rates, program, target, payload_bytes=size, loop_ports=1).gbps


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def headlines(evidence: Evidence) -> Rows:
    yield "The paper claims", "Verdict", "We found", "Source", "This assumes"
    judged = claims.judge(evidence).rows.set_index("id")
    for name in claims.HEADLINES:
        claim = judged.loc[name].to_dict()
        found, low, high = claim["ours"] or "", claim["low"], claim["high"]
        if claim["verdict"] == "needs hardware" and low != high:
            found = f"{_figure(low)} to {_figure(high)} {claim['unit']}"
        elif isinstance(found, float):
            found = f"{_figure(found)} {claim['unit']}"
        found = found.replace(" %", "%").replace(" us", " µs")
        yield claim["claim"], f"**{claim['verdict']}**", found, claim["source"], claim["assumes"]


def tallies(evidence: Evidence) -> Rows:
    counts = claims.judge(evidence).tallies
    shown = [name for name in (*VERDICTS, "errata") if any(n[name] for n in counts.values())]
    yield "Paper", *map(str.capitalize, shown)
    for paper, title in claims.PAPERS.items():
        yield title, *(counts[paper][name] for name in shown)


def designs(evidence: Evidence) -> Rows:
    yield "Program", "What it is", "Loops (emulated)", "Gbps (modelled)", "Ratio to `sm4-4x2`"
    for program, target, about in (
        ("sm4-4x2-paper", "tofino1", "the paper's design, with nothing added"),
        ("sm4-4x2", "tofino1", "the same, with UDP headers, a policy and key rotation"),
        ("sm4-fast", "tofino1", "three pipeline stages per round instead of five"),
        ("sm4-wide", "tofino1", "larger lookup tables, for eight rounds in a pass"),
        ("sm4-fast", "tofino2", "the three-stage round on the 20 stages of a Tofino 2"),
    ):
        gbps = _gbps(evidence, program, target)
        ratio = f"{gbps / _gbps(evidence, 'sm4-4x2'):.2f}"
        yield f"`{program}`", about, _loops(evidence, program, target), f"{gbps:.2f}", ratio


def sm4_costs(evidence: Evidence) -> Rows:
    yield "Program", "Loops at 64 B", "Looping frame at 64 B", "Gbps at 64 B", "Gbps at 320 B"
    for program in _SM4:
        cost = _one(evidence.loops, program, payload_bytes=64)
        rates = (f"{_gbps(evidence, program, size=size):.2f}" for size in (64, 320))
        yield f"`{program}`", cost.passes - 1, f"{cost.loop_frame_bytes} B", *rates


def tofino2(evidence: Evidence) -> Rows:
    yield "Program", "Stages (compiler)", "Loops at 64 B (emulated)", "Gbps at 64 B (modelled)"
    for program in ("sm4-fast", "sm4-ctr", "sm4-4x2", "sm4-4x3"):
        build = evidence, program, "tofino2"
        stages = _one(evidence.resources, program, "tofino2").stages
        yield f"`{program}`", f"{stages:.0f}", _loops(*build), f"{_gbps(*build):.2f}"


def esp_speed(evidence: Evidence) -> Rows:
    yield "IP packet", "Loops", "Gbps", "µs", "Gbps on Tofino 2", "µs on Tofino 2"
    targets = "tofino1", "tofino2"
    for size in (40, 576, 1024, 1500):
        cells = []
        for target in targets:
            latency = _one(evidence.latencies, "sm4-esp", target, payload_bytes=size).latency_us
            cells += [f"{_gbps(evidence, 'sm4-esp', target, size):.2f}", f"{latency:.0f}"]
        yield f"{size:,} B", _loops(evidence, "sm4-esp", size=size), *cells
    mixes = evidence.records["mix"].query("program == 'sm4-esp'")
    for mix in mixes["mix"].unique():
        cells = []
        for target in targets:
            point = _one(mixes, "sm4-esp", target, mix=mix, loop_ports=1)
            cells += [f"{point.gbps:.2f}", f"{point.mean_latency_ns / 1e3:.0f}"]
        yield mix, "", *cells


def resources(evidence: Evidence) -> Rows:
    yield "Program", "SRAM", "TCAM", "VLIW", "PHV", "Hash units", "Stages", "Cipher stages"
    for program in (*_SM4, "sm4-esp", *_RELATIVES, "halfsiphash"):
        build = _one(evidence.resources, program, setup="")
        shares = build.sram, build.tcam, build.vliw, build.phv, build.hash_units
        stages = f"{build.stages:.0f}", f"{build.computing_stages:.0f}"
        yield f"`{program}`", *(f"{share:.2f}" for share in shares), *stages


def keys(evidence: Evidence) -> Rows:
    yield "Program", "Keys that the driver took", "Built for", "Does not compile for"
    ours = evidence.keys.query("source == 'compiler'").sort_values("program")
    for most in ours.to_dict("records"):
        counts = most["keys"], most["built_for"], most["possible"] + 1
        yield f"`{most['program']}`", *(f"{count:,.0f}" for count in counts)


def coexistence(evidence: Evidence) -> Rows:
    free = "Free SRAM", "Free TCAM", "Free tables, of 192", "Full stages"
    yield "Program", "Loops at 64 B", *free, "The reference switch"
    for row in our_designs.coexistence(evidence).rows.to_dict("records"):
        shares = (f"{row[name]:.0f}%" for name in ("free_sram", "free_tcam"))
        room = row["free_tables"], row["full_stages"], row["reference_switch"]
        yield f"`{row['program']}`", _loops(evidence, row["program"]), *shares, *room


def validation(evidence: Evidence) -> Rows:
    yield "System", "Quantity", "Published", "Modelled", "Error", "Role"
    for point in evidence.validation.to_dict("records"):
        values = (f"{point[name]:,.5g} {point['unit']}" for name in ("published", "modelled"))
        weak = ", weak" if point["role"] == "held out" and not point["independent"] else ""
        error = f"{point['error_percent']:+.1f}%"
        yield point["system"], point["quantity"], *values, error, point["role"] + weak


def loop_ports(evidence: Evidence) -> Rows:
    rows = model.loop_ports(evidence).rows.query("program == 'sm4-ctr'")
    needed = rows.sort_values("payload_bytes").filter(like="for_").iloc[-1]
    yield "Link, Gbps", *(name.split("_")[1] for name in needed.index)
    yield "Loop ports", *needed.tolist()


_TABLES = {
    table.__name__: table
    for table in (
        *(headlines, tallies, designs, sm4_costs, tofino2, esp_speed),
        *(resources, keys, coexistence, validation, loop_ports),
    )
}
