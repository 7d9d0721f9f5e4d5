"""A researcher's rows, in the papers' figures and tables."""

import io
import re

import pytest
from matplotlib.text import Text

from netsm4.analysis import Skipped, analyze, figures, tables

SUMMARY = "program,payload_bytes,gbps"
LATENCY = "program,payload_bytes,trial,latency_ns"


def measured(exhibit):
    return exhibit.rows[exhibit.rows["source"] == "measured"].reset_index(drop=True)


def legend(exhibit):
    return [text.get_text() for one in exhibit.figure().legends for text in one.get_texts()]


def series(figure):
    """The lines that hold points, without those that only stand in a legend."""
    (axes,) = figure.axes
    return [line for line in axes.lines if len(line.get_ydata())]


def test_throughput_is_the_mean_of_each_trials_peak_with_its_interval(run):
    run.sweep(*(("sm4-4x2", 64, 1, trial, gbps) for trial, gbps in enumerate((6, 7, 8))))
    evidence = run.evidence()
    (row,) = measured(figures.fig7a(evidence)).to_dict("records")
    assert (row["gbps"], row["lossless_gbps"], row["trials"]) == pytest.approx((7, 6.3, 3))
    # The deviation is 1, and Student's t for two degrees of freedom is 4.303.
    assert (row["low"], row["high"]) == pytest.approx((4.5157, 9.4843), abs=1e-3)
    assert figures.all_throughput(evidence).rows["gbps"].tolist() == pytest.approx([7])


def test_interval_of_many_trials_follows_students_t(run):
    run.write("s.csv", SUMMARY, *(f"sm4-4x2,64,{gbps}" for gbps in [6, 8] * 13))
    row = measured(figures.fig7a(run.evidence())).iloc[0]
    assert row["high"] - 7 == pytest.approx(2.060 / 5, abs=1e-3)


def test_interval_of_a_hash_rate_is_in_hashes(run):
    run.write("s.csv", "program,payload_bytes,pps", *(f"sipid,16,{n}e6" for n in (149, 150, 151)))
    row = measured(figures.sipid_fig3(run.evidence())).iloc[0]
    assert (row["low"], row["high"]) == pytest.approx((147.516, 152.484), abs=1e-3)


def test_a_systems_three_sources_have_one_colour_and_a_mark_each(run):
    kinds = ("measured", "modelled")
    rows = [f"sm4-4x2-paper,{size},5,{kind}" for size in (64, 128) for kind in kinds]
    run.write("s.csv", f"{SUMMARY},source", *rows)
    exhibit = figures.fig7a(run.evidence())
    assert legend(exhibit) == ["NET-SM4(4,2)", "Measured", "Paper", "Our reproduction (modelled)"]
    lines = series(exhibit.figure())
    assert [line.get_marker() for line in lines] == ["o", "None", "o"]
    assert len({line.get_color() for line in lines}) == 1
    assert (list(lines[2].get_ydata()), lines[2].get_mfc()) == ([7.365], "none")


def test_the_papers_figures_have_one_panel_and_the_papers_systems(report):
    three, four = {"sm4-4x2", "chacha20", "aes-256"}, {"sm4-4x2", "sm4-2x2", "sm4-1x2", "sm4-4x1"}
    wanted = {"fig6a": three, "fig6b": three - {"aes-256"}, "fig6c": three, "table1": three}
    wanted |= dict.fromkeys(("fig7a", "fig7b", "fig7c", "table2"), four)
    exhibits = {exhibit.name: exhibit for exhibit in report.exhibits}
    for name, designs in wanted.items():
        rows = exhibits[name].rows
        assert set(rows["program"].str.removesuffix("-paper")) == designs, name
        ours = rows["program"][rows["source"] != "published"]
        assert set(ours[~ours.str.endswith("-paper")]) == (
            {"aes-256"} if name == "fig6a" else set()
        )
    remarks = {
        name: [text.get_text() for (axes,) in [exhibits[name].figure().axes] for text in axes.texts]
        for name in ("fig6b", "fig6c", "fig8b")
    }
    assert remarks == {
        "fig6b": ["payload assumed", "derived"],
        "fig6c": ["3,838", "≥10,240", "≤6", "1"],
        "fig8b": ["derived"],
    }


