"""Two runs compared with each other, and programs compared with a baseline."""

import json

import numpy as np
import pandas as pd
import pytest

from netsm4 import Netsm4Error, analyze, compare, figures, read_evidence


def trials(*gbps, program="mine", **columns):
    fixed = {"program": program, "payload_bytes": 64, "trial": range(len(gbps))}
    return pd.DataFrame(fixed | {"gbps": gbps} | columns)


def test_ratio_has_welchs_interval():
    (row,) = compare(trials(9, 10, 11), trials(18, 20, 22)).to_dict("records")
    assert (row["before"], row["after"], row["ratio"], row["difference"]) == (10, 20, 2, "higher")
    # Both means have a relative error of 0.1 / sqrt(3), and Student's t for 4 degrees is 2.776.
    reach = np.exp(2.776 * 0.1 * np.sqrt(2 / 3))
    assert (row["low"], row["high"]) == pytest.approx((2 / reach, 2 * reach), rel=1e-3)


@pytest.mark.parametrize(
    ("after", "difference"), [((9, 10.5, 12), "~"), ((4, 5, 6), "lower"), ((20,), "one trial")]
)
def test_a_difference_needs_the_spread_to_support_it(after, difference):
    assert compare(trials(9, 10, 11), trials(*after))["difference"].tolist() == [difference]


def test_one_run_in_twenty_differs_from_its_like_by_chance():
    draw, sizes = np.random.default_rng(0), np.repeat(np.arange(64, 664), 5)
    runs = [trials(*draw.normal(10, spread, 3000), payload_bytes=sizes) for spread in (0.2, 0.5)]
    assert 0.025 < (compare(*runs)["difference"] != "~").mean() < 0.075


def test_only_like_points_are_paired_and_what_changed_is_named():
    before = pd.concat([trials(5, cable="long"), trials(6, cable="short")]).assign(input_ports=1)
    after = [trials(10, cable="long"), trials(9, cable="optical", loop_ports=2)]
    rows = compare(before, pd.concat(after).assign(input_ports=2).fillna({"loop_ports": 1}))
    assert rows[["ratio", "changed"]].values.tolist() == [[2, "input_ports: 1 → 2"]]
    with pytest.raises(Netsm4Error, match="no point in common"):
        compare(before, trials(5, program="other"))


def test_a_point_is_paired_with_its_own_setup_and_the_others_are_counted():
    before = pd.concat([trials(7, cable="a"), trials(5, cable="b"), trials(4, payload_bytes=128)])
    rows = compare(before, pd.concat([trials(10, cable="b"), trials(1, program="new", cable="b")]))
    assert rows["ratio"].tolist() == [2]
    assert all("2 before and 1 after" in shown for shown in (repr(rows), rows._repr_html_()))


def test_means_with_their_own_intervals_are_compared_by_those():
    (row,) = compare(trials(5, ci=1), trials(10, ci=2)).to_dict("records")
    assert (row["low"], row["high"], row["difference"]) == (8 / 6, 3, "higher")


def test_compare_command_prints_throughput_and_latency(cli, run):
    for name, gbps, ns in (("a.csv", 5, 8000), ("b.csv", 6, 4000)):
        (run.path / name[0]).mkdir()
        run.write(f"{name[0]}/rates.csv", "program,Size,gbps", f"mine,64,{gbps}")
        run.write(f"{name[0]}/times.csv", "program,Size,latency_ns", f"mine,64,{ns}")
    arguments = ("compare", run.path / "a", run.path / "b", "--column", "Size=payload_bytes")
    points = json.loads(cli(*arguments, "--json").out)["points"]
    assert [(point["ratio"], point["low"]) for point in points] == [(1.2, None), (0.5, None)]
    *_, latency, unpaired = cli(*arguments, "--one-run").out.splitlines()
    assert "Latency (µs)" in latency and "0 before and 0 after" in unpaired


def test_a_baseline_may_share_its_lines_with_the_other_programs():
    wide = pd.DataFrame({"payload_bytes": [64], "Theirs": 0.004, "Mine": 0.008})
    evidence = read_evidence(wide, wide="gbps")
    assert figures.gains(evidence, "Theirs").rows[["program", "ratio"]].values.tolist() == [
        ["Mine", 2]
    ]
    assert r"Theirs & 0.004 \\" in figures.throughput(evidence).table().to_latex()


def test_gains_are_over_the_measured_baseline_or_else_over_the_published_one():
    mine = trials(14.73, 14.73)
    for rows, gain in (
        (pd.concat([mine, trials(4.91, program="sm4-4x2-paper")]), 200),
        (mine, 100),
    ):
        found = figures.gains(read_evidence(rows), "NET-SM4").rows
        assert found["program"].tolist() == ["mine"]
        assert found["gain_percent"].tolist() == pytest.approx([gain])
    assert found["changed"].tolist() == ["source: published → measured"]
    with pytest.raises(Netsm4Error, match="no rows of 'theirs'"):
        analyze(read_evidence(mine), baseline="theirs")
