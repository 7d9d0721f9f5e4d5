"""A paper is judged on its as-published build, and never on what nobody has confirmed."""

import pytest

from netsm4.analysis import claims, figures

RATES = "program,payload_bytes,gbps,loop_ports,source"
LOOPS = (
    "program,payload_bytes,passes,resubmits,frame_bytes,loop_frame_bytes,link_frame_bytes,source"
)
CARRIED = "program,packet,payload_bytes,offered,carried,source"
KEYS = "program,keys,compiled,accepted,limit,source"


def test_as_published_build_decides_and_is_named(run):
    run.write("s.csv", RATES, "sm4-4x2,64,6.8,1,modelled", "sm4-4x2-paper,64,7.3,1,modelled")
    row = run.verdict("sm4.one_port.gbps")
    assert (row["ours"], row["program"]) == (7.3, "sm4-4x2-paper")
    assert "not a validation" in row["assumes"] and row["raw_rows"].count("s.csv:3") == 1


def test_hardened_build_says_that_it_only_stands_in(run):
    run.write("s.csv", RATES, "sm4-4x2,64,6.8,1,modelled")
    assert "the hardened build stands in" in run.verdict("sm4.one_port.gbps")["why"]


@pytest.mark.parametrize("program", ["sm4-4x2", "sm4-4x2-paper"])
def test_measurement_of_either_build_counts(run, program):
    rows = (f"{program},64,7.4,1,measured", "sm4-4x2-paper,128,4,1,measured")
    run.write("s.csv", RATES, *rows, "sm4-4x2-paper,64,3,1,modelled")
    row = run.verdict("sm4.one_port.gbps")
    assert (row["verdict"], row["program"], row["assumes"]) == ("confirmed", program, "")


def test_ratio_is_taken_within_a_setup(run):
    rows = ("sm4-4x2,{},7.4,a", "sm4-4x2,{},3,b", "chacha20,{},3.6,a")
    run.at_every_size("program,payload_bytes,gbps,lab", *rows)
    row = run.verdict("sm4.gain_over_chacha")
    assert (row["verdict"], round(row["ours"])) == ("confirmed", 106)


@pytest.mark.parametrize(
    ("passes", "gbps", "verdict"), [(8, 156.16, "needs hardware"), (16, 78.08, "differs")]
)
def test_verdict_needs_hardware_only_if_the_pipes_decide_it(run, passes, gbps, verdict):
    run.write("p.csv", LOOPS, f"sm4-4x2-paper,64,{passes},0,102,102,102,emulated")
    run.write("s.csv", f"{RATES},input_ports", f"sm4-4x2-paper,64,{gbps},30,modelled,4")
    row = run.verdict("sm4.thirty_ports.gbps")
    assert row["verdict"] == verdict
    # 4 x 100 Gbps x 64 / (102 + 24)
    assert "input ports carry at most 203 Gbps" in row["why"]


def test_open_choices_are_carried_through_the_model(run):
    run.write("p.csv", LOOPS, "sm4-4x2-paper,64,8,0,102,102,102,emulated")
    run.write("s.csv", RATES, "sm4-4x2-paper,64,7.2562,1,modelled")
    row = run.verdict("sm4.one_port.gbps")
    # 100 Gbps x 64 / 7 loops / (98 B + an ENC header of 8 or 3 + 24)
    assert (row["low"], row["high"]) == pytest.approx((7.033, 7.314), abs=1e-3)


def test_peak_with_too_few_input_ports_decides_nothing(run):
    run.write("s.csv", f"{RATES},input_ports", "sm4-4x2,64,49,30,measured,1")
    assert run.verdict("sm4.thirty_ports.gbps")["verdict"] == "needs hardware"
    assert "s.csv:2" in run.evidence().warnings[0]


@pytest.mark.parametrize(("carried", "verdict"), [(1, "true by construction"), (0, "differs")])
def test_largest_payload_is_the_largest_that_was_carried(run, carried, verdict):
    rows = (f"sm4-4x2-paper,data,{size},1,{n},emulated" for size, n in ((320, 1), (384, carried)))
    run.write("c.csv", CARRIED, *rows)
    run.write("p.csv", LOOPS, "sm4-4x2-paper,384,48,0,422,422,422,emulated")
    assert run.verdict("sm4.largest_payload")["verdict"] == verdict


@pytest.mark.parametrize(
    ("acks", "verdict"), [(5, "consistent with the model"), (0, "needs hardware")]
)
def test_model_decides_rdma_only_for_a_program_that_carries_the_acks(run, acks, verdict):
    run.write("c.csv", CARRIED, f"sm4-4x2,RoCE ACK,20,5,{acks},emulated")
    rows = ("100,no,240,1,74,,modelled", "100,yes,240,1,73,sm4-4x2,modelled")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps,program,source", *rows)
    assert run.verdict("sm4.full_bandwidth")["verdict"] == verdict
    setups = figures.fig8a(run.evidence()).rows.get("setup", [])
    assert any("drops ACKs" in setup for setup in setups) == (not acks)


