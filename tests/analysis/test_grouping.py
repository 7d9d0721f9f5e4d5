"""Rows are averaged only if they agree in everything but the trial."""

import random

import pandas as pd
import pytest

from netsm4.analysis import read_evidence
from netsm4.errors import Netsm4Error
from netsm4.records.formats import conditions
from netsm4.records.grouping import grouped
from netsm4.records.reading import read_paths
from netsm4.records.sweeps import trials

SUMMARY = "program,payload_bytes,gbps"
SWEEP = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps"
LATENCY = "program,payload_bytes,trial,latency_ns"
PEAKS = (12, 14, 13)  # Mpps
RATES = (8, 12, 16, 20)


def step(offered, peak, trial=1):
    return f"sm4-4x2,64,1,{trial},{offered * 1e6},{min(offered, peak) * 1e6}"


def group(data):
    records = read_paths(data)
    return grouped(records.tables, [sheet.place for sheet in records.sheets])


def peaks(run):
    """Each trial's peak, in Mpps."""
    return sorted(round(pps / 1e6, 3) for pps in trials(group(run.path)[0]["sweep"])["pps"])


def mine(points, *columns):
    return points[points["given"]][list(columns)].round(3).values.tolist()


def frame(program, *gbps, **more):
    return pd.DataFrame({"program": program, "payload_bytes": 64, "gbps": gbps, **more})


# Headings that look like readings, equipment, citations, or columns that are computed inside.
HEADINGS = "duration temp_c run sde lab unit id date time row file line setup given target cap #"
VALUES = (("10", "60"), ("9.7", "9.13"), ("10:02", "10:15"), ("a", "b", ""), tuple("12345678"))


@pytest.mark.parametrize("seed", range(8))
def test_renaming_an_own_column_never_changes_a_result(seed):
    rng = random.Random(seed)
    rows = pd.DataFrame(
        {
            "program": rng.choice(["sm4-4x2", "mine"]),
            "payload_bytes": 64,
            "loop_ports": 1,
            "trial": rng.randint(1, 2),
        }
        for _ in range(12)
    )
    rates = rng.choices(range(1, 40), k=12)
    results = [
        {"gbps": rates},
        {"latency_ns": [1000 * rate for rate in rates]},
        {"offered_pps": [1e6 * rate for rate in rates], "received_pps": 9e5},
        {"link_gbps": 100, "encrypted": rng.choices([0, 1], k=12), "bytes": 64, "rtt_us": rates},
    ][seed % 4]
    rows, values = rows.assign(**results), rng.choices(rng.choice(VALUES), k=12)

    def grouping(heading):
        tables, notes = group(rows.assign(**{heading: values}))
        ((kind, found),) = tables.items()
        point = found.groupby(conditions(kind, found), dropna=False, sort=False).ngroup()
        return list(point), list(found["trial"]), len(notes)

    expected = grouping("zzz")
    assert [name for name in HEADINGS.split() if grouping(name) != expected] == []


def test_a_column_named_like_one_of_ours_changes_no_point_and_no_verdict(run):
    rows = ("sm4-4x2,64,8.4" + ",a" * 5, "sm4-4x2,64,6.3" + ",b" * 5)
    run.write("t.csv", f"{SUMMARY},setup,origin,least,given,run", *rows)
    assert mine(run.evidence().rates, "gbps", "least") == [[8.4, 8.4], [6.3, 6.3]]
    assert run.verdict("sm4.one_port.gbps")["verdict"] == "differs"


def test_what_keeps_rows_apart_is_said_with_the_way_to_merge_them():
    rows = frame("mine", 4, 6, cable=["dac", "aoc"], lab="here", timestamp=["9:00", "9:05"])
    line, unused = read_evidence(rows).grouping
    assert "change no result: lab." in unused
    assert "cable keeps rows apart (dac, aoc)" in line
    assert "--column cable=note" in line and 'columns={"cable": "note"}' in line
    merged = read_evidence(rows, {"cable": "note"})
    assert mine(merged.rates, "gbps", "trials") == [[5, 2]] and merged.grouping == [unused]