def test_no_two_entries_of_a_legend_look_alike(report):
    for exhibit in (figures.esp, figures.esp_latency, figures.scaling, figures.rdma_throughput):
        marks = exhibit(report.evidence).figure().legends[0].legend_handles
        looks = [(m.get_color(), m.get_marker(), str(m._unscaled_dash_pattern)) for m in marks]
        assert len(set(looks)) == len(looks) > 3, exhibit.__name__


def test_every_modelled_sm4_build_is_in_some_figure(report):
    drawn = {name for one in report.exhibits if one.chart and one.draw for name in one.rows.program}
    modelled = report.evidence.rates.query("source == 'modelled'")["program"]
    assert set(modelled[modelled.str.startswith(("sm4", "chacha20"))]) <= drawn


def test_fig_8a_draws_the_pair_that_decides_its_verdict(run):
    rows = ("10,no,65536,9.2", "10,yes,65536,9.1", "10,no,64,2", "10,yes,64,1")
    rows += ("100,no,4096,91", "100,yes,4096,40")
    run.write("r.csv", "link_gbps,encrypted,bytes,gbps,trial", *(f"{row},1" for row in rows))
    exhibit = figures.fig8a(run.evidence())
    figure = exhibit.figure()
    assert [list(line.get_ydata()) for line in series(figure)] == [[9.2, 91], [9.1, 40]]
    assert [text.get_text() for text in figure.axes[0].texts] == ["65,536 B", "4,096 B"]


def test_tables_show_the_input_ports_that_tell_rows_apart(run):
    header = f"{SUMMARY},loop_ports,input_ports"
    run.write("s.csv", header, "sm4-4x2,64,7,1,1", "sm4-4x2,64,50,30,1", "mine,64,190,30,4")
    rows = figures.all_throughput(run.evidence()).rows
    assert rows["input_ports"].tolist() == [1, 1, 4] and "Input ports" in tables.html(rows)


def test_unknown_program_is_one_more_series(run):
    run.write("s.csv", SUMMARY, "my-sm4,64,9", "sm4-4x2,64,7")
    for make in (figures.fig6a, figures.fig7a):
        exhibit = make(run.evidence())
        assert "my-sm4" in legend(exhibit) and len(exhibit.figure().axes) == 1


def test_unlike_rows_are_never_averaged(run):
    run.write(
        "s.csv",
        f"{SUMMARY},chip,cable,loop_ports",
        *("sm4-4x2,64,7,,,1", "sm4-4x2,64,20,Tofino 2,,1"),
        *("sm4-4x2,64,5,,long,1", "sm4-4x2,64,14,,,2"),
    )
    rows = measured(figures.fig7a(run.evidence()))
    assert dict(zip(rows["setup"], rows["gbps"], strict=True)) == {
        "": 7,
        "Tofino 2": 20,
        "cable long": 5,
    }


def test_a_figures_own_csv_can_be_read_back(run):
    columns = "source,lossless_gbps,trials,low,high,setup,origin"
    run.write("s.csv", f"{SUMMARY},{columns}", "sm4-4x2,64,7,measured,6,3,5,9,a,b")
    assert measured(figures.fig7a(run.evidence()))["gbps"].tolist() == [7]


def test_semicolon_csv_gives_same_figure(run):
    run.write("s.csv", SUMMARY, "sm4-4x2,64,7.25", "sm4-4x2,128,4.5")
    clean = figures.fig7a(run.evidence()).rows
    lines = ("\ufeffOur results", "", "GBPS;Program;Payload bytes", "7,25;SM4-4x2;64", ";;")
    run.write("s.csv", *lines, "4,5;NET-SM4(4,2);128")
    assert figures.fig7a(run.evidence()).rows.equals(clean)


def test_sweep_that_never_saturates_is_named_and_drawn_as_a_bound(run):
    header = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps"
    run.write("s.csv", header, "sm4-4x2,64,1,1,1e6,1e6", "sm4-4x2,64,1,1,2e6,2e6")
    evidence = run.evidence()
    assert "s.csv:3" in evidence.warnings[0] and "never saturates" in evidence.warnings[0]
    assert "Lower bound: no peak was found" in legend(figures.fig7a(evidence))