@pytest.mark.parametrize(
    ("tried", "verdict"),
    [
        ((), "needs hardware"),
        (("2000,false,false,too large",), "differs"),
        (("4096,false,false,too large",), "needs hardware"),
    ],
)
def test_key_count_refutes_only_if_more_were_refused(run, tried, verdict):
    run.write("k.csv", KEYS, *(f"sm4-4x2-paper,{t},compiler" for t in ("1024,true,true,", *tried)))
    assert run.verdict("sm4.4x2.keys")["verdict"] == verdict


def test_compilers_refusal_does_not_say_that_14_of_12_stages_are_used(run):
    refusal = '"a.bfa:7: error: tofino supports up to 12 stages, using 14"'
    rows = ("sm4-4x2,4000,true,true,,compiler", f"sm4-4x2,9000,false,false,{refusal},compiler")
    run.write("k.csv", KEYS, *rows)
    assert "would need 14 stages, and the chip has 12" in run.verdict("sm4.4x2.keys")["why"]


def test_tofino_2_decides_nothing_and_stands_apart(run):
    run.write("s.csv", f"{RATES},target", "sm4-4x2,64,7.3,1,modelled,tofino2")
    assert run.verdict("sm4.one_port.gbps")["verdict"] == "needs hardware"
    assert "No published result validates" in figures.tofino2(run.evidence()).caption
    run.write("t.csv", RATES, "sm4-4x2,64,6.8,1,modelled")
    assert figures.fig7a(run.evidence()).rows["gbps"].tolist() == [7.365, 6.8]


def test_build_that_does_not_fit_is_marked_wherever_it_is_drawn(run):
    run.write("s.csv", RATES, "sm4-4x4,64,16,1,modelled", "sm4-4x2,64,7,1,modelled")
    labels = [text.get_text() for text in figures.fig7a(run.evidence()).figure().legends[0].texts]
    assert [label for label in labels if "does not fit" in label] == [
        "NET-SM4(4,4), does not fit the chip"
    ]


def test_a_users_own_refusal_outranks_our_record_of_the_build(run):
    run.write("r.csv", "program,sram,tcam,vliw,phv,hash_units,fits", "sm4-fast,,,,,,false")
    run.write("s.csv", RATES, "sm4-fast,64,12,1,modelled")
    assert figures.faster(run.evidence()).rows["setup"].tolist() == ["does not fit the chip"]


def test_the_papers_figure_has_the_build_that_decides(run):
    run.write("s.csv", RATES, "sm4-4x2,64,6.8,1,modelled", "sm4-4x2-paper,64,7.3,1,modelled")
    assert figures.fig7a(run.evidence()).rows["gbps"].tolist() == [7.365, 7.3]
    assert figures.hardened_throughput(run.evidence()).rows["gbps"].tolist() == [6.8]


def test_shipped_verdicts_rest_on_the_as_published_builds(report):
    rows = report.claims.rows.set_index("id")
    others = rows[(rows["program"] != "") & ~rows["program"].str.endswith("-paper")]
    assert dict(others["program"]) == dict.fromkeys(
        ("sm4.full_bandwidth", "sm4.rtt_overhead"), "sm4-ctr"
    ) | {"sm4.coexists": "sm4-4x2-paper-tor"}
    assert rows.loc[list(claims.HEADLINES), "assumes"].str.len().all()


def test_errata_are_tallied_apart_from_each_papers_results(report):
    rows, tallies = report.claims.rows, report.claims.tallies
    assert set(rows["kind"]) == {"result", "slip"}
    for paper, tally in tallies.items():
        differing = rows[(rows["paper"] == paper) & (rows["verdict"] == "differs")]["kind"].tolist()
        assert (tally["differs"], tally["errata"]) == tuple(
            map(differing.count, ("result", "slip"))
        )
    assert rows.set_index("id").loc["sm4.overhead_bound", "ours"] is None


def test_fitted_assumptions_reach_the_published_results(report):
    rows = figures.would_have_to_be_true(report.evidence).rows
    needed = dict(zip(rows["unit"], rows["would_need"], strict=True))
    assert set(rows["status"]) == {"fitted"}
    assert needed["G"] * 1e9 / 8 * 512 == pytest.approx(214e9)
    assert (needed["pipes"], needed["ports"]) == (3, 5)
    # Four crossings of seven more passes, each with its 126 B on the loop port.
    assert 4 * 7 * (needed["ns"] + 126 * 8 / 100) == pytest.approx(23_400, abs=14)


