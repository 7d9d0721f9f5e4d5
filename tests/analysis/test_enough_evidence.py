"""A verdict needs trials that agree, and every payload that could change it."""

import random

import numpy as np
import pytest

from netsm4.analysis.claims.spans import Span, combined, every

RATES = "program,payload_bytes,gbps"


@pytest.mark.parametrize(
    ("trials", "verdict"),
    [
        ((7.1, 7.6), "confirmed"),  # Both trials are inside, though the interval is wide.
        ((6.9, 7.8, *[7.36] * 8), "confirmed"),  # Two trials are outside, but the interval is not.
        ((3, 6.9), "differs"),
        ((7.1, *[6] * 9), "differs"),
        ((6.5, 7.2), "inconclusive"),
        ((6.3, 8.4), "inconclusive"),  # Both are outside, on opposite sides.
    ],
)
def test_every_trial_or_the_whole_interval_must_agree(run, trials, verdict):
    run.write("s.csv", RATES, *(f"sm4-4x2,64,{gbps}" for gbps in trials))
    row = run.verdict("sm4.one_port.gbps")
    assert (row["verdict"], row["low"], row["high"]) == (verdict, min(trials), max(trials))
    assert "single trial" not in row["why"]


@pytest.mark.parametrize(
    ("spread", "verdict"), [("0.1,", "confirmed"), ("1,", "inconclusive"), ("1,100", "confirmed")]
)
def test_a_mean_is_judged_by_its_own_spread(run, spread, verdict):
    run.write("s.csv", f"{RATES},std,trials", f"sm4-4x2,64,7.36,{spread}")
    assert run.verdict("sm4.one_port.gbps")["verdict"] == verdict


@pytest.mark.parametrize(("second", "verdict"), [(3.5, "confirmed"), (5, "inconclusive")])
def test_scatter_in_a_baseline_reaches_the_gain(run, second, verdict):
    rows = ("sm4-4x2,{},7.36", f"chacha20,{{}},{second}", f"chacha20,{{}},{7.2 - second}")
    run.at_every_size(RATES, *rows)
    row = run.verdict("sm4.gain_over_chacha")
    assert row["verdict"] == verdict
    assert ("Run more trials, starting with chacha20" in row["why"]) == (verdict == "inconclusive")


def test_scatter_in_the_unencrypted_run_reaches_the_overhead(run):
    rows = ("100,no,64,1,1", "100,no,64,2,15", "100,yes,64,1,31.4")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,rtt_us", *rows)
    row = run.verdict("sm4.rtt_overhead")
    assert (row["verdict"], row["ours"]) == ("inconclusive", 23.4)


@pytest.mark.parametrize(
    ("hosts", "verdict"), [((99, 101), "confirmed"), ((40, 160), "inconclusive")]
)
def test_scatter_reaches_the_smartnics_saving_in_latency(run, report, hosts, verdict):
    claim = "primitives.latency_cut_min.64"
    rows = [f"host-enc,64,{trial},{us}" for trial, us in enumerate(hosts)]
    rows.append(f"nic-enc,64,1,{100 - report.evidence.number(claim)}")
    run.write("l.csv", "program,payload_bytes,trial,latency_us", *rows)
    assert run.verdict(claim)["verdict"] == verdict


def test_a_link_without_its_unencrypted_run_leaves_full_bandwidth_open(run):
    rows = ("10,no,4096,1,9.2", "10,yes,4096,1,9.1", "100,yes,4096,1,7")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps", *rows)
    row = run.verdict("sm4.full_bandwidth")
    assert row["verdict"] == "inconclusive" and "the link of 100 Gbps" in row["why"]


def test_a_refused_count_of_keys_confirms_nothing_however_no_is_spelt(run):
    rows = (f"sm4-4x2,{4000 + n},{no}" for n, no in enumerate(("No", "N", "0")))
    run.write("k.csv", "program,keys,accepted", "sm4-4x2,100,Yes", *rows)
    assert run.verdict("sm4.4x2.keys")["ours"] == 100


def test_one_counterexample_refutes_a_claim_about_every_payload(run):
    run.write("s.csv", RATES, "sm4-4x2,128,2", "chacha20,128,3", "aes-256,128,1")
    run.write("l.csv", "program,payload_bytes,latency_us", "sm4-4x2,64,45")
    for claim in ("sm4.fastest", "sm4.latency_high"):
        assert run.verdict(claim)["verdict"] == "differs"


def test_an_inconclusive_setup_is_not_hidden_by_one_that_confirms(run):
    run.write("s.csv", f"{RATES},lab", "sm4-4x2,64,7.4,a", "sm4-4x2,64,2,b", "sm4-4x2,64,13,b")
    row = run.verdict("sm4.one_port.gbps")
    assert row["verdict"] == "inconclusive"
    assert "(lab a: confirmed; lab b: inconclusive)" in row["why"]


def test_another_program_neither_supports_nor_refutes_the_papers_rdma(run):
    rows = ("100,no,4096,1,92,4,", "100,yes,4096,1,92,14,sm4-ctr")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps,rtt_us,program", *rows)
    for claim in ("sm4.full_bandwidth", "sm4.rtt_overhead"):
        row = run.verdict(claim)
        assert row["verdict"] == "needs hardware" and "a design of our own" in row["why"]
    assert run.verdict("sm4.overhead_bound")["source"] == "published"


def test_what_could_not_have_failed_is_not_counted_as_confirmed(report):
    verdicts = report.claims.rows.set_index("id")["verdict"]
    trivial = ["sm4.largest_payload", "sm4.table2.4x2.hash_units", "sm4.table1.aes.hash_units"]
    assert set(verdicts[trivial]) == {"true by construction"}
    assert verdicts["sm4.full_bandwidth"] == "needs hardware"


def test_a_span_holds_the_result_of_any_choice_of_trials():
    rng = random.Random(0)

    def results(a, b, c):
        gain = combined(np.max, [(a / b - 1) * 100, (c / b - 1) * 100])
        return gain, a - c, every([a > b, c > b]), a.within(30, of=c)

    for _ in range(200):
        ends = [sorted(rng.uniform(1, 4) for _ in range(2)) for _ in range(3)]
        spans = [Span(low, np.full(2, low), np.full(2, high)) for low, high in ends]
        chosen = [Span.of(rng.uniform(*pair)) for pair in ends]
        for span, one in zip(results(*spans), results(*chosen), strict=True):
            assert span.low[0] <= one.value <= span.high[0]