def test_fig_7b_shows_the_whole_range_of_the_paper_beside_low_latencies(run):
    run.write("l.csv", LATENCY, "sm4-4x2,64,1,5000")
    assert figures.fig7b(run.evidence()).figure().axes[0].get_ylim()[1] > 40


def test_latency_weighs_each_trial_alike(run):
    run.write("l.csv", LATENCY, *["sm4-4x2,64,1,10000"] * 3, "sm4-4x2,64,2,20000")
    evidence = run.evidence()
    assert figures.fig7b(evidence).rows["latency_us"].tolist() == [15]
    assert figures.all_latency(evidence).rows.loc[0, ["median_us", "samples"]].tolist() == [10, 4]


def test_peak_figure_has_each_programs_run_nearest_to_the_papers(run):
    rows = ("sm4-4x2,64,200,30", "sm4-4x2,64,205,29", "chacha20,64,100,29", "chacha20,64,90,30")
    run.write("s.csv", f"{SUMMARY},loop_ports", *rows, "mine,64,30,4", "mine,64,60,8")
    assert measured(figures.fig6b(run.evidence()))["gbps"].tolist() == [200, 100, 60]


def test_keys_are_the_largest_count_that_the_driver_accepted(run):
    tried = ("1000,true,true,", "4000,true,true,", "5000,true,false,a table filled", "9000,false,,")
    run.write("k.csv", "program,keys,compiled,accepted,limit", *(f"sm4-4x2,{t}" for t in tried))
    row = measured(figures.fig7c(run.evidence())).iloc[0]
    assert (row["keys"], row["note"]) == (4000, "A larger count was refused: a table filled.")


def test_a_key_count_that_fills_our_switch_ids_says_so(report):
    notes = figures.all_keys(report.evidence).rows.set_index("keys")["note"]
    assert "switch ids" in notes[16_383] and "switch ids" not in notes[20_480]


def test_a_table_says_whose_each_row_is(report):
    html = tables.html(figures.table1(report.evidence).rows)
    assert re.findall(r"<tr><td.*?>(.*?)</td><td.*?>(.*?)</td>", html)[:2] == [
        ("NET-SM4(4,2)", "Paper"),
        ("NET-SM4(4,2)", "Our reproduction (compiler)"),
    ]
    assert "published" not in set(figures.open_choices(report.evidence).rows["source"])


def test_fig_8_says_what_its_modelled_lines_assume(report):
    rates, trips = figures.fig8a(report.evidence), figures.fig8b(report.evidence)
    assert "NET-SM4(4,2) hardened, drops ACKs" in legend(rates) and "of 240 B" in rates.caption
    assert "sm4-ctr" not in {*rates.rows["program"], *trips.rows["program"]}
    assert all("ordered mode" in exhibit.caption for exhibit in (rates, trips))


def test_only_a_caption_with_trials_speaks_of_them(run, report):
    assert [exhibit.name for exhibit in report.exhibits if "trial" in exhibit.caption] == []
    run.write("s.csv", SUMMARY, "sm4-4x2,64,6", "sm4-4x2,64,8")
    assert "trials" in figures.fig7a(run.evidence()).caption


def test_perftest_over_all_sizes_on_one_link_is_drawn_against_size(run):
    rows = [f"100,{on},{size},1,{size / 100}" for on in ("yes", "no") for size in (64, 128, 256)]
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps", *rows)
    assert figures.fig8a(run.evidence()).figure().axes[0].get_xlabel() == "Message (B)"


def test_published_overhead_is_marked_above_the_round_trip_in_clear(run):
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,rtt_us", "100,no,64,1,4", "100,yes,64,1,30")
    exhibit = figures.fig8b(run.evidence())
    assert exhibit.rows["overhead_us"].dropna().tolist() == [23.4, 26]
    assert series(exhibit.figure())[0].get_ydata() == pytest.approx([27.4])