def test_unlike_rows_are_never_averaged(run):
    rows = ("sm4-4x2,64,7,,,1", "sm4-4x2,64,20,Tofino 2,,1", "sm4-4x2,64,22,tf2,,1")
    run.write("s.csv", f"{SUMMARY},chip,cable,loop_ports", *rows, "sm4-4x2,64,5,,long,1")
    found = dict(mine(run.evidence().rates, "setup", "gbps"))
    assert found == {"": 7, "Tofino 2": 21, "cable long": 5}


def test_a_column_that_only_follows_the_payload_does_not_cut_a_curve():
    evidence = read_evidence(frame("mine", 7, 4, payload_bytes=[64, 128], frame=[110, 174]))
    assert mine(evidence.rates, "setup") == [[""], [""]]
    assert "change no result: frame." in evidence.grouping[0]


def test_a_column_that_makes_too_many_points_is_refused_by_name():
    with pytest.raises(Netsm4Error, match="--column job=note"):
        _ = read_evidence(frame("mine", *[7] * 20_001, job=range(20_001))).rates


@pytest.mark.parametrize(
    ("folders", "runs"),
    [
        ({"before": "a", "after": "a"}, ["after", "before"]),
        ({"a": "a", "b": "b"}, ["", ""]),
        ({"old/a": "a", "old/b": "b", "new/a": "a", "new/b": "b"}, ["new", "new", "old", "old"]),
        ({"a/1": "a", "a/2": "a", "b": "b"}, ["1", "2", ""]),
        ({".": "a", "old": "a"}, ["old", "my run"]),
    ],
)
def test_folders_that_hold_the_same_point_are_runs(run, folders, runs):
    for folder, program in folders.items():
        (run.path / folder).mkdir(parents=True, exist_ok=True)
        run.write(f"{folder}/t.csv", SUMMARY, f"{program},64,7")
    assert list(group(run.path)[0]["throughput"]["run"]) == runs


def test_the_entries_of_a_dict_are_runs_unless_they_are_said_to_be_one(run):
    run.sweep(("mine", 64, 1, 1, 9))
    data = {"old": run.path, "new": frame("mine", 12, 15)}
    evidence = read_evidence(data)
    assert mine(evidence.rates, "setup", "gbps") == [["new", 13.5], ["old", 9]]
    assert "--one-run" in evidence.grouping[0] and "one_run=True" in evidence.grouping[0]
    assert mine(read_evidence(data, one_run=True).rates, "gbps", "trials") == [[12, 3]]


RUNS = {
    "a file each": [[step(rate, peak) for rate in RATES] for peak in PEAKS],
    "at rates that drift": [[step(rate + peak / 7, peak) for rate in RATES] for peak in PEAKS],
    "a log each, at one rate": [[step(18 + peak / 1000, peak)] for peak in PEAKS],
    "a file for each step": [[step(rate, peak)] for peak in PEAKS for rate in RATES],
}


@pytest.mark.parametrize("files", RUNS.values(), ids=RUNS)
def test_files_that_give_trial_1_the_same_rates_are_trials(run, files):
    for number, lines in enumerate(files):
        run.write(f"{number:02}.csv", SWEEP, *lines)
    assert peaks(run) == sorted(PEAKS)


@pytest.mark.parametrize(
    "files",
    [
        [[step(rate, 13)] for rate in RATES],
        [[step(rate, 13) for rate in RATES], [step(12.5, 13)]],
        [[step(rate, 13) for rate in (8, 8, 12, 16, 20)]],
        [[step(12.8 + n / 100, 13) for n in range(40)]],
        [[step(rate, peak) for peak in (12, 14, 13) for rate in RATES]],
    ],
    ids=["a-file-a-step", "a-step-added", "a-step-twice", "fine-steps", "every-step-thrice"],
)
def test_the_steps_of_one_sweep_stay_one_trial(run, files):
    for number, lines in enumerate(files):
        run.write(f"{number}.csv", SWEEP, *lines)
    assert peaks(run) == [13]


