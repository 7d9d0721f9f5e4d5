"""The figures that stand in the manual's sentences are those that data/ gives."""

import re
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import pytest

from netsm4 import Cost, get_program, throughput
from netsm4.model.latency import round_trip_ns
from netsm4.model.ports import SM4_SPLIT
from netsm4.model.validation import summary
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch, default_site

ROOT = Path(__file__).parents[2]
README, ARTIFACT = ((ROOT / n).read_text(encoding="utf-8") for n in ("README.md", "artifact.md"))


def table(text, heading):
    """The rows of the section's first table, each by the headings of its columns."""
    section = re.search(rf"^## {heading}.*?\n(\|.*?)\n\n", text, re.M | re.S)[1]
    head, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in section.splitlines())
    return [dict(zip(head, row, strict=True)) for row in rows]


def rounds_to(value, typed):
    return f"{value:,.{len(typed.partition('.')[2])}f}" == typed


def test_artifact_lists_every_result_that_differs(report):
    rows = report.claims.rows.query("paper == 'net-sm4' and kind == 'result'")
    differing, listed = rows[rows["verdict"] == "differs"], []
    for row in table(ARTIFACT, "What differs"):
        patterns = re.findall("`(.+?)`", row["Claims"])
        names = [name for name in differing["id"] if any(fnmatch(name, p) for p in patterns)]
        assert len(names) == int(row["Differ"]), patterns
        listed += names
    assert sorted(listed) == sorted(differing["id"]) and set(differing["source"]) == {"compiler"}


def test_readme_gives_the_rate_of_all_three_designs_with_no_cap_on_the_pipes(report):
    loops = report.evidence.loops.query("payload_bytes == 64 and chip == ''").set_index("program")
    (typed,) = re.findall(r"the same\s+(\d+)\s+Gbps", README)
    for name in ("sm4-4x2", "sm4-fast", "sm4-wide"):
        rate = throughput(Cost.of(loops.loc[name]), replace(SM4_SPLIT, pipes=None))
        assert rounds_to(rate.gbps, typed) and rate.cap == "output ports"


@pytest.mark.parametrize(("name", "size"), [("sm4-ctr", 48 + 16), ("sm4-esp", 48 + 16 + 28)])
def test_the_rdma_page_gives_the_overhead_in_ordered_mode(name, size):
    program = get_program(name)
    site, frame = replace(default_site(program.target), ordered=True), program.sample_frame(size)
    with SoftwareSwitch(program, [Key(bytes(program.key_bytes))], site) as switch:
        (out,) = switch.send(site.port_for(Mode.ENCRYPT), [frame]).departures
        (back,) = switch.send(site.port_for(Mode.DECRYPT), [out.frame]).departures
    frames = len(frame), out.loop_frame_bytes, len(out.frame)
    costs = [Cost(size, one.passes, *frames, loop_bytes=one.loop_bytes) for one in (out, back)]
    added = (round_trip_ns(*costs) - round_trip_ns()) / 1e3
    assert re.search(rf" {added:,.0f} µs[^,]*`{name}`", (ROOT / "docs/rdma.md").read_text("utf-8"))


def test_the_esp_pages_phases_add_up_to_the_counted_passes(report):
    phases = table((ROOT / "docs/esp.md").read_text("utf-8"), "A packet's way")
    loops = report.evidence.loops.query("program == 'sm4-esp' and chip == ''")
    passes = loops.set_index("payload_bytes")["passes"][1500]
    assert sum(int(row["Passes to encrypt 1,500 B"]) for row in phases) == passes


def test_readmes_headlines_are_the_reports(report):
    rates = report.evidence.rates.query("source == 'modelled' and setup == ''")
    one_port = rates.query("payload_bytes == 64 and loop_ports == 1").set_index("program")["gbps"]
    assert "more than twice" in README and one_port["sm4-wide"] > 2 * one_port["sm4-4x2-paper"]
    tunnel = rates.query("program == 'sm4-esp' and payload_bytes == 1500 and loop_ports == 30")
    assert f"{tunnel['gbps'].item():.0f} Gbps on 30 loop ports" in " ".join(README.split())
    count = re.search(r"\d+ of \d+ independent", summary(report.evidence.validation))[0]
    assert count in " ".join(README.split())