def test_every_figure_and_table_can_be_fed_from_a_users_files(run):
    programs = {"sm4-4x2": 64, "sm4-fast": 64, "aes-128": 16, "sipid": 16, "nic-enc": 64}
    run.sweep(*((name, size, n, 1, n) for name, size in programs.items() for n in (1, 2, 30)))
    run.write("l.csv", LATENCY, "sm4-4x2,64,1,9000", "nic-enc,64,1,25", "host-enc,64,1,100")
    run.write("k.csv", "program,keys", "sm4-4x2,10")
    shares = (f"{name},1,2,3,4,5,10" for name in programs)
    run.write("r.csv", "Program,SRAM,TCAM,VLIW Instruction,PHV,Hash unit,Stage", *shares)
    run.write("d.csv", "link_gbps,encrypted,bytes,trial,gbps,rtt_us", "25,yes,64,1,9,30")
    header = "program,payload_bytes,passes,resubmits,frame_bytes,loop_frame_bytes,link_frame_bytes"
    run.write("p.csv", header, "sm4-4x2,64,8,0,106,110,110")
    header = "program,control_path,packets,mismatches,outcome,source"
    run.write("m.csv", header, "sm4-4x2,grpc,9,0,pass,measured")
    report = analyze(run.evidence())
    assert set(report.skipped) == {
        *("would-have-to-be-true", "hardening", "phv", "esp", "tofino2", "tofino2-builds"),
        *("faster-latency", "coexistence", "open-choices"),
        *("model-validation", "model-sweep", "model-parameters"),
        *("esp-latency", "hardened-throughput", "rdma-throughput", "rdma-latency", "latency-cdf"),
    }
    assert measured(figures.chacha_latency(report.evidence))["least_cut"].tolist() == [75]
    for exhibit in report.exhibits:
        if exhibit.name not in ("loop-ports", "best-ports"):
            assert exhibit.rows["source"].str.contains("measured").any(), exhibit.name


def test_published_points_alone_make_no_figure(run):
    run.write("k.csv", "program,keys", "sm4-4x2,10")
    with pytest.raises(Skipped, match="no throughput rows"):
        figures.fig7a(run.evidence())


def test_labels_stay_text_in_plots_html_and_latex(run):
    name = r"_$\frac{<b>&%#^~$ \input{x}"
    run.write("s.csv", SUMMARY, f"{name},64,7")
    run.write("r.csv", "program,sram,tcam,vliw,phv,hash_units", f"[{name},1,2,3,4,5")
    evidence = run.evidence()
    figure = figures.fig7a(evidence).figure()
    figure.savefig(io.BytesIO(), dpi=30)  # outside the style, as a user who changes it would
    assert name in [text.get_text() for text in figure.findobj(Text)]
    rows = figures.table2(evidence).rows
    assert "<b>" not in tables.html(rows) and "&lt;b&gt;&amp;" in tables.html(rows)
    (line,) = [line for line in tables.latex(rows, "t", "").splitlines() if "Measured" in line]
    assert set(re.findall(r"\\[a-z]+", line)) == {
        *(r"\textbackslash", r"\textless", r"\textgreater"),
        *(r"\textasciicircum", r"\textasciitilde"),
    }
    assert line.strip().startswith(r"{[}\_\$") and r"\&\%\#" in line


def test_too_many_series_skip_the_figure_and_name_the_fix(run):
    run.write("s.csv", f"{SUMMARY},job", *(f"sm4-4x2,64,7,{n}" for n in range(50)))
    with pytest.raises(Skipped, match="--column NAME=note"):
        figures.fig7a(run.evidence())
    assert len(measured(figures.fig7a(run.evidence(columns={"job": "note"})))) == 1


def test_a_new_block_cipher_is_no_hash(run):
    rows = (
        "sipid,16,19,modelled",
        "speck,16,9,modelled",
        "speck,64,9,measured",
        "mine,8,9,measured",
    )
    header = f"{SUMMARY},source,loop_ports,port_kind"
    run.write("s.csv", header, *(f"{row},2,internal" for row in rows))
    assert set(figures.sipid_fig3(run.evidence()).rows["program"]) == {"sipid", "mine"}