@pytest.mark.parametrize("column", ["nic", "test", "mtu"])
def test_a_run_in_clear_from_another_setup_is_no_baseline(run, column):
    header = f"link_gbps,encrypted,bytes,trial,rtt_us,{column}"
    run.write("r.csv", header, "100,no,64,1,4,old", "100,yes,64,1,27.4,new")
    assert run.verdict("sm4.rtt_overhead")["verdict"] == "needs hardware"
    (warning,) = run.evidence().warnings
    assert "r.csv:3: no unencrypted run" in warning
    remark = run.evidence(columns={column: "note"})
    assert remark.round_trips["overhead_us"].dropna().tolist() == [23.4] and not remark.warnings


@pytest.mark.parametrize(
    ("column", "cells", "source"),
    [
        ("lab", "AB", "published"),
        ("chip", ("Tofino 1 Wedge 32X", "Tofino 1 Wedge 65X"), "published"),
        ("lab", "AA", "measured"),
        ("mode", ("ecb", "stream"), "published"),
    ],
)
def test_programs_are_compared_only_within_a_setup(run, column, cells, source):
    rows = (f"sm4-4x2,64,7.36,{cells[0]}", f"chacha20,64,3.6,{cells[1]}")
    run.write("t.csv", f"program,payload_bytes,gbps,{column}", *rows)
    assert run.verdict("sm4.gain_over_chacha")["source"] == source
    assert ("keeps rows apart" in run.evidence().grouping[0]) == (source == "published")


@pytest.mark.parametrize(
    ("heading", "clear", "encrypted", "said"),
    [
        ("bytes,rtt_us", "64,0.004", "64,0.0274", "is it in ms"),
        ("bytes,rtt_us", "8388608,4", "8388608,27.4", "too short for 8,388,608 B"),
        ("bytes,gbps", "4096,70", "4096,97", "is the column encrypted swapped?"),
    ],
)
def test_rdma_results_that_cannot_be_true_confirm_nothing(run, heading, clear, encrypted, said):
    rows = (f"100,no,1,{clear}", f"100,yes,1,{encrypted}")
    run.write("r.csv", f"link_gbps,encrypted,trial,{heading}", *rows)
    assert any(said in warning for warning in run.evidence().warnings)
    for claim in ("sm4.rtt_overhead", "sm4.full_bandwidth"):
        assert run.verdict(claim)["verdict"] == "needs hardware"


def test_a_wrapped_timer_does_not_move_a_mean_latency(run):
    rows = (f"sm4-4x2,64,1,{ns}" for ns in (5000, 2**32 - 1, 5200))
    run.write("l.csv", "program,payload_bytes,trial,latency_ns", *rows)
    evidence = run.evidence()
    assert evidence.latencies.query("source == 'measured'")["latency_us"].tolist() == [5.1]
    assert "l.csv:3: 4,294,967,295 ns is longer" in evidence.warnings[0]


def test_a_trial_of_the_timed_build_is_one_of_its_program(run):
    run.write("t.csv", "program,payload_bytes,gbps", "SM4-4x2-timed,64,7.36")
    assert run.verdict("sm4.one_port.gbps")["verdict"] == "confirmed"


def test_a_verdict_names_the_open_choices_that_could_change_it(report):
    rows = report.claims.rows.set_index("id")
    peak = rows.loc["sm4.thirty_ports.gbps"]
    assert "(ENC header; " in peak["why"] and f"it gives {peak['high']:.0f} Gbps." in peak["why"]
    assert f"and {peak['high']:.0f} in the smallest" in peak["why"]
    assert "(Ethernet's padding loops)" in rows.loc["sipid.8.mpps", "assumes"]


def test_a_table_shows_the_share_of_the_phv_that_its_verdict_takes(report):
    table = next(one.rows for one in report.exhibits if one.name == "table1").set_index("program")
    ours = report.claims.rows.set_index("id")["ours"]
    assert table.loc["chacha20-paper", "phv_bits"] == ours["sm4.table1.chacha.phv"]


@pytest.mark.parametrize(("column", "clear", "encrypted"), [("timestamp", "10:02", "10:15")])
def test_a_remark_on_each_rdma_run_does_not_part_them(run, column, clear, encrypted):
    header = f"link_gbps,encrypted,bytes,trial,rtt_us,{column}"
    run.write("a.csv", header, f"100,no,64,1,4,{clear}")
    run.write("b.csv", header, f"100,yes,64,1,27.4,{encrypted}")
    assert run.verdict("sm4.rtt_overhead")["verdict"] == "confirmed"