def test_two_campaigns_give_all_their_trials_and_a_dead_run_takes_no_other_with_it(run):
    for name, found in {"a.csv": (12, 14), "b.csv": (11, 15), "c.csv": (0,)}.items():
        lines = (step(r, peak, n) for n, peak in enumerate(found, 1) for r in RATES)
        run.write(name, SWEEP, *lines)
    evidence = run.evidence()
    assert mine(evidence.rates, "mpps", "trials") == [[13, 4]]
    assert "c.csv:2: nothing was received" in evidence.warnings[0]


def test_the_order_of_the_steps_changes_no_trials_peak(run):
    lines = [step(rate, peak, n) for n, peak in enumerate(PEAKS, 1) for rate in RATES]
    run.write("s.csv", SWEEP, *random.Random(1).sample(lines, len(lines)))
    assert peaks(run) == sorted(PEAKS)


def test_a_column_that_changes_along_a_sweep_is_a_reading_also_where_it_stays_level(run):
    first = (f"{step(rate, 12)},{40 + rate}" for rate in RATES)
    run.write("s.csv", f"{SWEEP},temp", *first, *(f"{step(rate, 14, 2)},41" for rate in RATES))
    evidence = run.evidence()
    assert mine(evidence.rates, "mpps", "trials") == [[13, 2]]
    assert "temp changes within a trial" in evidence.grouping[0]


def test_a_column_with_a_sweep_for_each_value_is_a_setup_though_the_rates_jitter(run):
    lines = (f"{step(rate + peak / 1000, peak)},{peak}" for peak in (12, 14) for rate in RATES)
    run.write("s.csv", f"{SWEEP},cable", *lines)
    assert mine(run.evidence().rates, "setup", "mpps") == [["cable 12", 12], ["cable 14", 14]]


def test_a_column_with_a_new_value_for_each_sample_is_a_reading(run):
    run.write("l.csv", f"{LATENCY},seq,qos", *(f"x,64,1,5000,{n},{n % 2}" for n in range(20)))
    evidence = run.evidence()
    assert mine(evidence.latencies, "setup", "samples") == [["qos 0", 10], ["qos 1", 10]]


@pytest.mark.parametrize(("count", "spread"), [(2, {}), (20, {"std": 0.1})])
def test_a_table_of_mean_latencies_keeps_its_setups_apart(count, spread):
    rows = {"program": "x", "payload_bytes": 64, "latency_us": 5, "load": range(count), **spread}
    assert group(pd.DataFrame(rows))[0]["latency"]["own:load"].nunique() == count


def test_each_mean_latency_with_a_spread_is_a_trial():
    rows = pd.DataFrame({"program": "x", "payload_bytes": 64, "latency_us": [5, 30], "sd": 0.1})
    assert list(group(rows)[0]["latency"]["trial"].sort_values()) == [1, 2]


@pytest.mark.parametrize(
    "rows",
    [frame("x", 7, 8).set_axis(["old", "new"]), frame("x", 7, 8, sample=["a", "b"])],
    ids=["index", "sample"],
)
def test_labels_that_could_be_overlooked_keep_rows_apart(rows):
    assert "keeps rows apart" in group(rows)[1][0]


def test_files_that_are_averaged_together_are_named(run):
    for name, size in (("before", 64), ("after", 64), ("other", 128)):
        run.write(f"{name}.csv", SUMMARY, f"x,{size},7")
    (line,) = group(run.path)[1]
    assert "the same points (after.csv, before.csv)" in line


def test_each_file_of_samples_or_round_trips_counts_its_own_trials(run):
    for us in (20, 30):
        run.write(f"r{us}.csv", "link_gbps,encrypted,bytes,trial,rtt_us", f"100,no,64,1,{us}")
        run.write(f"l{us}.csv", LATENCY, *[f"x,64,1,{us}000"] * us)
    evidence = run.evidence()
    assert mine(evidence.round_trips, "rtt_us", "trials") == [[25, 2]]
    assert mine(evidence.latencies, "latency_us", "trials") == [[25, 2]]


def test_the_interval_of_many_trials_follows_students_t():
    ((high,),) = mine(read_evidence(frame("mine", *[6, 8] * 13)).rates, "high")
    assert high - 7 == pytest.approx(2.060 / 5, abs=1e-3)
