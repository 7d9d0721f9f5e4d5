"""Made-up files in the shapes that researchers have, each with its right result."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from netsm4.analysis import claims, pairing, read_evidence
from netsm4.analysis.claims.verdicts import verdict
from netsm4.errors import Netsm4Error
from netsm4.records.reading import read_paths

FILES = Path(__file__).parent / "files"
CLAIMS = {claim.id: claim for _, _, group in claims.GROUPS for claim in group}
ONE_PORT = "sm4.one_port.gbps"


def mine(points, *columns):
    return points[points["given"]][list(columns)].round(3).values.tolist()


def touched(evidence):
    rows = claims.judge(evidence).touched.rows
    return dict(zip(rows["id"], rows["verdict"], strict=True))


@pytest.mark.parametrize(
    ("names", "points", "verdict_on_one_port"),
    [
        ("heading-duration.csv", {"duration 10": 8.4, "duration 60": 6.3}, "differs"),
        ("heading-sde.csv", {"sde 9.7": 8.4, "sde 9.13": 6.3}, "differs"),
        ("heading-unit.csv", {"unit switch-A": 7.4, "unit switch-B": 3}, "differs"),
        ("heading-run.csv", {"run 1": 9.85, "run 2": 12.85}, "needs hardware"),
        ("before after", {"before": 9.8, "after": 12.8}, "needs hardware"),
        ("scattered-trials.csv", {"": 7.35}, "inconclusive"),
        ("sweep-own-column.csv", {"": 7.373}, "confirmed"),
    ],
)
def test_only_like_rows_are_averaged(names, points, verdict_on_one_port):
    evidence = read_evidence([FILES / name for name in names.split()])
    assert dict(mine(evidence.rates, "setup", "gbps")) == points and evidence.warnings == []
    assert any("apart (" in line for line in evidence.grouping) == (len(points) > 1)
    assert verdict(CLAIMS[ONE_PORT], evidence)["verdict"] == verdict_on_one_port


@pytest.mark.parametrize(
    ("name", "claim", "to_measure"),
    [
        ("no-64-bytes.csv", "sm4.gain_over_chacha", "at 64 B"),
        ("only-64-bytes.csv", "sm4.fastest", "at 128, 192, 256, 320, 384 B"),
        ("one-latency-sample.csv", "sm4.latency_high", "at 128, 192, 256, 320, 384 B"),
    ],
)
def test_missing_sizes_leave_a_claim_inconclusive(name, claim, to_measure):
    row = verdict(CLAIMS[claim], read_evidence(FILES / name))
    assert row["verdict"] == "inconclusive" and to_measure in row["why"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("own-scheme-in-mbps.csv", ":2: 9,800 Gbps is more than the loop ports can carry"),
        ("impossible-rate.csv", ":2: 7,365 Gbps is more than the loop ports can carry"),
        ("received-above-offered.csv", ":2: 14,400,000 pps received is more than"),
    ],
)
def test_an_impossible_row_is_named_and_makes_no_point(name, said):
    evidence = read_evidence(FILES / name)
    assert name + said in evidence.warnings[0] and mine(evidence.rates, "gbps") == []


@pytest.mark.parametrize(
    ("name", "claim", "said"),
    [
        ("rdma-negative-overhead.csv", "sm4.rtt_overhead", ":3: the encrypted round trip of 5 µs"),
        ("rdma-link-not-filled.csv", "sm4.full_bandwidth", ":2: the unencrypted run does not fill"),
    ],
)
def test_an_rdma_run_that_tests_nothing_is_named_beside_its_claim(name, claim, said):
    evidence = read_evidence(FILES / name)
    (warning,) = evidence.warnings
    assert name + said in warning and touched(evidence)[claim] == "needs hardware"


def test_each_link_is_judged_at_its_own_message_size():
    evidence = read_evidence(FILES / "rdma-two-message-sizes.csv")
    deciding = pairing.best_rates(evidence.rdma_rates.query("encrypted"))
    assert mine(deciding, "link_gbps", "gbps") == [[10, 9.1], [25, 22.8], [100, 40]]
    assert touched(evidence) == {"sm4.full_bandwidth": "differs"}


def test_points_that_test_no_claim_are_still_counted():
    evidence = read_evidence(FILES / "decides-no-claim.csv")
    assert (evidence.measured_points, touched(evidence)) == (8, {})


def test_the_reports_labels_are_known():
    programs = mine(read_evidence(FILES / "report-labels.csv").rates, "program")
    assert programs == [["aes-256"], ["chacha20"], ["sm4-4x2"]]


def test_a_workbook_a_wide_table_and_a_dataframe_give_the_same_points():
    wide, columns = (
        FILES / "column-for-each-system.csv",
        ("program", "payload_bytes", "gbps", "low"),
    )
    book = read_evidence(FILES / "workbook.xlsx")
    points = mine(book.rates, *columns)
    assert {point[0] for point in points} == {"sm4-4x2", "aes-256", "chacha20", "MyCipher"}
    assert ["sm4-4x2", 64, 7.357, 7.247] in points
    assert mine(read_evidence(wide, wide="gbps").rates, *columns) == points
    indexed = pd.read_excel(FILES / "workbook.xlsx").set_index(["program", "trial"])
    assert mine(read_evidence(indexed).rates, *columns) == points
    assert touched(book)["sm4.gain_over_aes"] == "confirmed"


def test_a_column_for_each_trial_is_read_once_the_result_is_named():
    path = FILES / "column-for-each-trial.csv"
    with pytest.raises(Netsm4Error, match='--wide gbps .*wide="gbps"'):
        read_evidence(path)
    points = read_evidence(path, wide="Gbps").rates
    assert mine(points, "gbps", "trials") == [[9.8, 3], [6.6, 3]]


def test_empty_cells_of_a_wide_table_are_no_trials():
    table = pd.DataFrame({"Payload (B)": [64, 128], "Mine": [9, None], "Theirs": [7, 4]})
    rows = read_paths(table, wide="latency_us")["latency"]
    assert rows[["program", "latency_ns", "line"]].values.tolist() == [
        *(["Mine", 9000, 2], ["Theirs", 7000, 2], ["Theirs", 4000, 3])
    ]


def test_only_numbered_columns_of_a_wide_table_are_trials():
    table = pd.DataFrame({"program": "x", "payload_bytes": 64, "seconds": [10, 60], "run 1": 7})
    rows = read_paths(table.assign(run_2=8), wide="gbps")["throughput"]
    assert rows[["own:seconds", "gbps"]].values.tolist() == [
        *(["10", 7], ["60", 7], ["10", 8], ["60", 8])
    ]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"program": "x", "64 B": 7, "128 B": 4}, "number their headings"),
        ({"program": "x", "trial": 2, "run 1": 7, "run 2": 4}, "2 columns are trial"),
        ({"Ours (Mbps)": 70}, "would read mbps as gbps"),
    ],
)
def test_a_wide_table_that_would_be_misread_is_refused(cells, said):
    with pytest.raises(Netsm4Error, match=said):
        read_paths(pd.DataFrame([cells]), wide="gbps", settings={"payload_bytes": 64})


def test_a_wide_table_with_no_rows_is_skipped():
    records = read_paths(pd.DataFrame(columns=["payload_bytes", "A", "B"]), wide="gbps")
    assert records.skipped == ["DataFrame: it has a header and no rows"]


def test_a_header_with_an_empty_corner_is_not_passed_over(tmp_path):
    (tmp_path / "a.csv").write_text(",A,B\n0,7,8\n1,9,6\n")
    rows = read_paths(tmp_path / "a.csv", wide="gbps", settings={"payload_bytes": 64})["throughput"]
    assert rows[["program", "gbps"]].values.tolist() == [["A", 7], ["A", 9], ["B", 8], ["B", 6]]


def test_a_name_with_a_plus_is_another_program():
    table = pd.DataFrame({"NET-SM4": [7], "NET-SM4+": [9]})
    points = read_evidence(table, wide="gbps", settings={"payload_bytes": 64, "lab": "a"}).rates
    assert mine(points, "program", "gbps") == [["NET-SM4+", 9], ["sm4-4x2", 7]]


def test_a_mean_has_the_bars_that_its_file_gives():
    points = read_evidence(FILES / "mean-and-std.csv").rates
    assert mine(points, "low", "high", "bars")[0] == [9.59, 10.01, "standard deviation"]


@pytest.mark.parametrize(
    ("cells", "bars"),
    [
        ({"mbps": 8000, "ci": 500}, [7.5, 8.5]),
        ({"mpps": 8, "low": 7, "high": 10}, [7, 10]),
        ({"gbps": 8, "std": 1, "trials": 4}, [6.409, 9.591]),  # t is 3.182
    ],
)
def test_a_spread_is_in_the_unit_of_its_mean(cells, bars):
    table = pd.DataFrame([{"program": "mine", "payload_bytes": 125, **cells}])
    table = table.rename(columns={"mbps": "Throughput (Mbps)"})
    assert mine(read_evidence(table).rates, "low", "high") == [bars]


@pytest.mark.parametrize(
    ("cells", "said"),
    [({"low": 0.1, "high": 0.2}, "ends of an interval"), ({"pps": 8e6, "std": 1}, "could be that")],
)
def test_a_spread_that_could_be_misread_is_refused(cells, said):
    with pytest.raises(Netsm4Error, match=f"DataFrame:2: .*{said}"):
        read_paths(pd.DataFrame([{"program": "mine", "payload_bytes": 125, "gbps": 8, **cells}]))


def test_latency_without_a_trial_column_is_one_trial():
    points = read_evidence(FILES / "latency-without-trial.csv").latencies
    assert mine(points, "latency_us", "trials", "samples") == [[4.15, 1, 2]]


def test_bare_samples_are_read_once_they_are_named():
    path = FILES / "bare-samples.txt"
    with pytest.raises(Netsm4Error, match="--set program=NAME .* --column value=latency_ns"):
        read_evidence(path)
    settings = {"program": "mine", "payload_bytes": 64}
    points = read_evidence(path, {"value": "latency_ns"}, settings=settings).latencies
    assert points["each_sample"][0] == [int(ns) / 1e3 for ns in path.read_text().split()]


def test_sheets_are_runs_and_a_percent_cell_reads_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the lab"])
    for name, gbps in (("before", 9), ("after", 12)):
        sheet = book.create_sheet(name)
        for row in (["A title"], [], ["program", "payload_bytes", "gbps"], ["mine", 64, gbps]):
            sheet.append(row)
    sheet = book.create_sheet("chip")
    sheet.append(["program", "sram", "tcam", "vliw", "phv", "hash_units"])
    sheet.append(["mine", 0.101, 2, 3, 4, 5])
    sheet["B2"].number_format = "0.00%"
    book.save(tmp_path / "lab.xlsx")
    evidence = read_evidence(tmp_path)
    assert mine(evidence.rates, "setup", "gbps") == [["after", 12], ["before", 9]]
    assert evidence.rates["origin"][evidence.rates["given"]].iloc[0].endswith("lab.xlsx[after]:4")
    assert mine(evidence.resources, "sram") == [[10.1]] and "[Sheet]" in evidence.skipped[0]


def test_a_workbook_beside_its_own_export_counts_once_and_a_broken_one_is_named(tmp_path):
    (tmp_path / "a.xlsx").write_text("not a workbook")
    with pytest.raises(Netsm4Error, match="a.xlsx: this is not a readable"):
        read_paths(tmp_path)
    (tmp_path / "a.csv").write_text("program,payload_bytes,gbps\nmine,64,7\n")
    assert "no row counts twice" in read_paths(tmp_path).skipped[0]
