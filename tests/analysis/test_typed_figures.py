"""The figures typed in artifact.md, the README and the docs are those that data/ gives."""

import re
from dataclasses import replace
from fnmatch import fnmatch
from itertools import product
from pathlib import Path

import pytest

from netsm4 import Cost, get_program, throughput
from netsm4.analysis import claims
from netsm4.model.latency import round_trip_ns
from netsm4.model.ports import SM4_SPLIT
from netsm4.model.validation import summary
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.programs.recorded import RECORDS, with_stale_marked
from netsm4.records.reading import read_paths
from netsm4.testbed.software import SoftwareSwitch, default_site

ROOT = Path(__file__).parents[2]
README, ARTIFACT = ((ROOT / n).read_text(encoding="utf-8") for n in ("README.md", "artifact.md"))
NUMBER = r"\d[\d,]*(?:\.\d+)?"


def table(text, heading):
    """The rows of the section's first table, each by the headings of its columns."""
    section = re.search(rf"^## {heading}.*?\n(\|.*?)\n\n", text, re.M | re.S)[1]
    head, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in section.splitlines())
    return [dict(zip(head, row, strict=True)) for row in rows]


def rounds_to(value, typed):
    return f"{value:,.{len(typed.partition('.')[2])}f}" == typed


def test_artifact_gives_each_headlines_verdict_value_and_source(report):
    found = report.claims.rows.set_index("id")
    typed = {re.search("`(.+)`", r["NET-SM4 says"])[1]: r for r in table(ARTIFACT, "Headlines")}
    assert list(typed) == list(claims.HEADLINES)
    for name, row in typed.items():
        claim = found.loc[name]
        assert (row["Verdict"], row["Evidence"]) == (f"**{claim['verdict']}**", claim["source"])
        if claim["published"] == "yes":
            assert row["Found"] == (claim["ours"] or ""), name
            continue
        assert f"{claim['published']:,g}" in row["NET-SM4 says"], name
        open_range = claim["verdict"] == "needs hardware" or "or more" in row["Found"]
        values = [claim[column] for column in ("ours", "low", "high")[open_range:]]
        pairs = zip(filter(None, values), re.findall(NUMBER, row["Found"]), strict=True)
        assert all(rounds_to(*pair) for pair in pairs), (name, values)


def test_artifact_gives_net_sm4s_tally_and_every_result_that_differs(report):
    tally = "{0} are confirmed, {1} are consistent with the model, {2} differ and {3} need"
    tally += " hardware. Another {5} are true by construction. Its {6} "
    assert tally.format(*report.claims.tallies["net-sm4"].values()) in " ".join(ARTIFACT.split())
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
    (typed,) = re.findall(r"all three designs to (\d+) Gbps", README)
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


def test_readmes_table_gives_the_counted_loops_and_the_modelled_rates(report):
    loops, rates = report.evidence.loops, report.evidence.rates.query("source == 'modelled'")
    checked = 0
    for row in table(README, "Headline"):
        about = next(iter(row.values()))
        size = re.search(rf"({NUMBER}) B", about)
        point = {
            "program": re.search("`(.+?)`", about)[1],
            "payload_bytes": int(size[1].replace(",", "")) if size else 64,
            "target": "tofino2" if "Tofino 2" in about else "tofino1",
        }
        chosen = " and ".join(f"{name} == {value!r}" for name, value in point.items())
        for heading, cell in row.items():
            if heading.startswith("Loops"):
                assert rounds_to(loops.query(chosen)["passes"].item() - 1, cell), about
            elif heading.startswith("Gbps"):
                assert rounds_to(rates.query(f"{chosen} and loop_ports == 1")["gbps"].item(), cell)
            checked += heading.startswith(("Loops", "Gbps"))
    assert checked >= 4


def test_readmes_ratios_and_count_of_validated_points_are_the_reports(report):
    rates = report.evidence.rates.query("source == 'modelled' and payload_bytes == 64")
    base = rates.query("program == 'sm4-4x2' and target == 'tofino1'").set_index("loop_ports")
    ours = rates[
        rates["program"].isin(["sm4-fast", "sm4-wide"]) & rates["loop_ports"].isin([1, 30])
    ]
    ratios = ours["gbps"] / ours["loop_ports"].map(base["gbps"])
    typed = re.findall(r"(\d+\.\d+)\s+times", README)
    assert typed and all(any(rounds_to(ratio, one) for ratio in ratios) for one in typed)
    count = re.search(r"\d+ of \d+ independent", summary(report.evidence.validation))[0]
    assert count in " ".join(README.split())


def test_the_esp_pages_speeds_are_the_modelled_ones(report):
    evidence, typed = report.evidence, table((ROOT / "docs/esp.md").read_text("utf-8"), "Speed")
    assert len(typed) > 1
    for row, (target, chip) in product(typed, {"tofino1": "", "tofino2": " on Tofino 2"}.items()):
        build = f"program == 'sm4-esp' and target == '{target}'"
        if row["IP packet"].startswith("IMIX"):
            mixes = evidence.records["mix"].query(f"{build} and loop_ports == 1")
            mix = mixes[mixes["mix"] == row["IP packet"]]
            gbps, us = mix["gbps"], mix["mean_latency_ns"] / 1e3
        else:
            point = f"{build} and payload_bytes == {row['IP packet'][:-2].replace(',', '')}"
            gbps = evidence.rates.query(f"{point} and loop_ports == 1")["gbps"]
            us = evidence.latencies.query(point)["latency_us"]
            assert chip or evidence.loops.query(point)["passes"].item() - 1 == int(row["Loops"])
        assert rounds_to(gbps.item(), row[f"Gbps{chip}"]) and rounds_to(us.item(), row[f"µs{chip}"])


def test_the_compilers_page_gives_the_recorded_resources_and_keys():
    page, records = (
        (ROOT / "docs/compiler.md").read_text("utf-8"),
        with_stale_marked(read_paths(RECORDS)),
    )
    resources = records["resources"].query("target == 'tofino1'").set_index("program")
    for row in table(page, "Resources"):
        recorded = resources.loc[row.pop("Program").strip("`")]
        columns = ["sram", "tcam", "vliw", "phv", "hash_units", "stages", "computing_stages"]
        assert list(map(float, row.values())) == list(recorded[columns]), recorded.name
    for row in table(page, "Keys"):
        tried = records["keys"].query(f"program == {row['Program'].strip('`')!r}")
        most = tried.query("accepted == 'true'").sort_values("keys").iloc[-1]
        failed = tried.query("compiled == 'false'")["built_for"]
        assert list(row.values())[2:] == [
            f"{most['keys']:,}",
            f"{most['built_for']:,.0f}",
            f"{failed.min():,.0f}" if len(failed) else "not tried",
        ]
