"""Rows are compared within a setup, and an experiment that tests no claim decides none."""

import pytest

from netsm4.analysis import figures

TRIPS = "link_gbps,encrypted,bytes,trial,rtt_us"
RATES = "link_gbps,encrypted,bytes,trial,gbps"


def test_short_messages_that_fill_no_link_raise_no_warning_beside_long_ones_that_do(run):
    rows = ("100,no,2,1,0.1", "100,yes,2,1,0.01", "100,no,4096,1,74", "100,yes,4096,1,73")
    run.write("r.csv", RATES, *rows)
    assert run.verdict("sm4.full_bandwidth")["verdict"] == "confirmed"
    assert run.evidence().warnings == []


@pytest.mark.parametrize(("column", "a", "b"), [("lab", "a", "b"), ("chip", "", "Tofino 2")])
def test_overhead_is_taken_within_a_setup(run, column, a, b):
    rows = (f"no,4,{a}", f"yes,27,{a}", f"no,12,{b}", f"yes,35,{b}")
    run.write(
        "r.csv",
        f"link_gbps,bytes,trial,encrypted,rtt_us,{column}",
        *(f"100,64,1,{r}" for r in rows),
    )
    drawn = figures.fig8b(run.evidence()).rows.query("source == 'measured'")
    assert drawn["overhead_us"].dropna().tolist() == [23, 23]
    assert run.verdict("sm4.rtt_overhead")["ours"] == 23


def test_another_setups_run_in_clear_is_no_baseline(run):
    run.write("r.csv", f"{TRIPS},lab", "100,no,64,1,4,a", "100,yes,64,1,27,a", "100,yes,64,1,35,b")
    assert run.verdict("sm4.rtt_overhead")["verdict"] == "confirmed"
    assert "r.csv:4: no unencrypted run has the same setup" in run.evidence().warnings[0]


def test_one_run_in_clear_serves_the_conditions_that_it_leaves_empty(run):
    run.write("r.csv", f"{TRIPS},keys", "100,no,64,1,4,", "100,yes,64,1,27,1", "100,yes,64,1,28,9")
    assert figures.fig8b(run.evidence()).rows["overhead_us"].dropna().tolist() == [23.4, 23, 24]


def test_each_run_with_no_run_in_clear_gets_one_warning_however_many_sizes_it_has(run):
    run.write("r.csv", RATES, "25,yes,4096,1,23", "100,yes,4096,1,90")
    run.write("t.csv", TRIPS, *(f"100,yes,{2**n},1,27" for n in range(12)))
    named = [line.partition(": no unencrypted")[0][-7:] for line in run.evidence().warnings]
    assert named == ["r.csv:2", "r.csv:3", "t.csv:2"]


def test_fig_8a_draws_the_run_in_clear_of_every_pair(run):
    rows = (",100,0,1024,1,80", ",100,0,4096,1,92", ",25,0,4096,1,23")
    rows += ("sm4-4x2,100,1,1024,1,78", "sm4-ctr,100,1,4096,1,90")
    run.write("r.csv", f"program,{RATES}", *rows)
    drawn = figures.fig8a(run.evidence()).rows.query("program == 'clear'")
    assert sorted(drawn["gbps"]) == [23, 80, 92]


def test_an_overhead_cites_both_of_its_runs(run):
    run.write("clear.csv", TRIPS, "100,no,64,1,4")
    run.write("enc.csv", TRIPS, "100,yes,64,1,27")
    assert any("clear.csv" in o and "enc.csv" in o for o in figures.fig8b(run.evidence()).origins)
